//! The dense layout: full columns, cut into stripes of rows that stay in cache.
//!
//! A projection shares its parent's columns and only multiplies the weights by the pivot. Once enough
//! weights are 0, it copies the other rows into columns of its own. Padding rows have weight 0.

mod cell;
mod gram;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
pub use cell::Cell;
use fearless_simd::dispatch;

use super::source::Source;
use super::table::Context;
use crate::Result;

/// The cells in a cache line, which is also the widest vector.
const LINE: usize = 8;
/// The most cells in a stripe's column. An odd number of lines keeps columns in different cache sets.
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
    /// Where each stripe's weights start.
    starts: Arc<[usize]>,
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
            for (place, row) in rows.enumerate() {
                weights[place / C::ROWS].set(place, source.weight(row));
                for (item, probability) in source.entries(row) {
                    let column = width.min(column_of[item as usize] as usize);
                    cells[column * height + place / C::ROWS].set(place, probability);
                }
            }
            Ok((stripe, weights))
        })?;
        Ok(Self::from_stripes(parts, width))
    }

    fn from_stripes(parts: Vec<(Stripe, Vec<C>)>, width: usize) -> Self {
        let mut weights = Vec::with_capacity(parts.iter().map(|(stripe, _)| stripe.height).sum());
        let starts =
            parts.iter().map(|(_, part)| (weights.len(), weights.extend_from_slice(part)).0).collect();
        let stripes = parts.into_iter().map(|(stripe, _)| stripe).collect();
        Self { stripes, columns: (0..width as u32).collect(), weights, starts }
    }

    pub fn project(&self, pivot: u32, columns: &[u32], context: &Context<'_>) -> Result<Self> {
        let mut weights = Vec::with_capacity(self.weights.len());
        let present: usize = dispatch!(context.simd(), _ => self.weigh(pivot, &mut weights));
        let columns = columns.iter().map(|&column| self.columns[column as usize]).collect();
        let shared =
            Self { stripes: Arc::clone(&self.stripes), columns, weights, starts: Arc::clone(&self.starts) };
        if shared.is_worth_copying(present) {
            shared.without_empty_rows(present, context)
        } else {
            Ok(shared)
        }
    }

    /// Fills `product` with the weights times a column, and returns the number of rows that are left.
    #[inline(always)]
    fn weigh(&self, column: u32, product: &mut Vec<C>) -> usize {
        let mut present = 0;
        for (stripe, weights) in self.weighted_stripes(0..self.stripes.len()) {
            let start = product.len();
            product.extend_from_slice(weights);
            for (weight, &cell) in
                product[start..].iter_mut().zip(stripe.column(self.columns[column as usize]))
            {
                *weight = weight.both(cell);
                present += weight.present();
            }
        }
        present
    }

    /// Whether dropping the empty rows costs fewer cycles than it saves, here and in the next projections.
    fn is_worth_copying(&self, present: usize) -> bool {
        let saved_cells = self.weights.len().saturating_sub(present / C::ROWS + LINE);
        let width = self.columns.len();
        saved_cells * width * (width + 2) / 4 > 2 * present * (width + 2) + 1000
    }

    fn without_empty_rows(&self, present: usize, context: &Context<'_>) -> Result<Self> {
        let (width, stripe_rows) = (self.columns.len(), STRIPE * C::ROWS);
        let mut parts: Vec<(Stripe, Vec<C>)> = Vec::new();
        let mut copied = 0;
        for (from, weights) in self.weighted_stripes(0..self.stripes.len()) {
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
        Ok(Self::from_stripes(parts, width))
    }

    pub fn implies(&self, column: u32, other: u32) -> bool {
        self.weighted_stripes(0..self.stripes.len()).all(|(stripe, weights)| {
            let [cells, others] =
                [column, other].map(|column| stripe.column::<C>(self.columns[column as usize]));
            weights
                .iter()
                .zip(cells)
                .zip(others)
                .all(|((weight, &cell), &other)| weight.both(cell).implies(other))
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
        self.weighted_stripes(0..self.stripes.len()).map(count_in).sum()
    }

    pub fn column_work(&self) -> usize {
        self.weights.len() / 2
    }

    #[inline(always)]
    fn weighted_stripes(&self, range: Range<usize>) -> impl Iterator<Item = (&Stripe, &[C])> {
        let stripes = self.stripes[range.clone()].iter().zip(&self.starts[range]);
        stripes.map(|(stripe, &start)| (stripe, &self.weights[start..][..stripe.height]))
    }
}
