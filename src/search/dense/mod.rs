//! The dense layout: full columns, cut into stripes of rows that stay in cache.
//!
//! A projection shares its parent's columns and only multiplies the weights by the pivot. Once enough
//! weights are 0, it copies the other rows into columns of its own. Padding rows have weight 0.

mod cell;
mod gram;
mod part;
mod rounds;
mod subsets;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
pub use cell::Cell;
use cell::present;
use fearless_simd::dispatch;
use part::Part;

use super::context::Context;
use super::cost::is_better_cubed;
use super::cube::Cube;
use super::graph::{Known, Pairs};
use super::reach::Reach;
use super::source::Source;
use crate::Result;

/// The cells in a cache line, which is also the widest vector.
const LINE: usize = 8;
/// The cells in a column of each stripe but the last. An odd number of lines keeps columns in different cache sets.
const STRIPE: usize = 63 * LINE;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u64; LINE]);

/// Some rows of all columns, one column after another.
struct Stripe {
    lines: Vec<Line>,
    /// The cells in a column: a whole number of lines.
    height: usize,
}

impl Stripe {
    fn zeroed<C: Cell>(rows: usize, width: usize) -> Self {
        let height = rows.div_ceil(C::ROWS).next_multiple_of(LINE);
        Self { lines: vec![Line::zeroed(); height / LINE * width], height }
    }

    #[inline(always)]
    fn column<C: Cell>(&self, column: u32) -> &[C] {
        &cast_slice(&self.lines)[column as usize * self.height..][..self.height]
    }

    #[inline(always)]
    fn column_mut<C: Cell>(&mut self, column: usize) -> &mut [C] {
        &mut cast_slice_mut(&mut self.lines)[column * self.height..][..self.height]
    }
}

pub struct Dense<C> {
    stripes: Arc<[Stripe]>,
    /// Where each of this table's columns lies in the stripes.
    columns: Vec<u32>,
    /// The weights of each stripe, end to end.
    weights: Vec<C>,
    /// The rows whose weight is not 0, until it has been decided whether to copy them.
    present: Option<usize>,
}

impl<C: Cell> Dense<C> {
    pub fn build(source: Source<'_>, column_of: &[u32], width: usize, context: &Context<'_>) -> Result<Self> {
        let stripe_rows = STRIPE * C::ROWS;
        let parts = context.map(source.len().div_ceil(stripe_rows), 4 * source.items.len(), |index| {
            let rows = index * stripe_rows..source.len().min((index + 1) * stripe_rows);
            // A spare column takes the items that have none, which saves a branch.
            let mut stripe = Stripe::zeroed::<C>(rows.len(), width + 1);
            let (height, mut weights) = (stripe.height, vec![C::zeroed(); stripe.height]);
            let cells: &mut [C] = cast_slice_mut(&mut stripe.lines);
            for (place, row) in rows.clone().enumerate() {
                weights[place / C::ROWS].set(place, source.weight(row));
            }
            source.for_each_entry(rows, |place, item, probability| {
                let column = width.min(column_of[item as usize] as usize);
                cells[column * height + place / C::ROWS].set(place, probability);
            });
            Ok((stripe, weights))
        })?;
        Ok(Self::from_stripes(parts, width))
    }

    fn from_stripes(parts: Vec<(Stripe, Vec<C>)>, width: usize) -> Self {
        let mut weights = Vec::with_capacity(parts.iter().map(|(stripe, _)| stripe.height).sum());
        parts.iter().for_each(|(_, part)| weights.extend_from_slice(part));
        let stripes = parts.into_iter().map(|(stripe, _)| stripe).collect();
        Self { stripes, columns: (0..width as u32).collect(), weights, present: None }
    }

    pub fn project(&self, pivot: u32, columns: &[u32], context: &Context<'_>) -> Self {
        let mut weights = Vec::with_capacity(self.weights.len());
        let present = dispatch!(context.simd(), _ => self.weigh(self.columns[pivot as usize], &mut weights));
        let columns = columns.iter().map(|&column| self.columns[column as usize]).collect();
        Self { stripes: Arc::clone(&self.stripes), columns, weights, present: Some(present) }
    }

    /// Fills `product` with the weights times a column, and returns the number of rows that are left.
    #[inline(always)]
    fn weigh(&self, column: u32, product: &mut Vec<C>) -> usize {
        let mut left = 0;
        for (stripe, weights) in self.whole().weighted_stripes() {
            let start = product.len();
            product
                .extend(weights.iter().zip(stripe.column(column)).map(|(weight, &cell)| weight.both(cell)));
            left += present(&product[start..]);
        }
        left
    }

    /// The counts of all subsets, if summing those takes fewer cycles than the search below would.
    pub fn cube(&mut self, known: Known<'_>, context: &Context<'_>) -> Result<Option<Cube>> {
        let cells = self.present.map_or(self.weights.len(), |present| present.div_ceil(C::ROWS));
        if !is_better_cubed(known, cells, context) {
            return Ok(None);
        }
        self.compact(context)?;
        Ok(Some(Cube::new(self.whole().subset_counts(context)?)))
    }

    pub fn pairs(&mut self, known: Known<'_>, context: &Context<'_>) -> Result<Pairs> {
        if self.present.is_some() && self.whole().is_worth_rounds(known.counts, known.prefix_count, context) {
            return self.whole().pairs_in_rounds(known.counts, known.candidates, context);
        }
        self.compact(context)?;
        self.whole().pairs(known.candidates, context)
    }

    pub fn expect_projections(&mut self, _: &Pairs, context: &Context<'_>) -> Result<()> {
        self.compact(context)
    }

    fn compact(&mut self, context: &Context<'_>) -> Result<()> {
        if let Some(present) = self.present.take()
            && let Some(compacted) = self.whole().compacted(present, context)?
        {
            *self = compacted;
        }
        Ok(())
    }

    pub fn implies(&self, column: u32, other: u32) -> bool {
        self.whole().weighted_stripes().all(|(stripe, weights)| {
            let [cells, others] =
                [column, other].map(|column| stripe.column::<C>(self.columns[column as usize]));
            weights
                .iter()
                .zip(cells)
                .zip(others)
                .all(|((weight, &cell), &other)| weight.both(cell).implies(other))
        })
    }

    pub fn may_reach(&self, reach: &mut Reach) -> bool {
        self.whole().weighted_stripes().any(|(stripe, weights)| {
            (0..weights.len() * C::ROWS).any(|row| {
                let probability = |cells: &[C]| cells[row / C::ROWS].get(row);
                reach.is_met_with(
                    probability(weights),
                    self.columns.iter().map(|&column| probability(stripe.column(column))),
                )
            })
        })
    }

    pub fn count_of_all(&self) -> f64 {
        let count_in = |(stripe, weights): (&Stripe, &[C])| {
            let mut product = weights.to_vec();
            for &column in &self.columns {
                product
                    .iter_mut()
                    .zip(stripe.column(column))
                    .for_each(|(weight, &cell)| *weight = weight.both(cell));
            }
            product.into_iter().map(C::total).sum::<f64>()
        };
        self.whole().weighted_stripes().map(count_in).sum()
    }

    pub fn column_work(&self) -> usize {
        self.weights.len() / 2
    }

    #[inline(always)]
    fn whole(&self) -> Part<'_, C> {
        Part { stripes: &self.stripes, columns: &self.columns, weights: &self.weights }
    }
}
