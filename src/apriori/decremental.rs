//! Decremental pruning: drops a candidate once the rest of the scan cannot make it frequent.
//!
//! The counter of an item A for a candidate X starts at A's count, and each transaction takes from it what A
//! has there that X has not: `p(A) * (1 - p(X - A))`. The talk's counter is this one less the threshold.
//!
//! Invariant: a counter is never below the true count of a candidate that it stands for. So an item that is
//! absent from a trimmed transaction is taken to have its highest trimmed probability, not 0.

use super::bounds::{greater, lesser};
use super::level::{LevelTree, Miner};
use super::rows::{Block, Rank};
use super::tree::Tree;
use super::{BLOCKS, Decremental};
use crate::Result;

/// One way of keeping the counters of a scan.
pub trait Pruner<T>: Sync {
    /// Updates the counters by the block that is about to be scanned. May give a smaller block to scan instead.
    fn read(&mut self, _miner: &Miner<'_>, _index: usize, _block: &Block) -> Result<Option<Block>> {
        Ok(None)
    }

    /// After that block, prunes the candidates whose counters are infrequent, and says how many they were.
    fn prune(&self, _miner: &Miner<'_>, _tree: &mut T) -> Result<u64> {
        Ok(0)
    }

    /// After the scan, takes out the candidates that were pruned only by leaving their items out of the blocks.
    fn finish(
        &self,
        _miner: &Miner<'_>,
        _tree: &mut T,
        _pruned_along_scan: &mut [u64; BLOCKS],
    ) -> Result<()> {
        Ok(())
    }
}

/// The pruner that the options ask for. `in_tree` makes the one that suits this level's kind of tree.
pub fn pruner<T: Tree, P: Pruner<T> + 'static>(
    miner: &Miner<'_>,
    in_tree: impl FnOnce() -> P,
) -> Option<Box<dyn Pruner<T>>> {
    Some(match miner.run.options.decremental? {
        Decremental::Counters => Box::new(CandidateCounters::new(miner)),
        Decremental::ByItem => Box::new(ItemCounters::new(miner)),
        Decremental::HashTree => Box::new(in_tree()),
    })
}

/// Where a counter starts. It ends far below that, so the threshold's tolerance would not cover its rounding.
fn start(miner: &Miner<'_>, count: f64) -> f64 {
    count * (1.0 + 4.0 * f64::EPSILON * (miner.run.database.len() + BLOCKS) as f64)
}

fn highest_trimmed(miner: &Miner<'_>, item: Rank) -> f64 {
    miner.trimmed.of(item).trimmed().max
}

/// The counter of a subset that has had the count `seen` so far, while the candidate has had `matched`. Where
/// the two differ, the candidate's other items together have at most the probability `if_absent`.
#[inline(always)]
fn counter(start: f64, seen: f64, matched: f64, if_absent: f64) -> f64 {
    start - (seen - matched) * (1.0 - if_absent)
}

/// Calls `prune` with each twig that has candidates, and its prefix. Sums what it returns.
fn sweep<T: Tree>(
    miner: &Miner<'_>,
    tree: &mut T,
    mut prune: impl FnMut(&mut T, usize, usize) -> u64,
) -> Result<u64> {
    let mut pruned = 0;
    for twig in 0..tree.twig_count() {
        miner.run.control.check()?;
        pruned += tree.prefix(twig).map_or(0, |prefix| prune(tree, twig, prefix));
    }
    Ok(pruned)
}

/// A counter for each item of each candidate. What it has lost is the item's count so far less the
/// candidate's, so it is worked out from those two and takes no memory.
pub struct CandidateCounters {
    pub items: Vec<ItemSoFar>,
}

#[derive(Clone, Copy)]
pub struct ItemSoFar {
    start: f64,
    seen: f64,
    if_absent: f64,
}

impl ItemSoFar {
    /// The item's counter for a candidate with this count so far.
    #[inline(always)]
    pub fn counter(&self, matched: f64, if_others_absent: f64) -> f64 {
        counter(self.start, self.seen, matched, if_others_absent)
    }
}

