//! Each bound against the truth, and the talk's worked examples. Whole runs are tested from outside.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::bounds::ErrorBound;
use super::decremental::{Buckets, CandidateCounters, ItemCounters, Pruner, TwigCounters};
use super::lattice::{Candidate, Join, Node};
use super::level::Miner;
use super::pair_tree::PairTree;
use super::rows::{Block, Rank, Row};
use super::trimming::Trimmed;
use super::{Run, TrimBelow, Trimming, UApriori};
use crate::{Control, Database, ItemId, Threshold};

/// Calls `test` with a miner that is about to start on the pairs, and the blocks that it would scan.
fn with_miner<R: AsRef<[f64]>>(
    matrix: &[R],
    below: Option<TrimBelow>,
    threshold: Threshold,
    test: impl FnOnce(Miner<'_>, &[Block]),
) {
    let rows = matrix.iter().map(|row| (0..).map(ItemId).zip(row.as_ref().iter().copied()));
    let (database, control) = (Database::from_rows(rows).unwrap(), Control::default());
    let trimming = below.map(|below| Trimming { below, ..Trimming::default() });
    let options = UApriori { trimming, ..UApriori::default() };
    let run = Run::new(&options, &database, threshold, None, &control);
    let (blocks, trimmed) = control.in_pool(0, || Trimmed::split(&run)).unwrap();
    test(Miner::new(&run, Vec::new(), &trimmed), &blocks);
}

fn read(pruner: &mut impl Pruner<PairTree>, miner: &Miner<'_>, block: &Block) {
    pruner.read(miner, 0, block).unwrap();
}

fn count_in(blocks: &[Block], items: &[Rank]) -> f64 {
    let chance = |row: Row<'_>| -> f64 {
        items
            .iter()
            .map(|item| row.entries().find(|entry| entry.0 == *item).map_or(0.0, |entry| entry.1))
            .product()
    };
    blocks.iter().flat_map(Block::rows).map(chance).sum()
}

fn true_count(miner: &Miner<'_>, matrix: &[Vec<f64>], items: &[Rank]) -> f64 {
    let column = |item: &Rank| miner.run.ranking.ids()[item.index()].index();
    matrix.iter().map(|row| items.iter().map(|item| row[column(item)]).product::<f64>()).sum()
}

#[track_caller]
fn assert_covers(bound: f64, truth: f64) {
    assert!(bound >= truth * (1.0 - 1e-12), "{bound} is below {truth}");
}

