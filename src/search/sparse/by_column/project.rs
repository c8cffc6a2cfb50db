//! The rows of a sparse table that hold one column, cut down to that column's partners.
//!
//! They can be read from the pivot's rows or from the partners' columns, with the same sums either way.

use std::hint::select_unpredictable;

use crate::Result;
use crate::prefetch::prefetch;
use crate::search::context::Context;
use crate::search::source::ABSENT;
use crate::search::sparse::buffers::grown;
use crate::search::sparse::{Block, Index, Scratch, Sparse};

/// How many rows ahead a walk down the pivot's column asks for memory.
const LOOK_AHEAD: usize = 24;

#[derive(Default)]
pub struct Buffers {
    /// The rows of a block that stay, each with the position of its pivot and its end in `positions`.
    kept: Vec<Kept>,
    /// The position and the column of each of their entries that stays.
    positions: Vec<(u32, u32)>,
    /// For each row of a block, one more than its place among the pivot's rows. Between calls, all are 0.
    slots: Vec<u32>,
    /// The partners' entries that lie in the pivot's rows: each one's index in the block's index, and its column.
    hits: Vec<(u32, u32)>,
    /// For each slot, first the number of its hits, and then where its next position goes.
    cursors: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Kept {
    row: u32,
    pivot: u32,
    end: u32,
}

impl<I: Index> Sparse<I> {
    pub fn project_by_column(
        &self,
        pivot: u32,
        columns: &[u32],
        scratch: &mut Scratch,
        context: &Context<'_>,
    ) -> Result<()> {
        let by_rows = self.heights[pivot as usize] * (8 + 2 * self.row_length / 3);
        let by_columns: usize =
            columns.iter().map(|&column| self.heights[column as usize] + 30 * self.blocks.len()).sum();

        self.blocks.iter().enumerate().try_for_each(|(at, block)| {
            let read = if by_rows < by_columns { &[] } else { columns };
            for &column in read.iter().chain([&pivot]) {
                self.ask_ahead(at, column);
            }
            let (rows, probabilities) = if by_rows < by_columns {
                (block.find_by_rows(pivot, self.row_length, scratch), &block.probabilities[..])
            } else if self.is_screened {
                // Screening has put the probabilities in the order of the index, where a column's lie together.
                (block.find_by_columns(pivot, columns, scratch, |at| at), block.probabilities_by_column())
            } else {
                let positions = &block.index().positions[..];
                (
                    block.find_by_columns(pivot, columns, scratch, |at| positions[at as usize]),
                    &block.probabilities[..],
                )
            };
            block.copy_kept(rows, probabilities, scratch);
            context.control.check()
        })
    }

    /// Asks for a column's index in the blocks after this one. It is too short for the processor to guess.
    fn ask_ahead(&self, block: usize, column: u32) {
        if let Some(next) = self.blocks.get(block + 1) {
            let span = next.index().span(column);
            prefetch(&next.index().rows, span.start, (span.len() / 32 + 1).min(16));
            if !self.is_screened {
                prefetch(&next.index().positions, span.start, (span.len() / 16 + 1).min(8));
            }
        }
        if let Some(later) = self.blocks.get(block + 2) {
            prefetch(&later.index().starts, column as usize, 1);
        }
    }
}

// In these loops everything is written and only some of it kept, as a branch could not be predicted.
impl<I: Index> Block<I> {
    /// Fills `kept` and `positions`, and returns the number of rows kept.
    #[inline(never)]
    fn find_by_rows(&self, pivot: u32, row_length: usize, scratch: &mut Scratch) -> usize {
        let kept = grown(&mut scratch.by_column.kept, self.index().span(pivot).len(), Kept::default());
        let (columns, places, positions) =
            (&self.columns[..], &scratch.places[..], &mut scratch.by_column.positions);
        let (mut rows, mut len) = (0, 0);
        let ask_for = |position| {
            prefetch(columns, position, 1);
            prefetch(columns, position + row_length, 1);
        };
        // Nothing has asked for the first rows, and waiting for them one by one is slow.
        for at in self.index().span(pivot).take(LOOK_AHEAD) {
            prefetch(&self.row_starts, self.index().rows[at].at() + 1, 1);
            ask_for(self.index().positions[at] as usize);
        }
        self.for_each_suffix(pivot, LOOK_AHEAD, ask_for, |row, suffix| {
            let positions = grown(positions, len + suffix.len(), (0, 0));
            let mut end = len;
            for (position, &column) in (suffix.start as u32..).zip(&columns[suffix.clone()]) {
                positions[end] = (position, column.into());
                end += usize::from(places[column.at()] != ABSENT);
            }
            kept[rows] = Kept { row, pivot: suffix.start as u32, end: end as u32 };
            rows += usize::from(end - len >= 2);

            len = select_unpredictable(end - len >= 2, end, len);
        });
        rows
    }

