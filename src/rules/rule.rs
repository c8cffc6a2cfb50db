//! Rules, and their measures, which have mlxtend's names and conventions.

use super::Peaks;
use crate::Lists;

/// The supports of a rule's parts, as fractions of the transactions.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Supports {
    /// That of the antecedent.
    pub antecedent: f64,
    /// That of the consequent.
    pub consequent: f64,
    /// That of both together: the rule's support.
    pub both: f64,
}

impl Supports {
    /// How likely the consequent is, given the antecedent.
    #[inline]
    pub fn confidence(self) -> f64 {
        // Two sums of the same terms may differ in their last bit.
        (self.both / self.antecedent).min(1.0)
    }

    /// How many times more likely the antecedent makes the consequent.
    #[inline]
    pub fn lift(self) -> f64 {
        self.confidence() / self.consequent
    }

    /// The support beyond what independent sides would have.
    #[inline]
    pub fn leverage(self) -> f64 {
        self.both - self.antecedent * self.consequent
    }

    /// How many times more often the rule would fail if its sides were independent. Infinite if it never fails.
    #[inline]
    pub fn conviction(self) -> f64 {
        if self.confidence() < 1.0 {
            (1.0 - self.consequent) / (1.0 - self.confidence())
        } else {
            f64::INFINITY
        }
    }

    /// The leverage on a scale from -1 to 1.
    #[inline]
    pub fn zhangs_metric(self) -> f64 {
        let Self { antecedent, consequent, both } = self;
        ratio(self.leverage(), (both * (1.0 - antecedent)).max(antecedent * (consequent - both)))
    }

    /// Of the transactions with either side, the share with both.
    #[inline]
    pub fn jaccard(self) -> f64 {
        self.both / (self.antecedent + self.consequent - self.both)
    }

    /// The share of the doubt about the consequent that the antecedent removes.
    #[inline]
    pub fn certainty(self) -> f64 {
        ratio(self.confidence() - self.consequent, 1.0 - self.consequent)
    }

    /// The mean of the confidences in both directions.
    #[inline]
    pub fn kulczynski(self) -> f64 {
        (self.confidence() + self.both / self.consequent) / 2.0
    }
}

#[inline]
fn ratio(numerator: f64, denominator: f64) -> f64 {
    if denominator == 0.0 { 0.0 } else { numerator / denominator }
}

/// Where the antecedent is, the consequent tends to be too.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rule<'a, L> {
    /// The left side.
    pub antecedent: &'a [L],
    /// The right side.
    pub consequent: &'a [L],
    /// What all measures of the rule follow from.
    pub supports: Supports,
}

/// A rule as the numbers of three sets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Split {
    pub pattern: u32,
    pub antecedent: u32,
    pub consequent: u32,
}

/// Rules over labels of type `L`. A set that is a side of many rules is stored once.
#[derive(Debug, Clone, PartialEq)]
pub struct Rules<L> {
    pub(super) sets: Lists<L>,
    pub(super) supports: Vec<f64>,
    pub(super) splits: Vec<Split>,
    /// If no rule passed the thresholds and there was one to try, how high the measures did reach.
    pub peaks: Option<Peaks>,
}

impl<L> Rules<L> {
    /// The number of rules.
    pub fn len(&self) -> usize {
        self.splits.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.splits.is_empty()
    }

    /// One rule.
    #[inline]
    pub fn get(&self, index: usize) -> Rule<'_, L> {
        let [antecedent, consequent] = self.sides(index);
        Rule { antecedent, consequent, supports: self.supports(index) }
    }

    /// The rules in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Rule<'_, L>> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// A rule's antecedent and its consequent.
    #[inline]
    pub(crate) fn sides(&self, index: usize) -> [&[L]; 2] {
        let Split { antecedent, consequent, .. } = self.splits[index];
        [&self.sets[antecedent as usize], &self.sets[consequent as usize]]
    }

    #[inline]
    pub(crate) fn supports(&self, index: usize) -> Supports {
        let Split { pattern, antecedent, consequent } = self.splits[index];
        let of = |set: u32| self.supports[set as usize];
        Supports { antecedent: of(antecedent), consequent: of(consequent), both: of(pattern) }
    }
}
