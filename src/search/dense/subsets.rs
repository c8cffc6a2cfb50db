//! The counts of all subsets of a dense table's columns.
//!
//! The columns are split in two halves. Each subset is a subset of one with a subset of the other, so all counts
//! are one matrix product of the halves' products, which are made a stripe at a time and stay in cache.

use bytemuck::cast_slice_mut;
use fearless_simd::dispatch;

use super::gram::{STRIPES_PER_TASK, plan};
use super::{Cell, Part, Stripe};
use crate::Result;
use crate::search::context::Context;

impl<C: Cell> Part<'_, C> {
    /// By subset, with a bit for each column.
    pub fn subset_counts(self, context: &Context<'_>) -> Result<Vec<f64>> {
        let (low, high) = self.columns.split_at(self.columns.len() / 2);
        let (lefts, width) = (1 << high.len(), (1 << high.len()) + (1 << low.len()));
        let tiles = plan(0..lefts, width, |_| |right| right >= lefts);
        let columns: Vec<u32> = (0..width as u32).collect();
        let (tasks, work) = (self.stripes.len().div_ceil(STRIPES_PER_TASK), tiles.len() * self.weights.len());
        let sums = context.sum(lefts * width, tasks, work, |task, sums| {
            let mut products = Stripe::zeroed::<C>(0, width);
            self.run(task, STRIPES_PER_TASK).weighted_stripes().try_for_each(|(stripe, weights)| {
                if products.height != stripe.height {
                    products = Stripe::zeroed::<C>(stripe.height * C::ROWS, width);
                }
                let (of_high, of_low) =
                    cast_slice_mut(&mut products.lines).split_at_mut(lefts * stripe.height);
                for (half, into) in [(high, of_high), (low, of_low)] {
                    dispatch!(context.simd(), _ => multiply_out::<C>(stripe, half, into));
                }
                Part { columns: &columns, ..self }.sum_stripe(&products, weights, &tiles, 0, sums, context)
            })
        })?;
        Ok(sums.chunks_exact(width).flat_map(|sums| &sums[lefts..]).copied().collect())
    }
}

/// Writes the product of each subset of some columns, one after another.
#[inline(always)]
fn multiply_out<C: Cell>(stripe: &Stripe, columns: &[u32], products: &mut [C]) {
    products[..stripe.height].fill(C::CERTAIN);
    for (bit, &column) in columns.iter().enumerate() {
        let (without, with) = products.split_at_mut(stripe.height << bit);
        for (without, with) in without.chunks_exact(stripe.height).zip(with.chunks_exact_mut(stripe.height)) {
            for ((with, without), &cell) in with.iter_mut().zip(without).zip(stripe.column(column)) {
                *with = without.both(cell);
            }
        }
    }
}