#[track_caller]
fn assert_close(values: &[f64], expected: &[f64]) {
    assert!(values.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{values:?} for {expected:?}");
}

/// Goes through every itemset of up to `max_len` items, with the miner as it is when that is a candidate. `test`
/// also gets its prefix's position, and returns its error.
fn for_each_candidate(
    mut miner: Miner<'_>,
    blocks: &[Block],
    max_len: usize,
    test: impl Fn(&Miner<'_>, Candidate<'_>, usize) -> f64,
) {
    while !miner.lattice.last().is_empty() && miner.lattice.longest() < max_len {
        let (mut nodes, mut join) = (Vec::new(), Join::new(&miner.lattice));
        for prefix in 0..miner.lattice.last().len() {
            join.candidates(prefix, |candidate| {
                let (count, error) = (count_in(blocks, candidate.items), test(&miner, candidate, prefix));
                nodes.push(Node::new(prefix, candidate.last_item(), count, error));
            });
        }
        miner.lattice.push(nodes, miner.run.control, "").unwrap();
    }
}

fn matrices(rows: usize, items: std::ops::RangeInclusive<usize>) -> impl Strategy<Value = Vec<Vec<f64>>> {
    let cell =
        prop_oneof![Just(0.0), Just(1.0), (1..=10).prop_map(|tenths| f64::from(tenths) / 10.0), 0.0..1.0];
    items.prop_flat_map(move |items| {
        prop::collection::vec(prop::collection::vec(cell.clone(), items), 1..=rows)
    })
}

fn cuts() -> impl Strategy<Value = TrimBelow> {
    let tenths = (0..=10).prop_map(|tenths| TrimBelow::Probability(f64::from(tenths) / 10.0));
    prop_oneof![4 => tenths, 1 => Just(TrimBelow::Knee), 1 => Just(TrimBelow::Crossing)]
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn error_bounds_and_the_filter_cover_the_truth(matrix in prop_oneof![matrices(4, 2..=5), matrices(60, 2..=5)], below in cuts()) {
        with_miner(&matrix, Some(below), Threshold::POSITIVE, |miner, blocks| {
            for_each_candidate(miner, blocks, 5, |miner, candidate, prefix| {
                let (count, truth) = (count_in(blocks, candidate.items), true_count(miner, &matrix, candidate.items));
                let mut bound = ErrorBound::new(miner.trimmed);
                let quick = bound.quick(miner.lattice.last()[prefix].error, candidate.last_item());
                let (global, local) = (bound.global(candidate, count), bound.local(candidate));
                assert!(local <= global * (1.0 + 1e-12));
                [quick, global, local].iter().for_each(|error| assert_covers(count + error, truth));
                assert_covers(miner.filter_bound(candidate), truth);
                local
            });
        });
    }

    #[test]
    fn decremental_counters_cover_the_truth(matrix in matrices(12, 2..=4), below in prop::option::of(cuts())) {
        with_miner(&matrix, below, Threshold::POSITIVE, |miner, blocks| {
            for_each_candidate(miner, blocks, 4, |miner, candidate, prefix| {
                let (last, truth) = (candidate.last_item(), true_count(miner, &matrix, candidate.items));
                let prefix_items = &candidate.items[..candidate.items.len() - 1];
                let (mut by_candidate, mut by_item) = (CandidateCounters::new(miner), ItemCounters::new(miner));
                for (index, block) in blocks.iter().enumerate() {
                    read(&mut by_candidate, miner, block);
                    read(&mut by_item, miner, block);
                    let [seen, matched] = [prefix_items, candidate.items].map(|items| count_in(&blocks[..=index], items));
                    assert_covers(by_candidate.least(prefix_items)(last, matched), truth);
                    assert_covers(TwigCounters::of(miner, prefix, seen)(last, matched), truth);
                    candidate.items.iter().for_each(|item| assert_covers(by_item.counters[item.index()], truth));
                }
                truth - count_in(blocks, candidate.items)
            });
        });
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    /// Items share buckets only where there are many, and a counter is kept only where it can become infrequent.
    #[test]
    fn bucket_counters_cover_the_truth(matrix in matrices(12, 30..=70), below in prop::option::of(cuts())) {
        let threshold = Threshold::count(0.4 * matrix.len() as f64).unwrap();
        with_miner(&matrix, below, threshold, |miner, blocks| {
            let mut buckets = Buckets::new(&miner);
            blocks.iter().for_each(|block| read(&mut buckets, &miner, block));
            let ranks = (0..miner.run.ranking.len() as u32).map(Rank);
            for (first, second) in ranks.flat_map(|second| (0..second.0).map(move |first| (Rank(first), second))) {
                assert_covers(buckets.counter(first, second), true_count(&miner, &matrix, &[first, second]));
            }
        });
    }
}

#[test]
fn the_talks_counters_run_from_0_6_to_below_0() {
    let matrix = [[1.0, 0.5, 0.3], [0.9, 0.8, 0.7], [0.3, 0.4, 0.9], [0.4, 0.4, 0.3]];
    with_miner(&matrix, None, Threshold::count(2.0).unwrap(), |miner, blocks| {
        let (b, a) = (Rank(0), Rank(2));
        assert_eq!(miner.run.ranking.ids(), [1, 2, 0].map(ItemId));
        let rows: Vec<Block> = blocks.iter().filter(|block| block.row_count() == 1).cloned().collect();
        let (mut by_candidate, mut by_item) = (CandidateCounters::new(&miner), ItemCounters::new(&miner));
        for (scanned, expected) in [0.6, 0.1, -0.08].into_iter().enumerate() {
            let own = by_candidate.items[a.index()].counter(count_in(&rows[..scanned], &[b, a]), 0.0);
            assert_close(&[own - 2.0, by_item.counters[a.index()] - 2.0], &[expected; 2]);
            read(&mut by_candidate, &miner, &rows[scanned]);
            read(&mut by_item, &miner, &rows[scanned]);
        }
    });
}

#[test]
fn the_talks_filter_bounds_a_pair_by_1_76() {
    let matrix = [[0.3, 0.5, 1.0], [0.7, 0.8, 0.9], [0.9, 0.4, 0.3], [0.3, 0.4, 0.4]];
    with_miner(&matrix, None, Threshold::count(2.0).unwrap(), |miner, _| {
        assert_eq!(miner.run.ranking.ids(), [1, 0, 2].map(ItemId));
        let mut bounds = Vec::new();
        for prefix in 0..3 {
            Join::new(&miner.lattice).candidates(prefix, |pair| bounds.push(miner.filter_bound(pair)));
        }
        // AB, BC and AC. The slide has 2.1 for BC, since it takes C's count of 2.6 for 2.7.
        assert_eq!(bounds.len(), 3);
        assert_close(&bounds, &[1.76, 2.08, 2.2]);
    });
}

#[test]
fn each_rule_cuts_where_it_should() {
    let matrix = [[0.1, 0.6], [0.9, 0.7], [0.2, 1.0], [0.5, 0.8], [0.3, 0.0]];
    // At the knee the first item loses 0.6, which is safe at a threshold of 1.7 but not at one of 1.
    let cases = [
        (TrimBelow::Knee, 1.0, [0.4, 0.5]),
        (TrimBelow::SafeKnee, 1.7, [0.4, 0.5]),
        (TrimBelow::SafeKnee, 1.0, [0.3, 0.5]),
        (TrimBelow::Crossing, 1.7, [0.3, 0.8]),
    ];
    for (below, min_count, cuts) in cases {
        with_miner(&matrix, Some(below), Threshold::count(min_count).unwrap(), |miner, _| {
            assert!(miner.trimmed.cuts.iter().zip(cuts).all(|(cut, expected)| (cut - expected).abs() < 1e-5));
        });
    }
}
