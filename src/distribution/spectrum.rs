//! Tail probabilities of a support `S` from its characteristic function, at the few frequencies that matter.
//!
//! A square wave of half period `N` is a finite sum of sines, which gives, with `t = (2m + 1) pi / N`,
//!
//! ```text
//! P(S >= k) = 1/2 + (1/N) sum over m < N/2 of Im(phi(t) exp(-it (k - 1/2))) / sin(t/2)
//! ```
//!
//! up to the probability that `S` lies `N` or more from `k`. With `s = 4 sin^2(t/2)`, `|phi(t)|` is at most
//! `exp(-s variance / 2)`, so about twenty terms count, however many trials there are.
//!
//! With `v = p (1 - p)`, a trial's factor of `phi` has the logarithm
//!
//! ```text
//! i p t + sum over j >= 1 of v^j (i (p - 1/2) I_j(t) - s^j / 2j),    I_j(t) = integral of s^j from 0 to t.
//! ```
//!
//! So one pass for the power sums of `v` serves all frequencies. Where the variance is small, high frequencies
//! count too, and there the series is slow for a *heavy* trial, one with a large `v`. But a small variance
//! leaves room for few of those, and their factors are multiplied in directly.
//!
//! Invariant: each of the three cuts (the period, the frequencies, the series) errs by less than 1e-13.

use std::f64::consts::PI;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::bounds::bernstein_reach;
use super::moments::{Moments, power_sums};

/// A probability of `exp(-NEGLIGIBLE)`, which is 5e-15, does not count.
pub const NEGLIGIBLE: f64 = 33.0;

/// The least variances at which a series of 6 terms will do, and one of 12. A test checks their errors.
const SHORT_SERIES_VARIANCE: f64 = 300.0;
const LONG_SERIES_VARIANCE: f64 = 40.0;
/// Under those, a trial with more variance than this is heavy.
const HEAVY: f64 = 1.0 / 64.0;

/// The characteristic function of a support, with the shift by the mean of its light trials taken out.
pub struct Spectrum {
    light: Moments,
    waves: Vec<Wave>,
}

/// One term of the sum for a tail: `amplitude * sin(phase + frequency * distance)`.
struct Wave {
    frequency: f64,
    amplitude: f64,
    phase: f64,
}

impl Spectrum {
    /// The spectrum for tails that start at most `distance` from the mean.
    pub fn new(chances: &[f64], moments: Moments, distance: f64) -> Self {
        let variance = moments.variance;
        let period = ((distance + 1.0 + bernstein_reach(variance, NEGLIGIBLE)) / 2.0).ceil() * 2.0;
        let highest = 2.0 * (NEGLIGIBLE / (2.0 * variance)).sqrt().min(1.0).asin();
        let frequencies = (0..).map(|m| f64::from(2 * m + 1) * PI / period).take_while(|&t| t < highest);
        let from_series = |light: Moments, sums: &[[f64; 2]]| Self {
            light,
            waves: frequencies.clone().map(|frequency| Wave::new(frequency, period, sums)).collect(),
        };
        if variance >= SHORT_SERIES_VARIANCE {
            return from_series(moments, &power_sums::<6>(chances));
        }
        if variance >= LONG_SERIES_VARIANCE {
            return from_series(moments, &power_sums::<12>(chances));
        }
        let is_heavy = |p: f64| p * (1.0 - p) > HEAVY;
        let light: Vec<f64> = chances.iter().map(|&p| if is_heavy(p) { 0.0 } else { p }).collect();
        let heavy: Vec<f64> = chances.iter().copied().filter(|&p| is_heavy(p)).collect();
        let mut spectrum = from_series(Moments::of(&light), &power_sums::<12>(&light));
        for waves in spectrum.waves.chunks_mut(8) {
            dispatch!(Level::new(), simd => multiply_in(simd, waves, &heavy));
        }
        spectrum
    }

    pub fn at_least(&self, k: usize) -> f64 {
        let distance = self.light.above(k as f64 - 0.5);
        let height = |wave: &Wave| wave.amplitude * (wave.phase + wave.frequency * distance).sin();
        (0.5 + self.waves.iter().rev().map(height).sum::<f64>()).clamp(0.0, 1.0)
    }
}

