//! All pair sums of a dense table, as one weighted Gram product in register tiles.
//!
//! Tiles are planned around the candidate pairs, so those that the parent ruled out cost little.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::{Cell, Part, STRIPE, Stripe};
use crate::Result;
use crate::search::context::Context;
use crate::search::graph::{Candidates, Pairs};

/// The side of a full tile.
const SIDE: usize = 4;
/// The left columns whose sums are held at a time, so that memory does not grow with the width squared.
pub const BAND: usize = 64;
/// A megabyte.
const CACHED_CELLS: usize = 1 << 17;
/// The stripes that one task sums. The tasks' sums are then added in order.
pub const STRIPES_PER_TASK: usize = 16;

/// Adjacent left columns, to be paired with a few right ones.
pub struct Tile {
    first_left: u32,
    /// 1 or `SIDE`.
    lefts: u8,
    rights: u8,
    right: [u32; SIDE],
}

impl<C: Cell> Part<'_, C> {
    pub fn pairs(self, candidates: Candidates<'_>, context: &Context<'_>) -> Result<Pairs> {
        let width = self.columns.len();
        let work = width * width * self.weights.len() / 16;
        context.pairs_by_band(width.div_ceil(BAND), work, |band| {
            let lefts = band * BAND..width.min((band + 1) * BAND);
            let mut tiles = plan(lefts.clone(), width, |left| candidates.of(left));
            if width * self.weights.len().min(STRIPE) > CACHED_CELLS {
                // A stripe of all columns would not stay in cache, but one of the band's does.
                tiles.sort_by_key(|tile| tile.right[0]);
            }
            let sums = self.sum_tiles(&tiles, lefts.clone(), context)?;
            Ok(frequent_pairs(lefts, &sums, context))
        })
    }

    /// A row of sums for each left column, with 0 where no tile lies.
    pub fn sum_tiles(self, tiles: &[Tile], lefts: Range<usize>, context: &Context<'_>) -> Result<Vec<f64>> {
        let (tasks, work) =
            (self.stripes.len().div_ceil(STRIPES_PER_TASK), tiles.len() * self.weights.len() / 64);
        context.sum(lefts.len() * self.columns.len(), tasks, work, |task, sums| {
            self.run(task, STRIPES_PER_TASK).weighted_stripes().try_for_each(|(stripe, weights)| {
                self.sum_stripe(stripe, weights, tiles, lefts.start, sums, context)
            })
        })
    }

    /// The count of each column.
    pub fn counts(self, context: &Context<'_>) -> Vec<f64> {
        let mut counts = vec![0.0; self.columns.len()];
        for (stripe, weights) in self.weighted_stripes() {
            dispatch!(context.simd(), simd => self.count_stripe(simd, stripe, weights, &mut counts));
        }
        counts
    }

    #[inline(always)]
    fn count_stripe<S: Simd>(self, simd: S, stripe: &Stripe, weights: &[C], counts: &mut [f64]) {
        for (count, &column) in counts.iter_mut().zip(self.columns) {
            let (cells, mut running) = (stripe.column::<C>(column), C::Lanes::<S>::splat(simd, C::zeroed()));
            for step in 0..weights.len() / C::Lanes::<S>::LEN {
                running = C::lanes_add::<S>(running, load(simd, weights, step), load(simd, cells, step));
            }
            *count += C::lanes_total::<S>(running);
        }
    }

    /// Adds one stripe's share to the sums of the left columns from `first_left` on.
    pub fn sum_stripe(
        self,
        stripe: &Stripe,
        weights: &[C],
        tiles: &[Tile],
        first_left: usize,
        sums: &mut [f64],
        context: &Context<'_>,
    ) -> Result<()> {
        dispatch!(context.simd(), simd => self.add_tiles(simd, stripe, weights, tiles, first_left, sums));
        context.control.check()
    }

    #[inline(always)]
    fn add_tiles<S: Simd>(
        &self,
        simd: S,
        stripe: &Stripe,
        weights: &[C],
        tiles: &[Tile],
        first_left: usize,
        sums: &mut [f64],
    ) {
        let width = self.columns.len();
        for tile in tiles {
            let sums = &mut sums[(tile.first_left as usize - first_left) * width..];
            let left = &self.columns[tile.first_left as usize..];
            let product = Product { simd, stripe, weights, columns: self.columns, tile };
            match (tile.lefts, tile.rights) {
                (1, 1) => product.add::<1, 1>(left, sums),
                (1, 2) => product.add::<1, 2>(left, sums),
                (1, _) => product.add::<1, SIDE>(left, sums),
                (_, 1 | 2) => product.add::<SIDE, 2>(left, sums),
                // Only AVX-512 has the registers for a whole tile.
                _ if C::Lanes::<S>::LEN == 8 => product.add::<SIDE, SIDE>(left, sums),
                _ => {
                    product.add::<2, SIDE>(left, sums);
                    product.add::<2, SIDE>(&left[2..], &mut sums[2 * width..]);
                }
            }
        }
    }
}

