//! Reads the tail of a sparse table row by row, for all its columns at once.
//!
//! That follows the order of memory, and the loops over one row's pairs get shorter in a way that the processor
//! foresees. It takes a matrix over the tail's columns, which must stay in cache.

mod leads;
mod pairs;

use std::ops::Range;

pub use leads::Leads;

use super::{Block, Index, Sparse};

/// The sums of this many columns take 16 MB.
pub const LONGEST_TAIL: usize = 2048;

/// Where the pairs of the columns from `first` on lie in a triangular matrix.
#[derive(Clone, Copy)]
struct Triangle {
    first: usize,
    side: usize,
}

impl Triangle {
    fn cells(self) -> usize {
        self.side * (self.side + 1) / 2
    }

    /// What to add to a later column to get the cell of its pair with this one. It may wrap around.
    #[inline(always)]
    fn origin(self, column: usize) -> usize {
        let above = column - self.first;
        (above * self.side - above * (above + 1) / 2).wrapping_sub(self.first)
    }

    #[inline(always)]
    fn cell(self, column: usize, later: usize) -> usize {
        self.origin(column).wrapping_add(later)
    }

    /// The part of a row that lies in the tail.
    #[inline(always)]
    fn part_of<I: Index>(self, block: &Block<I>, row: Range<usize>) -> Range<usize> {
        if self.first == 0 {
            return row;
        }
        row.start + block.columns[row.clone()].partition_point(|column| column.at() < self.first)..row.end
    }
}

impl<I> Sparse<I> {
    fn triangle(&self) -> Triangle {
        Triangle { first: self.tail, side: self.width - self.tail }
    }
}
