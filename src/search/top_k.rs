//! The `k` best itemsets, with no threshold given.
//!
//! The threshold rises during the search to the `k`-th best count so far. On its own that wastes most of
//! the work on early branches, so the search starts from a floor that is guessed from a sample of the rows.
//! A floor that proves too high is lowered, and so it can cost time but never an itemset.
//!
//! Tables are shaped by the floor alone. The rising threshold, which threads race to raise, only skips
//! branches, and so never changes a bit of a count.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::root::Root;
use super::{Harvest, Job};
use crate::{Result, Threshold};

/// One row in this many is sampled.
const SAMPLING: u64 = 16;
/// With fewer rows a sample would be mostly noise.
const LEAST_ROWS_TO_SAMPLE: usize = 8192;
/// A lower count in a sample says little about the whole.
const LEAST_SAMPLED_COUNT: f64 = 2.0;

/// The best counts so far.
pub struct Leaders {
    k: usize,
    board: Mutex<Board>,
    kth_best: AtomicU64,
}

#[derive(Default)]
struct Board {
    /// Counts as bits, which sort as they do, each with its number of itemsets.
    best: BinaryHeap<Reverse<(u64, usize)>>,
    /// The number of all those itemsets.
    total: u128,
}

impl Leaders {
    fn new(k: usize) -> Self {
        Self { k, board: Mutex::default(), kth_best: AtomicU64::new(0) }
    }

    /// What an itemset must reach to be among the best `k` so far.
    #[inline]
    pub fn threshold(&self) -> Threshold {
        Threshold::at(f64::from_bits(self.kth_best.load(Relaxed)))
    }

    /// How many itemsets a search may well find and later outdo.
    pub fn allowance(&self) -> usize {
        self.k.saturating_mul(16)
    }

    /// Takes in counts, each with its number of itemsets.
    pub fn enter(&self, contenders: impl Iterator<Item = (f64, usize)>) {
        let Board { best, total } = &mut *self.board.lock().unwrap_or_else(PoisonError::into_inner);
        for (count, itemsets) in contenders {
            best.push(Reverse((count.to_bits(), itemsets)));
            *total += itemsets as u128;
        }
        while let Some(&Reverse((count, itemsets))) = best.peek().filter(|_| *total >= self.k as u128) {
            if *total - (itemsets as u128) < self.k as u128 {
                self.kth_best.store(count, Relaxed);
                break;
            }
            *total -= itemsets as u128;
            best.pop();
        }
    }

    /// The number of itemsets entered, if that is under `k`.
    fn short_at(&self) -> Option<usize> {
        let total = self.board.lock().unwrap_or_else(PoisonError::into_inner).total;
        (total < self.k as u128).then_some(total as usize)
    }
}

impl Job<'_> {
    /// Families that hold the best `k` itemsets at or above `least`, and the `k`-th best count if there is one.
    pub(super) fn best(&self, root: &Root<'_>, k: usize, least: Threshold) -> Result<(Harvest, Option<f64>)> {
        let (mut floor, mut step) = self.first_floor(root, k, least)?;
        let mut found_before = 0;
        loop {
            let leaders = Leaders::new(k);
            let harvest = self.search(root, Threshold::at(floor.max(least.value())), Some(&leaders))?;
            match leaders.short_at() {
                None => return Ok((harvest, Some(leaders.threshold().value()))),
                Some(_) if floor <= least.value() => return Ok((harvest, None)),
                Some(found) => {
                    step = next_step(step, found_before, found, k);
                    (floor, found_before) = (floor * step, found);
                }
            }
        }
    }

    /// A floor to try first, and the factor by which to lower it.
    fn first_floor(&self, root: &Root<'_>, k: usize, least: Threshold) -> Result<(f64, f64)> {
        let mut counts: Vec<f64> =
            root.frequent(least, self.constraints).iter().map(|(_, stats)| stats.count).collect();
        counts.sort_unstable_by(|a, b| b.total_cmp(a));
        if root.source().len() >= LEAST_ROWS_TO_SAMPLE {
            // A multiplicative hash, so that data with a period are sampled fairly too.
            let is_drawn =
                |row: usize| (row as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) < u64::MAX / SAMPLING;
            let sample = root.reweighed(self.control, |row| f64::from(is_drawn(row)))?;
            let scale = root.source().len() as f64 / sample.source().len() as f64;
            let sample_least = Threshold::at((least.value() / scale).max(LEAST_SAMPLED_COUNT));
            if let (_, Some(kth)) = self.best(&sample, k, sample_least)? {
                let share = (kth / sample.source().len() as f64).min(1.0);
                let error = ((1.0 - share) / kth).sqrt();
                return Ok((kth * scale * (1.0 - 0.7 * error).max(0.5), (1.0 - error).clamp(0.5, 0.95)));
            }
            return Ok((sample_least.value() * scale, 0.7));
        }
        // Too high a floor costs a few quick searches, and too low a one a slow one.
        Ok((counts.get((k / 64).min(counts.len() / 4)).copied().unwrap_or(0.0), 0.8))
    }
}

/// The factor by which to lower a floor, given what the last such step did to the number of itemsets.
fn next_step(step: f64, found_before: usize, found: usize, k: usize) -> f64 {
    if found_before == 0 && found > 0 {
        return step;
    }
    let growth = (found as f64 / found_before as f64).max(1.0);
    let wanted_growth = (1.25 * k as f64 / found as f64).min(6.0);
    step.powf((wanted_growth.ln() / growth.ln()).min(2.0)).min(0.99)
}
