//! The paper's running example: Table 2, Figures 4 to 9, Table 4 and the patterns of section 5.2.

use ufmine::muf::{MufTree, NodeNumber, PatternQuery, ShuffleKind, Shuffler, Step, uf_evolve};
use ufmine::{Control, Database, ItemId, Label, Lists, RangeLimits, RangePatterns, Threshold};

const TABLE_2: [&str; 18] = [
    "a.2 f.8 g.1 d.3 c.2",
    "a.2 d.3 c.2 f.8",
    "b.3 f.8 a.2",
    "a.4 c.7 d.6 f.8",
    "f.8",
    "a.7 c.4 b.5",
    "a.7",
    "f.8 a.4 c.7 d.6",
    "b.5 a.7 c.4",
    "d.4 e.5 f1 a.1",
    "e.6 c.3 d.5 a.1 f1",
    "a.1 f1 c.3 d.5",
    "a.1 f1",
    "f1",
    "d.4 c.4 b.2",
    "b.2",
    "b.2 f.6",
    "b.2",
];
/// The records of the tree's right half, on which the paper runs its algorithms.
const RIGHT: &[&str] = TABLE_2.split_at(9).1;

fn entries(record: &str) -> impl Iterator<Item = (ItemId, f64)> {
    record.split(' ').map(|entry| (ItemId((entry.as_bytes()[0] - b'a').into()), entry[1..].parse().unwrap()))
}

fn database(records: &[&str]) -> Database {
    Database::from_rows(records.iter().map(|record| entries(record))).unwrap()
}

fn limits() -> RangeLimits {
    RangeLimits::new(0.3, 0.1).unwrap()
}

fn query() -> PatternQuery {
    PatternQuery::new(Threshold::count(3.0).unwrap())
}

fn tree(records: &[&str]) -> MufTree {
    let written: Lists<_> = records.iter().map(|record| entries(record).map(|(item, _)| item)).collect();
    MufTree::construct_as_written(&database(records), &written, limits(), &Control::default()).unwrap()
}

fn letter(item: ItemId) -> char {
    char::from(b'a' + item.0 as u8)
}

fn spell(label: Label) -> String {
    let range =
        if label.range.width().0 == 0 { label.range.lower.to_string() } else { label.range.to_string() };
    format!("{}{range}", letter(label.item))
}

/// The nodes under `parent`, as `label:frequency(children)`.
fn drawing(tree: &MufTree, parent: Option<NodeNumber>) -> String {
    let drawn = tree.nodes().filter(|node| node.parent == parent).map(|node| {
        format!("{}:{}({})", spell(node.label), node.frequency, drawing(tree, Some(node.number)))
            .replace("()", "")
    });
    drawn.collect::<Vec<_>>().join(" ")
}

fn spelled(found: &RangePatterns) -> Vec<String> {
    let evolution = found.evolution.as_ref().unwrap();
    let spell_row = |(at, (labels, count)): (usize, (&[Label], u32))| {
        let labels: Vec<_> = labels.iter().map(|&label| spell(label)).collect();
        format!(
            "{}:{} of {count} at {}",
            labels.join(" "),
            evolution.tree_counts[at],
            evolution.iterations[at]
        )
    };
    found.iter().enumerate().map(spell_row).collect()
}

#[test]
fn table_2_gives_the_23_nodes_of_figure_4() {
    let tree = tree(&TABLE_2);
    let expected = [
        "f0.8:6(a0.2:3(d0.3:2(c0.2:2(g0.1:1)) b0.3:1) a0.4:2(c0.7:2(d0.6:2)))",
        "a0.7:3(c0.4:2(b0.5:2))",
        "f1:5(a0.1:4(d0.4:1(e0.5:1) c0.3:2(d0.5:2(e0.6:1))))",
        "b0.2:4(c0.4:1(d0.4:1) f0.6:1)",
    ];
    assert_eq!(drawing(&tree, None), expected.join(" "));
    assert!(tree.nodes().map(|node| node.number.0).eq(1..=23));
    assert_eq!(MufTree::construct(&database(&TABLE_2), limits(), &Control::default()).unwrap().len(), 23);
}

