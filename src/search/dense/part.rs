//! Some stripes and columns of a dense table, borrowed, and a copy of them without the empty rows.

use super::{Cell, Dense, LINE, STRIPE, Stripe};
use crate::Result;
use crate::search::context::Context;

#[derive(Clone, Copy)]
pub struct Part<'a, C> {
    pub stripes: &'a [Stripe],
    /// Where each column lies in the stripes.
    pub columns: &'a [u32],
    /// The weights of each stripe, end to end.
    pub weights: &'a [C],
}

impl<'a, C: Cell> Part<'a, C> {
    #[inline(always)]
    pub fn weighted_stripes(self) -> impl Iterator<Item = (&'a Stripe, &'a [C])> {
        self.stripes.iter().zip(self.weights.chunks(STRIPE))
    }

    /// The run of stripes at `index`, if all are cut into runs of `len`.
    pub fn run(self, index: usize, len: usize) -> Self {
        let stripes = self.stripes.chunks(len).nth(index).unwrap_or_default();
        Self { stripes, weights: self.weights.chunks(len * STRIPE).nth(index).unwrap_or_default(), ..self }
    }

    /// A copy of the `present` rows, those whose weight is not 0, if that costs fewer cycles than it saves.
    pub fn compacted(self, present: usize, context: &Context<'_>) -> Result<Option<Dense<C>>> {
        let (width, stripe_rows) = (self.columns.len(), STRIPE * C::ROWS);
        let saved_cells = self.weights.len().saturating_sub(present / C::ROWS + LINE);
        if saved_cells * width * (width + 2) / 4 <= 2 * present * (width + 2) + 1000 {
            return Ok(None);
        }
        let mut parts: Vec<(Stripe, Vec<C>)> = Vec::new();
        let mut copied = 0;
        for (from, weights) in self.weighted_stripes() {
            context.control.check()?;
            let selection = C::selection(weights);
            let mut waiting = &selection[..];
            while !waiting.is_empty() {
                let start = copied % stripe_rows;
                if start == 0 {
                    let stripe = Stripe::zeroed::<C>(stripe_rows.min(present - copied), width);
                    let weights = vec![C::zeroed(); stripe.height];
                    parts.push((stripe, weights));
                }
                let (into, into_weights) = &mut parts[copied / stripe_rows];
                let (rows, later) = waiting.split_at(waiting.len().min(stripe_rows - start));
                C::gather(rows, weights, into_weights, start);
                for (place, &column) in self.columns.iter().enumerate() {
                    C::gather(rows, from.column(column), into.column_mut(place), start);
                }
                (waiting, copied) = (later, copied + rows.len());
            }
        }
        Ok(Some(Dense::from_stripes(parts, width)))
    }
}
