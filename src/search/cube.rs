//! The layout that holds no rows at all: the count of every subset of a few columns, summed in one sweep.
//!
//! The whole search below it is then a matter of looking counts up.

use std::sync::Arc;

use super::context::Context;
use super::graph::{Known, Pairs};
use super::reach::Reach;
use crate::Result;

pub struct Cube {
    /// By subset, with a bit for each column of the table that it was made from.
    counts: Arc<[f64]>,
    /// The columns that have joined the prefix since.
    prefix: usize,
    /// The bit of each of this table's columns.
    columns: Vec<usize>,
}

impl Cube {
    pub const MOST_COLUMNS: usize = 12;

    pub fn new(counts: Vec<f64>) -> Self {
        let columns = (0..counts.len().ilog2()).map(|column| 1 << column).collect();
        Self { counts: counts.into(), prefix: 0, columns }
    }

    pub fn pairs(&self, _: Known<'_>, context: &Context<'_>) -> Result<Pairs> {
        let (mut pairs, mut sums) = (Pairs::default(), [0.0; Self::MOST_COLUMNS]);
        for (column, bit) in self.columns.iter().enumerate() {
            let later = &self.columns[column + 1..];
            sums.iter_mut().zip(later).for_each(|(sum, other)| *sum = self.counts[self.prefix | bit | other]);
            context.push_frequent(&mut pairs, column, &sums[..later.len()]);
        }
        Ok(pairs)
    }

    pub fn expect_projections(&self, _: &Pairs, _: &Context<'_>) -> Result<()> {
        Ok(())
    }

    pub fn project(&self, pivot: u32, columns: &[u32]) -> Self {
        let prefix = self.prefix | self.columns[pivot as usize];
        let columns = columns.iter().map(|&column| self.columns[column as usize]).collect();
        Self { counts: Arc::clone(&self.counts), prefix, columns }
    }

    /// All counts were summed in one order, so a factor of 1 changes no bit of any.
    pub fn implies(&self, column: u32, other: u32) -> bool {
        let (with, other) = (self.prefix | self.columns[column as usize], self.columns[other as usize]);
        let free = self.all() & !(with | other);
        let mut subsets = std::iter::successors(Some(free), |subset| Some(subset.checked_sub(1)? & free));
        subsets.all(|subset| self.counts[with | subset] == self.counts[with | subset | other])
    }

    /// The search below a cube is too short to be worth a bound.
    pub fn may_reach(&self, _: &mut Reach) -> bool {
        true
    }

    pub fn count_of_all(&self) -> f64 {
        self.counts[self.all()]
    }

    pub fn column_work(&self) -> usize {
        0
    }

    fn all(&self) -> usize {
        self.columns.iter().fold(self.prefix, |all, bit| all | bit)
    }
}