#[test]
fn the_nine_rows_of_table_4() {
    let rows: [(&[u32], &[u32], &str, u32); 9] = [
        (&[15, 16], &[17, 18, 19], "de", 1),
        (&[10, 11, 12], &[20, 21, 22], "bc", 2),
        (&[2, 3, 4, 5], &[7, 8, 9], "ad", 3),
        (&[1, 2, 3, 4, 5], &[13, 14, 15, 16], "fad", 4),
        (&[10, 11, 12], &[13, 14, 17, 18, 19], "c", 0),
        (&[1, 7, 8, 9], &[20, 23], "f", 0),
        (&[1, 2, 6], &[10, 11, 12], "b", 0),
        (&[1, 2, 6], &[20, 23], "bf", 0),
        (&[1, 7, 8, 9], &[20, 21, 22], "cd", 0),
    ];
    let tree = tree(&TABLE_2);
    for (first, second, common_items, case) in rows {
        let [first, second] =
            [first, second].map(|path| path.iter().map(|&n| NodeNumber(n)).collect::<Vec<_>>());
        let pair = tree.compare(first[first.len() - 1], second[second.len() - 1]).unwrap();
        assert_eq!((pair.first, pair.second), (first, second));
        assert_eq!(pair.common_items.into_iter().map(letter).collect::<String>(), common_items);
        assert_eq!(pair.case as u32, case);
    }
    let pair = tree.compare(NodeNumber(16), NodeNumber(19)).unwrap();
    assert_eq!(pair.common_ancestor_path, [NodeNumber(13), NodeNumber(14)]);
}

#[test]
fn the_running_example_passes_through_figures_5_to_9_and_stops() {
    let control = Control::default();
    let mut shuffler = Shuffler::new(tree(RIGHT), ShuffleKind::BestPair);
    // Alone, the right half numbers the paper's N13 to N26 from 1.
    let n = |number: u32| NodeNumber(number - 12);
    let mut seen = Vec::new();
    shuffler.shuffle(&control, |tree, step| seen.push((step, drawing(tree, Some(n(14)))))).unwrap();
    let figures = [
        (Step::Raise { node: n(18), over: n(17) }, "d0.4:1(e0.5:1) d0.5:2(c0.3:2(e0.6:1))"),
        (Step::Split { node: n(17), rest: n(24) }, "d0.4:1(e0.5:1) d0.5:2(c0.3:1(e0.6:1) c0.3:1)"),
        (Step::Raise { node: n(19), over: n(17) }, "d0.4:1(e0.5:1) d0.5:2(e0.6:1(c0.3:1) c0.3:1)"),
        (
            Step::Merge { first: n(15), second: n(18), into: n(25) },
            "d[0.4-0.5]:3(e0.5:1 e0.6:1(c0.3:1) c0.3:1)",
        ),
        (
            Step::Merge { first: n(16), second: n(19), into: n(26) },
            "d[0.4-0.5]:3(e[0.5-0.6]:2(c0.3:1) c0.3:1)",
        ),
    ];
    assert_eq!(seen, figures.map(|(step, figure)| (step, figure.to_string())));

    // As printed, the algorithm would merge these two, and swap c and e for ever.
    let pair = shuffler.tree().compare(n(17), n(24)).unwrap();
    assert_eq!((pair.case as u32, pair.eligible), (1, false));
    assert_eq!(shuffler.shuffle(&control, |_, _| ()), Ok(None));
}

#[test]
fn the_running_example_has_four_patterns_and_then_eight() {
    let (database, control) = (database(RIGHT), Control::default());
    let four = ["f1:5 of 5 at 0", "a0.1:4 of 4 at 0", "b0.2:4 of 4 at 0", "a0.1 f1:4 of 4 at 0"];
    let before = Shuffler::new(tree(RIGHT), ShuffleKind::BestPair).mine(&database, &query(), &control);
    assert_eq!(spelled(&before.unwrap()), four);

    let eight = [
        "f1:5 of 5 at 0",
        "a0.1:4 of 4 at 0",
        "b0.2:4 of 4 at 0",
        "d[0.4-0.5]:3 of 4 at 1",
        "a0.1 f1:4 of 4 at 0",
        "a0.1 d[0.4-0.5]:3 of 3 at 1",
        "d[0.4-0.5] f1:3 of 3 at 1",
        "a0.1 d[0.4-0.5] f1:3 of 3 at 1",
    ];
    for kind in [ShuffleKind::BestPair, ShuffleKind::EveryPair] {
        let (found, stats) = uf_evolve(&database, &query(), limits(), kind, &control).unwrap();
        assert_eq!((spelled(&found), stats.shuffles), (eight.map(String::from).to_vec(), 1));
    }
}

#[test]
fn all_18_records_take_four_shuffles_and_give_42_patterns() {
    let (database, control) = (database(&TABLE_2), Control::default());
    let mut shuffler = Shuffler::new(tree(&TABLE_2), ShuffleKind::BestPair);
    let mut patterns = std::collections::BTreeSet::new();
    loop {
        patterns
            .extend(shuffler.mine(&database, &query(), &control).unwrap().labels.iter().map(<[_]>::to_vec));
        if shuffler.shuffle(&control, |_, _| ()).unwrap().is_none() {
            break;
        }
    }
    assert_eq!((shuffler.iteration(), patterns.len()), (4, 42));
}
