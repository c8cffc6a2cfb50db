//! Some of the transactions, numbered afresh, with the columns of the items that matter among them.
//!
//! The search intersects bitsets over one frame for as long as they are dense, and moves to a smaller frame
//! when they grow sparse. Items are known by their *order*: their place from rarest to most common.

use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::prelude::*;

use super::axis::{Axis, Dimension};
use super::bits::Bits;
use super::boxes::{Extent, Settings};
use super::columns::{Columns, Entry};
use super::{Millionths, RangeLimits};
use crate::{Database, ItemId, Lists, Result};

/// The transactions are prepared in blocks of this many.
const BLOCK_ROWS: usize = 1 << 12;

/// The database less its ignored entries and rare items. Frames are made from it.
pub(super) struct Source<'a> {
    pub settings: Settings<'a>,
    /// Each entry as its item's order and its value, by rising order.
    blocks: Vec<Lists<(u32, Millionths)>>,
    rows: u32,
    /// The mean number of entries in a transaction.
    pub row_length: usize,
    /// The items by order.
    items: Vec<ItemId>,
    /// Tables of zeros, one for each item, so that a small frame need not pay for all items.
    spare_tables: Mutex<Vec<Vec<u32>>>,
}

impl<'a> Source<'a> {
    /// Call it inside a pool.
    pub fn new(database: &Database, limits: RangeLimits, settings: Settings<'a>) -> Result<Self> {
        let (control, rows) = (settings.control, database.len());
        let count = |part: Vec<usize>| {
            let mut sizes = vec![0; database.item_count()];
            for row in part {
                control.check()?;
                limits.entries(database.row(row)).for_each(|(item, _)| sizes[item.index()] += 1);
            }
            Ok(sizes)
        };
        let add = |mut all: Vec<usize>, part: Vec<usize>| {
            all.iter_mut().zip(part).for_each(|(all, size)| *all += size);
            Ok(all)
        };
        let part = rows.div_ceil(rayon::current_num_threads()).max(BLOCK_ROWS);
        let sizes = (0..rows).into_par_iter().chunks(part).map(count).try_reduce_with(add);
        let sizes = sizes.transpose()?.unwrap_or_default();

        let ids = (0..sizes.len() as u32).map(ItemId);
        let mut items: Vec<_> = ids.filter(|item| sizes[item.index()] >= settings.min_count).collect();
        items.sort_by_key(|item| sizes[item.index()]);
        let mut orders = vec![None; sizes.len()];
        (0..).zip(&items).for_each(|(order, item)| orders[item.index()] = Some(order));
        let prepare = |rows: Vec<usize>| {
            let (mut block, mut kept) = (Lists::default(), Vec::new());
            for row in rows {
                control.check()?;
                let entries = limits.entries(database.row(row));
                kept.extend(entries.filter_map(|(item, value)| Some((orders[item.index()]?, value))));
                kept.sort_unstable_by_key(|&(order, _)| order);
                block.push(kept.drain(..));
            }
            Ok(block)
        };
        let blocks = (0..rows).into_par_iter().chunks(BLOCK_ROWS).map(prepare).collect::<Result<_>>()?;
        let row_length = items.iter().map(|item| sizes[item.index()]).sum::<usize>().div_ceil(rows.max(1));
        Ok(Self { settings, blocks, rows: rows as u32, row_length, items, spare_tables: Mutex::default() })
    }

    pub fn rows(&self) -> impl Iterator<Item = &[(u32, Millionths)]> {
        self.blocks.iter().flat_map(Lists::iter)
    }

    /// The frame of all transactions.
    pub fn whole(&self) -> Result<Frame<'_>> {
        self.frame((0..self.rows).collect(), 0, |_| true)
    }

    /// The frame of some transactions, with those `wanted` items, from the order `first` on, that enough of them hold.
    pub fn frame(&self, rows: Vec<u32>, first: u32, wanted: impl Fn(u32) -> bool) -> Result<Frame<'_>> {
        let Settings { min_count, control, .. } = self.settings;
        let spare_tables = || self.spare_tables.lock().unwrap_or_else(PoisonError::into_inner);
        let mut table = spare_tables().pop().unwrap_or_else(|| vec![0; self.items.len()]);
        let tail = |&row: &u32| {
            let entries = &self.blocks[row as usize / BLOCK_ROWS][row as usize % BLOCK_ROWS];
            &entries[entries.partition_point(|&(order, _)| order < first)..]
        };
        let transactions: Vec<_> = rows.iter().map(tail).collect();

        let mut seen = Vec::new();
        for &entries in &transactions {
            control.check()?;
            for &(order, _) in entries {
                if table[order as usize] == 0 {
                    seen.push(order);
                }
                table[order as usize] += 1;
            }
        }
        let sized =
            seen.into_iter().map(|order| (order, std::mem::take(&mut table[order as usize]) as usize));
        let mut kept: Vec<_> = sized.filter(|&(order, size)| size >= min_count && wanted(order)).collect();
        kept.sort_unstable();

        // The table now gives each kept item's column, counted from 1.
        (1..).zip(&kept).for_each(|(column, &(order, _))| table[order as usize] = column);
        let placed = transactions.iter().map(|entries| {
            entries
                .iter()
                .filter_map(|&(order, value)| Some((table[order as usize].checked_sub(1)? as usize, value)))
        });
        let columns = Columns::new(kept.iter().map(|&(_, size)| size), placed, control)?;
        kept.iter().for_each(|&(order, _)| table[order as usize] = 0);
        spare_tables().push(table);

        let items = kept.iter().map(|&(order, _)| (order, OnceLock::new())).collect();
        Ok(Frame { source: self, rows, items, columns })
    }
}

pub(super) struct Frame<'a> {
    source: &'a Source<'a>,
    /// The transactions, by their numbers in the database.
    pub rows: Vec<u32>,
    /// The order of each column's item, rising, and its axis once that has been needed.
    items: Vec<(u32, OnceLock<Axis>)>,
    columns: Columns,
}

impl Frame<'_> {
    /// The number of columns.
    pub fn width(&self) -> usize {
        self.items.len()
    }

    /// The length of a bitset.
    pub fn words(&self) -> usize {
        Bits::words_for(self.rows.len())
    }

    pub fn order(&self, column: usize) -> u32 {
        self.items[column].0
    }

    pub fn item(&self, column: usize) -> ItemId {
        self.source.items[self.order(column) as usize]
    }

    pub fn entries(&self, column: usize) -> &[Entry] {
        &self.columns[column]
    }

    /// Whether some window of a column is frequent.
    pub fn is_frequent(&self, column: usize) -> bool {
        let Settings { windows, min_count, .. } = self.source.settings;
        windows.stretches(self.entries(column)).any(|stretch| stretch.len() >= min_count)
    }

    /// The extent of a whole column.
    pub fn extent(&self, column: usize) -> Extent<'_> {
        let (entries, windows) = (self.entries(column), self.source.settings.windows);
        let axis = self.items[column].1.get_or_init(|| Axis::new(entries, self.words(), windows));
        Extent::new(self.item(column), Dimension { column: entries, axis }, windows)
    }
}
