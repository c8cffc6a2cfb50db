//! The database turned on its side: each item's entries by rising probability, so that the transactions
//! that hold a label are one slice.

use rayon::prelude::*;

use super::{Label, Millionths};
use crate::{Control, Database, ItemId, Lists, Result};

/// An item's presence in one transaction.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Entry {
    pub value: Millionths,
    pub row: u32,
}

pub(super) struct Columns(Lists<Entry>);

const ROWS_PER_CHECK: usize = 1024;

impl Columns {
    /// The columns of the `wanted` items. The others are empty. Call it inside a pool.
    pub fn new(database: &Database, wanted: &[bool], control: &Control) -> Result<Self> {
        let sizes = database.item_stats().iter().zip(wanted).map(|(stats, &wanted)| match wanted {
            true => stats.rows as usize,
            false => 0,
        });
        let mut offsets = vec![0];
        sizes.for_each(|size| offsets.push(offsets[offsets.len() - 1] + size));
        let mut entries = vec![Entry::default(); offsets[wanted.len()]];
        let mut next = offsets.clone();
        for (index, row) in database.rows().enumerate() {
            if index % ROWS_PER_CHECK == 0 {
                control.check()?;
            }
            for (item, probability) in row.entries().filter(|(item, _)| wanted[item.index()]) {
                entries[next[item.index()]] = Entry { value: Millionths::of(probability), row: index as u32 };
                next[item.index()] += 1;
            }
        }
        let mut rest = &mut entries[..];
        let columns: Vec<_> =
            offsets.windows(2).flat_map(|ends| rest.split_off_mut(..ends[1] - ends[0])).collect();
        columns.into_par_iter().try_for_each(|column| {
            column.sort_unstable_by_key(|entry| entry.value);
            control.check()
        })?;
        Ok(Self(Lists::from_parts(offsets, entries)))
    }

    /// The entries of the transactions that hold a label.
    pub fn holding(&self, label: Label) -> &[Entry] {
        let column = self.of(label.item);
        let column = &column[column.partition_point(|entry| entry.value < label.range.lower)..];
        &column[..column.partition_point(|entry| entry.value <= label.range.upper)]
    }

    fn of(&self, item: ItemId) -> &[Entry] {
        &self.0[item.index()]
    }
}
