//! Pair sums of a fairly full sparse table with no weights, in two steps.
//!
//! Probabilities are rounded up to bytes, and whole rows of those are added with vector instructions. That
//! gives an upper bound on every pair. Only the pairs whose bound is frequent are then summed exactly.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::lists::starts_to_fill;
use crate::search::context::Context;
use crate::search::cost::Shape;
use crate::search::graph::{Pairs, Partner};
use crate::search::sparse::{Block, Index, Sparse};
use crate::{Lists, Result};

/// The byte that stands for a probability of 1.
const LEVELS: u16 = 63;
/// The classes into which a column's bytes are sorted.
const GRADES: usize = 4;
/// The columns whose bounds stay in registers together.
const TILE: usize = 128;
/// Rounding up would swamp probabilities that are lower than this on average.
const LEAST_MEAN: f64 = 0.15;
/// A smaller table is summed at once.
const LEAST_ENTRIES: usize = 100_000;
/// The screen keeps a bit for each pair.
const MOST_COLUMNS: usize = 1 << 14;

/// The cycles that screening a table takes, if it can be screened.
pub fn screening_cycles(shape: Shape, simd: Level) -> Option<f64> {
    let Shape { columns, entries, mass, .. } = shape;
    let is_fit = entries >= LEAST_ENTRIES && columns <= MOST_COLUMNS && mass? >= LEAST_MEAN * entries as f64;
    let bytes_at_once = dispatch!(simd, simd => vector_bytes(simd)).min(32);
    is_fit.then(|| (entries * (40 + columns / bytes_at_once) + 3 * columns * columns) as f64)
}

impl<I: Index> Sparse<I> {
    /// The frequent pairs, unless so many pass the screen that summing all pairs takes fewer cycles.
    pub fn screened_pairs(&self, context: &Context<'_>) -> Result<Option<Pairs>> {
        let summing = self.entries * (45 + self.row_length);
        let Some(candidates) = self.candidates(summing / 2, context)? else { return Ok(None) };

        let counts = context.sum(candidates.values().len(), self.blocks.len(), summing, |at, sums| {
            self.blocks[at].sum_candidates(&candidates, sums);
            Ok(())
        })?;
        let frequent = |column: usize| {
            let partners = candidates[column].iter().zip(&counts[candidates.span(column)]);
            let partners = partners.map(|(&column, &count)| Partner { column, count });
            partners.filter(|partner| context.threshold.is_met_by(partner.count))
        };
        Ok(Some((0..self.width).map(frequent).collect()))
    }

    /// For each column, the later ones whose bound with it is frequent, unless those hold over `budget` entries.
    fn candidates(&self, budget: usize, context: &Context<'_>) -> Result<Option<Lists<u32>>> {
        let bytes = context.map(self.blocks.len(), budget, |at| Ok(self.blocks[at].rounded_up()))?;
        let tiles = self.width.div_ceil(TILE);
        let by_tile = context.map(tiles, budget, |from_last| {
            let first = (tiles - 1 - from_last) * TILE;
            let (mut bounds, mut rows) = (vec![[0; TILE]; self.width.min(first + TILE)], Vec::new());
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
        for column in 0..self.width {
            let passes = |&other: &usize| may_be_frequent(column, other);
            let partners = (column + 1..self.width).filter(passes);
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
    /// Each entry's row with a byte above its probability, or for 1 at it. They are in the order of the columns,
    /// and within each, similar bytes stand together.
    fn rounded_up(&self) -> Vec<(I, u8)> {
        let round = |&probability: &f64| ((probability * f64::from(LEVELS)) as u8 + 1).min(LEVELS as u8);
        let bytes: Vec<u8> = self.probabilities.iter().map(round).collect();
        let key = |(column, &byte): (&I, &u8)| column.at() * GRADES + usize::from(byte) * GRADES / 64;
        let mut starts: Vec<u32> =
            starts_to_fill(self.columns.iter().zip(&bytes).map(key), self.width * GRADES);
        let mut entries = vec![(I::default(), 0); bytes.len()];
        for (row, span) in self.rows() {
            for entry in self.columns[span.clone()].iter().zip(&bytes[span]) {
                let next = &mut starts[key(entry) + 1];
                entries[*next as usize] = (I::new(row), *entry.1);
                *next += 1;
            }
        }
        entries
    }

    /// Adds to the bounds of each column with the tile of columns from `first`.
    #[inline(always)]
    fn add_bounds(
        &self,
        bytes: &[(I, u8)],
        first: usize,
        rows: &mut Vec<[u8; TILE]>,
        bounds: &mut [[u32; TILE]],
    ) {
        let (index, empty_row) = (self.index(), self.len());
        rows.clear();
        rows.resize(empty_row + 1, [0; TILE]);
        for column in first..bounds.len() {
            bytes[index.span(column as u32)]
                .iter()
                .for_each(|&(row, byte)| rows[row.at()][column - first] = byte);
        }
        for (column, bounds) in (0..).zip(bounds) {
            // Four rows add up within a byte, and are then multiplied once, by the highest of their factors.
            let mut fours = bytes[index.span(column)].chunks(4);
            while fours.len() > 0 {
                let (mut sums, mut factors) = ([0u16; TILE], 0);
                for four in fours.by_ref() {
                    let row = |at: usize| &rows[four.get(at).map_or(empty_row, |(row, _)| row.at())];
                    let (a, b, c, d, factor) = (
                        row(0),
                        row(1),
                        row(2),
                        row(3),
                        u16::from(four.iter().fold(0, |most, &(_, byte)| byte.max(most))),
                    );
                    let mut total = [0u8; TILE];
                    for at in 0..TILE {
                        total[at] = a[at] + b[at] + c[at] + d[at];
                    }
                    for at in 0..TILE {
                        sums[at] += factor * u16::from(total[at]);
                    }
                    factors += factor;
                    // Sixteen bits might not hold another four.
                    if factors + LEVELS > u16::MAX / (4 * LEVELS) {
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
    fn sum_candidates(&self, candidates: &Lists<u32>, sums: &mut [f64]) {
        let by_column = self.probabilities_by_column();
        let mut weights = vec![0.0; self.len()];
        for (column, partners) in (0..).zip(candidates.iter()).filter(|(_, partners)| !partners.is_empty()) {
            let rows = self.index().rows_of(column);
            for (row, probability) in rows.iter().zip(&by_column[self.index().span(column)]) {
                weights[row.at()] = *probability;
            }
            for (sum, &partner) in sums[candidates.span(column as usize)].iter_mut().zip(partners) {
                *sum = dot(self.index().rows_of(partner), &by_column[self.index().span(partner)], &weights);
            }
            rows.iter().for_each(|row| weights[row.at()] = 0.0);
        }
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
