//! One item's column with bitsets, to cut a set of transactions down to a range of probabilities.
//!
//! An entry's *rank* is its place in the column. Some ranks are marked, each with the bitset of the entries
//! below it. A cut applies the nearest marks, and then takes out the few entries between the marks and its
//! ends. So a dense column works on bitsets, and a sparse one or one with very many windows on its list.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::columns::{Entry, rank};
use super::windows::Windows;

/// About the most marks on an axis.
const MARKS: usize = 64;
/// A mark's bitset is worth having if it saves taking out one entry for this many of its words.
const WORDS_PER_ENTRY: usize = 4;

pub(super) struct Axis {
    /// Rising, from 0 to the length of the column.
    marks: Vec<usize>,
    /// For each mark, the transactions of the entries below it.
    below: Vec<u64>,
}

impl Axis {
    /// Marks only the edges of windows, since no cut ends anywhere else.
    pub fn new(column: &[Entry], words: usize, windows: Windows) -> Self {
        let gap = (column.len() / MARKS).max(words / WORDS_PER_ENTRY).max(4);
        let mut axis = Self { marks: vec![0], below: vec![0; words] };
        let mut start = 0;
        while start < column.len() {
            let end = column.get(start + gap).map_or(column.len(), |far| {
                let cell = windows.cell(far.value);
                rank(column, if cell.contains(&column[start].value.0) { cell.end } else { cell.start })
            });
            let last = axis.below.len() - words;
            axis.below.extend_from_within(last..);
            column[start..end].iter().for_each(|entry| insert(&mut axis.below[last + words..], entry.row));
            axis.marks.push(end);
            start = end;
        }
        axis
    }
}

/// An item as the search sees it.
#[derive(Clone, Copy)]
pub(super) struct Dimension<'a> {
    pub column: &'a [Entry],
    pub axis: &'a Axis,
}

impl Dimension<'_> {
    /// Writes to `kept` the transactions of `set` that hold the item at one of these `ranks`, and counts them.
    /// All of `set` that hold the item are known to do so `within` these wider ranks.
    #[inline]
    pub fn cut(
        self,
        set: &[u64],
        ranks: Range<usize>,
        within: Range<usize>,
        kept: &mut [u64],
        level: Level,
    ) -> usize {
        let Axis { marks, below } = self.axis;
        let low = marks.partition_point(|&mark| mark <= ranks.start) - 1;
        let high = marks.partition_point(|&mark| mark < ranks.end);
        let bitset = |mark: usize| &below[mark * set.len()..][..set.len()];
        let (with, without) = (bitset(high), bitset(low));
        let mut count = dispatch!(level, _simd => intersect(set, with, without, kept));
        for stray in [marks[low].max(within.start)..ranks.start, ranks.end..marks[high].min(within.end)] {
            for entry in &self.column[stray] {
                count -= usize::from(contains(kept, entry.row));
                kept[entry.row as usize / 64] &= !(1 << (entry.row % 64));
            }
        }
        count
    }

    /// Narrows `ranks` until a transaction of `set` is at each end. One must lie within them.
    #[inline]
    pub fn tightened(self, set: &[u64], mut ranks: Range<usize>) -> Range<usize> {
        while !contains(set, self.column[ranks.start].row) {
            ranks.start += 1;
        }
        while !contains(set, self.column[ranks.end - 1].row) {
            ranks.end -= 1;
        }
        ranks
    }
}

#[inline(always)]
fn intersect(set: &[u64], with: &[u64], without: &[u64], kept: &mut [u64]) -> usize {
    let mut count = 0;
    for (((kept, set), with), without) in kept.iter_mut().zip(set).zip(with).zip(without) {
        *kept = set & with & !without;
        count += kept.count_ones() as usize;
    }
    count
}

#[inline(always)]
pub(super) fn contains(set: &[u64], row: u32) -> bool {
    set[row as usize / 64] >> (row % 64) & 1 == 1
}

#[inline(always)]
pub(super) fn insert(set: &mut [u64], row: u32) {
    set[row as usize / 64] |= 1 << (row % 64);
}

/// The transactions of a set, rising.
pub(super) fn members(set: &[u64]) -> impl Iterator<Item = usize> {
    set.iter().enumerate().filter(|(_, word)| **word != 0).flat_map(|(index, &word)| {
        let rests =
            std::iter::successors(Some(word), |rest| Some(rest & (rest - 1)).filter(|&rest| rest != 0));
        rests.map(move |rest| index * 64 + rest.trailing_zeros() as usize)
    })
}
