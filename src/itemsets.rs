//! Itemsets with their counts, in flat arrays.

use std::cmp::Ordering;

use rayon::prelude::*;

use crate::{ItemId, Lists};

/// Itemsets, each with its items rising. A miner returns them in the row order: by falling count, then
/// by length, then by items.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Itemsets {
    /// The items of each itemset.
    pub items: Lists<ItemId>,
    /// The expected support of each.
    pub counts: Vec<f64>,
    /// With [`Query::min_probability`](crate::Query::min_probability), the chance that each is frequent.
    pub probabilities: Option<Vec<f64>>,
}

/// Compares two itemsets, each with its count, in the row order.
pub(crate) fn row_order(a: (&[ItemId], f64), b: (&[ItemId], f64)) -> Ordering {
    b.1.total_cmp(&a.1).then_with(|| (a.0.len(), a.0).cmp(&(b.0.len(), b.0)))
}

impl Itemsets {
    /// The number of itemsets.
    pub fn len(&self) -> usize {
        self.counts.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    /// One itemset with its count.
    #[inline]
    pub fn get(&self, index: usize) -> (&[ItemId], f64) {
        (&self.items[index], self.counts[index])
    }

    /// Each itemset with its count.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[ItemId], f64)> + Clone {
        self.items.iter().zip(self.counts.iter().copied())
    }

    /// Appends an itemset, whose items must rise.
    pub(crate) fn push(&mut self, items: impl IntoIterator<Item = ItemId>, count: f64) {
        self.items.push(items);
        self.counts.push(count);
    }

    /// The itemsets at these positions.
    pub(crate) fn take(&self, positions: &[usize]) -> Self {
        let pick = |values: &Vec<f64>| positions.iter().map(|&at| values[at]).collect();
        Self {
            items: positions.iter().map(|&at| self.items[at].iter().copied()).collect(),
            counts: pick(&self.counts),
            probabilities: self.probabilities.as_ref().map(pick),
        }
    }

    /// The same itemsets in the row order. Call it inside a pool.
    pub(crate) fn sorted(&self) -> Self {
        let mut positions: Vec<usize> = (0..self.len()).collect();
        positions.par_sort_unstable_by(|&a, &b| row_order(self.get(a), self.get(b)));
        self.take(&positions)
    }
}
