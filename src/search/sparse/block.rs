//! Some rows of a sparse table, few enough to stay in cache.
//!
//! Invariant: every row has at least two entries, in rising order of column.

use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::Simd;

use super::Index;
use super::batch::{BATCH_ENTRIES, Batch};
use super::index::ColumnIndex;
use super::sorter::{RowSorter, Unsorted};
use crate::search::source::Source;

/// An entry's *position* is its index in `columns` and `probabilities`.
pub struct Block<I> {
    pub row_starts: Vec<u32>,
    pub columns: Vec<I>,
    pub probabilities: Vec<f64>,
    /// Empty if all are 1.
    pub weights: Vec<f64>,
    pub width: usize,
    index: OnceLock<ColumnIndex<I>>,
    by_column: OnceLock<Vec<f64>>,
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
        let most = source.offsets[rows.end] - source.offsets[rows.start];
        let (mut columns, mut probabilities) = (Vec::with_capacity(most), Vec::with_capacity(most));
        let (mut row_starts, mut weights) = (Vec::with_capacity(rows.len() + 1), Vec::new());
        let (mut batch, mut sorter) = (Batch::default(), RowSorter::new(width));
        row_starts.push(0);
        for rows in source.runs(rows, BATCH_ENTRIES, BATCH_ENTRIES) {
            batch.load(source, rows, column_of);
            let (mut len, added) =
                (columns.len(), batch.rows().iter().map(|(_, span)| span.len()).sum::<usize>());
            columns.resize(len + added, I::default());
            probabilities.resize(len + added, 0.0);
            for (_, span) in batch.rows() {
                let (start, end) = (span.start as usize, span.end as usize);
                let into = (&mut columns[len..], &mut probabilities[len..]);
                sorter.sort(
                    simd,
                    Unsorted {
                        columns: &batch.columns[start..],
                        probabilities: &batch.probabilities[start..end],
                        into,
                    },
                );
                len += span.len();
                row_starts.push(len as u32);
            }
            if let Some(given) = source.weights {
                weights.extend(batch.rows().iter().map(|&(row, _)| given[row]));
            }
        }
        columns.shrink_to(2 * columns.len());
        probabilities.shrink_to(2 * probabilities.len());
        Self {
            row_starts,
            columns,
            probabilities,
            weights,
            width,
            index: OnceLock::new(),
            by_column: OnceLock::new(),
        }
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

    /// The probabilities in the order of the index, made when they are first needed.
    pub fn probabilities_by_column(&self) -> &[f64] {
        self.by_column.get_or_init(|| {
            // Reading in order and writing to a thousand places is faster than the other way round.
            let (mut by_column, mut next) = (vec![0.0; self.entries()], self.index().starts.clone());
            for (column, &probability) in self.columns.iter().zip(&self.probabilities) {
                by_column[next[column.at()] as usize] = probability;
                next[column.at()] += 1;
            }
            by_column
        })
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
