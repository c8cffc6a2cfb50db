//! What a dense column is made of: an `f64` holds one row's probability, and a `u64` holds 64 certain rows.
//!
//! Multiplying and adding probabilities is to the first what `and` and counting bits is to the second,
//! so one layout and one kernel serve both.

use bytemuck::Pod;
use fearless_simd::prelude::*;

pub trait Cell: Pod + PartialEq + Send + Sync {
    /// The rows in a cell.
    const ROWS: usize;
    /// The cell whose rows are all 1.
    const CERTAIN: Self;
    /// A vector register of cells.
    type Lanes<S: Simd>: SimdBase<S, Element = Self>;

    /// Enters the probability of `row`, which is one of this cell's.
    fn set(&mut self, row: usize, probability: f64);
    /// The probability of `row`, which is one of this cell's.
    fn get(self, row: usize) -> f64;
    /// The chance of both, row by row.
    fn both(self, other: Self) -> Self;
    /// The sum over the rows.
    fn total(self) -> f64;
    /// The number of rows that are not 0.
    fn present(self) -> usize;
    /// Whether `other` is 1 in every row where this is not 0.
    fn implies(self, other: Self) -> bool;

    /// Which rows of a stripe to keep, in the form that `gather` wants.
    fn selection(weights: &[Self]) -> Vec<u32>;
    /// Copies the selected rows of `from`, and puts the first at row `start` of `into`.
    fn gather(selection: &[u32], from: &[Self], into: &mut [Self], start: usize);

    fn lanes_both<S: Simd>(a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S>;
    /// Adds the chance of both `a` and `b` to running sums.
    fn lanes_add<S: Simd>(sums: Self::Lanes<S>, a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S>;
    fn lanes_total<S: Simd>(sums: Self::Lanes<S>) -> f64;
}

/// The number of rows that are not 0.
#[inline(always)]
pub fn present<C: Cell>(cells: &[C]) -> usize {
    let mut rows = 0;
    for cell in cells {
        rows += cell.present();
    }
    rows
}

impl Cell for f64 {
    const ROWS: usize = 1;
    const CERTAIN: Self = 1.0;
    type Lanes<S: Simd> = S::f64s;

    #[inline(always)]
    fn set(&mut self, _row: usize, probability: f64) {
        *self = probability;
    }

    fn get(self, _row: usize) -> f64 {
        self
    }

    #[inline(always)]
    fn both(self, other: Self) -> Self {
        self * other
    }

    fn total(self) -> f64 {
        self
    }

    #[inline(always)]
    fn present(self) -> usize {
        usize::from(self != 0.0)
    }

    fn implies(self, other: Self) -> bool {
        self == 0.0 || other == 1.0
    }

    fn selection(weights: &[Self]) -> Vec<u32> {
        let (mut rows, mut len) = (vec![0; weights.len()], 0);
        for (row, weight) in (0..).zip(weights) {
            rows[len] = row;
            len += weight.present();
        }
        rows.truncate(len);
        rows
    }

    #[inline]
    fn gather(selection: &[u32], from: &[Self], into: &mut [Self], start: usize) {
        into[start..].iter_mut().zip(selection).for_each(|(cell, &row)| *cell = from[row as usize]);
    }

    #[inline(always)]
    fn lanes_both<S: Simd>(a: S::f64s, b: S::f64s) -> S::f64s {
        a * b
    }

    #[inline(always)]
    fn lanes_add<S: Simd>(sums: S::f64s, a: S::f64s, b: S::f64s) -> S::f64s {
        a.mul_add(b, sums)
    }

    #[inline(always)]
    fn lanes_total<S: Simd>(sums: S::f64s) -> f64 {
        sums.reduce_sum()
    }
}

impl Cell for u64 {
    const ROWS: usize = 64;
    const CERTAIN: Self = Self::MAX;
    type Lanes<S: Simd> = S::u64s;

    #[inline(always)]
    fn set(&mut self, row: usize, _probability: f64) {
        *self |= 1 << (row % 64);
    }

    fn get(self, row: usize) -> f64 {
        (self >> (row % 64) & 1) as f64
    }

    #[inline(always)]
    fn both(self, other: Self) -> Self {
        self & other
    }

    fn total(self) -> f64 {
        self.count_ones().into()
    }

    #[inline(always)]
    fn present(self) -> usize {
        self.count_ones() as usize
    }

    fn implies(self, other: Self) -> bool {
        self & !other == 0
    }

    fn selection(weights: &[Self]) -> Vec<u32> {
        let mut rows = Vec::new();
        for (first, &(mut word)) in (0..).step_by(64).zip(weights) {
            while word != 0 {
                rows.push(first + word.trailing_zeros());
                word &= word - 1;
            }
        }
        rows
    }

    #[inline]
    fn gather(selection: &[u32], from: &[Self], into: &mut [Self], start: usize) {
        for (target, &row) in (start..).zip(selection) {
            into[target / 64] |= (from[row as usize / 64] >> (row % 64) & 1) << (target % 64);
        }
    }

    #[inline(always)]
    fn lanes_both<S: Simd>(a: S::u64s, b: S::u64s) -> S::u64s {
        a & b
    }

    #[inline(always)]
    fn lanes_add<S: Simd>(sums: S::u64s, a: S::u64s, b: S::u64s) -> S::u64s {
        sums + (a & b).count_ones()
    }

    #[inline(always)]
    fn lanes_total<S: Simd>(sums: S::u64s) -> f64 {
        sums.reduce_sum() as f64
    }
}