impl CandidateCounters {
    pub fn new(miner: &Miner<'_>) -> Self {
        let items = miner.trimmed.global.iter().map(|item| ItemSoFar {
            start: start(miner, item.count()),
            seen: 0.0,
            if_absent: item.trimmed().max,
        });
        Self { items: items.collect() }
    }

    /// The least counter of the candidates that extend a prefix, given their last item and their count so far.
    #[inline]
    pub fn least(&self, prefix: &[Rank]) -> impl Fn(Rank, f64) -> f64 {
        let if_absent = prefix.iter().map(|item| self.items[item.index()].if_absent).fold(0.0, greater);
        let if_other_absent = if prefix.len() > 1 { if_absent } else { 0.0 };
        move |last, matched| {
            let last = self.items[last.index()];
            let rest = greater(if_other_absent, last.if_absent);
            let counters = prefix.iter().map(|item| self.items[item.index()].counter(matched, rest));
            counters.fold(last.counter(matched, if_absent), lesser)
        }
    }
}

impl<T: Tree> Pruner<T> for CandidateCounters {
    fn read(&mut self, miner: &Miner<'_>, _index: usize, block: &Block) -> Result<Option<Block>> {
        for row in block.rows() {
            miner.run.control.check()?;
            row.entries().for_each(|(item, probability)| self.items[item.index()].seen += probability);
        }
        Ok(None)
    }

    fn prune(&self, miner: &Miner<'_>, tree: &mut T) -> Result<u64> {
        let mut items = Vec::new();
        sweep(miner, tree, |tree, twig, prefix| {
            miner.lattice.itemset(miner.lattice.longest(), prefix, &mut items);
            let least = self.least(&items);
            tree.retain(twig, |item, count| miner.run.threshold.is_met_by(least(item, count)))
        })
    }
}

/// A counter for each item, which takes the rest of any candidate to be the transaction's likeliest other item.
pub struct ItemCounters {
    pub counters: Vec<f64>,
    /// For each item, the block after which it was pruned, or `BLOCKS`.
    pruned_after: Vec<usize>,
    if_absent: f64,
}

impl ItemCounters {
    pub fn new(miner: &Miner<'_>) -> Self {
        let items = &miner.trimmed.global;
        Self {
            counters: items.iter().map(|item| start(miner, item.count())).collect(),
            pruned_after: vec![BLOCKS; items.len()],
            if_absent: items.iter().map(|item| item.trimmed().max).fold(0.0, greater),
        }
    }
}

impl<T: Tree> Pruner<T> for ItemCounters {
    fn read(&mut self, miner: &Miner<'_>, index: usize, block: &Block) -> Result<Option<Block>> {
        let live: Vec<bool> = self.pruned_after.iter().map(|&after| after == BLOCKS).collect();
        let mut sieved = live.contains(&false).then(|| block.clone());
        sieved.as_mut().map_or(Ok(()), |sieved| sieved.retain(&live, miner.run.control))?;
        for row in sieved.as_ref().unwrap_or(block).rows() {
            miner.run.control.check()?;
            let two_highest = |(first, second), &p| (greater(first, p), greater(second, lesser(first, p)));
            let (first, second) =
                row.probabilities.iter().fold((self.if_absent, self.if_absent), two_highest);
            for (item, probability) in row.entries() {
                let other = if probability == first { second } else { first };
                self.counters[item.index()] -= probability * (1.0 - other);
            }
        }
        for (after, &counter) in self.pruned_after.iter_mut().zip(&self.counters) {
            if index + 1 < BLOCKS && !miner.run.threshold.is_met_by(counter) {
                *after = index.min(*after);
            }
        }
        Ok(sieved)
    }

    fn finish(&self, miner: &Miner<'_>, tree: &mut T, pruned_along_scan: &mut [u64; BLOCKS]) -> Result<()> {
        let mut items = Vec::new();
        let prune = |tree: &mut T, twig, prefix| {
            miner.lattice.itemset(miner.lattice.longest(), prefix, &mut items);
            let prefix_after =
                items.iter().map(|item| self.pruned_after[item.index()]).fold(BLOCKS, usize::min);
            tree.retain(twig, |item, _| {
                let after = prefix_after.min(self.pruned_after[item.index()]);
                pruned_along_scan.get_mut(after).map(|pruned| *pruned += 1).is_none()
            })
        };
        sweep(miner, tree, prune).map(drop)
    }
}

