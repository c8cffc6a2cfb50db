//! Where each column's entries lie in a block of rows.

use std::ops::Range;

use super::Index;
use super::block::Block;
use crate::lists::starts_to_fill;

pub struct ColumnIndex<I> {
    /// The sum of each column's probabilities, times their rows' weights.
    pub counts: Vec<f64>,
    /// Where each column lies in `rows` and `positions`.
    pub starts: Vec<u32>,
    pub rows: Vec<I>,
    pub positions: Vec<u32>,
}

impl<I: Index> ColumnIndex<I> {
    pub fn new(block: &Block<I>) -> Self {
        let (len, width) = (block.entries(), block.width);
        let mut starts: Vec<u32> = starts_to_fill(block.columns.iter().map(|column| column.at()), width);

        // A 1 where each row starts, as one flat loop has no end of a row to mispredict.
        let mut is_first = vec![0_u8; len + 1];
        block.row_starts[1..].iter().for_each(|&start| is_first[start as usize] = 1);
        let (mut rows, mut positions, mut counts) = (vec![I::default(); len], vec![0; len], vec![0.0; width]);
        let entries = block.columns.iter().zip(&block.probabilities).zip(is_first);
        let mut row = 0;
        for (position, ((column, probability), is_first)) in (0..).zip(entries) {
            row += u32::from(is_first);
            counts[column.at()] += block.weight(row) * probability;
            let next = &mut starts[column.at() + 1];
            (rows[*next as usize], positions[*next as usize]) = (I::new(row), position);
            *next += 1;
        }
        Self { counts, starts, rows, positions }
    }

    #[inline(always)]
    pub fn span(&self, column: u32) -> Range<usize> {
        self.starts[column as usize] as usize..self.starts[column as usize + 1] as usize
    }

    /// The rows that hold a column.
    #[inline(always)]
    pub fn rows_of(&self, column: u32) -> &[I] {
        &self.rows[self.span(column)]
    }
}
