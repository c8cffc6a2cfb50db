//! Pair sums of a fairly full sparse table with no weights, in two steps.
//!
//! Probabilities are rounded up to bytes, and whole rows of those are added with vector instructions. That
//! gives an upper bound on every pair. Only the pairs whose bound is frequent are then summed exactly.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::{Block, Index, Sparse};
use crate::search::table::{Context, Pairs, Partner};
use crate::{Lists, Result};

/// The byte that stands for a probability of 1.
const LEVELS: u16 = 63;
/// The columns whose bounds stay in registers together.
const TILE: usize = 128;
/// Rounding up would swamp probabilities that are lower than this on average.
const LEAST_MEAN: f64 = 0.15;
/// A smaller table is summed at once.
const LEAST_ENTRIES: usize = 100_000;
/// The screen keeps a bit for each pair.
const MOST_COLUMNS: usize = 1 << 14;

impl<I: Index> Sparse<I> {
    /// The frequent pairs, unless summing all pairs would take fewer cycles.
    pub(super) fn screened_pairs(&self, context: &Context<'_>) -> Result<Option<Pairs>> {
        if self.entries < LEAST_ENTRIES
            || self.width() > MOST_COLUMNS
            || self.blocks.iter().any(|block| !block.weights.is_empty())
        {
            return Ok(None);
        }
        let summing = self.entries * (45 + self.row_length);
        let bytes_at_once = dispatch!(context.simd(), simd => vector_bytes(simd)).min(32);
        let screening = self.entries * (40 + self.width() / bytes_at_once)
            + self.width().pow(2) * (2 + self.blocks.len() / 8);
        let mass: f64 = self.blocks.iter().flat_map(|block| &block.column_counts).sum();
        if 4 * screening > 3 * summing || mass < LEAST_MEAN * self.entries as f64 {
            return Ok(None);
        }
        // Past this many entries in the candidates' columns, it is quicker to sum all pairs after all.
        let Some(candidates) = self.candidates(summing / 2, context)? else { return Ok(None) };

        let mut counts = vec![0.0; candidates.values().len()];
        for blocks in self.blocks.chunks(8 * rayon::current_num_threads()) {
            for sums in context.map(blocks.len(), summing, |at| Ok(blocks[at].sums_of(&candidates)))? {
                counts.iter_mut().zip(sums).for_each(|(count, sum)| *count += sum);
            }
        }
        let frequent = |column: usize| {
            let partners = candidates[column].iter().zip(&counts[candidates.span(column)]);
            let partners = partners.map(|(&column, &count)| Partner { column, count });
            partners.filter(|partner| context.threshold.is_met_by(partner.count))
        };
        Ok(Some((0..self.width()).map(frequent).collect()))
    }

    /// For each column, the later ones whose bound with it is frequent, unless those hold over `budget` entries.
    fn candidates(&self, budget: usize, context: &Context<'_>) -> Result<Option<Lists<u32>>> {
        let bytes = context.map(self.blocks.len(), budget, |at| Ok(self.blocks[at].rounded_up()))?;
        let tiles = self.width().div_ceil(TILE);
        let by_tile = context.map(tiles, budget, |from_last| {
            let first = (tiles - 1 - from_last) * TILE;
            let (mut bounds, mut rows) = (vec![[0; TILE]; self.width().min(first + TILE)], Vec::new());
            for (block, bytes) in self.blocks.iter().zip(&bytes) {
                context.control.check()?;
                dispatch!(context.simd(), _ => block.add_bounds(bytes, first, &mut rows, &mut bounds));
            }
            // A bit for each pair that may be frequent. A bound that overflowed says nothing.
            let passes = |bound: u32| {
                bound == u32::MAX
                    || context.threshold.is_met_by(f64::from(bound) / f64::from(LEVELS * LEVELS))
            };
            let mask = |bounds: &[u32; TILE]| {
                bounds.iter().rfold(0u128, |mask, &bound| mask << 1 | u128::from(passes(bound)))
            };
            Ok(bounds.iter().map(mask).collect::<Vec<_>>())
        })?;

        let may_be_frequent = |column: usize, other: usize| {
            by_tile[tiles - 1 - other / TILE][column] >> (other % TILE) & 1 == 1
        };
        let (mut candidates, mut entries) = (Lists::default(), 0);
        for column in 0..self.width() {
            let passes = |&other: &usize| may_be_frequent(column, other);
            let partners = (column + 1..self.width()).filter(passes);
            candidates.push(
                partners
                    .inspect(|&other| entries += self.heights[other] + 30 * self.blocks.len())
                    .map(|other| other as u32),
            );
            if entries > budget {
                return Ok(None);
            }
        }
        Ok(Some(candidates))
    }
}

