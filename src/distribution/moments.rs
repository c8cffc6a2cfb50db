//! Sums over the chances `p` of an itemset, in SIMD, with errors that do not grow with their number.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

/// Plain sums run over this many vectors, and are then added up with compensation.
const STRETCH: usize = 64;

/// The mean and the variance of a support.
#[derive(Clone, Copy)]
pub struct Moments {
    /// The mean is `coarse + fine`. The first is an exact sum of multiples of 2^-20, so the distance from the
    /// mean to a threshold keeps its precision however large both are.
    coarse: f64,
    fine: f64,
    pub variance: f64,
}

impl Moments {
    pub fn of(chances: &[f64]) -> Self {
        const ROUNDER: f64 = (1u64 << 32) as f64;
        let [[coarse, fine, variance]] = dispatch!(Level::new(), simd => sums(
            simd,
            chances,
            #[inline(always)]
            |p, [[coarse, fine, variance]]| {
                let rounded = (p + ROUNDER) - ROUNDER;
                *coarse += rounded;
                *fine += p - rounded;
                *variance += p * (1.0 - p);
            },
        ));
        Self { coarse, fine, variance }
    }

    /// How far the mean lies above a support.
    pub fn above(self, support: f64) -> f64 {
        (self.coarse - support) + self.fine
    }
}

/// With `v = p (1 - p)`, the sums of `v^j` and of `(p - 1/2) v^j` for `j` from 1 to `TERMS`.
pub fn power_sums<const TERMS: usize>(chances: &[f64]) -> [[f64; 2]; TERMS] {
    dispatch!(Level::new(), simd => sums(
        simd,
        chances,
        #[inline(always)]
        |p, terms: &mut [[_; 2]; TERMS]| {
            let (v, skew) = (p * (1.0 - p), p - 0.5);
            let mut power = v;
            for [plain, skewed] in terms {
                *plain += power;
                *skewed = skew.mul_add(power, *skewed);
                power *= v;
            }
        },
    ))
}

/// Calls `add` with each vector of chances and a table of sums. A chance of 0 must add nothing.
#[inline(always)]
fn sums<S: Simd, const WIDTH: usize, const HEIGHT: usize>(
    simd: S,
    chances: &[f64],
    add: impl Fn(f64x8<S>, &mut [[f64x8<S>; WIDTH]; HEIGHT]),
) -> [[f64; WIDTH]; HEIGHT] {
    let zeros = [[f64x8::splat(simd, 0.0); WIDTH]; HEIGHT];
    let (vectors, rest) = chances.as_chunks::<8>();
    let mut padded = [0.0; 8];
    padded[..rest.len()].copy_from_slice(rest);
    let (mut totals, mut pending) = (zeros, zeros);
    add(f64x8::load_array(simd, padded), &mut totals);
    for stretch in vectors.chunks(STRETCH) {
        for vector in stretch {
            add(f64x8::load_array_ref(simd, vector), &mut pending);
        }
        // Kahan's step: what the total cannot take stays pending.
        for (total, pending) in totals.as_flattened_mut().iter_mut().zip(pending.as_flattened_mut()) {
            let sum = *total + *pending;
            (*total, *pending) = (sum, *pending - (sum - *total));
        }
    }
    let mut table = [[0.0; WIDTH]; HEIGHT];
    for (sum, total) in table.as_flattened_mut().iter_mut().zip(totals.as_flattened()) {
        *sum = total.reduce_sum();
    }
    table
}
