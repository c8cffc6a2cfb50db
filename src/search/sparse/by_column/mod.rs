//! Reads a sparse table one column at a time, through the index of each block.

mod pairs;
mod project;
mod screen;

use std::ops::Range;

pub use project::Buffers;
pub use screen::screening_cycles;

use super::{Block, Index};
use crate::prefetch::prefetch;

impl<I: Index> Block<I> {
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
        let (rows, row_ends) = (&self.index().rows[..], &self.row_starts[1..]);
        let positions = &self.index().positions[..rows.len()];
        for at in self.index().span(column) {
            let next = (at + ahead).min(rows.len() - 1);
            prefetch(row_ends, rows[next].at(), 1);
            ask_for(positions[next] as usize);
            visit(rows[at].into(), positions[at] as usize..row_ends[rows[at].at()] as usize);
        }
    }
}
