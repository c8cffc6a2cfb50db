//! All pair sums of a sparse table. Each column walks its rows and adds into one array of sums.
//!
//! Columns are taken a band at a time, so that a block is used many times while it is in cache, and
//! memory does not grow with the square of the width.

use std::mem::take;
use std::ops::Range;
use std::sync::Mutex;

use super::{Block, Index, Sparse};
use crate::prefetch::prefetch;
use crate::search::table::{Context, Pairs, Partner};
use crate::{Result, Threshold};

/// The most sums that a thread holds at a time.
const MOST_SUMS: usize = 1 << 20;
/// A table this small stays in cache whole, so nothing is gained by summing several columns at once.
const CACHED_ENTRIES: usize = 1_200_000;
/// Enough bands to keep threads busy. The sums do not depend on it.
const BANDS_PER_THREAD: usize = 3;

impl<I: Index> Sparse<I> {
    /// Skipping the pairs that are no candidates would cost more than adding them.
    pub fn pairs(&self, _candidates: Option<&[(u32, u32)]>, context: &Context<'_>) -> Result<Pairs> {
        if let Some(pairs) = self.screened_pairs(context)? {
            return Ok(pairs);
        }
        let (width, work) = (self.width(), self.entries * (20 + self.row_length));
        let bands = if work > 1_000_000 { BANDS_PER_THREAD * rayon::current_num_threads() } else { 1 };
        let band_width = width.div_ceil(bands).min((MOST_SUMS / width).max(64));
        let at_once =
            if self.entries > CACHED_ENTRIES { (MOST_SUMS / width).clamp(1, band_width) } else { 1 };
        // Arrays of sums go back all zero, as clearing one may cost far more than a band's work.
        let spare = Mutex::new(Vec::new());
        context.pairs_by_band(width.div_ceil(band_width), work, |band| {
            let reused = spare.lock().map_or(None, |mut spare| spare.pop());
            let mut sums = reused.unwrap_or_else(|| vec![0.0; at_once * width]);
            let (mut pairs, end) = (Pairs::default(), width.min((band + 1) * band_width));
            for first in (band * band_width..end).step_by(at_once) {
                let columns = first..end.min(first + at_once);
                self.sum(columns.clone(), &mut sums, context)?;
                for (column, sums) in columns.zip(sums.chunks_exact_mut(width)) {
                    pairs.push(self.take_frequent(column, sums, context.threshold));
                }
            }
            if let Ok(mut spare) = spare.lock() {
                spare.push(sums);
            }
            Ok(pairs)
        })
    }

    /// Fills a row of sums for each column. It gives up on a column once its best sum so far, and all that
    /// is left of it, would not be frequent together.
    fn sum(&self, columns: Range<usize>, sums: &mut [f64], context: &Context<'_>) -> Result<()> {
        let is_frequent = |count| context.threshold.is_met_by(count);
        // For each block and column, the column's count from that block on.
        let mut left = vec![0.0; (self.blocks.len() + 1) * columns.len()];
        for (at, block) in self.blocks.iter().enumerate().rev() {
            let (here, after) = left[at * columns.len()..].split_at_mut(columns.len());
            let counts = after.iter().zip(&block.column_counts[columns.clone()]);
            here.iter_mut().zip(counts).for_each(|(left, (after, own))| *left = after + own);
        }
        let mut live: Vec<usize> = (0..columns.len()).filter(|&at| is_frequent(left[at])).collect();
        for (block, left) in self.blocks.iter().zip(left.chunks_exact(columns.len())) {
            context.control.check()?;
            live.retain(|&at| {
                let (column, sums) = (columns.start + at, &mut sums[at * self.width()..][..self.width()]);
                let is_worth_a_look = self.additions(column) > self.blocks.len() * (self.width() - column);
                let may_be_frequent = is_frequent(left[at])
                    || !is_worth_a_look
                    || sums[column..].iter().fold(false, |any, sum| any | is_frequent(sum + left[at]));
                if may_be_frequent {
                    block.add_pairs(column as u32, self.row_length, sums);
                }
                may_be_frequent
            });
        }
        Ok(())
    }

    /// The frequent ones of a column's sums, which are all left at 0.
    fn take_frequent(&self, column: usize, sums: &mut [f64], threshold: Threshold) -> Vec<Partner> {
        let mut partners = Vec::new();
        let mut collect = |partner: u32, sum: &mut f64| {
            let count = take(sum);
            if threshold.is_met_by(count) {
                partners.push(Partner { column: partner, count });
            }
        };
        // Walking the rows again is the shorter way to the sums of a column with few of them.
        if 2 * self.additions(column) < self.width() - column {
            for block in &self.blocks {
                block.for_each_suffix(column as u32, 0, drop, |_, suffix| {
                    block.columns[suffix][1..]
                        .iter()
                        .for_each(|&other| collect(other.into(), &mut sums[other.at()]));
                });
            }
        } else {
            (column as u32..).zip(&mut sums[column..]).for_each(|(other, sum)| collect(other, sum));
        }
        partners
    }

    /// Roughly what it costs to sum a column's pairs, in additions.
    fn additions(&self, column: usize) -> usize {
        self.heights[column] * (10 + self.row_length / 2)
    }
}

impl<I: Index> Block<I> {
    #[inline(never)]
    fn add_pairs(&self, column: u32, row_length: usize, sums: &mut [f64]) {
        assert!(sums.len() == self.column_counts.len());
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
                // SAFETY: `sums` is as long as `column_counts`, into which `Block::build` has used every
                // entry's column as a checked index.
                unsafe { *sums.get_unchecked_mut(other.at()) += weight * probability };
                // Unrolled, the loop would end in a second branch that cannot be predicted.
                std::hint::black_box(());
            }
        });
    }
}
