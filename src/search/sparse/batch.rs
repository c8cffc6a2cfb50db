//! Some rows on their way into a block: without the items that have no column, and ordered by length.
//!
//! The processor foresees where a loop over a row ends if the rows before it were as long. Otherwise that one
//! branch costs as much as a short row's work, here and in every later pass.

use std::ops::Range;

use super::buffers::{counting_sort, grown};
use super::sorter::OVERREACH;
use crate::search::source::{ABSENT, Source};

/// The entries in a batch, which stays in cache.
pub const BATCH_ENTRIES: usize = 1 << 13;
/// Rows from this length on are not told apart.
const LONG: usize = 40;

#[derive(Default)]
pub struct Batch {
    /// The entries that stay, and then some that mean nothing.
    pub columns: Vec<u32>,
    pub probabilities: Vec<f64>,
    /// For each entry of the source, how many before it stay.
    kept_before: Vec<u32>,
    /// The rows of the source, each with its place in `columns`.
    unordered: Vec<(usize, Range<u32>)>,
    ordered: Vec<(usize, Range<u32>)>,
}

impl Batch {
    pub fn load(&mut self, source: Source<'_>, rows: Range<usize>, column_of: &[u32]) {
        let entries = source.offsets[rows.start]..source.offsets[rows.end];
        let columns = &mut grown(&mut self.columns, entries.len() + OVERREACH, 0)[..=entries.len()];
        let probabilities = &mut grown(&mut self.probabilities, entries.len() + 1, 0.0)[..=entries.len()];
        let kept_before = grown(&mut self.kept_before, entries.len() + 1, 0);
        // Every entry is written and only some are kept, as a branch could not be predicted.
        let mut len = 0;
        for ((item, probability), kept) in source.flat_entries(entries.clone()).zip(&mut kept_before[1..]) {
            let column = column_of[item as usize];
            (columns[len], probabilities[len]) = (column, probability);
            len += usize::from(column != ABSENT);
            *kept = len as u32;
        }
        let kept_at = |row: usize| kept_before[source.offsets[row] - entries.start];
        self.unordered.clear();
        self.unordered.extend(rows.map(|row| (row, kept_at(row)..kept_at(row + 1))));
        counting_sort(&self.unordered, LONG + 1, |(_, span)| span.len().min(LONG), &mut self.ordered);
    }

    /// The rows with two entries or more, from the shortest.
    pub fn rows(&self) -> &[(usize, Range<u32>)] {
        &self.ordered[self.ordered.partition_point(|(_, span)| span.len() < 2)..]
    }
}
