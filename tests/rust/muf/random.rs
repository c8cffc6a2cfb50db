//! Random databases, on which the crate and the literal version must agree after every merge.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use ufmine::muf::{MufTree, NodeNumber, PatternQuery, ShuffleKind, Shuffler, uf_evolve};
use ufmine::{Control, Database, Error, ItemId, Label, Range, RangeLimits, RangePatterns, Threshold};

use super::literal;
use crate::oracle::{database, matrices, seeded};

const KINDS: [ShuffleKind; 2] = [ShuffleKind::BestPair, ShuffleKind::EveryPair];

fn query(min_count: u32) -> PatternQuery {
    PatternQuery::new(Threshold::count(min_count.into()).unwrap())
}

fn records(database: &Database, limits: RangeLimits) -> Vec<Vec<Label>> {
    let label = |(item, value)| Label { item, range: Range::point(value) };
    database.rows().map(|row| limits.entries(row).map(label).collect()).collect()
}

fn patterns(found: &RangePatterns) -> literal::Patterns {
    let evolution = found.evolution.as_ref().unwrap();
    let values = evolution.tree_counts.iter().copied().zip(evolution.iterations.iter().copied());
    let patterns: literal::Patterns = found.labels.iter().map(<[_]>::to_vec).zip(values).collect();
    assert_eq!(patterns.len(), found.len());
    patterns
}

fn assert_invariants(tree: &MufTree, records: &[Vec<Label>], limits: RangeLimits) {
    let nodes: BTreeMap<_, _> = tree.nodes().map(|node| (node.number, node)).collect();
    assert_eq!(nodes.len(), tree.len());
    let mut passing = BTreeMap::<NodeNumber, u32>::new();
    let mut labelled = vec![vec![]; records.len()];
    for (end, &record) in
        nodes.values().flat_map(|node| node.records.iter().map(move |record| (node, record)))
    {
        for node in std::iter::successors(Some(end), |node| node.parent.map(|parent| &nodes[&parent])) {
            *passing.entry(node.number).or_default() += 1;
            labelled[record as usize].push(node.label);
        }
    }
    for (labels, record) in labelled.iter_mut().zip(records) {
        labels.sort();
        assert_eq!(labels.len(), record.len());
        for (label, entry) in labels.iter().zip(record) {
            assert!(label.item == entry.item && label.range.contains(entry.range.lower));
            assert!(label.range.width() <= limits.max_width);
        }
    }
    assert_eq!(passing, nodes.values().map(|node| (node.number, node.frequency)).collect());

    let table = tree.header_table();
    assert!(table.is_sorted_by(|one, next| one.support >= next.support));
    assert_eq!(table.iter().map(|entry| entry.label).collect::<BTreeSet<_>>().len(), table.len());
    for entry in &table {
        assert!(entry.nodes.iter().all(|node| nodes[node].label == entry.label));
        assert_eq!(entry.support, entry.nodes.iter().map(|node| nodes[node].frequency).sum::<u32>());
    }
    let mut linked: Vec<_> = table.iter().flat_map(|entry| &entry.nodes).collect();
    linked.sort();
    assert!(linked.into_iter().eq(nodes.keys()));
}

fn assert_as_literal(database: &Database, limits: RangeLimits, min_count: u32, kind: ShuffleKind) {
    let (control, records) = (Control::default(), records(database, limits));
    let start = literal::Tree::construct(&records, limits.max_width.0);
    let mut shuffler = Shuffler::new(MufTree::construct(database, limits, &control).unwrap(), kind);
    assert_eq!(shuffler.tree().nodes().collect::<Vec<_>>(), start.views());
    assert_invariants(shuffler.tree(), &records, limits);

    let (expected, history) = start.evolve(min_count, kind);
    for (iteration, version) in &history {
        shuffler.shuffle(&control, |_, _| ()).unwrap().expect("a pair is eligible");
        assert_eq!(shuffler.tree().nodes().collect::<Vec<_>>(), version.views());
        assert_eq!(shuffler.iteration(), *iteration);
        assert_invariants(shuffler.tree(), &records, limits);
    }
    assert_eq!(shuffler.shuffle(&control, |_, _| ()), Ok(None));
    if let Some((_, last)) = history.last() {
        let now = patterns(&shuffler.mine(database, &query(min_count), &control).unwrap());
        assert_eq!(
            last.mine(min_count),
            now.into_iter().map(|(labels, (count, _))| (labels, count)).collect()
        );
    }

    let (found, stats) = uf_evolve(database, &query(min_count), limits, kind, &control).unwrap();
    assert_eq!(patterns(&found), expected);
    assert_eq!((stats.shuffles, stats.final_nodes), (history.len(), shuffler.tree().len()));
    for (labels, count) in found.iter() {
        let holds = |record: &&Vec<Label>| {
            labels.iter().all(|l| record.iter().any(|e| e.item == l.item && l.range.contains(e.range.lower)))
        };
        assert_eq!(count as usize, records.iter().filter(holds).count());
        assert!(count >= expected[labels].0);
    }
}

