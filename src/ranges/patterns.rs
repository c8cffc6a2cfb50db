//! Range patterns with their counts, in flat arrays.

use super::Label;
use crate::copying::{collect, pick, pick_lists};
use crate::sorting::sort_by;
use crate::{Control, Lists, Result};

/// What UF-Evolve knows of each pattern, beside its true count.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Evolution {
    /// The highest count that the tree gave it.
    pub tree_counts: Vec<u32>,
    /// The first iteration in which it was frequent: 0 before any shuffle.
    pub iterations: Vec<u32>,
}

/// Range patterns, each with its items rising. A miner returns them in the row order: by falling count,
/// then by length, then by labels.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RangePatterns {
    /// The labels of each pattern.
    pub labels: Lists<Label>,
    /// The number of transactions that contain each.
    pub counts: Vec<u32>,
    /// Present if UF-Evolve found them.
    pub evolution: Option<Evolution>,
    /// How many entries of the database were under `ignore_below`.
    pub ignored: usize,
}

impl RangePatterns {
    /// The number of patterns.
    pub fn len(&self) -> usize {
        self.counts.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    /// Each pattern with its count.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[Label], u32)> + Clone {
        self.labels.iter().zip(self.counts.iter().copied())
    }

    /// Appends a pattern, whose items must rise.
    pub(crate) fn push(&mut self, labels: &[Label], count: u32) {
        self.labels.push(labels.iter().copied());
        self.counts.push(count);
    }

    /// The same patterns in the row order.
    pub fn sorted(&self, control: &Control) -> Result<Self> {
        control.in_pool(self.len(), || {
            control.begin("sorting", 0);
            let positions = self.row_order(control)?;
            let pick = |values: &[u32]| pick(values, &positions, control);
            let evolution = |of: &Evolution| {
                Ok(Evolution { tree_counts: pick(&of.tree_counts)?, iterations: pick(&of.iterations)? })
            };
            Ok(Self {
                labels: pick_lists(&self.labels, &positions, control)?,
                counts: pick(&self.counts)?,
                evolution: self.evolution.as_ref().map(evolution).transpose()?,
                ignored: self.ignored,
            })
        })
    }

    fn row_order(&self, control: &Control) -> Result<Vec<usize>> {
        // The start of each key is kept beside its position, which settles most comparisons in the cache.
        let head = |(labels, count): (&[Label], u32)| {
            let first = labels.first().copied().unwrap_or_default();
            (!count, labels.len() as u32, first.item, first.range.lower)
        };
        let mut order = collect(self.iter().map(head).zip(0..self.len()), control)?;
        let compare = |a: &(_, usize), b: &(_, usize)| {
            Ord::cmp(&a.0, &b.0).then_with(|| self.labels[a.1].cmp(&self.labels[b.1]))
        };
        sort_by(&mut order, &compare, control)?;
        collect(order.iter().map(|&(_, at)| at), control)
    }
}
