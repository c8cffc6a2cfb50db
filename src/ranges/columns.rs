//! Transactions turned on their side: each item's entries by rising probability, so that the transactions
//! that hold a label are one slice.

use std::ops::Index;

use rayon::prelude::*;

use super::Millionths;
use crate::{Control, Lists, Result};

/// An item's presence in one transaction.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Entry {
    pub value: Millionths,
    pub row: u32,
}

pub(super) struct Columns(Lists<Entry>);

/// Fewer entries than this are sorted by one thread.
const ENTRIES_PER_TASK: usize = 1 << 14;

impl Columns {
    /// Takes the size of each column, and rows of `(column, value)`. Call it inside a pool.
    pub fn new(
        sizes: impl Iterator<Item = usize>,
        rows: impl Iterator<Item = impl Iterator<Item = (usize, Millionths)>>,
        control: &Control,
    ) -> Result<Self> {
        let mut offsets = vec![0];
        sizes.for_each(|size| offsets.push(offsets[offsets.len() - 1] + size));
        let total = offsets[offsets.len() - 1];
        let (mut entries, mut next) = (vec![Entry::default(); total], offsets.clone());
        for (row, values) in (0..).zip(rows) {
            control.check()?;
            for (column, value) in values {
                entries[next[column]] = Entry { value, row };
                next[column] += 1;
            }
        }
        let mut rest = &mut entries[..];
        let columns: Vec<_> =
            offsets.windows(2).flat_map(|ends| rest.split_off_mut(..ends[1] - ends[0])).collect();
        let per_task = (columns.len() * ENTRIES_PER_TASK).div_ceil(total + 1);
        columns.into_par_iter().with_min_len(per_task).try_for_each_init(Vec::new, |spare, column| {
            sort_by_value(column, spare);
            control.check()
        })?;
        Ok(Self(Lists::from_parts(offsets, entries)))
    }
}

impl Index<usize> for Columns {
    type Output = [Entry];

    fn index(&self, column: usize) -> &[Entry] {
        &self.0[column]
    }
}

/// How many of a column's entries are below a value.
#[inline]
pub(super) fn rank(column: &[Entry], value: u32) -> usize {
    column.partition_point(|entry| entry.value.0 < value)
}

/// A million is below 2^20, so a long column takes two passes of a radix sort.
fn sort_by_value(column: &mut [Entry], spare: &mut Vec<Entry>) {
    if column.len() < DIGITS / 4 {
        return column.sort_unstable_by_key(|entry| entry.value);
    }
    spare.resize(column.len(), Entry::default());
    sort_by_digit(column, spare, 0);
    sort_by_digit(spare, column, DIGITS.ilog2());
}

const DIGITS: usize = 1 << 10;

fn sort_by_digit(from: &[Entry], to: &mut [Entry], shift: u32) {
    let digit = |entry: &Entry| (entry.value.0 >> shift) as usize % DIGITS;
    let mut next = [0u32; DIGITS];
    from.iter().for_each(|entry| next[digit(entry)] += 1);
    next.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
    for entry in from {
        to[next[digit(entry)] as usize] = *entry;
        next[digit(entry)] += 1;
    }
}
