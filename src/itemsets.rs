//! Itemsets with their counts, in flat arrays.

use crate::copying::{collect, pick, pick_lists};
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
}

// Call these inside a pool.
impl Itemsets {
    /// The itemsets at these positions.
    pub(crate) fn take(&self, positions: impl IntoIterator<Item = usize>, control: &Control) -> Result<Self> {
        let positions = collect(positions.into_iter(), control)?;
        let pick = |values: &Vec<f64>| pick(values, &positions, control);
        let (items, counts) =
            rayon::join(|| pick_lists(&self.items, &positions, control), || pick(&self.counts));
        Ok(Self {
            items: items?,
            counts: counts?,
            probabilities: self.probabilities.as_ref().map(pick).transpose()?,
        })
    }

    /// The itemsets whose positions pass a test.
    pub(crate) fn filter(self, passes: impl Fn(&Self, usize) -> bool, control: &Control) -> Result<Self> {
        let is_kept = collect((0..self.len()).map(|at| passes(&self, at)), control)?;
        if is_kept.contains(&false) {
            self.take((0..self.len()).filter(|&at| is_kept[at]), control)
        } else {
            Ok(self)
        }
    }

    /// The same itemsets in the row order.
    pub(crate) fn sorted(&self, control: &Control) -> Result<Self> {
        control.begin("sorting", 0);
        let mut order = collect(self.counts.iter().copied().zip(0..self.len()), control)?;
        let by_items = |a: &[ItemId], b: &[ItemId]| (a.len(), a).cmp(&(b.len(), b));
        let compare = |a: &(f64, usize), b: &(f64, usize)| {
            b.0.total_cmp(&a.0).then_with(|| by_items(&self.items[a.1], &self.items[b.1]))
        };
        sort_by(&mut order, &compare, control)?;
        self.take(order.into_iter().map(|(_, at)| at), control)
    }
}
