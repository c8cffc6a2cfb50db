//! The sparse layout: blocks of rows that stay in cache, each indexed by column.
//!
//! Invariant: every row has at least two entries, in rising order of column.

mod pairs;
mod project;

use std::ops::Range;

pub use project::Scratch;

use super::source::{ABSENT, Source};
use super::table::Context;
use crate::Result;

/// About 3 MB of rows: a block is read many times over while pairs are summed.
const BLOCK_ENTRIES: usize = 1 << 18;
/// How many rows ahead a walk down a column asks for memory.
const LOOK_AHEAD: usize = 8;

/// Packed, so that a short row lies in one or two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Entry {
    column: u32,
    probability: f64,
}

pub struct Sparse {
    blocks: Vec<Block>,
    width: usize,
    entries: usize,
}

struct Block {
    entries: Vec<Entry>,
    row_starts: Vec<u32>,
    weights: Vec<f64>,
    /// Where each column lies in `column_rows` and `column_positions`.
    column_starts: Vec<u32>,
    column_rows: Vec<u32>,
    /// Indexes into `entries`.
    column_positions: Vec<u32>,
}

impl Sparse {
    pub fn build(source: Source<'_>, column_of: &[u32], width: usize, context: &Context<'_>) -> Result<Self> {
        // Each block has an index over all columns, which must not outweigh its entries.
        let count = source.items.len().div_ceil(BLOCK_ENTRIES.max(4 * width)).max(1);
        let first_row = |block: usize| {
            source.offsets.partition_point(|&offset| offset < source.items.len() * block / count)
        };
        let blocks = context.map(count, 10 * source.items.len(), |block| {
            Ok(Block::build(source, first_row(block)..first_row(block + 1), column_of, width))
        })?;
        let entries = blocks.iter().map(|block| block.entries.len()).sum();
        Ok(Self { blocks, width, entries })
    }

    pub fn implies(&self, column: u32, other: u32) -> bool {
        self.blocks.iter().all(|block| {
            block.column_rows[block.column(column)].iter().all(|&row| {
                let entries = block.row(row as usize);
                let found = entries.binary_search_by_key(&other, |entry| entry.column);
                found.is_ok_and(|at| { entries[at].probability } == 1.0)
            })
        })
    }

    pub fn count_of_all(&self) -> f64 {
        let rows =
            self.blocks.iter().flat_map(|block| (0..).zip(&block.weights).map(|(at, w)| (block.row(at), w)));
        let full = rows.filter(|(entries, _)| entries.len() == self.width);
        full.map(|(entries, &weight)| {
            entries.iter().fold(weight, |product, entry| product * entry.probability)
        })
        .sum()
    }

    pub fn column_work(&self) -> usize {
        20 * self.entries / self.width
    }

    /// The number of entries in a column.
    fn height(&self, column: u32) -> usize {
        self.blocks.iter().map(|block| block.column(column).len()).sum()
    }
}

impl Block {
    /// Deals the entries out to their columns and then back to their rows, which sorts each row.
    fn build(source: Source<'_>, rows: Range<usize>, column_of: &[u32], width: usize) -> Self {
        let span = source.offsets[rows.start]..source.offsets[rows.end];
        let (items, probabilities) = (&source.items[span.clone()], &source.probabilities[span.clone()]);
        // The column and the index of each entry that stays.
        let mut kept = vec![(0, 0); items.len()];
        let (mut row_starts, mut weights) = (vec![0], Vec::new());
        let mut len = 0;
        for row in rows {
            let start = len;
            for index in source.offsets[row] - span.start..source.offsets[row + 1] - span.start {
                let column = column_of[items[index] as usize];
                kept[len] = (column, index as u32);
                len += usize::from(column != ABSENT);
            }
            if len - start < 2 {
                len = start;
            } else {
                row_starts.push(len as u32);
                weights.push(source.weight(row));
            }
        }

        // Counted two places up, so that filling leaves each column's start in its own place.
        let mut column_starts = vec![0; width + 2];
        kept[..len].iter().for_each(|&(column, _)| column_starts[column as usize + 2] += 1);
        (1..column_starts.len()).for_each(|at| column_starts[at] += column_starts[at - 1]);
        let (mut column_rows, mut column_positions) = (vec![0; len], vec![0; len]);
        for (row, ends) in (0..).zip(row_starts.windows(2)) {
            for &(column, index) in &kept[ends[0] as usize..ends[1] as usize] {
                let next = &mut column_starts[column as usize + 1];
                (column_rows[*next as usize], column_positions[*next as usize]) = (row, index);
                *next += 1;
            }
        }

        let mut entries = vec![Entry::default(); len];
        let mut next_in_row = row_starts.clone();
        for (column, ends) in (0..width as u32).zip(column_starts.windows(2)) {
            let span = ends[0] as usize..ends[1] as usize;
            for (&row, position) in column_rows[span.clone()].iter().zip(&mut column_positions[span]) {
                let next = &mut next_in_row[row as usize];
                entries[*next as usize] = Entry { column, probability: probabilities[*position as usize] };
                *position = *next;
                *next += 1;
            }
        }
        Self { entries, row_starts, weights, column_starts, column_rows, column_positions }
    }

    #[inline]
    fn column(&self, column: u32) -> Range<usize> {
        self.column_starts[column as usize] as usize..self.column_starts[column as usize + 1] as usize
    }

    fn row(&self, row: usize) -> &[Entry] {
        &self.entries[self.row_starts[row] as usize..self.row_starts[row + 1] as usize]
    }

    /// Visits each row that holds `column`, with its weight times that probability, and its later entries.
    #[inline(always)]
    fn for_each_suffix(&self, column: u32, mut visit: impl FnMut(f64, &[Entry])) {
        for at in self.column(column) {
            if let Some(&ahead) = self.column_positions.get(at + LOOK_AHEAD) {
                let entry = self.entries.as_ptr().wrapping_add(ahead as usize);
                prefetch(entry);
                prefetch(entry.wrapping_byte_add(64));
            }
            let (row, position) = (self.column_rows[at] as usize, self.column_positions[at] as usize);
            let end = self.row_starts[row + 1] as usize;
            visit(self.weights[row] * self.entries[position].probability, &self.entries[position + 1..end]);
        }
    }
}

#[inline(always)]
fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that never faults, whatever the address, and x86-64 always has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
