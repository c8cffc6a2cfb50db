//! Where a search starts: the rows that hold the included items, and what each item counts in them.

use std::borrow::Cow;

use super::context::Context;
use super::cost::Shape;
use super::found::Family;
use super::graph::Candidates;
use super::record::Search;
use super::source::{ABSENT, Rows, Source};
use super::table::Table;
use super::walk::{Extension, Walker};
use crate::constraints::Constraints;
use crate::{Control, Database, ItemId, ItemStats, Result, Threshold};

pub struct Root<'a> {
    database: &'a Database,
    /// The rows with their weights, unless they are just those of the database.
    rows: Option<Rows>,
    stats: Cow<'a, [ItemStats]>,
    /// The sum of the weights.
    count: f64,
}

impl<'a> Root<'a> {
    pub fn new(database: &'a Database, include: &[ItemId], control: &Control) -> Result<Self> {
        let count = database.len() as f64;
        let whole = Self { database, rows: None, stats: database.item_stats().into(), count };
        if include.is_empty() {
            return Ok(whole);
        }
        whole.reweighed(control, |row| {
            let row = database.row(row);
            include
                .iter()
                .map(|item| row.items.binary_search(item).map_or(0.0, |at| row.probabilities[at]))
                .product()
        })
    }

    /// The root in which each row's weight is multiplied by `factor`, which may be 0.
    pub fn reweighed(&self, control: &Control, factor: impl Fn(usize) -> f64) -> Result<Self> {
        let (source, mut rows) = (self.source(), Rows::default());
        let mut stats = vec![ItemStats::default(); self.stats.len()];
        for row in 0..source.len() {
            control.check()?;
            let weight = source.weight(row) * factor(row);
            if weight > 0.0 {
                rows.copy_row(source, row, weight);
                for (item, probability) in source.entries(row) {
                    let stats = &mut stats[item as usize];
                    stats.count += weight * probability;
                    stats.rows += 1;
                    stats.uncertain_rows += u32::from(probability < 1.0);
                }
            }
        }
        let count = rows.weights.iter().sum();
        Ok(Self { database: self.database, rows: Some(rows), stats: stats.into(), count })
    }

    pub fn source(&self) -> Source<'_> {
        self.rows.as_ref().map_or_else(|| Source::of(self.database), Rows::source)
    }

    /// The items that may extend the included ones and are frequent with them, in the order of their ids.
    pub fn frequent(&self, threshold: Threshold, constraints: &Constraints) -> Vec<(ItemId, ItemStats)> {
        let items = (0..).map(ItemId).zip(self.stats.iter().copied());
        items
            .filter(|&(item, stats)| threshold.is_met_by(stats.count) && constraints.may_extend(item))
            .collect()
    }

    /// Whether every weight, and every probability of these items, is 1.
    pub fn is_certain(&self, items: &[(ItemId, ItemStats)]) -> bool {
        items.iter().all(|(_, stats)| stats.uncertain_rows == 0)
            && self.rows.as_ref().is_none_or(|rows| rows.weights.iter().all(|&weight| weight == 1.0))
    }

    /// Runs a search over the `frequent` items.
    pub fn walk(&self, frequent: &[(ItemId, ItemStats)], search: &Search<'_>) -> Result<()> {
        let Search { context: context @ Context { threshold, .. }, constraints, .. } = search;
        if !threshold.is_met_by(self.count) {
            return Ok(());
        }
        let source = self.source();
        let (perfect, mut others): (Vec<_>, Vec<_>) = frequent.iter().copied().partition(|&(item, stats)| {
            stats.rows as usize == source.len()
                && stats.uncertain_rows == 0
                && !constraints.is_exclusive(item)
        });
        others.sort_by(|a, b| a.1.count.total_cmp(&b.1.count));
        let mut extensions: Vec<_> = (0..)
            .zip(&others)
            .map(|(column, &(item, stats))| Extension { item, count: stats.count, column })
            .collect();

        let mut walker = Walker::new(search);
        let base = walker.recorder.found.chain(constraints.include.iter().copied());
        let perfect = walker.recorder.found.chain(perfect.iter().map(|&(item, _)| item));
        walker.expand(
            Family { base, perfect, count: self.count },
            &mut extensions,
            Candidates::All,
            |_| {
                context.control.begin("Counting pairs", 0);
                let mut column_of = vec![ABSENT; self.stats.len()];
                (0..).zip(&others).for_each(|(column, (item, _))| column_of[item.index()] = column);
                let entries = others.iter().map(|(_, stats)| stats.rows as usize).sum();
                let mass = self.rows.is_none().then(|| others.iter().map(|(_, stats)| stats.count).sum());
                let shape = Shape { rows: source.len(), columns: others.len(), entries, mass };
                Table::build(source, &column_of, shape, context)
            },
        )?;
        walker.recorder.finish()
    }
}
