//! Which itemsets the caller wants.

use crate::{ItemId, Threshold};

/// Which of the itemsets that pass the other options to return.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Keep {
    /// All of them.
    #[default]
    All,
    /// Those with no superset of the same count.
    Closed,
    /// Those with no superset.
    Maximal,
}

/// The options of [`mine`](crate::mine). It needs a `threshold`, a `top_k`, or both.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    /// The least count.
    pub threshold: Option<Threshold>,
    /// Return only this many itemsets, the first in the row order.
    pub top_k: Option<usize>,
    /// The fewest items in an itemset.
    pub min_len: Option<usize>,
    /// The most items in an itemset.
    pub max_len: Option<usize>,
    /// Items that every itemset holds.
    pub include: Vec<ItemId>,
    /// Items that no itemset holds.
    pub exclude: Vec<ItemId>,
    /// Groups of items of which an itemset holds at most one.
    pub exclusive: Vec<Vec<ItemId>>,
    /// Whether to condense the result.
    pub keep: Keep,
    /// Ask not that the expected count reaches the threshold, but that the support does so in at least
    /// this share of the possible worlds.
    pub min_probability: Option<f64>,
}

impl Query {
    /// All itemsets that reach a threshold.
    pub fn new(threshold: Threshold) -> Self {
        Self { threshold: Some(threshold), ..Self::default() }
    }
}
