use std::collections::BTreeMap;

use proptest::prelude::*;
use ufmine::{
    Control, Database, Error, ItemId, Itemsets, Label, Range, RangePatterns, Redundant, RuleQuery,
    range_rules, rules,
};

use crate::oracle::{Counts, all_counts, database, matrices, seeded};

/// The confidence and the lift of each antecedent with each consequent.
type Measures = BTreeMap<(Vec<ItemId>, Vec<ItemId>), (f64, f64)>;

fn itemsets<'a>(chosen: impl Iterator<Item = (&'a Vec<ItemId>, &'a f64)>) -> Itemsets {
    let (items, counts): (Vec<_>, _) = chosen.map(|(items, count)| (items.clone(), count)).unzip();
    Itemsets { items: items.into_iter().collect(), counts, probabilities: None }
}

fn every_rule(found: &Itemsets, counts: &Counts, rows: usize, longest: usize) -> Measures {
    let mut all = Measures::new();
    for (items, count) in found.iter() {
        for mask in (1u32..(1 << items.len()) - 1).filter(|mask| mask.count_ones() as usize <= longest) {
            let side =
                |bit| (0..items.len()).filter(|at| mask >> at & 1 == bit).map(|at| items[at]).collect();
            let confidence = count / counts[&side(0)];
            all.insert((side(0), side(1)), (confidence, confidence * rows as f64 / counts[&side(1)]));
        }
    }
    all
}

fn reaches(value: f64, least: f64) -> bool {
    value >= least * (1.0 - 1e-9)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_itemsets_give_the_rules_of_brute_force(
        matrix in matrices(20, 6),
        kept in prop_oneof![Just(u64::MAX), any::<u64>(), (0..64).prop_map(|bit| 1u64 << bit)],
        ties: [Option<prop::sample::Index>; 2],
        longest in prop::option::of(1..4usize),
        drop: bool,
    ) {
        let counts = all_counts(&matrix);
        let found = itemsets(counts.iter().enumerate().filter(|(at, _)| kept >> at & 1 == 1).map(|(_, row)| row));
        let all = every_rule(&found, &counts, matrix.len(), longest.unwrap_or(9));
        let [(min_confidence, _), (_, min_lift)] = ties.map(|tie| {
            tie.and_then(|tie| all.values().nth(tie.index(all.len().max(1))).copied()).unwrap_or_default()
        });
        let mut expected = all.clone();
        expected.retain(|_, &mut (confidence, lift)| reaches(confidence, min_confidence) && reaches(lift, min_lift));
        let passing = expected.clone();
        expected.retain(|(left, right), &mut (confidence, _)| {
            !drop || !passing.iter().any(|((part, same), other)| {
                same == right && part != left && part.iter().all(|item| left.contains(item)) && reaches(other.0, confidence)
            })
        });

        let redundant = if drop { Redundant::Drop } else { Redundant::Keep };
        let query = RuleQuery { min_confidence, min_lift, max_consequent_len: longest, redundant };
        let found = rules(&database(&matrix), &found, &query, &Control::default()).unwrap();

        assert_eq!(found.len(), expected.len());
        for rule in found.iter() {
            let (confidence, lift) = expected.remove(&(rule.antecedent.to_vec(), rule.consequent.to_vec())).unwrap();
            assert!((rule.supports.confidence() / confidence - 1.0).abs() < 1e-12);
            assert!((rule.supports.lift() / lift - 1.0).abs() < 1e-12);
        }
    }

    #[test]
    fn an_empty_result_knows_the_highest_measures(matrix in matrices(20, 6)) {
        let counts = all_counts(&matrix);
        let found = itemsets(counts.iter());
        let query = RuleQuery { min_confidence: 0.9, min_lift: 1e100, ..RuleQuery::default() };
        let peaks = rules(&database(&matrix), &found, &query, &Control::default()).unwrap().peaks;
        let highest = every_rule(&found, &counts, matrix.len(), 9).into_values().reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)));
        assert_eq!(peaks.is_some(), highest.is_some());
        if let Some((peaks, (confidence, lift))) = peaks.zip(highest) {
            assert!(peaks.is_exact && (peaks.confidence - confidence).abs() < 1e-12 && (peaks.lift / lift - 1.0).abs() < 1e-12);
        }
    }
}

fn one_long_itemset(len: u32, probability: f64) -> (Database, Itemsets) {
    let count = 3.0 * probability.powi(len as i32);
    let found = itemsets([(&(0..len).map(ItemId).collect(), &count)].into_iter());
    (database(&vec![vec![probability; len as usize]; 3]), found)
}

#[test]
fn a_long_itemset_is_refused_unless_the_options_bound_its_rules() {
    let how_many = |probability, query| {
        let (database, found) = one_long_itemset(70, probability);
        rules(&database, &found, &query, &Control::default()).map(|rules| rules.len())
    };
    let all = RuleQuery::default();
    assert!(matches!(how_many(1.0, all), Err(Error::Limit { what: "rules", .. })));
    assert_eq!(how_many(1.0, RuleQuery { max_consequent_len: Some(2), ..all }), Ok(70 + 70 * 69 / 2));
    assert_eq!(how_many(1.0, RuleQuery { min_lift: 1.1, ..all }), Ok(0));
    assert_eq!(how_many(0.9, RuleQuery { min_confidence: 0.81, ..all }), Ok(70 + 70 * 69 / 2));
}

#[test]
fn the_limit_is_exact_and_the_threads_change_nothing() {
    let (database, found) = one_long_itemset(13, 0.9);
    let with = |control: Control| rules(&database, &found, &RuleQuery::default(), &control);
    let all = with(Control::default().with_threads(1).with_limit(Some(8190))).unwrap();
    assert_eq!(all.len(), 8190);
    assert_eq!(with(Control::default().with_threads(3)), Ok(all));
    assert!(matches!(with(Control::default().with_limit(Some(8189))), Err(Error::Limit { limit: 8189, .. })));
}

#[test]
fn the_sides_of_a_range_rule_are_counted_in_their_ranges() {
    let database = database(&vec![vec![0.8, 0.4], vec![0.7, 0.5], vec![0.9, 0.9], vec![0.1, 0.0]]);
    let label = |item, lower, upper| Label { item: ItemId(item), range: Range::new(lower, upper).unwrap() };
    let labels = [[label(0, 0.7, 0.9), label(1, 0.4, 0.5)]].into_iter().collect();
    let found = RangePatterns { labels, counts: vec![2], ..RangePatterns::default() };
    let rules = range_rules(&database, &found, &RuleQuery::default(), &Control::default()).unwrap();
    let confidences: Vec<_> =
        rules.iter().map(|rule| (rule.antecedent[0].item.0, rule.supports.confidence())).collect();
    assert_eq!(confidences, [(1, 1.0), (0, 2.0 / 3.0)]);
}
