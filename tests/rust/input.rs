use proptest::prelude::*;
use ufmine::input::{Format, Labels, Name, Vocabulary, braced_members, parse, probability};
use ufmine::{Control, Database, Duplicates, ItemId};

fn read(text: &str, format: &Format) -> ufmine::Result<(Database, Vec<Name>)> {
    let (rows, names) = parse(text, format, &Control::default())?.number_items();
    Ok((rows.into_database(Duplicates::Max)?, names))
}

#[test]
fn every_format_gives_the_same_database() {
    let expected = read("b(0.5) a(1)\n\nb(0.25)", &Format::Spmf).unwrap();
    assert_eq!(expected.1, [Name::Text("a".into()), Name::Text("b".into())]);
    assert_eq!(expected.0.probabilities(), [1.0, 0.5, 0.25]);
    assert_eq!(read("b a:1.5:50% 1\r\nb:0,25\r\n", &Format::Pami { tabs: false }).unwrap(), expected);
    let json = Format::JsonLines { ignored: vec![] };
    assert_eq!(read("[[\"b\", 0.5], \"a\"]\n{\"b\": 0.25}", &json).unwrap(), expected);
}

#[test]
fn a_fault_names_its_line() {
    let message = |text, format| read(text, &format).unwrap_err().to_string();
    assert_eq!(message("1(1)\r\n\r\n2", Format::Spmf), "line 3: expected item(probability), not \"2\"");
    let baskets = Format::Baskets { separator: ',' };
    assert_eq!(message("\"a\nb\"\n\"c", baskets), "line 3: a quote is never closed");
}

#[test]
fn entries_are_grouped_by_row() {
    let items = [ItemId(1), ItemId(0), ItemId(0)];
    let grouped = Database::from_entries(&[2, 0, 2], &items, &[0.1, 0.2, 0.3], (3, 2), Duplicates::Max);
    let rows = [vec![(ItemId(0), 0.2)], vec![], vec![(ItemId(0), 0.3), (ItemId(1), 0.1)]];
    assert_eq!(grouped, Database::from_rows(rows));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_spelling_gives_the_bits_of_the_plain_decimal(digits in "[0-9]{3,20}") {
        let plain = format!("0.{digits}");
        for spelling in [plain.clone(), format!("0,{digits}"), format!("{}.{}%", &digits[..2], &digits[2..])] {
            prop_assert_eq!(probability(&spelling), plain.parse().ok());
        }
    }

    #[test]
    fn texts_share_an_id_only_if_they_are_equal(texts in prop::collection::vec("[a\\x00]{0,9}", 0..40)) {
        let mut vocabulary = Vocabulary::default();
        let ids: Vec<ItemId> = texts.iter().map(|text| vocabulary.text(text)).collect();
        for (a, b) in (0..texts.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            prop_assert_eq!(ids[a] == ids[b], texts[a] == texts[b]);
        }
    }
}

#[test]
fn a_comma_in_quotes_parts_no_members() {
    let members = |cell| {
        let mut members = Vec::new();
        braced_members(cell, |member| members.push(member));
        members
    };
    assert_eq!(members(r#" {a\,"b\",\\",c} "#), [r"a\", r#""b\",\\""#, "c"]);
    assert_eq!(members("{}"), [""]);
    assert!(members("{a").is_empty());
}

proptest! {
    #[test]
    fn labels_are_numbered_by_first_sight(
        pool in prop::collection::vec("a{0,20}[ab]?a{0,9}", 1..30),
        picks in prop::collection::vec(any::<prop::sample::Index>(), 0..60),
        rising in 0..60_usize,
    ) {
        let mut cells: Vec<&str> = picks.iter().map(|pick| pick.get(&pool).as_str()).collect();
        cells[..rising.min(picks.len())].sort_by_key(|cell| (cell.len(), *cell));
        let (mut labels, mut seen) = (Labels::default(), Vec::new());
        for cell in cells {
            if !seen.contains(&cell) {
                seen.push(cell);
            }
            prop_assert_eq!(seen[labels.code(cell) as usize], cell);
        }
        prop_assert_eq!(labels.distinct(), seen);
    }
}
