//! Some rows of a sparse table, few enough to stay in cache.
//!
//! Invariant: every row has at least two entries, in rising order of column.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::Simd;

use super::index::ColumnIndex;
use super::sorter::{OVERREACH, RowSorter, Unsorted};
use super::{Index, grown};
use crate::search::source::{ABSENT, Source};

/// The rows whose items are turned into columns in one flat loop.
const BATCH: usize = 64;

/// An entry's *position* is its index in `columns` and `probabilities`.
pub struct Block<I> {
    pub row_starts: Vec<u32>,
    pub columns: Vec<I>,
    pub probabilities: Vec<f64>,
    /// Empty if all are 1.
    pub weights: Vec<f64>,
    pub width: usize,
    index: OnceLock<ColumnIndex<I>>,
}

impl<I: Index> Block<I> {
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        source: Source<'_>,
        rows: Range<usize>,
        column_of: &[u32],
        width: usize,
    ) -> Self {
        let most = source.offsets[rows.end] - source.offsets[rows.start] + 1;
        let (mut columns, mut probabilities) = (Vec::with_capacity(most), Vec::with_capacity(most));
        let (mut row_starts, mut weights) =
            (vec![0; rows.len() + 1], vec![0.0; source.weights.map_or(0, |_| rows.len())]);
        let (mut sorter, mut mapped) = (RowSorter::new(width), Vec::new());
        let (mut kept_rows, mut len) = (0, 0);
        for first in rows.clone().step_by(BATCH) {
            let batch = first..rows.end.min(first + BATCH);
            let entries = source.offsets[batch.start]..source.offsets[batch.end];
            mapped.clear();
            mapped.extend(source.items[entries.clone()].iter().map(|&item| column_of[item as usize]));
            mapped.extend([ABSENT; OVERREACH]);
            let room = len + entries.len() + 1;
            let (columns, probabilities) =
                (grown(&mut columns, room, I::default()), grown(&mut probabilities, room, 0.0));
            for row in batch {
                let unsorted = Unsorted {
                    columns: &mapped[source.offsets[row] - entries.start..],
                    probabilities: source.probabilities(row),
                    into: (&mut columns[len..], &mut probabilities[len..]),
                };
                // Every row is written and only some are kept, as a branch could not be predicted.
                let length = sorter.sort(simd, unsorted);
                row_starts[kept_rows + 1] = (len + length) as u32;
                if let Some(given) = source.weights {
                    weights[kept_rows] = given[row];
                }
                kept_rows += usize::from(length >= 2);
                len += select_unpredictable(length >= 2, length, 0);
            }
        }
        row_starts.truncate(kept_rows + 1);
        columns.truncate(len);
        columns.shrink_to(2 * len);
        probabilities.truncate(len);
        probabilities.shrink_to(2 * len);
        Self { row_starts, columns, probabilities, weights, width, index: OnceLock::new() }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.row_starts.len() - 1
    }

    pub fn entries(&self) -> usize {
        self.columns.len()
    }

    /// Made when it is first needed, which is never for most blocks that are read by row.
    #[inline(always)]
    pub fn index(&self) -> &ColumnIndex<I> {
        self.index.get_or_init(|| ColumnIndex::new(self))
    }

    #[inline(always)]
    pub fn row(&self, row: u32) -> Range<usize> {
        self.row_starts[row as usize] as usize..self.row_starts[row as usize + 1] as usize
    }

    /// Each row's number, and the positions of its entries.
    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = (u32, Range<usize>)> {
        (0..).zip(self.row_starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize))
    }

    #[inline(always)]
    pub fn weight(&self, row: u32) -> f64 {
        self.weights.get(row as usize).copied().unwrap_or(1.0)
    }

    pub fn implies(&self, column: u32, other: u32) -> bool {
        self.index().rows_of(column).iter().map(|&row| self.row(row.into())).all(|row| {
            let found = self.columns[row.clone()].binary_search(&I::new(other));
            found.is_ok_and(|at| self.probabilities[row][at] == 1.0)
        })
    }

    pub fn count_of_all(&self) -> f64 {
        let full = self.rows().filter(|(_, span)| span.len() == self.width);
        full.map(|(row, span)| self.weight(row) * self.probabilities[span].iter().product::<f64>()).sum()
    }
}
