//! Bounds on the tails of a support that need only its mean, and perhaps its variance or its range.

use std::f64::consts::TAU;

/// Hoeffding's bound on `P(S >= k)` for `k` above the mean, and on `P(S <= k)` for `k` below it, where `S`
/// counts the successes of `trials` independent trials. Returns minus its logarithm.
pub fn hoeffding_exponent(mean: f64, trials: f64, k: f64) -> f64 {
    let term =
        |seen: f64, expected: f64| if seen > 0.0 { seen * (seen / expected.max(0.0)).ln() } else { 0.0 };
    term(k, mean) + term(trials - k, trials - mean)
}

/// By Bernstein's inequality, a support lies this far or further to one side of its mean with a probability
/// of at most `exp(-exponent)`.
pub fn bernstein_reach(variance: f64, exponent: f64) -> f64 {
    let third = exponent / 3.0;
    third + (third * third + 2.0 * exponent * variance).sqrt()
}

/// No support with a mean below this reaches `k` with the given probability. One whose mean is higher by 1 can.
///
/// Among trials with a given mean of at most `k - 1`, equal chances reach `k` most often (Hoeffding, 1956),
/// and the more so the more trials share the mean. So Poisson's tail bounds them all.
pub fn least_mean(k: f64, probability: f64) -> f64 {
    let (mut low, mut high) = (0.0, k - 1.0);
    for _ in 0..64 {
        let middle = (low + high) / 2.0;
        if ln_poisson_tail(middle, k) < probability.ln() { low = middle } else { high = middle }
    }
    let markov = k * probability;
    markov.max(low)
}

/// The logarithm of `P(Poisson(mean) >= k)` for a mean under `k`, rounded up by Robbins's bound on `k!`.
fn ln_poisson_tail(mean: f64, k: f64) -> f64 {
    let (mut term, mut sum, mut next) = (1.0, 1.0, k + 1.0);
    while term > f64::EPSILON * sum {
        term *= mean / next;
        (sum, next) = (sum + term, next + 1.0);
    }
    k * (mean / k).ln() + (k - mean) - 0.5 * (TAU * k).ln() - 1.0 / (12.0 * k + 1.0) + sum.ln()
}
