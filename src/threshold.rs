//! The one test of whether a count is frequent. Every pruning bound goes through it too.

use crate::Result;
use crate::error::require;

/// Sums in different orders differ in their last bits, and a pattern at the threshold must not be lost.
const TOLERANCE: f64 = 1e-9;

/// The least count that is frequent, in transactions.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub struct Threshold(f64);

impl Threshold {
    /// The threshold that every positive count meets.
    pub const POSITIVE: Self = Self(f64::from_bits(1));

    /// A threshold given as a number of transactions.
    pub fn count(min_count: f64) -> Result<Self> {
        require!(min_count > 0.0 && min_count.is_finite(), "min_count must be above 0, not {min_count}");
        Ok(Self(min_count))
    }

    /// A threshold given as a fraction of `transactions`.
    pub fn support(min_support: f64, transactions: usize) -> Result<Self> {
        require!(
            min_support > 0.0 && min_support <= 1.0,
            "min_support must be a fraction above 0 and at most 1, not {min_support}; \
             for a number of transactions use min_count"
        );
        Ok(Self::at(min_support * transactions as f64))
    }

    /// The threshold at a count that was computed, not given. No threshold lets a count of 0 through.
    pub(crate) fn at(count: f64) -> Self {
        Self(count.max(Self::POSITIVE.0))
    }

    /// Whether a count, or an upper bound on one, is frequent.
    #[inline(always)]
    pub fn is_met_by(self, count: f64) -> bool {
        count >= self.0 * (1.0 - TOLERANCE)
    }

    /// The threshold as a number of transactions.
    pub fn value(self) -> f64 {
        self.0
    }

    /// The least whole number of transactions that is frequent.
    pub fn whole(self) -> usize {
        (self.0 * (1.0 - TOLERANCE)).ceil() as usize
    }
}