/// The frequent pairs, given a row of sums for each left column.
pub fn frequent_pairs(lefts: Range<usize>, sums: &[f64], context: &Context<'_>) -> Pairs {
    let (mut pairs, rows) = (Pairs::default(), sums.chunks_exact(sums.len() / lefts.len()));
    lefts.zip(rows).for_each(|(left, sums)| context.push_frequent(&mut pairs, left, &sums[left + 1..]));
    pairs
}

/// Covers the wanted pairs with tiles: full ones where that takes fewer cycles, and else row by row.
/// `wanted_by` gives a left column's test of the later ones.
pub fn plan<Test: Fn(usize) -> bool>(
    lefts: Range<usize>,
    width: usize,
    wanted_by: impl Fn(usize) -> Test,
) -> Vec<Tile> {
    let (mut tiles, mut rights) = (Vec::new(), Vec::new());
    let mut cover = |first_left: usize, lefts: usize, rights: &[u32]| {
        tiles.extend(rights.chunks(SIDE).map(|chunk| Tile {
            first_left: first_left as u32,
            lefts: lefts as u8,
            rights: chunk.len() as u8,
            right: from_fn(|at| chunk[at.min(chunk.len() - 1)]),
        }));
    };
    // For each later column, a bit for each of a group's columns that wants it.
    let mut wishes: Vec<u8> = Vec::new();
    for first in lefts.clone().step_by(SIDE) {
        let (group, later) = (first..lefts.end.min(first + SIDE), first + 1..width);
        wishes.clear();
        wishes.resize(later.len(), 0);
        let mut wanted = 0;
        for (bit, left) in group.clone().enumerate() {
            let is_wanted = wanted_by(left);
            for (right, wish) in (left + 1..width).zip(&mut wishes[bit..]) {
                let is_wanted = is_wanted(right);
                *wish |= u8::from(is_wanted) << bit;
                wanted += usize::from(is_wanted);
            }
        }
        let rights_of = |bits: u8, rights: &mut Vec<u32>| {
            rights.resize(later.len(), 0);
            let mut len = 0;
            for (right, wish) in later.clone().zip(&wishes) {
                rights[len] = right as u32;
                len += usize::from(wish & bits != 0);
            }
            rights.truncate(len);
        };
        rights_of(u8::MAX, &mut rights);
        if group.len() == SIDE && 5 * rights.len().next_multiple_of(2) <= 5 * wanted / 2 + 4 {
            cover(first, SIDE, &rights);
        } else {
            for (bit, left) in group.enumerate() {
                rights_of(1 << bit, &mut rights);
                cover(left, 1, &rights);
            }
        }
    }
    tiles
}

/// One tile on one stripe.
struct Product<'a, S, C> {
    simd: S,
    stripe: &'a Stripe,
    weights: &'a [C],
    columns: &'a [u32],
    tile: &'a Tile,
}

impl<S: Simd, C: Cell> Product<'_, S, C> {
    /// Adds the sums of `LEFTS` by `RIGHTS` pairs, which stay in registers all the way down the stripe.
    /// It has no closures, which might be compiled without the vector instructions.
    #[inline(always)]
    fn add<const LEFTS: usize, const RIGHTS: usize>(&self, left_columns: &[u32], sums: &mut [f64]) {
        let Self { simd, stripe, weights, columns, tile } = *self;
        let (lanes, height) = (C::Lanes::<S>::LEN, weights.len());
        let (mut left, mut right) = ([weights; LEFTS], [weights; RIGHTS]);
        for l in 0..LEFTS {
            left[l] = &stripe.column(left_columns[l])[..height];
        }
        for r in 0..RIGHTS {
            right[r] = &stripe.column(columns[tile.right[r] as usize])[..height];
        }
        let zero = C::Lanes::<S>::splat(simd, C::zeroed());
        let mut running = [[zero; RIGHTS]; LEFTS];
        for step in 0..height / lanes {
            let weight = load(simd, weights, step);
            let mut weighted = [zero; LEFTS];
            for l in 0..LEFTS {
                weighted[l] = C::lanes_both::<S>(weight, load(simd, left[l], step));
            }
            for r in 0..RIGHTS {
                let cells = load(simd, right[r], step);
                for l in 0..LEFTS {
                    running[l][r] = C::lanes_add::<S>(running[l][r], weighted[l], cells);
                }
            }
        }
        for r in 0..RIGHTS {
            if r < tile.rights as usize {
                for l in 0..LEFTS {
                    sums[l * columns.len() + tile.right[r] as usize] += C::lanes_total::<S>(running[l][r]);
                }
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd, C: Cell>(simd: S, cells: &[C], step: usize) -> C::Lanes<S> {
    let lanes = C::Lanes::<S>::LEN;
    C::Lanes::<S>::from_slice(simd, &cells[step * lanes..][..lanes])
}