    /// The same, from the partners' columns. `locate` gives the position of an entry of the index.
    #[inline(never)]
    fn find_by_columns(
        &self,
        pivot: u32,
        columns: &[u32],
        scratch: &mut Scratch,
        locate: impl Fn(u32) -> u32,
    ) -> usize {
        let (all_rows, pivot_span) = (&self.index().rows[..], self.index().span(pivot));
        let pivot_rows = &all_rows[pivot_span.clone()];
        let slots = grown(&mut scratch.by_column.slots, self.len(), 0);
        (1..).zip(pivot_rows).for_each(|(slot, &row)| slots[row.at()] = slot);

        let mut hit_count = 0;
        for &column in columns {
            let span = self.index().span(column);
            let hits = grown(&mut scratch.by_column.hits, hit_count + span.len(), (0, 0));
            for (at, &row) in (span.start as u32..).zip(&all_rows[span]) {
                hits[hit_count] = (at, column);
                hit_count += usize::from(slots[row.at()] != 0);
            }
        }
        let hits = &scratch.by_column.hits[..hit_count];
        let slot_of = |hit: u32| slots[all_rows[hit as usize].at()] as usize - 1;
        scratch.by_column.cursors.clear();
        let cursors = grown(&mut scratch.by_column.cursors, pivot_rows.len(), 0);
        hits.iter().for_each(|&(hit, _)| cursors[slot_of(hit)] += 1);

        // The one hit of a row that goes is put past those that stay.
        let kept = grown(&mut scratch.by_column.kept, pivot_rows.len(), Kept::default());
        let (mut rows, mut len) = (0, 0);
        for ((cursor, &row), at) in cursors.iter_mut().zip(pivot_rows).zip(pivot_span) {
            let (stays, end) = (*cursor >= 2, len + *cursor);
            kept[rows] = Kept { row: row.into(), pivot: locate(at as u32), end };
            rows += usize::from(stays);
            (*cursor, len) = select_unpredictable(stays, (len, end), (hit_count as u32, len));
        }
        let positions = grown(&mut scratch.by_column.positions, hit_count + 1, (0, 0));
        for &(hit, column) in hits {
            let cursor = &mut cursors[slot_of(hit)];
            positions[*cursor as usize] = (locate(hit), column);
            *cursor += 1;
        }
        pivot_rows.iter().for_each(|&row| slots[row.at()] = 0);
        rows
    }

    /// Appends the first `rows` of those kept to the projection.
    #[inline(never)]
    fn copy_kept(&self, rows: usize, probabilities: &[f64], scratch: &mut Scratch) {
        let (kept, into) = (&scratch.by_column.kept[..rows], &mut scratch.rows);
        let positions = &scratch.by_column.positions[..kept.last().map_or(0, |last| last.end as usize)];
        let start = into.items.len();
        into.probabilities.extend(positions.iter().map(|&(at, _)| probabilities[at as usize]));
        into.items.extend(positions.iter().map(|&(_, column)| column));
        into.offsets.extend(kept.iter().map(|kept| start + kept.end as usize));
        into.weights
            .extend(kept.iter().map(|kept| self.weight(kept.row) * probabilities[kept.pivot as usize]));
    }
}
