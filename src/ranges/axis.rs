//! One item's column with bitsets, to cut a set of transactions down to a range of probabilities.
//!
//! An entry's *rank* is its place in the column. Some ranks are marked, each with the bitset of the entries
//! below it. A cut applies the nearest marks, and then takes out the few entries between the marks and its
//! ends. So a dense column works on bitsets, and a sparse one or one with very many windows on its list.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::bits::{Bits, assign, contains, insert, remove};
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
    below: Bits,
    words: usize,
}

impl Axis {
    /// Marks only the edges of windows, since no cut ends anywhere else.
    pub fn new(column: &[Entry], words: usize, windows: Windows) -> Self {
        let gap = (column.len() / MARKS).max(words / WORDS_PER_ENTRY).max(4);
        let (mut marks, mut start) = (vec![0], 0);
        while start < column.len() {
            start = column.get(start + gap).map_or(column.len(), |far| {
                let cell = windows.cell(far.value);
                rank(column, if cell.contains(&column[start].value.0) { cell.end } else { cell.start })
            });
            marks.push(start);
        }
        let mut below = Bits::zeros(marks.len() * words);
        for (mark, ends) in (1..).zip(marks.windows(2)) {
            below.copy_within((mark - 1) * words..mark * words, mark * words);
            let set = &mut below[mark * words..];
            column[ends[0]..ends[1]].iter().for_each(|entry| insert(set, entry.row));
        }
        Self { marks, below, words }
    }

    /// The transactions of the whole column.
    pub fn holders(&self) -> &[u64] {
        self.mark(self.marks.len() - 1).1
    }

    /// The last mark at or before a rank, with its bitset.
    #[inline]
    fn before(&self, rank: usize) -> (usize, &[u64]) {
        self.mark(self.marks.partition_point(|&mark| mark <= rank) - 1)
    }

    /// The first mark at or after a rank, with its bitset.
    #[inline]
    fn after(&self, rank: usize) -> (usize, &[u64]) {
        self.mark(self.marks.partition_point(|&mark| mark < rank))
    }

    #[inline]
    fn mark(&self, index: usize) -> (usize, &[u64]) {
        (self.marks[index], &self.below[index * self.words..][..self.words])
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
    /// All of `set` are known to hold it `within` these wider ranks.
    #[inline]
    pub fn cut(
        self,
        set: &[u64],
        ranks: Range<usize>,
        within: Range<usize>,
        kept: &mut [u64],
        level: Level,
    ) -> usize {
        let ((low, without), (high, with)) = (self.axis.before(ranks.start), self.axis.after(ranks.end));
        let words = set.iter().zip(with).zip(without).map(|((set, with), without)| set & with & !without);
        dispatch!(level, _simd => assign(kept, words))
            - self.take_out(low.max(within.start)..ranks.start, kept)
            - self.take_out(ranks.end..high.min(within.end), kept)
    }

    /// Makes two cuts in one pass: to the ranks below `lower_end`, and to those from `upper_start` on.
    #[inline]
    pub fn split(
        self,
        set: &[u64],
        (lower_end, upper_start): (usize, usize),
        within: Range<usize>,
        (lower, upper): (&mut [u64], &mut [u64]),
        level: Level,
    ) -> [usize; 2] {
        let ((high, with), (low, without)) = (self.axis.after(lower_end), self.axis.before(upper_start));
        let counts = dispatch!(level, _simd => split(set, with, without, lower, upper));
        [
            counts[0] - self.take_out(lower_end..high.min(within.end), lower),
            counts[1] - self.take_out(low.max(within.start)..upper_start, upper),
        ]
    }

    /// Takes the transactions at some ranks out of a set, and says how many were in it.
    #[inline]
    fn take_out(self, ranks: Range<usize>, set: &mut [u64]) -> usize {
        self.column[ranks].iter().map(|entry| usize::from(remove(set, entry.row))).sum()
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
fn split(set: &[u64], with: &[u64], without: &[u64], lower: &mut [u64], upper: &mut [u64]) -> [usize; 2] {
    let (mut in_lower, mut in_upper) = (0, 0);
    for ((((lower, upper), set), with), without) in
        lower.iter_mut().zip(upper).zip(set).zip(with).zip(without)
    {
        (*lower, *upper) = (set & with, set & !without);
        in_lower += lower.count_ones() as usize;
        in_upper += upper.count_ones() as usize;
    }
    [in_lower, in_upper]
}
