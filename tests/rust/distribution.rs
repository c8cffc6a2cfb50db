use proptest::prelude::*;
use ufmine::{Control, ItemId, Lists, Query, Threshold, mine, spreads, support_distribution};

use crate::counting::{mixed_matrix, random_itemsets};
use crate::oracle::{Matrix, all_counts, chances, database, matrices, seeded};

fn possible_worlds(chances: &[f64]) -> Vec<f64> {
    let mut masses = vec![0.0; chances.len() + 1];
    for world in 0u32..1 << chances.len() {
        let factor = |(row, p): (usize, &f64)| if world >> row & 1 == 1 { *p } else { 1.0 - p };
        masses[world.count_ones() as usize] += chances.iter().enumerate().map(factor).product::<f64>();
    }
    masses
}

/// The textbook recurrence, for more trials than worlds can be listed for.
fn recurrence(chances: &[f64]) -> Vec<f64> {
    let mut masses = vec![1.0];
    for p in chances.iter().filter(|&&p| p > 0.0) {
        masses.push(0.0);
        for k in (0..masses.len()).rev() {
            masses[k] = masses[k] * (1.0 - p) + if k > 0 { masses[k - 1] * p } else { 0.0 };
        }
    }
    masses
}

fn tail(masses: &[f64], k: usize) -> f64 {
    masses.iter().skip(k).rev().sum()
}

fn quantile(masses: &[f64], share: f64) -> usize {
    let below = masses.iter().scan(0.0, |sum, mass| {
        *sum += mass;
        Some(*sum)
    });
    below.take_while(|&sum| sum < share - 1e-12).count()
}

fn probable(k: usize, min_probability: f64) -> Query {
    Query { min_probability: Some(min_probability), ..Query::new(Threshold::count(k as f64).unwrap()) }
}

/// One column in each of the shapes that take a different path: even, tiny, nearly certain, mixed, equal.
fn shapes(rows: usize, seed: u64) -> Matrix {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut row = || {
        let u = random.f64();
        vec![u, u.powi(40), u / 500.0, 1.0 - u / 100.0, u.round(), (u * 4.0).floor() / 3.0, 0.5, 0.0158, 0.1]
    };
    (0..rows).map(|_| row()).collect()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_distribution_is_that_of_the_possible_worlds(matrix in matrices(10, 3)) {
        for itemset in all_counts(&matrix).keys() {
            let found = support_distribution(&database(&matrix), itemset, &Control::default()).unwrap();
            let expected = possible_worlds(&chances(&matrix, itemset));
            assert_eq!(found.len(), expected.len());
            assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-14));
        }
    }

    #[test]
    fn min_probability_keeps_what_brute_force_does_with_ties(
        matrix in matrices(130, 5), share in 0.0..0.6, pick: prop::sample::Index,
    ) {
        let k = (share * matrix.len() as f64) as usize + 1;
        let of = |items: Vec<ItemId>| (tail(&recurrence(&chances(&matrix, &items)), k).min(1.0), items);
        let tails: Vec<_> = all_counts(&matrix).into_keys().map(of).filter(|(tail, _)| *tail > 1e-200).collect();
        let tie = if tails.is_empty() { 0.5 } else { tails[pick.index(tails.len())].0 };
        for least in [tie, 1e-20, 0.01, 0.5, 0.9, 1.0] {
            let found = mine(&database(&matrix), &probable(k, least), &Control::default()).unwrap();
            let mut found: Vec<_> = found.items.iter().zip(found.probabilities.unwrap()).collect();
            found.sort_by_key(|&(items, _)| items);
            let expected: Vec<_> = tails.iter().filter(|(tail, _)| *tail >= least - (least * 1e-9).min(1e-12)).collect();
            assert_eq!(found.len(), expected.len(), "{k} with {least}");
            for ((items, probability), expected) in found.into_iter().zip(expected) {
                assert_eq!(items, expected.1);
                assert!((probability - expected.0).abs() < 1e-13);
            }
        }
    }
}