impl Wave {
    /// The wave of the trials with these power sums.
    ///
    /// `I_j(t)` is `C(2j, j) sin t` times the series `t / sin t = sum of b_i s^i` from `i = j` on. In that form
    /// nothing cancels at low frequencies.
    fn new(frequency: f64, period: f64, sums: &[[f64; 2]]) -> Self {
        let (half_sine, half_cosine) = (frequency / 2.0).sin_cos();
        let (s, sine) = (4.0 * half_sine * half_sine, 2.0 * half_sine * half_cosine);
        let step = |j: usize| j as f64 / (4 * j + 2) as f64 * s;
        let (mut power, mut binomial, mut term) = (1.0, 1.0, sine);
        let (mut decay, mut weight, mut phase, mut head) = (0.0, 0.0, 0.0, sine);
        for (j, [plain, skewed]) in (1..).zip(sums) {
            power *= s;
            decay += plain * power / (2 * j) as f64;
            binomial *= (4 * j - 2) as f64 / j as f64;
            weight += binomial * skewed;
            term *= step(j);
            head += term;
            phase += weight * term;
        }
        let mut rest = 0.0;
        if s > 0.25 {
            rest = frequency - head;
        } else {
            for j in sums.len() + 1..=sums.len() + 8 {
                term *= step(j);
                rest += term;
            }
        }
        Self { frequency, amplitude: (-decay).exp() / (period * half_sine), phase: phase + weight * rest }
    }
}

/// Multiplies up to eight waves by the factors `1 + p (exp(it) - 1)` of some trials.
#[inline(always)]
fn multiply_in<S: Simd>(simd: S, waves: &mut [Wave], chances: &[f64]) {
    let frequency = |lane: usize| waves.get(lane).map_or(0.0, |wave| wave.frequency);
    let step_re = f64x8::from_fn(simd, |lane| -2.0 * (frequency(lane) / 2.0).sin().powi(2));
    let step_im = f64x8::from_fn(simd, |lane| frequency(lane).sin());
    let (mut re, mut im) = (f64x8::splat(simd, 1.0), f64x8::splat(simd, 0.0));
    for &chance in chances {
        let (factor_re, factor_im) = (step_re * chance + 1.0, step_im * chance);
        (re, im) = (re.mul_sub(factor_re, im * factor_im), re.mul_add(factor_im, im * factor_re));
    }
    for (lane, wave) in waves.iter_mut().enumerate() {
        wave.amplitude *= (re[lane] * re[lane] + im[lane] * im[lane]).sqrt();
        wave.phase += im[lane].atan2(re[lane]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A bound on what cutting the series after `terms` does to a tail, if no trial's variance passes `most`.
    fn series_error(variance: f64, most: f64, terms: i32) -> f64 {
        let period = bernstein_reach(variance, NEGLIGIBLE).ceil();
        let frequencies = (0..period as u32 / 2).map(|m| f64::from(2 * m + 1) * PI / period);
        let error = |t: f64| {
            let s = 4.0 * (t / 2.0).sin().powi(2);
            let left_out = variance * s * (most * s).powi(terms) / (1.0 - most * s);
            let in_logarithm = left_out * (0.5 / f64::from(terms + 1) + t / 2.0);
            let counts = variance * s / 2.0 < NEGLIGIBLE;
            if counts {
                (-variance * s / 2.0).exp() * in_logarithm.exp_m1() / (period * (t / 2.0).sin())
            } else {
                0.0
            }
        };
        frequencies.map(error).sum()
    }

    #[test]
    fn the_series_are_long_enough() {
        for factor in (0..200).map(|step| 1.05f64.powi(step)) {
            assert!(series_error(SHORT_SERIES_VARIANCE * factor, 0.25, 6) < 1e-13);
            assert!(series_error(LONG_SERIES_VARIANCE * factor, 0.25, 12) < 1e-13);
            assert!(series_error(LONG_SERIES_VARIANCE / factor, HEAVY, 12) < 1e-13);
        }
    }
}
