//! Pair sums. Each row adds its pairs into one triangular matrix.

use super::{Block, Index, Sparse, Triangle};
use crate::search::context::Context;
use crate::search::graph::Pairs;
use crate::{Control, Result};

impl<I: Index> Sparse<I> {
    /// Appends the frequent pairs of the tail's columns.
    pub fn add_tail_pairs(&self, pairs: &mut Pairs, context: &Context<'_>) -> Result<()> {
        let triangle = self.triangle();
        if triangle.side == 0 {
            return Ok(());
        }
        // Each task clears a matrix of its own, which must not outweigh its entries.
        let tasks = (2 * self.entries / triangle.cells()).max(1);
        let shares: Vec<_> = self.blocks.chunks(self.blocks.len().div_ceil(tasks).max(1)).collect();
        let sums = context.sum(triangle.cells(), shares.len(), 20 * self.entries, |task, sums| {
            shares[task].iter().try_for_each(|block| add_pairs(block, triangle, sums, context.control))
        })?;
        for column in self.tail..self.width {
            let later = &sums[triangle.cell(column, column + 1)..triangle.cell(column, self.width)];
            context.push_frequent(pairs, column, later);
        }
        Ok(())
    }
}

/// Takes a row's entries two at a time, which halves the loads and the loops.
#[inline(never)]
fn add_pairs<I: Index>(
    block: &Block<I>,
    triangle: Triangle,
    sums: &mut [f64],
    control: &Control,
) -> Result<()> {
    for (row, span) in block.rows() {
        control.check()?;
        let (span, weight) = (triangle.part_of(block, span), block.weight(row));
        let (mut columns, mut probabilities) = (&block.columns[span.clone()], &block.probabilities[span]);
        while let ([a, b, later @ ..], [p, q, of_later @ ..]) = (columns, probabilities) {
            let (of_a, of_b) = (triangle.origin(a.at()), triangle.origin(b.at()));
            let (with_a, with_b) = (weight * p, weight * q);
            sums[of_a.wrapping_add(b.at())] += with_a * q;
            for (other, probability) in later.iter().zip(of_later) {
                sums[of_a.wrapping_add(other.at())] += with_a * probability;
                sums[of_b.wrapping_add(other.at())] += with_b * probability;
            }
            (columns, probabilities) = (later, of_later);
        }
    }
    Ok(())
}
