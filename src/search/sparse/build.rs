//! Builds the blocks of a sparse table: sorts each row by column, and then indexes the columns.

use std::ops::Range;

use fearless_simd::dispatch;

use super::{Block, Index, Sparse};
use crate::Result;
use crate::search::source::{ABSENT, Source};
use crate::search::table::Context;

/// About 4 MB of rows: a block is read many times over while pairs are summed.
const BLOCK_ENTRIES: usize = 400_000;
/// Smaller tables have smaller blocks, down to this, so that threads can share the building.
const LEAST_BLOCK_ENTRIES: usize = 50_000;

impl<I: Index> Sparse<I> {
    pub fn build(source: Source<'_>, column_of: &[u32], width: usize, context: &Context<'_>) -> Result<Self> {
        // Each block has an index over all columns, which must not outweigh its entries.
        let block_entries =
            source.items.len().div_ceil(8).clamp(LEAST_BLOCK_ENTRIES, BLOCK_ENTRIES).max(4 * width);
        let (mut spans, mut start) = (Vec::new(), 0);
        while start < source.len() {
            let rows = source.offsets[start..source.len()]
                .partition_point(|&at| at < source.offsets[start] + block_entries);
            spans.push(start..start + rows.min(I::VALUES));
            start += rows.min(I::VALUES);
        }
        let blocks = context.map(spans.len(), 10 * source.items.len(), |block| {
            let rows = spans[block].clone();
            Ok(dispatch!(context.simd(), _ => Block::build(source, rows, column_of, width)))
        })?;
        let mut heights = vec![0; width];
        for block in &blocks {
            (0..).zip(&mut heights).for_each(|(column, height)| *height += block.column(column).len());
        }
        let (entries, rows): (usize, usize) = (heights.iter().sum(), blocks.iter().map(Block::len).sum());
        Ok(Self { blocks, heights, entries, row_length: entries / rows.max(1) })
    }
}

impl<I: Index> Block<I> {
    #[inline(always)]
    fn build(source: Source<'_>, rows: Range<usize>, column_of: &[u32], width: usize) -> Self {
        let most = source.offsets[rows.end] - source.offsets[rows.start];
        let (mut columns, mut probabilities) = (vec![I::default(); most], vec![0.0; most]);
        let (mut row_starts, mut weights) = (vec![0], Vec::new());
        // Counted two places up, so that indexing leaves each column's start in its own place.
        let mut column_starts = vec![0; width + 2];
        let mut column_counts = vec![0.0; width];
        let (mut sorter, mut kept) = (RowSorter::new(width), Vec::new());
        let mut len = 0;
        for row in rows {
            kept.resize(kept.len().max(source.span(row).len()), (0, 0.0));
            let mut length = 0;
            for (item, probability) in source.entries(row) {
                let column = column_of[item as usize];
                kept[length] = (column, probability);
                length += usize::from(column != ABSENT);
            }
            if length >= 2 {
                sorter.sort(&mut kept[..length], &mut columns[len..], &mut probabilities[len..]);
                let weight = source.weight(row);
                for &(column, probability) in &kept[..length] {
                    column_starts[column as usize + 2] += 1;
                    column_counts[column as usize] += weight * probability;
                }
                len += length;
                row_starts.push(len as u32);
                weights.extend(source.weights.map(|weights| weights[row]));
            }
        }
        columns.truncate(len);
        columns.shrink_to(2 * len);
        probabilities.truncate(len);
        probabilities.shrink_to(2 * len);

        (1..column_starts.len()).for_each(|at| column_starts[at] += column_starts[at - 1]);
        let (mut column_rows, mut column_positions) = (vec![I::default(); len], vec![0; len]);
        for (row, ends) in (0..).zip(row_starts.windows(2)) {
            for (position, &column) in (ends[0]..).zip(&columns[ends[0] as usize..ends[1] as usize]) {
                let next = &mut column_starts[column.at() + 1];
                (column_rows[*next as usize], column_positions[*next as usize]) = (I::new(row), position);
                *next += 1;
            }
        }
        Self {
            row_starts,
            columns,
            probabilities,
            weights,
            column_counts,
            column_starts,
            column_rows,
            column_positions,
        }
    }
}

/// Sorts a row with no comparisons: it marks the columns in a bitmap, and counts the marks before each.
struct RowSorter {
    marks: Vec<u64>,
    marks_before: Vec<u32>,
}

impl RowSorter {
    fn new(width: usize) -> Self {
        Self { marks: vec![0; width.div_ceil(64)], marks_before: vec![0; width.div_ceil(64)] }
    }

    #[inline(always)]
    fn sort<I: Index>(&mut self, row: &mut [(u32, f64)], columns: &mut [I], probabilities: &mut [f64]) {
        let (marks, marks_before) = (&mut self.marks[..], &mut self.marks_before[..]);
        if marks.len() > 12 * row.len() {
            // The bitmap would be nearly all gaps.
            row.sort_unstable_by_key(|&(column, _)| column);
            (0..)
                .zip(row)
                .for_each(|(at, &mut (column, p))| (columns[at], probabilities[at]) = (I::new(column), p));
            return;
        }
        marks.fill(0);
        for &(column, _) in &*row {
            marks[column as usize / 64] |= 1 << (column % 64);
        }
        let mut total = 0;
        for (word, before) in marks.iter().zip(marks_before.iter_mut()) {
            *before = total;
            total += word.count_ones();
        }
        for &(column, probability) in &*row {
            let (word, below) = (column as usize / 64, (1 << (column % 64)) - 1);
            let at = (marks_before[word] + (marks[word] & below).count_ones()) as usize;
            (columns[at], probabilities[at]) = (I::new(column), probability);
        }
    }
}
