//! U-Apriori against brute force, in every combination of its options.

use proptest::prelude::*;
use ufmine::apriori::{Decremental, GrowFrom, Pass, PatchUp, Statistics, Stats, TrimBelow, Trimming};
use ufmine::{Control, Database, Error, ItemId, Itemsets, Query, Threshold, UApriori};

use crate::oracle::{self, Counts, Matrix};

const DECREMENTAL: [Decremental; 3] = [Decremental::Counters, Decremental::ByItem, Decremental::HashTree];

fn combinations(belows: &[TrimBelow]) -> Vec<UApriori> {
    let mut trimmings = vec![None];
    for statistics in [Statistics::Global, Statistics::Local] {
        for grow_from in [GrowFrom::Potential, GrowFrom::Frequent] {
            for patch_up in [PatchUp::OnePass, PatchUp::MultiPass] {
                trimmings.extend(
                    belows.iter().map(|&below| Some(Trimming { statistics, below, grow_from, patch_up })),
                );
            }
        }
    }
    let mut all = Vec::new();
    for trimming in trimmings {
        for decremental in DECREMENTAL.map(Some).into_iter().chain([None]) {
            all.extend([false, true].map(|candidate_filter| UApriori {
                trimming,
                decremental,
                candidate_filter,
            }));
        }
    }
    all
}

fn run(miner: UApriori, database: &Database, min_count: f64, threads: usize) -> (Itemsets, Stats) {
    answer(miner, database, &Query::new(Threshold::count(min_count).unwrap()), threads)
}

/// The itemsets, and the statistics without their times.
fn answer(miner: UApriori, database: &Database, query: &Query, threads: usize) -> (Itemsets, Stats) {
    let (found, mut stats) = miner.mine(database, query, &Control::default().with_threads(threads)).unwrap();
    stats.levels.iter_mut().chain(&mut stats.patch_up).for_each(|pass| pass.time = Default::default());
    (found, stats)
}

fn trimmed_below(probability: f64) -> Option<Trimming> {
    Some(Trimming { below: TrimBelow::Probability(probability), ..Trimming::default() })
}

fn pruned(pass: &Pass) -> u64 {
    pass.pruned_by_filter + pass.pruned_by_decremental() + pass.pruned_by_trimming
}

proptest! {
    #![proptest_config(oracle::seeded(32))]

    #[test]
    fn every_combination_equals_brute_force(matrix in oracle::matrices(45, 6), pick: prop::sample::Index, tenths in 0..=10) {
        let (database, counts) = (oracle::database(&matrix), oracle::all_counts(&matrix));
        let min_count = oracle::tie(&counts, pick);
        let expected = oracle::frequent(&counts, min_count);
        let given = TrimBelow::Probability(f64::from(tenths) / 10.0);
        for miner in combinations(&[given, TrimBelow::SafeKnee, TrimBelow::Knee, TrimBelow::Crossing]) {
            let (found, stats) = run(miner, &database, min_count, 1);
            oracle::assert_same(&found, &expected);
            for pass in stats.levels.iter().skip(1).filter(|_| miner.trimming.is_some()) {
                prop_assert_eq!(pass.candidates, pass.frequent + pass.potentially_frequent + pruned(pass));
            }
        }
    }
}

/// Short rows of many items. Items 0 to 2 go together and are the rarest, so their nodes have many children.
fn wide_matrix(seed: u64) -> Matrix {
    let mut random = fastrand::Rng::with_seed(seed);
    let row = |index: usize| {
        let mut row = vec![0.0; 90];
        let (hub, first) = (index < 400, 3 + index % 87);
        if hub {
            row[..3].fill_with(|| 0.004 * f64::from(random.u8(1..=4)));
        }
        for item in [first, random.usize(3..90)] {
            row[item] = f64::from(random.u8(1..=4)) / 4.0;
        }
        row
    };
    (0..1200).map(row).collect()
}

/// Every itemset with a positive count, from the subsets of each row.
fn counts_by_row(matrix: &Matrix) -> Counts {
    let mut counts = Counts::new();
    for row in matrix {
        let mut subsets = vec![(Vec::new(), 1.0)];
        for (item, &p) in (0..).map(ItemId).zip(row).filter(|&(_, &p)| p > 0.0) {
            let longer =
                subsets.iter().map(|(items, chance)| ([items.as_slice(), &[item]].concat(), chance * p));
            subsets.extend(longer.collect::<Vec<_>>());
        }
        subsets.drain(1..).for_each(|(items, chance)| *counts.entry(items).or_default() += chance);
    }
    counts
}

#[test]
fn nodes_with_hash_tables_equal_brute_force_on_any_number_of_threads() {
    let matrix = wide_matrix(0);
    let (database, counts) = (oracle::database(&matrix), counts_by_row(&matrix));
    for hubs in [1, 2] {
        let min_count = counts[&[0, 1][..hubs].iter().chain(&[7]).map(|&id| ItemId(id)).collect::<Vec<_>>()];
        let query = Query { max_len: Some(3), ..Query::new(Threshold::count(min_count).unwrap()) };
        let mut expected = oracle::frequent(&counts, min_count);
        expected.retain(|items, _| items.len() <= 3);
        for miner in combinations(&[TrimBelow::Knee]).into_iter().skip(hubs * 2).step_by(9) {
            let alone = answer(miner, &database, &query, 1);
            oracle::assert_same(&alone.0, &expected);
            assert_eq!(alone, answer(miner, &database, &query, 3));
        }
    }
}

