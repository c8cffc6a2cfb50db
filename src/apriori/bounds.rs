//! Upper bounds on a candidate's true count: the filter's before a scan, and the pruning module's after it.
//!
//! An itemset's *error* is what its count lacks in the trimmed database. It comes from the transactions in
//! which one of its items is trimmed *alone*, and from those in which two or more are, each of which is
//! *shared* by at least two items. For a pair this is the talk's bound.

use std::borrow::Borrow;

use super::lattice::Candidate;
use super::rows::Rank;
use super::trimming::{Splits, Trimmed};

/// Candidate filtering, from each item's highest probability and a bound on the count of the subset without it.
#[inline]
pub fn filter_bound(parts: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    parts.into_iter().map(|(max, subset_count)| max * subset_count).fold(f64::INFINITY, lesser)
}

/// The most error from the transactions in which one item is trimmed.
#[derive(Debug, Clone, Copy, Default)]
struct Blame {
    alone: f64,
    shared: f64,
}

/// The pruning module.
pub struct ErrorBound<'a> {
    trimmed: &'a Trimmed,
    /// For each item of the candidate.
    blames: Vec<Blame>,
}

impl<'a> ErrorBound<'a> {
    pub fn new(trimmed: &'a Trimmed) -> Self {
        Self { trimmed, blames: Vec::new() }
    }

    /// A loose bound that needs no subset but the prefix, and rules out most candidates.
    #[inline]
    pub fn quick(&self, prefix_error: f64, last_item: Rank) -> f64 {
        prefix_error + self.trimmed.of(last_item).trimmed().sum
    }

    /// The bound from global statistics, for a candidate with this count in the trimmed database.
    pub fn global(&mut self, candidate: Candidate<'_>, count: f64) -> f64 {
        self.blames.clear();
        self.blames.extend(candidate.parts().map(|(item, subset)| {
            let unmatched = (subset.count - count).max(0.0);
            blame(
                |item| Splits::from([*self.trimmed.of(item)]),
                candidate.items,
                item,
                unmatched,
                subset.error,
            )
        }));
        self.total(candidate)
    }

    /// Tightens the last call of `global` by summing over the blocks, if there are local statistics.
    pub fn local(&mut self, candidate: Candidate<'_>) -> f64 {
        if let Some(local) = &self.trimmed.local {
            for (global, &item) in self.blames.iter_mut().zip(candidate.items) {
                let sum =
                    blame(|item| &local[item.index()], candidate.items, item, f64::INFINITY, f64::INFINITY);
                *global = Blame { alone: global.alone.min(sum.alone), shared: global.shared.min(sum.shared) };
            }
        }
        self.total(candidate)
    }

    fn total(&self, candidate: Candidate<'_>) -> f64 {
        let (mut alone, mut largest_shared, mut other_shared) = (0.0, 0.0, 0.0);
        let mut by_subset = f64::INFINITY;
        for (blame, (item, subset)) in self.blames.iter().zip(candidate.parts()) {
            alone += blame.alone;
            other_shared += lesser(blame.shared, largest_shared);
            largest_shared = greater(blame.shared, largest_shared);
            // Either this item alone is trimmed, or the transaction is part of the subset's error.
            by_subset = lesser(by_subset, blame.alone + subset.error * self.trimmed.of(item).max());
        }
        // A shared transaction is in two blames at least: so halve their sum, or leave one out.
        by_subset.min(alone + other_shared.min((other_shared + largest_shared) / 2.0))
    }
}

/// The blame of one of `items`, summed over `N` blocks. In any block, the other items have at most the count
/// `unmatched` in the transactions that keep them all but not this one, and at most the error `error`.
#[inline]
fn blame<const N: usize, S: Borrow<Splits<N>>>(
    splits: impl Fn(Rank) -> S,
    items: &[Rank],
    item: Rank,
    unmatched: f64,
    error: f64,
) -> Blame {
    let own = splits(item);
    let (own, mut blame) = (own.borrow(), Blame::default());
    if own.trimmed_sum == [0.0; N] {
        return blame;
    }
    let (mut all_kept, mut all_present, mut unmatched) = ([1.0; N], [1.0; N], [unmatched; N]);
    let (mut highest_trimmed, mut trimmed_sum) = ([0.0; N], [0.0; N]);
    for other in items.iter().filter(|&&other| other != item).map(|&other| splits(other)) {
        let other = other.borrow();
        for at in 0..N {
            all_kept[at] *= other.kept_max[at];
            all_present[at] *= greater(other.kept_max[at], other.trimmed_max[at]);
            unmatched[at] = lesser(unmatched[at], other.kept_sum[at]);
            highest_trimmed[at] = greater(highest_trimmed[at], other.trimmed_max[at]);
            trimmed_sum[at] += other.trimmed_sum[at];
        }
    }
    for at in 0..N {
        let (sum, max) = (own.trimmed_sum[at], own.trimmed_max[at]);
        blame.alone += lesser(sum * all_kept[at], max * unmatched[at]);
        blame.shared +=
            lesser(sum * lesser(highest_trimmed[at], all_present[at]), max * lesser(error, trimmed_sum[at]));
    }
    blame
}

/// `f64::min` and `f64::max` look out for NaN, which costs several instructions.
#[inline(always)]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
