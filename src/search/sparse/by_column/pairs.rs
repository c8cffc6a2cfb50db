//! Pair sums. Each column walks its rows and adds into one array of sums.
//!
//! Columns are taken a band at a time, so that a block is used many times while it is in cache, and
//! memory does not grow with the square of the width.

use std::mem::take;
use std::ops::Range;
use std::sync::Mutex;

use crate::Result;
use crate::prefetch::prefetch;
use crate::search::context::{Context, SUMS_PER_THREAD};
use crate::search::graph::{Pairs, Partner};
use crate::search::sparse::{Block, Index, Sparse};

/// A table this small stays in cache whole, so nothing is gained by summing several columns at once.
const CACHED_ENTRIES: usize = 1_200_000;
/// Enough bands to keep threads busy. The sums do not depend on it.
const BANDS_PER_THREAD: usize = 3;

impl<I: Index> Sparse<I> {
    /// The frequent pairs of the columns before the tail.
    pub fn pairs_by_column(&self, context: &Context<'_>) -> Result<Pairs> {
        if self.tail == 0 {
            return Ok(Pairs::default());
        }
        let (width, entries) = (self.width, self.heights[..self.tail].iter().sum::<usize>());
        let work = entries * (20 + self.row_length);
        let bands = if work > 1_000_000 { BANDS_PER_THREAD * rayon::current_num_threads() } else { 1 };
        let band_width = self.tail.div_ceil(bands).min((SUMS_PER_THREAD / width).max(64));
        let at_once =
            if self.entries > CACHED_ENTRIES { (SUMS_PER_THREAD / width).clamp(1, band_width) } else { 1 };
        // Arrays of sums go back all zero, as clearing one may cost far more than a band's work.
        let spare = Mutex::new(Vec::new());
        context.pairs_by_band(self.tail.div_ceil(band_width), work, |band| {
            let reused = spare.lock().map_or(None, |mut spare| spare.pop());
            let mut sums = reused.unwrap_or_else(|| vec![0.0; at_once * width]);
            let (mut pairs, end) = (Pairs::default(), self.tail.min((band + 1) * band_width));
            for first in (band * band_width..end).step_by(at_once) {
                let columns = first..end.min(first + at_once);
                let bests = self.sum(columns.clone(), &mut sums, context)?;
                for ((column, sums), best) in columns.zip(sums.chunks_exact_mut(width)).zip(bests) {
                    self.take_frequent(column, sums, best, &mut pairs, context);
                }
            }
            if let Ok(mut spare) = spare.lock() {
                spare.push(sums);
            }
            Ok(pairs)
        })
    }

    /// Fills a row of sums for each column, and returns the best of each. It gives up on a column once its best
    /// sum so far, and all that is left of it, would not be frequent together.
    fn sum(&self, columns: Range<usize>, sums: &mut [f64], context: &Context<'_>) -> Result<Vec<f64>> {
        let is_frequent = |count| context.threshold.is_met_by(count);
        // For each block and column, the column's count from that block on.
        let mut left = vec![0.0; (self.blocks.len() + 1) * columns.len()];
        for (at, block) in self.blocks.iter().enumerate().rev() {
            let (here, after) = left[at * columns.len()..].split_at_mut(columns.len());
            let counts = after.iter().zip(&block.index().counts[columns.clone()]);
            here.iter_mut().zip(counts).for_each(|(left, (after, own))| *left = after + own);
        }
        let (mut live, mut bests): (Vec<usize>, _) = ((0..columns.len()).collect(), vec![0.0; columns.len()]);
        for (block, left) in self.blocks.iter().zip(left.chunks_exact(columns.len())) {
            context.control.check()?;
            live.retain(|&at| is_frequent(bests[at] + left[at]));
            for &at in &live {
                let sums = &mut sums[at * self.width..][..self.width];
                bests[at] =
                    block.add_pairs((columns.start + at) as u32, self.row_length, sums).max(bests[at]);
            }
        }
        Ok(bests)
    }

    /// Moves the frequent ones of a column's sums to `pairs`, and leaves all at 0.
    fn take_frequent(
        &self,
        column: usize,
        sums: &mut [f64],
        best: f64,
        pairs: &mut Pairs,
        context: &Context<'_>,
    ) {
        if 6 * self.additions(column) >= self.width - column {
            let later = &mut sums[column + 1..];
            context.push_frequent(pairs, column, if context.threshold.is_met_by(best) { later } else { &[] });
            return later.fill(0.0);
        }
        // Walking the rows again is the shorter way to the sums of a column with few of them.
        pairs.push_with(|partners| {
            for block in &self.blocks {
                block.for_each_suffix(column as u32, 0, drop, |_, suffix| {
                    let others = block.columns[suffix][1..].iter();
                    let all = others
                        .map(|&other| Partner { column: other.into(), count: take(&mut sums[other.at()]) });
                    partners.extend(all.filter(|partner| context.threshold.is_met_by(partner.count)));
                });
            }
        });
    }

    /// Roughly what it costs to sum a column's pairs, in additions.
    fn additions(&self, column: usize) -> usize {
        self.heights[column] * (10 + self.row_length / 2)
    }
}

impl<I: Index> Block<I> {
    /// Returns the best of the sums that it has changed.
    #[inline(never)]
    fn add_pairs(&self, column: u32, row_length: usize, sums: &mut [f64]) -> f64 {
        let mut best = 0.0;
        assert!(sums.len() == self.index().counts.len());
        let (columns, probabilities) = (&self.columns[..], &self.probabilities[..]);
        let (ahead, lines) = if row_length < 32 { (20, 1) } else { (4, 3) };
        let ask_for = |position| {
            prefetch(columns, position, lines.min(2));
            prefetch(probabilities, position, 2 * lines);
        };
        self.for_each_suffix(column, ahead, ask_for, |row, suffix| {
            let (weight, later) =
                (self.weight(row) * probabilities[suffix.start], suffix.start + 1..suffix.end);
            for (&other, probability) in columns[later.clone()].iter().zip(&probabilities[later]) {
                // SAFETY: `sums` is as long as the index's `counts`, into which `ColumnIndex::new` has used every
                // entry's column as a checked index.
                let sum = unsafe { sums.get_unchecked_mut(other.at()) };
                *sum += weight * probability;
                best = if best > *sum { best } else { *sum };
                // Unrolled, the loop would end in a second branch that cannot be predicted.
                std::hint::black_box(());
            }
        });
        best
    }
}
