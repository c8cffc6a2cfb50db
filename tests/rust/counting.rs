use proptest::prelude::*;
use ufmine::{Control, Error, ItemId, Lists, count};

use crate::oracle::{Matrix, all_counts, chances, database, matrices, seeded};

/// Enough rows for several blocks, and columns of every form: from rare to full, certain or not.
pub fn mixed_matrix(rows: usize, seed: u64) -> Matrix {
    let mut random = fastrand::Rng::with_seed(seed);
    let fills = [0.002, 0.003, 0.01, 0.02, 0.1, 0.3, 0.3, 0.3, 0.9, 1.0];
    let mut row = || {
        // The rare items go together, or their products would all be empty.
        let shared = random.f64();
        let cell = |(fill, certain): (f64, bool)| {
            let draw = if fill < 0.05 && random.bool() { shared } else { random.f64() };
            if draw >= fill {
                0.0
            } else if certain {
                1.0
            } else {
                random.f64()
            }
        };
        fills.iter().flat_map(|&fill| [(fill, true), (fill, false)]).map(cell).collect()
    };
    (0..rows).map(|_| row()).collect()
}

pub fn random_itemsets(items: u32, how_many: usize, seed: u64) -> Lists<ItemId> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut itemset = || {
        let len = random.usize(0..6);
        random.choose_multiple((0..items).map(ItemId), len)
    };
    (0..how_many).map(|_| itemset()).collect()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_itemset_has_the_count_of_brute_force(matrix in matrices(150, 7)) {
        let expected = all_counts(&matrix);
        let itemsets: Lists<ItemId> = expected.keys().map(|items| items.iter().rev().copied()).collect();
        let counts = count(&database(&matrix), &itemsets, &Control::default()).unwrap();
        for (count, expected) in counts.iter().zip(expected.values()) {
            assert!((count - expected).abs() <= 1e-12 * expected);
        }
    }
}

#[test]
fn all_forms_of_columns_multiply_over_several_blocks_whatever_the_threads() {
    let matrix = mixed_matrix(33_001, 1);
    let (database, itemsets) = (database(&matrix), random_itemsets(20, 400, 2));
    let counts = count(&database, &itemsets, &Control::default().with_threads(1)).unwrap();
    for (itemset, count) in itemsets.iter().zip(&counts) {
        let expected: f64 = chances(&matrix, itemset).iter().sum();
        assert!((count - expected).abs() <= 1e-12 * expected, "{itemset:?}: {count} for {expected}");
    }
    assert_eq!(count(&database, &itemsets, &Control::default().with_threads(3)), Ok(counts));
}

#[test]
fn repeats_unknown_items_and_the_empty_itemset() {
    let database = database(&vec![vec![0.5, 0.5], vec![0.0, 1.0], vec![0.0, 0.0]]);
    let itemsets = [&[1, 1][..], &[1, 9], &[], &[1, 0], &[0, 1]];
    let itemsets = itemsets.iter().map(|items| items.iter().copied().map(ItemId)).collect();
    assert_eq!(count(&database, &itemsets, &Control::default()), Ok(vec![1.5, 0.0, 3.0, 0.25, 0.25]));
    let cancelled = Control::default();
    cancelled.cancel();
    assert_eq!(count(&database, &itemsets, &cancelled), Err(Error::Cancelled));
}

#[test]
fn prefixes_with_many_partners_are_counted_from_their_rows() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut cell = |item| match (random.f64() < if item < 4 { 0.01 } else { 0.03 }, item % 2) {
        (false, _) => 0.0,
        (true, 0) => 1.0,
        (true, _) => random.f64(),
    };
    let matrix: Matrix = (0..1500).map(|_| (0..200).map(&mut cell).collect()).collect();
    let pairs = (0..200).flat_map(|first| (0..first).map(move |second| vec![first, second]));
    let triples = (4..200).flat_map(|last| [vec![0, 2, last], vec![1, 3, last]]);
    let itemsets: Lists<ItemId> = pairs.chain(triples).map(|items| items.into_iter().map(ItemId)).collect();
    let counts = count(&database(&matrix), &itemsets, &Control::default()).unwrap();
    for (itemset, count) in itemsets.iter().zip(counts).step_by(7) {
        assert!((count - chances(&matrix, itemset).iter().sum::<f64>()).abs() < 1e-12, "{itemset:?}");
    }
}