fn vector_bytes<S: Simd>(_: S) -> usize {
    S::u8s::LEN
}

impl<I: Index> Block<I> {
    /// A byte above each entry's probability, or for 1 at it, in the order of the columns.
    fn rounded_up(&self) -> Vec<u8> {
        let round = |&probability: &f64| ((probability * f64::from(LEVELS)) as u8 + 1).min(LEVELS as u8);
        let by_position: Vec<u8> = self.probabilities.iter().map(round).collect();
        self.column_positions.iter().map(|&position| by_position[position as usize]).collect()
    }

    /// Adds to the bounds of each column with the tile of columns from `first`.
    #[inline(always)]
    fn add_bounds(&self, bytes: &[u8], first: usize, rows: &mut Vec<[u8; TILE]>, bounds: &mut [[u32; TILE]]) {
        rows.clear();
        rows.resize(self.len(), [0; TILE]);
        for column in first..bounds.len() {
            for at in self.column(column as u32) {
                rows[self.column_rows[at].at()][column - first] = bytes[at];
            }
        }
        for (column, bounds) in (0..).zip(bounds) {
            let mut entries = self.column_rows[self.column(column)].iter().zip(&bytes[self.column(column)]);
            while entries.len() > 0 {
                // Sixteen bits hold the sums until the factors add up to about a thousand.
                let (mut sums, mut factors) = ([0u16; TILE], 0);
                for (row, &factor) in entries.by_ref() {
                    let (row, factor) = (&rows[row.at()], u16::from(factor));
                    for at in 0..TILE {
                        sums[at] += factor * u16::from(row[at]);
                    }
                    factors += factor;
                    if factors > u16::MAX / LEVELS - LEVELS {
                        break;
                    }
                }
                for at in 0..TILE {
                    bounds[at] = bounds[at].saturating_add(sums[at].into());
                }
            }
        }
    }

    /// This block's part of each candidate's count.
    fn sums_of(&self, candidates: &Lists<u32>) -> Vec<f64> {
        let by_column: Vec<f64> =
            self.column_positions.iter().map(|&at| self.probabilities[at as usize]).collect();
        let (mut sums, mut weights) = (Vec::with_capacity(candidates.values().len()), vec![0.0; self.len()]);
        for (column, partners) in (0..).zip(candidates.iter()).filter(|(_, partners)| !partners.is_empty()) {
            let rows = &self.column_rows[self.column(column)];
            for (row, probability) in rows.iter().zip(&by_column[self.column(column)]) {
                weights[row.at()] = *probability;
            }
            sums.extend(partners.iter().map(|&partner| {
                dot(&self.column_rows[self.column(partner)], &by_column[self.column(partner)], &weights)
            }));
            rows.iter().for_each(|row| weights[row.at()] = 0.0);
        }
        sums
    }
}

/// The sum of each probability times its row's weight, in four chains that do not wait for one another.
fn dot<I: Index>(rows: &[I], probabilities: &[f64], weights: &[f64]) -> f64 {
    let ((rows, last_rows), (probabilities, last)) = (rows.as_chunks::<4>(), probabilities.as_chunks::<4>());
    let mut sums = [0.0; 4];
    let mut add = |rows: &[I], probabilities: &[f64]| {
        for ((sum, row), probability) in sums.iter_mut().zip(rows).zip(probabilities) {
            *sum += weights[row.at()] * probability;
        }
    };
    rows.iter().zip(probabilities).for_each(|(rows, probabilities)| add(rows, probabilities));
    add(last_rows, last);
    sums.iter().sum()
}