#[test]
fn the_talks_two_patients() {
    let patients = database(&vec![vec![0.9, 0.8], vec![0.4, 0.7]]);
    let found = support_distribution(&patients, &[ItemId(0), ItemId(1)], &Control::default()).unwrap();
    assert!(
        found.iter().zip([0.2016, 0.5968, 0.2016]).all(|(found, expected)| (found - expected).abs() < 1e-15)
    );
}

#[test]
fn tails_and_intervals_of_many_trials_are_those_of_the_recurrence() {
    let control = Control::default().with_threads(1);
    for rows in [65, 159, 161, 450, 1201, 2400] {
        let matrix = shapes(rows, rows as u64);
        for item in (0..9).map(ItemId) {
            let chances = chances(&matrix, &[item]);
            let (masses, alone) =
                (recurrence(&chances), database(&chances.iter().map(|&p| vec![p]).collect()));
            let listed = support_distribution(&alone, &[ItemId(0)], &control).unwrap();
            assert!(
                listed.iter().zip(&masses).all(|(found, mass)| (found - mass).abs() <= 1e-30 + 1e-9 * mass)
            );
            for share in [1e-11, 1e-4, 0.1, 0.5, 0.9, 1.0 - 1e-4, 1.0 - 1e-10] {
                let k = quantile(&masses, share).max(1);
                let found = mine(&alone, &probable(k, 1e-14), &control).unwrap().probabilities.unwrap()[0];
                assert!((found - tail(&masses, k)).abs() < 2e-13, "{rows} rows, item {item}, {k}: {found}");
            }
            let spread = spreads(&alone, &Lists::from_iter([[ItemId(0)]]), 0.95, &control).unwrap()[0];
            assert_eq!((spread.low, spread.high), (quantile(&masses, 0.025), quantile(&masses, 0.975)));
            assert!((spread.std.powi(2) - chances.iter().map(|p| p * (1.0 - p)).sum::<f64>()).abs() < 1e-9);
        }
    }
}

#[test]
fn the_two_methods_agree_on_very_many_trials() {
    let (matrix, control) = (shapes(100_000, 5), Control::default());
    for item in [1, 3, 8].map(ItemId) {
        let alone = database(&chances(&matrix, &[item]).iter().map(|&p| vec![p]).collect());
        let masses = support_distribution(&alone, &[ItemId(0)], &control).unwrap();
        for k in [0.2, 0.5].map(|share| quantile(&masses, share)) {
            let found = mine(&alone, &probable(k, 0.1), &control).unwrap().probabilities.unwrap()[0];
            assert!((found - tail(&masses, k)).abs() < 5e-13, "item {item}: {}", found - tail(&masses, k));
        }
    }
}

#[test]
fn spreads_hold_on_all_forms_of_columns_whatever_the_threads() {
    let matrix = mixed_matrix(33_001, 3);
    let (database, itemsets) = (database(&matrix), random_itemsets(20, 100, 4));
    let found = spreads(&database, &itemsets, 0.9, &Control::default().with_threads(1)).unwrap();
    for (itemset, spread) in itemsets.iter().zip(&found) {
        let chances = chances(&matrix, itemset);
        let (mean, variance) = chances.iter().fold((0.0, 0.0), |(m, v), p| (m + p, v + p * (1.0 - p)));
        assert!((spread.std.powi(2) - variance).abs() < 1e-8);
        assert!(spread.low as f64 <= mean + 1.0 && mean - 1.0 <= spread.high as f64);
    }
    assert_eq!(spreads(&database, &itemsets, 0.9, &Control::default().with_threads(3)), Ok(found));
}

#[test]
fn the_search_reaches_down_to_counts_that_are_nearly_poisson() {
    let database = database(&vec![vec![0.001]; 2000]);
    let reached = tail(&recurrence(&[0.001; 2000]), 8);
    assert_eq!(mine(&database, &probable(8, reached), &Control::default()).unwrap().len(), 1);
    assert_eq!(mine(&database, &probable(8, reached * 1.001), &Control::default()).unwrap().len(), 0);
}
