//! Itemsets with their counts, in flat arrays.

use crate::sorting::sort_by;
use crate::{Control, ItemId, Lists, Result};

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
    pub(crate) fn take(&self, positions: impl IntoIterator<Item = usize>, control: &Control) -> Result<Self> {
        let mut taken =
            Self { probabilities: self.probabilities.as_ref().map(|_| Vec::new()), ..Self::default() };
        for at in positions {
            control.check()?;
            taken.push(self.items[at].iter().copied(), self.counts[at]);
            if let Some((into, from)) = taken.probabilities.as_mut().zip(self.probabilities.as_ref()) {
                into.push(from[at]);
            }
        }
        Ok(taken)
    }

    /// The itemsets whose items pass a test.
    pub(crate) fn filter(self, passes: impl Fn(&[ItemId]) -> bool, control: &Control) -> Result<Self> {
        let is_kept = |&at: &usize| control.check().is_ok() && passes(&self.items[at]);
        let kept: Vec<usize> = (0..self.len()).filter(is_kept).collect();
        control.check()?;
        if kept.len() == self.len() { Ok(self) } else { self.take(kept, control) }
    }

    /// The same itemsets in the row order. Call it inside a pool.
    pub(crate) fn sorted(&self, control: &Control) -> Result<Self> {
        let mut order: Vec<(f64, usize)> = self.counts.iter().copied().zip(0..).collect();
        let by_items = |a: &[ItemId], b: &[ItemId]| (a.len(), a).cmp(&(b.len(), b));
        let compare = |a: &(f64, usize), b: &(f64, usize)| {
            b.0.total_cmp(&a.0).then_with(|| by_items(&self.items[a.1], &self.items[b.1]))
        };
        sort_by(&mut order, &compare, control)?;
        self.take(order.into_iter().map(|(_, at)| at), control)
    }
}
