//! The sparse layout: blocks of rows that stay in cache, each indexed by column.
//!
//! Invariant: every row has at least two entries, in rising order of column.

mod build;
mod pairs;
mod project;
mod screen;

use std::ops::Range;

pub use project::Scratch;

use crate::prefetch::prefetch;

/// The number of a column, or of a row in its block. The narrower it is, the more stays in cache.
pub trait Index: Copy + Default + Ord + Send + Sync + Into<u32> {
    /// The number of its values.
    const VALUES: usize;

    /// Takes a number below `VALUES`.
    fn new(number: u32) -> Self;

    #[inline(always)]
    fn at(self) -> usize {
        self.into() as usize
    }
}

impl Index for u16 {
    const VALUES: usize = 1 << 16;

    #[inline(always)]
    fn new(number: u32) -> Self {
        number as Self
    }
}

impl Index for u32 {
    const VALUES: usize = Self::MAX as usize;

    #[inline(always)]
    fn new(number: u32) -> Self {
        number
    }
}

pub struct Sparse<I> {
    blocks: Vec<Block<I>>,
    /// The entries in each column.
    heights: Vec<usize>,
    entries: usize,
    /// The mean, rounded down.
    row_length: usize,
}

/// An entry's *position* is its index in `columns` and `probabilities`.
struct Block<I> {
    row_starts: Vec<u32>,
    columns: Vec<I>,
    probabilities: Vec<f64>,
    /// Empty if all are 1.
    weights: Vec<f64>,
    /// The sum of each column's probabilities, times their rows' weights.
    column_counts: Vec<f64>,
    /// Where each column lies in `column_rows` and `column_positions`.
    column_starts: Vec<u32>,
    column_rows: Vec<I>,
    column_positions: Vec<u32>,
}

impl<I: Index> Sparse<I> {
    pub fn implies(&self, column: u32, other: u32) -> bool {
        self.blocks.iter().all(|block| {
            block.column_rows[block.column(column)].iter().all(|&row| {
                let row = row.into();
                let found = block.columns[block.row(row)].binary_search(&I::new(other));
                found.is_ok_and(|at| block.probabilities[block.row(row)][at] == 1.0)
            })
        })
    }

    pub fn count_of_all(&self) -> f64 {
        let count_in = |block: &Block<I>| {
            let full = (0..block.len() as u32).filter(|&row| block.row(row).len() == self.width());
            let chance = |row| block.probabilities[block.row(row)].iter().product::<f64>();
            full.map(|row| block.weight(row) * chance(row)).sum::<f64>()
        };
        self.blocks.iter().map(count_in).sum()
    }

    pub fn column_work(&self) -> usize {
        20 * self.entries / self.width()
    }

    fn width(&self) -> usize {
        self.heights.len()
    }
}

impl<I: Index> Block<I> {
    fn len(&self) -> usize {
        self.row_starts.len() - 1
    }

    #[inline(always)]
    fn column(&self, column: u32) -> Range<usize> {
        self.column_starts[column as usize] as usize..self.column_starts[column as usize + 1] as usize
    }

    #[inline(always)]
    fn row(&self, row: u32) -> Range<usize> {
        self.row_starts[row as usize] as usize..self.row_starts[row as usize + 1] as usize
    }

    #[inline(always)]
    fn weight(&self, row: u32) -> f64 {
        self.weights.get(row as usize).copied().unwrap_or(1.0)
    }

    /// Visits each row that holds `column`, with the positions from that entry to the row's end.
    /// `ask_for` gets each entry's position `ahead` visits early.
    #[inline(always)]
    fn for_each_suffix(
        &self,
        column: u32,
        ahead: usize,
        ask_for: impl Fn(usize),
        mut visit: impl FnMut(u32, Range<usize>),
    ) {
        let (rows, row_ends) = (&self.column_rows[..], &self.row_starts[1..]);
        let positions = &self.column_positions[..rows.len()];
        for at in self.column(column) {
            let next = (at + ahead).min(rows.len() - 1);
            prefetch(row_ends, rows[next].at(), 1);
            ask_for(positions[next] as usize);
            visit(rows[at].into(), positions[at] as usize..row_ends[rows[at].at()] as usize);
        }
    }
}
