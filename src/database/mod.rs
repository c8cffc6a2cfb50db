//! The transactions, stored row by row.
//!
//! Invariant: within a row the items rise strictly, and every probability lies in `(0, 1]`.

mod entries;

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
pub(crate) use entries::Entries;

use crate::error::require;
use crate::lists::check_offsets;
use crate::{Lists, Result};

/// An item's number. Names are the caller's business.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ItemId(pub u32);

impl ItemId {
    /// The id as an index into a table of items.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for ItemId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// What an item that is repeated in one transaction means.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Duplicates {
    /// It keeps its highest probability.
    #[default]
    Max,
    /// The repeats are independent chances: `1 - (1 - p)(1 - q)`.
    NoisyOr,
    /// It is a mistake.
    Error,
}

/// One transaction.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Row<'a> {
    /// Its items, rising.
    pub items: &'a [ItemId],
    /// Their probabilities, in step.
    pub probabilities: &'a [f64],
}

impl<'a> Row<'a> {
    /// Each item with its probability.
    #[inline]
    pub fn entries(self) -> impl ExactSizeIterator<Item = (ItemId, f64)> + Clone + 'a {
        self.items.iter().copied().zip(self.probabilities.iter().copied())
    }
}

/// A summary of one item's probabilities.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ItemStats {
    /// Their sum: the item's expected support.
    pub count: f64,
    /// The highest of them.
    pub max: f64,
    /// The number of transactions that hold the item.
    pub rows: u32,
    /// The number of those that hold it with a probability below 1.
    pub uncertain_rows: u32,
}

/// Transactions whose items are each present with some probability.
#[derive(Debug, Clone)]
pub struct Database {
    items: Lists<ItemId>,
    /// One for each entry. If all are 1, only as many as the longest row has, which all rows share.
    probabilities: Vec<f64>,
    /// A 1 for each entry, should anyone ask for them all.
    all_ones: OnceLock<Vec<f64>>,
    stats: Vec<ItemStats>,
}

impl PartialEq for Database {
    fn eq(&self, other: &Self) -> bool {
        (&self.items, &self.probabilities, &self.stats) == (&other.items, &other.probabilities, &other.stats)
    }
}

impl Database {
    /// The most transactions that a database holds.
    pub const MAX_ROWS: usize = u32::MAX as usize - 1;
    /// The most items that a database holds.
    pub const MAX_ITEMS: usize = 100_000_000;

    /// Builds a database from rows of `(item, probability)`. A repeated item keeps its highest probability.
    pub fn from_rows<R: IntoIterator<Item = (ItemId, f64)>>(
        rows: impl IntoIterator<Item = R>,
    ) -> Result<Self> {
        let (offsets, entries) = rows.into_iter().collect::<Lists<_>>().into_parts();
        let (items, probabilities): (Vec<ItemId>, _) = entries.into_iter().unzip();
        let item_count = items.iter().max().map_or(0, |item| item.index() + 1);
        Self::from_csr(offsets, items, probabilities, item_count, Duplicates::Max)
    }

    /// Builds a database from compressed sparse rows: row `r` holds the entries `offsets[r]..offsets[r + 1]`,
    /// in any order. Entries of probability 0 are dropped.
    pub fn from_csr(
        offsets: Vec<usize>,
        items: Vec<ItemId>,
        probabilities: Vec<f64>,
        item_count: usize,
        duplicates: Duplicates,
    ) -> Result<Self> {
        let (ids, values) = (items.len(), probabilities.len());
        require!(ids == values, "there are {ids} item ids but {values} probabilities");
        check_offsets(&offsets, ids)?;
        Self::new(Entries { offsets, items, probabilities, item_count }, duplicates)
    }

    pub(crate) fn new(mut entries: Entries, duplicates: Duplicates) -> Result<Self> {
        check_size(entries.offsets.len() - 1, entries.item_count)?;
        entries.tidy(duplicates)?;
        let stats = entries.stats();
        let items = Lists::from_parts(entries.offsets, entries.items);
        let probabilities = match entries.probabilities {
            given if given.is_empty() => vec![1.0; items.iter().map(<[_]>::len).max().unwrap_or(0)],
            given => given,
        };
        Ok(Self { items, probabilities, all_ones: OnceLock::new(), stats })
    }

    /// Builds a database from entries in any order: entry `e` belongs to row `rows[e]`.
    pub fn from_entries(
        rows: &[u32],
        items: &[ItemId],
        probabilities: &[f64],
        (row_count, item_count): (usize, usize),
        duplicates: Duplicates,
    ) -> Result<Self> {
        require!(
            rows.len() == items.len() && rows.len() == probabilities.len(),
            "rows, items and probabilities differ in length"
        );
        check_size(row_count, item_count)?;
        let last = rows.iter().copied().max().map_or(0, |row| row as usize + 1);
        require!(last <= row_count, "row {} is past the {row_count} rows", last - 1);
        Self::new(Entries::grouped(rows, items, probabilities, (row_count, item_count)), duplicates)
    }

    /// The number of transactions, empty ones included.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there is no transaction.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// One more than the highest id that an item may have.
    pub fn item_count(&self) -> usize {
        self.stats.len()
    }

    /// The number of `(item, probability)` entries.
    pub fn entry_count(&self) -> usize {
        self.items.values().len()
    }

    /// A summary of each item, by id.
    pub fn item_stats(&self) -> &[ItemStats] {
        &self.stats
    }

    /// One transaction.
    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        Row {
            items: &self.items[index],
            probabilities: probabilities_at(&self.probabilities, self.items.span(index)),
        }
    }

    /// The transactions in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.len()).map(|index| self.row(index))
    }

    /// The items of each transaction.
    pub fn items(&self) -> &Lists<ItemId> {
        &self.items
    }

    /// The probabilities of all entries, in step with the values of [`items`](Self::items).
    pub fn probabilities(&self) -> &[f64] {
        if self.probabilities.len() == self.entry_count() {
            return &self.probabilities;
        }
        self.all_ones.get_or_init(|| vec![1.0; self.entry_count()])
    }

    /// The probabilities as they are stored, for [`probabilities_at`].
    pub(crate) fn stored_probabilities(&self) -> &[f64] {
        &self.probabilities
    }
}

/// The probabilities of one row's entries. Those that lie past the stored ones are 1, as all the stored then are.
#[inline(always)]
pub(crate) fn probabilities_at(stored: &[f64], entries: Range<usize>) -> &[f64] {
    stored.get(entries.clone()).unwrap_or_else(|| &stored[..entries.len()])
}

fn check_size(rows: usize, items: usize) -> Result<()> {
    require!(rows <= Database::MAX_ROWS, "{rows} transactions are past the limit of {}", Database::MAX_ROWS);
    require!(items <= Database::MAX_ITEMS, "{items} items are past the limit of {}", Database::MAX_ITEMS);
    Ok(())
}
