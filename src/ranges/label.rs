//! Probabilities as whole millionths, ranges of them, and items labelled with a range.
//!
//! In floating point `0.4 - 0.1 > 0.3`, and a `float32` 0.1 is not 0.1. In whole millionths both are as
//! they were meant, so the range miners compare nothing else.

use std::fmt;

use crate::error::require;
use crate::{Database, ItemId, Result, Row};

/// A probability, or a difference of two, in whole millionths.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Millionths(pub u32);

impl Millionths {
    /// A probability of 1.
    pub const ONE: Self = Self(1_000_000);

    /// The nearest to a probability in `[0, 1]`. A tie goes to the even one, as in numpy.
    #[inline(always)]
    pub fn of(probability: f64) -> Self {
        // From 2^52 on, floats are whole numbers. This rounds without a call, on any processor.
        const WHOLE: f64 = (1u64 << 52) as f64;
        Self((probability * f64::from(Self::ONE.0) + WHOLE).to_bits() as u32)
    }

    /// Like [`of`](Self::of), for the value of an option.
    pub fn checked(option: &str, value: f64) -> Result<Self> {
        require!((0.0..=1.0).contains(&value), "{option} must be between 0 and 1, not {value}");
        Ok(Self::of(value))
    }

    /// The probability that this stands for.
    pub fn probability(self) -> f64 {
        f64::from(self.0) / f64::from(Self::ONE.0)
    }
}

impl fmt::Display for Millionths {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.probability().fmt(formatter)
    }
}

/// A closed range of probabilities, with `lower <= upper`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Range {
    /// The least probability in it.
    pub lower: Millionths,
    /// The greatest.
    pub upper: Millionths,
}

impl Range {
    /// The range from one probability to another.
    pub fn new(lower: f64, upper: f64) -> Result<Self> {
        require!(lower <= upper, "a range cannot run from {lower} down to {upper}");
        Ok(Self { lower: Millionths::checked("lower", lower)?, upper: Millionths::checked("upper", upper)? })
    }

    /// The range that holds one probability.
    #[inline]
    pub fn point(value: Millionths) -> Self {
        Self { lower: value, upper: value }
    }

    /// The distance between its ends.
    #[inline]
    pub fn width(self) -> Millionths {
        Millionths(self.upper.0 - self.lower.0)
    }

    /// Whether a probability lies in it.
    #[inline]
    pub fn contains(self, value: Millionths) -> bool {
        (self.lower <= value) & (value <= self.upper)
    }

    /// The least range that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { lower: self.lower.min(other.lower), upper: self.upper.max(other.upper) }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "[{}-{}]", self.lower, self.upper)
    }
}

/// An item with a range.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label {
    /// The item.
    pub item: ItemId,
    /// The probabilities with which it counts.
    pub range: Range,
}

impl Label {
    /// Whether a transaction holds the item with a probability in the range.
    #[inline]
    pub fn is_in(self, row: Row<'_>) -> bool {
        let found = row.items.binary_search(&self.item);
        found.is_ok_and(|at| self.range.contains(Millionths::of(row.probabilities[at])))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.item, self.range)
    }
}

/// Which ranges a miner may use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RangeLimits {
    /// The widest range.
    pub max_width: Millionths,
    /// Probabilities under this count as absent.
    pub ignore_below: Millionths,
}

impl RangeLimits {
    /// Checks that both lie in `[0, 1]`.
    pub fn new(max_width: f64, ignore_below: f64) -> Result<Self> {
        Ok(Self {
            max_width: Millionths::checked("max_width", max_width)?,
            ignore_below: Millionths::checked("ignore_below", ignore_below)?,
        })
    }

    /// The entries of a transaction that are not ignored, with their items rising.
    #[inline]
    pub fn entries(self, row: Row<'_>) -> impl Iterator<Item = (ItemId, Millionths)> + Clone {
        let rounded = row.entries().map(|(item, probability)| (item, Millionths::of(probability)));
        rounded.filter(move |&(_, value)| value >= self.ignore_below)
    }

    /// How many entries of a database are ignored.
    pub fn ignored(self, database: &Database) -> usize {
        database
            .rows()
            .flat_map(|row| row.probabilities)
            .filter(|&&p| Millionths::of(p) < self.ignore_below)
            .count()
    }
}
