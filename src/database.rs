//! The transactions, stored row by row.
//!
//! Invariant: within a row the items rise strictly, and every probability lies in `(0, 1]`.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use crate::error::require;
use crate::lists::check_offsets;
use crate::{Error, Lists, Result};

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
#[derive(Debug, Clone, PartialEq)]
pub struct Database {
    items: Lists<ItemId>,
    probabilities: Vec<f64>,
    stats: Vec<ItemStats>,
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
        mut offsets: Vec<usize>,
        mut items: Vec<ItemId>,
        mut probabilities: Vec<f64>,
        item_count: usize,
        duplicates: Duplicates,
    ) -> Result<Self> {
        let (ids, values) = (items.len(), probabilities.len());
        require!(ids == values, "there are {ids} item ids but {values} probabilities");
        check_offsets(&offsets, ids)?;
        let rows = offsets.len() - 1;
        check_size(rows, item_count)?;

        if !is_tidy(&offsets, &items, &probabilities, item_count) {
            let mut tidied = Vec::new();
            let (mut start, mut kept) = (0, 0);
            for row in 0..rows {
                let span = start..offsets[row + 1];
                let given = Row { items: &items[span.clone()], probabilities: &probabilities[span.clone()] };
                tidy(given, row, item_count, duplicates, &mut tidied)?;
                for &(item, probability) in &tidied {
                    (items[kept], probabilities[kept]) = (item, probability);
                    kept += 1;
                }
                (start, offsets[row + 1]) = (span.end, kept);
            }
            items.truncate(kept);
            probabilities.truncate(kept);
        }
        items.shrink_to_fit();
        probabilities.shrink_to_fit();
        let stats = item_stats(&items, &probabilities, item_count);
        Ok(Self { items: Lists::from_parts(offsets, items), probabilities, stats })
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
        let mut offsets = vec![0; row_count + 1];
        for &row in rows {
            require!((row as usize) < row_count, "row {row} is past the {row_count} rows");
            offsets[row as usize + 1] += 1;
        }
        // Each row's slot holds its start, and reaches its end as the row fills.
        let mut start = 0;
        for slot in &mut offsets[1..] {
            start += std::mem::replace(slot, start);
        }
        let (mut grouped_items, mut grouped) = (bytemuck::zeroed_vec(rows.len()), vec![0.0; rows.len()]);
        for ((&row, &item), &probability) in rows.iter().zip(items).zip(probabilities) {
            let next = &mut offsets[row as usize + 1];
            (grouped_items[*next], grouped[*next]) = (item, probability);
            *next += 1;
        }
        Self::from_csr(offsets, grouped_items, grouped, item_count, duplicates)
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
        self.probabilities.len()
    }

    /// A summary of each item, by id.
    pub fn item_stats(&self) -> &[ItemStats] {
        &self.stats
    }

    /// One transaction.
    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        Row { items: &self.items[index], probabilities: &self.probabilities[self.items.span(index)] }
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
        &self.probabilities
    }
}

fn item_stats(items: &[ItemId], probabilities: &[f64], item_count: usize) -> Vec<ItemStats> {
    if probabilities.chunks(1024).all(|chunk| chunk.iter().fold(true, |certain, &p| certain & (p == 1.0))) {
        let mut rows = vec![0_u32; item_count];
        items.iter().for_each(|item| rows[item.index()] += 1);
        let certain =
            |rows: u32| ItemStats { count: rows.into(), max: rows.min(1).into(), rows, uncertain_rows: 0 };
        return rows.into_iter().map(certain).collect();
    }
    let mut all = vec![ItemStats::default(); item_count];
    for (item, &probability) in items.iter().zip(probabilities) {
        let stats = &mut all[item.index()];
        stats.count += probability;
        stats.max = if probability > stats.max { probability } else { stats.max };
        stats.rows += 1;
        stats.uncertain_rows += u32::from(probability < 1.0);
    }
    all
}

fn check_size(rows: usize, items: usize) -> Result<()> {
    require!(rows <= Database::MAX_ROWS, "{rows} transactions are past the limit of {}", Database::MAX_ROWS);
    require!(items <= Database::MAX_ITEMS, "{items} items are past the limit of {}", Database::MAX_ITEMS);
    Ok(())
}

/// Whether the rows keep the invariant as they are: the items may fail to rise only where a row starts. The
/// loops run over all rows at once and have no early exit, so that they vectorise.
fn is_tidy(offsets: &[usize], items: &[ItemId], probabilities: &[f64], item_count: usize) -> bool {
    let falls = items.windows(2).filter(|pair| pair[0] >= pair[1]).count();
    let later_rows = offsets.windows(2).filter(|ends| 0 < ends[0] && ends[0] < ends[1]);
    falls == later_rows.filter(|ends| items[ends[0] - 1] >= items[ends[0]]).count()
        && items.iter().fold(true, |known, item| known & (item.0 < item_count as u32))
        && probabilities.iter().fold(true, |valid, &p| valid & (p > 0.0) & (p <= 1.0))
}

/// Checks a row, and puts its entries into `tidied`: sorted, without zeros, and with repeats merged.
fn tidy(
    given: Row<'_>,
    row: usize,
    item_count: usize,
    duplicates: Duplicates,
    tidied: &mut Vec<(ItemId, f64)>,
) -> Result<()> {
    tidied.clear();
    for (item, value) in given.entries() {
        require!(item.index() < item_count, "row {row}: item id {item} is past the {item_count} items");
        if !(0.0..=1.0).contains(&value) {
            return Err(Error::Probability { row, item, value });
        }
        if value > 0.0 {
            tidied.push((item, value));
        }
    }
    tidied.sort_unstable_by_key(|&(item, _)| item);
    let mut repeated = None;
    tidied.dedup_by(|&mut (item, repeat), (earlier, probability)| {
        if item == *earlier {
            match duplicates {
                Duplicates::Max => *probability = probability.max(repeat),
                Duplicates::NoisyOr => *probability += (1.0 - *probability) * repeat,
                Duplicates::Error => repeated = repeated.or(Some(item)),
            }
        }
        item == *earlier
    });
    repeated.map_or(Ok(()), |item| Err(Error::Repeated { row, item }))
}