#[test]
fn the_talks_pair_is_pruned_halfway_and_then_skipped() {
    let matrix = vec![vec![1.0, 0.5], vec![0.9, 0.8], vec![0.3, 0.4], vec![0.4, 0.4]];
    let database = oracle::database(&matrix);
    assert_eq!(run(UApriori::default(), &database, 2.0, 1).1.levels[1].increments, 4);
    // The hash tree has the counter of the rarer item alone, which falls below 0 one transaction later.
    for (decremental, rows) in DECREMENTAL.into_iter().zip([2, 2, 3]) {
        let miner = UApriori { decremental: Some(decremental), ..UApriori::default() };
        let pairs = &run(miner, &database, 2.0, 1).1.levels[1];
        assert_eq!((pairs.increments, pairs.pruned_by_decremental()), (rows, 1));
        assert_eq!(pairs.pruned_along_scan[5 * rows as usize - 1], 1);
    }
}

#[test]
fn pruned_triples_are_skipped() {
    // The items meet in pairs, and all three only in the last transaction.
    let mut matrix: Matrix =
        (0..99).map(|row| (0..3).map(|item| f64::from(item != row % 3)).collect()).collect();
    matrix.push(vec![1.0; 3]);
    let database = oracle::database(&matrix);
    let triples = |decremental| {
        let (_, stats) = run(UApriori { decremental, ..UApriori::default() }, &database, 30.0, 1);
        (stats.levels[2].increments, stats.levels[2].pruned_by_decremental())
    };
    assert_eq!(
        [None, Some(Decremental::Counters), Some(Decremental::HashTree)].map(triples),
        [(1, 0), (0, 1), (0, 1)]
    );
}

#[test]
fn the_talks_filter_drops_one_pair_before_the_scan() {
    let matrix = vec![vec![0.3, 0.5, 1.0], vec![0.7, 0.8, 0.9], vec![0.9, 0.4, 0.3], vec![0.3, 0.4, 0.4]];
    let miner = UApriori { candidate_filter: true, ..UApriori::default() };
    let pairs = &run(miner, &oracle::database(&matrix), 2.0, 1).1.levels[1];
    assert_eq!((pairs.candidates, pairs.pruned_by_filter, pairs.increments), (3, 1, 8));
}

#[test]
fn a_trimmed_item_is_not_taken_for_absent() {
    let database = oracle::database(&vec![vec![1.0, 0.4]; 10]);
    for decremental in DECREMENTAL.map(Some) {
        let miner = UApriori { trimming: trimmed_below(0.5), decremental, candidate_filter: true };
        assert_eq!(run(miner, &database, 4.0, 1).0.len(), 3);
    }
}

#[test]
fn patch_up_reads_the_database_once_or_once_for_each_length() {
    let database = oracle::database(&vec![vec![0.9, 0.8, 0.7, 0.4]; 10]);
    let lengths = |grow_from, patch_up| {
        let trimming = trimmed_below(1.0).map(|trimming| Trimming { grow_from, patch_up, ..trimming });
        let (found, stats) = run(UApriori { trimming, ..UApriori::default() }, &database, 1.0, 1);
        assert_eq!(found.len(), 15);
        assert!(stats.patch_up.iter().all(|pass| pass.entries_read == 40));
        (stats.levels.len(), stats.patch_up.iter().map(|pass| pass.level).collect::<Vec<_>>())
    };
    assert_eq!(lengths(GrowFrom::Potential, PatchUp::OnePass), (4, vec![4]));
    assert_eq!(lengths(GrowFrom::Potential, PatchUp::MultiPass), (4, vec![2, 3, 4]));
    assert_eq!(lengths(GrowFrom::Frequent, PatchUp::OnePass), (2, vec![2, 3, 4]));
}

#[test]
fn a_level_past_the_limit_is_refused() {
    let (database, query) =
        (oracle::database(&vec![vec![1.0; 10]; 3]), Query::new(Threshold::count(3.0).unwrap()));
    let refusal = |limit| match UApriori::default().mine(
        &database,
        &query,
        &Control::default().with_limit(Some(limit)),
    ) {
        Err(Error::Limit { what, .. }) => what,
        _ => "",
    };
    // There are 45 pairs, 252 itemsets of five items, and 1,023 in all.
    let candidates = "candidates in one level";
    assert_eq!([44, 251, 252, 1023].map(refusal), [candidates, candidates, "itemsets", ""]);
}

#[test]
fn a_bad_trimming_threshold_and_a_cancelled_call_are_errors() {
    let (database, query) = (oracle::database(&vec![vec![1.0; 3]; 3]), Query::new(Threshold::POSITIVE));
    let control = Control::default();
    for below in [-0.1, 1.1, f64::NAN] {
        let miner = UApriori { trimming: trimmed_below(below), ..UApriori::default() };
        assert!(matches!(miner.mine(&database, &query, &control), Err(Error::Input(_))));
    }
    control.cancel();
    assert_eq!(UApriori::default().mine(&database, &query, &control), Err(Error::Cancelled));
}
