//! The rows of a sparse table that hold one column, cut down to that column's partners.
//!
//! They can be read from the pivot's rows or from the partners' columns, with the same sums either way.

use super::{Block, Sparse};
use crate::Result;
use crate::search::source::{ABSENT, Rows, Source};
use crate::search::table::Context;

/// Buffers that one thread reuses from projection to projection.
#[derive(Default)]
pub struct Scratch {
    rows: Rows,
    /// Each column's place in the projection. Between calls, all are absent.
    places: Vec<u32>,
    /// For each row of a block, one more than its place among the pivot's rows. Between calls, all are 0.
    slots: Vec<u32>,
    /// Indexes into a block's columns, of the partners' entries that lie in the pivot's rows.
    hits: Vec<u32>,
    hit_ends: Vec<usize>,
    /// For each slot, first the number of its hits, and then where its next entry goes.
    cursors: Vec<usize>,
}

impl Sparse {
    pub fn project<'a>(
        &self,
        pivot: u32,
        columns: &[u32],
        scratch: &'a mut Scratch,
        context: &Context<'_>,
    ) -> Result<Source<'a>> {
        let rows = self.blocks.iter().map(|block| block.weights.len()).sum::<usize>().max(1);
        let by_rows = self.height(pivot) * (10 + 2 * self.entries / rows);
        let by_columns: usize =
            columns.iter().map(|&column| self.height(column) + 10 * self.blocks.len()).sum();

        scratch.rows.clear();
        scratch.places.resize(scratch.places.len().max(self.width), ABSENT);
        (0..).zip(columns).for_each(|(place, &column)| scratch.places[column as usize] = place);
        let outcome = self.blocks.iter().try_for_each(|block| {
            if by_rows < by_columns {
                block.project_by_rows(pivot, scratch);
            } else {
                block.project_by_columns(pivot, columns, scratch);
            }
            context.control.check()
        });
        columns.iter().for_each(|&column| scratch.places[column as usize] = ABSENT);
        outcome.map(|()| scratch.rows.source())
    }
}

impl Block {
    fn project_by_rows(&self, pivot: u32, scratch: &mut Scratch) {
        let Scratch { rows, places, .. } = scratch;
        let (mut len, mut row_count) = (rows.items.len(), rows.weights.len());
        rows.weights.resize(row_count + self.column(pivot).len(), 0.0);
        rows.offsets.resize(rows.weights.len() + 1, 0);
        // Everything is written and only some of it kept, as a branch here could not be predicted.
        self.for_each_suffix(pivot, |weight, later| {
            if rows.items.len() < len + later.len() {
                rows.items.resize(len + later.len() + 256, 0);
                rows.probabilities.resize(rows.items.len(), 0.0);
            }
            let (items, probabilities) = (&mut rows.items[len..], &mut rows.probabilities[len..]);
            let mut kept = 0;
            for entry in later {
                let place = places[entry.column as usize];
                (items[kept], probabilities[kept]) = (place, entry.probability);
                kept += usize::from(place != ABSENT);
            }
            len += if kept >= 2 { kept } else { 0 };
            (rows.weights[row_count], rows.offsets[row_count + 1]) = (weight, len);
            row_count += usize::from(kept >= 2);
        });
        rows.items.truncate(len);
        rows.probabilities.truncate(len);
        rows.weights.truncate(row_count);
        rows.offsets.truncate(row_count + 1);
    }

    fn project_by_columns(&self, pivot: u32, columns: &[u32], scratch: &mut Scratch) {
        let Scratch { rows, slots, hits, hit_ends, cursors, .. } = scratch;
        let pivot_rows = &self.column_rows[self.column(pivot)];
        slots.resize(slots.len().max(self.weights.len()), 0);
        (1..).zip(pivot_rows).for_each(|(slot, &row)| slots[row as usize] = slot);

        let mut hit_count = 0;
        hit_ends.clear();
        hit_ends.push(0);
        hits.resize(hits.len().max(self.entries.len()), 0);
        for &column in columns {
            let span = self.column(column);
            for (at, &row) in (span.start as u32..).zip(&self.column_rows[span]) {
                hits[hit_count] = at;
                hit_count += usize::from(slots[row as usize] != 0);
            }
            hit_ends.push(hit_count);
        }

        let slot_of = |hit: u32| slots[self.column_rows[hit as usize] as usize] as usize - 1;
        cursors.clear();
        cursors.resize(pivot_rows.len(), 0);
        hits[..hit_count].iter().for_each(|&hit| cursors[slot_of(hit)] += 1);
        let mut len = rows.items.len();
        for (cursor, at) in cursors.iter_mut().zip(self.column(pivot)) {
            if *cursor < 2 {
                *cursor = usize::MAX;
                continue;
            }
            (*cursor, len) = (len, len + *cursor);
            rows.offsets.push(len);
            rows.weights.push(self.weights[self.column_rows[at] as usize] * self.probability(at));
        }
        rows.items.resize(len, 0);
        rows.probabilities.resize(len, 0.0);
        for (place, ends) in (0..).zip(hit_ends.windows(2)) {
            for &hit in &hits[ends[0]..ends[1]] {
                let cursor = &mut cursors[slot_of(hit)];
                if *cursor != usize::MAX {
                    (rows.items[*cursor], rows.probabilities[*cursor]) =
                        (place, self.probability(hit as usize));
                    *cursor += 1;
                }
            }
        }
        pivot_rows.iter().for_each(|&row| slots[row as usize] = 0);
    }

    /// The probability at an index into the columns.
    #[inline]
    fn probability(&self, at: usize) -> f64 {
        self.entries[self.column_positions[at] as usize].probability
    }
}
