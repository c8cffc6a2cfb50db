//! The ranges of one itemset. Its transactions are points, with a dimension for each item, and a pattern is
//! a box: a set of points that fits a window in every dimension.
//!
//! The search starts from all points. While a set is too wide in some dimension, it halves that dimension's
//! windows, and goes on with the points that each half can hold. Sets only shrink, so one below the
//! threshold, or below the best box so far, is dropped.
//!
//! Invariant: a set in an upper half has a point that the lower half cannot hold. So no box is met twice.

use std::ops::Range;

use fearless_simd::Level;

use super::axis::Dimension;
use super::columns::rank;
use super::windows::Windows;
use super::{KeepRanges, Label, Millionths};
use crate::{Control, ItemId, Result};

/// Where a set of points lies in one dimension.
#[derive(Clone)]
pub(super) struct Extent<'a> {
    item: ItemId,
    pub dimension: Dimension<'a>,
    /// No point lies outside these.
    pub ranks: Range<usize>,
    /// Some point must lie at this rank or above.
    must_reach: usize,
    /// By how many millionths the ranks overrun a window.
    excess: u32,
}

impl<'a> Extent<'a> {
    /// The extent of a whole column, which must not be empty.
    pub fn new(item: ItemId, dimension: Dimension<'a>, windows: Windows) -> Self {
        let mut extent = Self { item, dimension, ranks: 0..0, must_reach: 0, excess: 0 };
        extent.narrow(0..dimension.column.len(), windows);
        extent
    }

    /// Narrows it until one of the `points` is at each end. Returns whether it still reaches as far as it must.
    #[inline]
    pub fn tighten(&mut self, points: &[u64], windows: Windows) -> bool {
        self.narrow(self.dimension.tightened(points, self.ranks.clone()), windows);
        self.ranks.end > self.must_reach
    }

    #[inline]
    fn narrow(&mut self, ranks: Range<usize>, windows: Windows) {
        self.ranks = ranks;
        let (least, greatest) = self.ends();
        self.excess = (greatest.0 + 1).saturating_sub(windows.ceiling(least));
    }

    fn ends(&self) -> (Millionths, Millionths) {
        let column = self.dimension.column;
        (column[self.ranks.start].value, column[self.ranks.end - 1].value)
    }

    fn label(&self) -> Label {
        let (lower, upper) = self.ends();
        Label { item: self.item, range: super::Range { lower, upper } }
    }
}

/// What is the same for all itemsets.
#[derive(Clone, Copy)]
pub(super) struct Settings<'a> {
    pub windows: Windows,
    pub min_count: usize,
    pub level: Level,
    pub control: &'a Control,
}

/// A search that keeps its memory from one itemset to the next.
pub(super) struct BoxSearch<'a> {
    settings: Settings<'a>,
    keep: KeepRanges,
    /// The fewest points in a box that is still of interest.
    floor: usize,
    largest: usize,
    words: usize,
    dimensions: usize,
    /// A stack of sets, with all points at the bottom.
    sets: Vec<u64>,
    /// A stack of the extents of the sets on the path.
    extents: Vec<Extent<'a>>,
    labels: Vec<Label>,
    best: Vec<Label>,
}

impl<'a> BoxSearch<'a> {
    pub fn new(settings: Settings<'a>, keep: KeepRanges) -> Self {
        let (sets, extents, labels, best) = Default::default();
        Self { settings, keep, floor: 0, largest: 0, words: 0, dimensions: 0, sets, extents, labels, best }
    }

