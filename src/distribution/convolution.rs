//! The distribution of a support by multiplying out the polynomials `(1 - p) + p x`, in a balanced tree.
//!
//! Nothing is subtracted, so even tiny probabilities keep their relative precision. The negligible ends of
//! each factor are cut off, which leaves a width of some standard deviations and not of all the trials.

use fearless_simd::{Level, dispatch};

use crate::{Control, Result};

/// Up to this many trials are multiplied in one at a time.
pub const FEW_TRIALS: usize = 64;
/// From this many on, the halves are worth a thread each.
const MANY_TRIALS: usize = 1 << 13;

/// The probabilities of the supports `first`, `first + 1` and so on.
pub struct Masses {
    pub first: usize,
    pub masses: Vec<f64>,
}

impl Masses {
    /// Probabilities under `negligible` are dropped from the ends of each factor.
    pub fn of(chances: &[f64], negligible: f64, control: &Control) -> Result<Self> {
        let mut product = Self::product(chances, negligible, control)?;
        // `1 - p` is rounded, and over a million equal chances that would show in the twelfth place.
        let total: f64 = product.masses.iter().sum();
        product.masses.iter_mut().for_each(|mass| *mass /= total);
        Ok(product)
    }

    pub fn at_least(&self, k: usize) -> f64 {
        let tail = self.masses.get(k.saturating_sub(self.first)..).unwrap_or_default();
        tail.iter().rev().fold(0.0, |sum, mass| sum + mass).min(1.0)
    }

    fn product(chances: &[f64], negligible: f64, control: &Control) -> Result<Self> {
        let mut product = if chances.len() <= FEW_TRIALS {
            Self::one_at_a_time(chances)
        } else {
            let (left, right) = chances.split_at(chances.len() / 2);
            let half = |chances| move || Self::product(chances, negligible, control);
            let (left, right) = if chances.len() < MANY_TRIALS {
                (half(left)(), half(right)())
            } else {
                rayon::join(half(left), half(right))
            };
            left?.times(&right?, control)?
        };
        let matters = |&mass: &f64| mass >= negligible;
        product.masses.truncate(product.masses.iter().rposition(matters).map_or(0, |last| last + 1));
        let dropped = product.masses.iter().position(matters).unwrap_or(0);
        product.masses.drain(..dropped);
        product.first += dropped;
        Ok(product)
    }

    fn one_at_a_time(chances: &[f64]) -> Self {
        let (mut old, mut new) = (&mut [0.0; FEW_TRIALS + 1], &mut [0.0; FEW_TRIALS + 1]);
        old[0] = 1.0;
        let (mut first, mut len) = (0, 1);
        for &chance in chances {
            if chance == 1.0 {
                first += 1;
            } else if chance > 0.0 {
                new[0] = old[0] * (1.0 - chance);
                for (mass, pair) in new[1..=len].iter_mut().zip(old.windows(2)) {
                    *mass = pair[0] * chance + pair[1] * (1.0 - chance);
                }
                (old, new, len) = (new, old, len + 1);
            }
        }
        Self { first, masses: old[..len].to_vec() }
    }

    fn times(&self, other: &Self, control: &Control) -> Result<Self> {
        let mut masses = vec![0.0; self.masses.len() + other.masses.len() - 1];
        dispatch!(Level::new(), _simd => {
            for (shift, factor) in self.masses.iter().enumerate() {
                control.check()?;
                for (mass, term) in masses[shift..].iter_mut().zip(&other.masses) {
                    *mass += factor * term;
                }
            }
            Ok(())
        })?;
        Ok(Self { first: self.first + other.first, masses })
    }
}