const BUCKETS: usize = 32;

fn bucket(item: Rank) -> usize {
    item.index() % BUCKETS
}

/// The counters in the tree of pairs. The node of each first item has one for each bucket of second items,
/// which takes the second item to be the likeliest of the transaction's later items that hash there.
pub struct Buckets {
    counters: Vec<[f64; BUCKETS]>,
    /// For each first item, a bit for each bucket that is live: before the block that was read last, and after.
    live: Vec<(u32, u32)>,
    /// For each first item, whether the rest of the scan can take a live bucket below the threshold.
    watched: Vec<bool>,
    /// For each bucket, the least share of a probability that a transaction without its items takes.
    loss_if_absent: [f64; BUCKETS],
}

impl Buckets {
    pub fn new(miner: &Miner<'_>) -> Self {
        let items = &miner.trimmed.global;
        let mut loss_if_absent = [1.0; BUCKETS];
        for (rank, item) in (0..).map(Rank).zip(items) {
            loss_if_absent[bucket(rank)] = lesser(loss_if_absent[bucket(rank)], 1.0 - item.trimmed().max);
        }
        let greatest_loss = loss_if_absent.into_iter().fold(0.0, greater);
        let lowest_ends = items.iter().map(|item| item.count() - greatest_loss * item.kept().sum);
        Self {
            counters: items.iter().map(|item| [start(miner, item.count()); BUCKETS]).collect(),
            live: vec![(u32::MAX, u32::MAX); items.len()],
            watched: lowest_ends.map(|end| !miner.run.threshold.is_met_by(end)).collect(),
            loss_if_absent,
        }
    }

    #[cfg(test)]
    pub fn counter(&self, first: Rank, second: Rank) -> f64 {
        self.counters[first.index()][bucket(second)]
    }
}

impl<T: Tree> Pruner<T> for Buckets {
    fn read(&mut self, miner: &Miner<'_>, _index: usize, block: &Block) -> Result<Option<Block>> {
        for row in block.rows() {
            miner.run.control.check()?;
            let mut losses = self.loss_if_absent;
            for (item, probability) in row.entries().rev() {
                if self.watched[item.index()] {
                    let counters = self.counters[item.index()].iter_mut();
                    counters.zip(&losses).for_each(|(counter, loss)| *counter -= probability * loss);
                }
                losses[bucket(item)] = lesser(losses[bucket(item)], 1.0 - probability);
            }
        }
        for ((counters, live), watched) in self.counters.iter().zip(&mut self.live).zip(&mut self.watched) {
            let bits = counters.iter().map(|&counter| u32::from(miner.run.threshold.is_met_by(counter)));
            *live = (live.1, bits.rev().fold(0, |all, bit| all << 1 | bit));
            *watched &= live.1 != 0;
        }
        Ok(None)
    }

    fn prune(&self, miner: &Miner<'_>, tree: &mut T) -> Result<u64> {
        sweep(miner, tree, |tree, twig, first| match self.live[first] {
            (before, after) if before == after => 0,
            (_, live) => tree.retain(twig, |second, _| live >> bucket(second) & 1 == 1),
        })
    }
}

/// The counters in a deeper tree. There each child of a twig has a bucket to itself, and the bucket's counter
/// starts at the count of the twig's whole prefix.
pub struct TwigCounters;

impl TwigCounters {
    /// The counter of each candidate of a twig, given its last item and its count so far.
    pub fn of(miner: &Miner<'_>, prefix: usize, seen: f64) -> impl Fn(Rank, f64) -> f64 {
        let start = start(miner, miner.lattice.last()[prefix].upper());
        move |item, matched| counter(start, seen, matched, highest_trimmed(miner, item))
    }
}

impl Pruner<LevelTree> for TwigCounters {
    fn prune(&self, miner: &Miner<'_>, tree: &mut LevelTree) -> Result<u64> {
        sweep(miner, tree, |tree, twig, prefix| {
            let counter = Self::of(miner, prefix, tree.prefix_count(twig));
            tree.retain(twig, |item, count| miner.run.threshold.is_met_by(counter(item, count)))
        })
    }
}