    /// Reports the boxes of the itemset that is `prefix` and `last`, given the points of `prefix`. Returns the
    /// size of the largest, or 0 if none is frequent.
    pub fn run(
        &mut self,
        points: &[u64],
        prefix: &[Extent<'a>],
        last: Extent<'a>,
        report: &mut impl FnMut(&[Label], usize) -> Result<()>,
    ) -> Result<usize> {
        (self.words, self.dimensions) = (points.len(), prefix.len() + 1);
        self.reserve(1);
        let (ranks, all) = (last.ranks.clone(), &mut self.sets[..self.words]);
        let count = last.dimension.cut(points, ranks.clone(), ranks, all, self.settings.level);
        if count < self.settings.min_count {
            return Ok(0);
        }
        (self.floor, self.largest) = (self.settings.min_count, 0);
        self.extents.clear();
        self.extents.extend(prefix.iter().cloned().chain([last]));
        self.search(0, 1, count, report)?;
        if self.keep == KeepRanges::Best && self.largest > 0 {
            report(&self.best, self.largest)?;
        }
        Ok(self.largest)
    }

    /// Searches set number `set`, of `count` points, whose extents are the last. Sets from `free` on are unused.
    fn search(
        &mut self,
        set: usize,
        free: usize,
        count: usize,
        report: &mut impl FnMut(&[Label], usize) -> Result<()>,
    ) -> Result<()> {
        let Settings { windows, level, control, .. } = self.settings;
        control.check()?;
        self.reserve(free + 2);
        let first = self.extents.len() - self.dimensions;
        let (used, unused) = self.sets.split_at_mut(free * self.words);
        let points = &used[set * self.words..][..self.words];

        // Tightening is dear, so only the dimension that seems widest is tightened, until one is too wide.
        let widest = loop {
            let extents = self.extents[first..].iter_mut().enumerate();
            let Some((index, extent)) = extents.max_by_key(|(_, extent)| extent.excess) else {
                return Ok(());
            };
            if extent.excess == 0 {
                let reach = self.extents[first..].iter_mut().all(|extent| extent.tighten(points, windows));
                return if reach { self.note_box(free, count, report) } else { Ok(()) };
            }
            if !extent.tighten(points, windows) {
                return Ok(());
            }
            if extent.excess > 0 {
                break index;
            }
        };
        if count == self.floor {
            return Ok(());
        }

        let extent = &self.extents[first + widest];
        let (dimension, ranks, (least, greatest)) = (extent.dimension, extent.ranks.clone(), extent.ends());
        let rank = |value| ranks.start + rank(&dimension.column[ranks.clone()], value);
        let (above_lower, upper_start) = windows.halve(least, greatest);
        let (lower, upper) = (ranks.start..rank(above_lower), rank(upper_start)..ranks.end);
        let mut halves =
            [(free, lower.clone(), 0), (free + 1, upper, lower.end)].map(|(set, half, reach)| {
                let kept = &mut unused[(set - free) * self.words..][..self.words];
                (dimension.cut(points, half.clone(), ranks.clone(), kept, level), set, half, reach)
            });
        // The larger half goes first, as its best box raises the floor for the other.
        if halves[0].0 < halves[1].0 {
            halves.swap(0, 1);
        }
        for (count, set, half, reach) in halves {
            if count >= self.floor {
                self.extents.extend_from_within(first..);
                let extent = &mut self.extents[first + self.dimensions + widest];
                extent.must_reach = extent.must_reach.max(reach);
                extent.narrow(half, windows);
                self.search(set, free + 2, count, report)?;
                self.extents.truncate(first + self.dimensions);
            }
        }
        Ok(())
    }

    /// Takes note of the box with the last extents.
    fn note_box(
        &mut self,
        free: usize,
        count: usize,
        report: &mut impl FnMut(&[Label], usize) -> Result<()>,
    ) -> Result<()> {
        if self.keep == KeepRanges::All && self.can_grow(free, count) {
            return Ok(());
        }
        self.labels.clear();
        self.labels.extend(self.extents[self.extents.len() - self.dimensions..].iter().map(Extent::label));
        self.labels.sort_unstable_by_key(|label| label.item);
        match self.keep {
            KeepRanges::All => report(&self.labels, count)?,
            KeepRanges::Best if count > self.largest || self.labels < self.best => {
                std::mem::swap(&mut self.labels, &mut self.best);
                self.floor = count;
            }
            KeepRanges::Best => {}
        }
        self.largest = self.largest.max(count);
        Ok(())
    }

    /// Whether some other point shares a window with the whole of the last box, in every dimension.
    fn can_grow(&mut self, free: usize, count: usize) -> bool {
        let Settings { windows, level, .. } = self.settings;
        let (used, unused) = self.sets.split_at_mut(free * self.words);
        let (mut near, mut nearer) = unused[..2 * self.words].split_at_mut(self.words);
        near.copy_from_slice(&used[..self.words]);
        let (of_all, of_box) = (&self.extents, &self.extents[self.extents.len() - self.dimensions..]);
        of_all.iter().zip(of_box).all(|(all, extent)| {
            let (least, greatest) = extent.ends();
            let rank = |value| all.ranks.start + rank(&all.dimension.column[all.ranks.clone()], value);
            let reach = rank(windows.floor(greatest))..rank(windows.ceiling(least));
            let left = all.dimension.cut(near, reach, all.ranks.clone(), nearer, level);
            std::mem::swap(&mut near, &mut nearer);
            left > count
        })
    }

    fn reserve(&mut self, sets: usize) {
        if self.sets.len() < sets * self.words {
            self.sets.resize(sets * self.words, 0);
        }
    }
}
