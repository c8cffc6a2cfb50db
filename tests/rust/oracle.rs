//! Random small databases, and brute force that shares nothing with the miners.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ufmine::{Database, ItemId, Itemsets};

/// A row of probabilities for each transaction, 0 where an item is absent.
pub type Matrix = Vec<Vec<f64>>;
pub type Counts = BTreeMap<Vec<ItemId>, f64>;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Default::default() }
}

/// Matrices from sparse to full. Probabilities are certain, quarters (whose sums are exact, so that counts
/// tie), tenths or anything, and may be certain in only some columns.
pub fn matrices(max_rows: usize, max_items: usize) -> impl Strategy<Value = Matrix> {
    let steps = prop::sample::select(vec![1.0, 4.0, 10.0, 1e9]);
    (0..=max_rows, 1..=max_items, 0.05..1.2, steps, any::<u64>()).prop_map(
        |(rows, items, density, steps, seed)| {
            let mut random = fastrand::Rng::with_seed(seed);
            let certain = if random.bool() { random.u64(..) } else { 0 };
            let mut cell = |item: usize| match (random.f64() < density, certain >> (item % 64) & 1) {
                (false, _) => 0.0,
                (true, 1) => 1.0,
                (true, _) => (random.f64().sqrt() * steps).ceil() / steps,
            };
            (0..rows).map(|_| (0..items).map(&mut cell).collect()).collect()
        },
    )
}

pub fn database(matrix: &Matrix) -> Database {
    Database::from_rows(matrix.iter().map(|row| (0..).map(ItemId).zip(row.iter().copied()))).unwrap()
}

/// The probability of an itemset in each transaction.
pub fn chances(matrix: &Matrix, itemset: &[ItemId]) -> Vec<f64> {
    matrix.iter().map(|row| itemset.iter().map(|item| row[item.index()]).product()).collect()
}

/// Every itemset with a positive count.
pub fn all_counts(matrix: &Matrix) -> Counts {
    let items = matrix.first().map_or(0, Vec::len) as u32;
    let subsets =
        (1u32..1 << items).map(|mask| (0..items).filter(|item| mask >> item & 1 == 1).map(ItemId).collect());
    let counted = subsets.map(|itemset: Vec<_>| (chances(matrix, &itemset).iter().sum(), itemset));
    counted.filter(|&(count, _)| count > 0.0).map(|(count, itemset)| (itemset, count)).collect()
}

/// The count of one of the itemsets, so that a threshold there is an exact tie.
pub fn tie(counts: &Counts, pick: prop::sample::Index) -> f64 {
    if counts.is_empty() { 1.0 } else { *counts.values().nth(pick.index(counts.len())).unwrap() }
}

pub fn frequent(counts: &Counts, min_count: f64) -> Counts {
    let mut kept = counts.clone();
    kept.retain(|_, count| *count >= min_count * (1.0 - 1e-9));
    kept
}

/// Asserts that a result holds just these itemsets with these counts, in the row order.
pub fn assert_same(found: &Itemsets, expected: &Counts) {
    let mut itemsets: Vec<_> = found.items.iter().collect();
    itemsets.sort();
    assert_eq!(itemsets, expected.keys().collect::<Vec<_>>());
    for (items, count) in found.iter() {
        assert!(
            (count - expected[items]).abs() <= 1e-12 * count,
            "{items:?}: {count} for {}",
            expected[items]
        );
    }
    assert!(found.iter().map(|(items, count)| (-count, items.len(), items)).is_sorted());
}
