//! What a level needs of a tree of candidates.
//!
//! A *twig* is a node whose children are all leaves: it stands for a prefix, and they for its candidates. A
//! level's twigs are shared out among several trees, each of which sees every transaction in order. So a
//! count is summed in the same order however many trees and threads there are.

use std::ops::Range;

use super::rows::{Block, Rank};
use crate::{Control, Result};

pub trait Tree: Send {
    /// The subset function: adds each transaction's probability of each candidate to its count.
    fn add(&mut self, block: &Block, control: &Control) -> Result<()>;

    /// How often a count has been added to.
    fn increments(&self) -> u64;

    fn twig_count(&self) -> usize;

    /// Where a twig's prefix lies in the last level of the lattice, or nothing if it has no candidate left.
    fn prefix(&self, twig: usize) -> Option<usize>;

    /// Visits the last item and the count of each of a twig's candidates, by rising item.
    fn for_each(&self, twig: usize, visit: impl FnMut(Rank, f64));

    /// Prunes those of a twig's candidates that `keep` refuses, and says how many they were.
    fn retain(&mut self, twig: usize, keep: impl FnMut(Rank, f64) -> bool) -> u64;
}

/// Cuts `0..len` into at most `parts` ranges of about equal weight.
pub fn share_out(len: usize, parts: usize, weight: impl Fn(usize) -> f64) -> Vec<Range<usize>> {
    let share = (0..len).map(&weight).sum::<f64>() / parts as f64;
    let (mut ranges, mut start, mut sum) = (Vec::new(), 0, 0.0);
    for at in 0..len {
        sum += weight(at);
        if at + 1 == len || (sum > share * (ranges.len() + 1) as f64 && ranges.len() + 1 < parts) {
            ranges.push(start..at + 1);
            start = at + 1;
        }
    }
    ranges
}