fn limits() -> impl Strategy<Value = RangeLimits> {
    let widths = prop::sample::select(vec![0.0, 0.1, 0.25, 0.3, 0.5, 1.0]);
    (widths, prop::sample::select(vec![0.0, 0.5]))
        .prop_map(|(width, below)| RangeLimits::new(width, below).unwrap())
}

/// Rows that often share a head, repeat, or stop short, so that nodes get many children and shuffles split.
fn clustered(seed: u64, rows: usize, items: u32) -> Database {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut all: Vec<Vec<(ItemId, f64)>> = Vec::new();
    for _ in 0..rows {
        let mut row = if all.is_empty() || random.u8(..3) > 0 {
            vec![]
        } else {
            all[random.usize(..all.len())].clone()
        };
        row.truncate(random.usize(1..5));
        if row.is_empty() && random.u8(..4) > 0 {
            row.push((ItemId(0), f64::from(random.u8(3..6)) / 10.0));
        }
        row.extend(
            (0..random.usize(..3))
                .map(|_| (ItemId(random.u32(1..items)), f64::from(random.u8(1..=10)) / 10.0)),
        );
        all.push(row);
    }
    Database::from_rows(all).unwrap()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn small_databases_evolve_as_the_literal_version(matrix in matrices(16, 6), limits in limits(), min_count in 1..4u32) {
        KINDS.iter().for_each(|&kind| assert_as_literal(&database(&matrix), limits, min_count, kind));
    }

    #[test]
    fn lengths_filter_the_result(matrix in matrices(20, 6), limits in limits(), min_len in 1..4usize, more in 0..3usize) {
        let evolve = |query| {
            patterns(&uf_evolve(&database(&matrix), &query, limits, KINDS[more % 2], &Control::default()).unwrap().0)
        };
        let mut expected = evolve(query(2));
        expected.retain(|labels, _| (min_len..=min_len + more).contains(&labels.len()));
        assert_eq!(evolve(PatternQuery { min_len, max_len: Some(min_len + more), ..query(2) }), expected);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn wide_trees_evolve_as_the_literal_version(seed: u64, items in 4..12u32, limits in limits()) {
        KINDS.iter().for_each(|&kind| assert_as_literal(&clustered(seed, 64, items), limits, 3, kind));
    }
}

#[test]
fn any_thread_count_gives_the_same_result() {
    let (database, limits) = (clustered(1, 3000, 60), RangeLimits::new(0.3, 0.1).unwrap());
    for kind in KINDS {
        let evolve = |threads| {
            uf_evolve(&database, &query(4), limits, kind, &Control::default().with_threads(threads))
        };
        let (found, stats) = evolve(1).unwrap();
        assert!(stats.shuffles > 600 && found.len() > 100);
        assert_eq!(evolve(3), Ok((found, stats)));
    }
}

#[test]
fn the_limit_is_exact() {
    let (database, limits) = (clustered(2, 200, 8), RangeLimits::new(0.3, 0.1).unwrap());
    let evolve =
        |limit| uf_evolve(&database, &query(2), limits, KINDS[0], &Control::default().with_limit(limit));
    let count = evolve(None).unwrap().0.len();
    assert!(evolve(Some(count)).is_ok());
    assert!(matches!(evolve(Some(count - 1)), Err(Error::Limit { .. })));
}
