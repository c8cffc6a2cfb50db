//! The ranges of one itemset. Its transactions are points, with a dimension for each item, and a pattern is
//! a box: a set of points that fits a window in every dimension.
//!
//! The search starts from all points. While a set is too wide in some dimension, it halves that dimension's
//! windows, and goes on with the points that each half can hold. Sets only shrink, so one below the
//! threshold, or below the best box so far, is dropped.
//!
//! A point that lies in no frequent box lies in none of a longer itemset either. So the search also gathers the
//! itemset's *region*: its boxes, and the frequent sets that it dropped unsearched.
//!
//! Invariant: a set in an upper half has a point that the lower half cannot hold. So no box is met twice.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::axis::Dimension;
use super::bits::{Bits, assign};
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

/// Some points of an itemset, among which are those of all its frequent boxes.
#[derive(Default)]
pub(super) struct Region<'a> {
    pub points: Bits,
    pub count: usize,
    /// One for each item.
    pub extents: Vec<Extent<'a>>,
    /// How many sets the search split to find it.
    pub splits: usize,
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
    splits: usize,
    words: usize,
    dimensions: usize,
    /// A stack of sets, with all points at the bottom.
    sets: Bits,
    /// A stack of the extents of the sets on the path.
    extents: Vec<Extent<'a>>,
    labels: Vec<Label>,
    best: Vec<Label>,
    /// None if no longer itemset needs it.
    region: Option<Region<'a>>,
}

thread_local! {
    /// The stack of sets can take megabytes, so each search leaves it to the next.
    static SPARE_SETS: Cell<Bits> = Cell::default();
}

impl Drop for BoxSearch<'_> {
    fn drop(&mut self) {
        SPARE_SETS.set(std::mem::take(&mut self.sets));
    }
}

impl<'a> BoxSearch<'a> {
    pub fn new(settings: Settings<'a>, keep: KeepRanges, gathers_regions: bool) -> Self {
        let (floor, largest, splits, words, dimensions, extents, labels, best) = Default::default();
        let (sets, region) = (SPARE_SETS.take(), gathers_regions.then(Region::default));
        Self {
            settings,
            keep,
            floor,
            largest,
            splits,
            words,
            dimensions,
            sets,
            extents,
            labels,
            best,
            region,
        }
    }

    /// Reports the boxes of the itemset that is `prefix` and one more item, which only `holders` are known to
    /// have within `last`. Returns the size of the largest, or 0 if none is frequent.
    pub fn run(
        &mut self,
        prefix: &Region<'a>,
        (holders, last): (&[u64], &Extent<'a>),
        report: &mut impl FnMut(&[Label], usize) -> Result<()>,
    ) -> Result<usize> {
        (self.words, self.dimensions) = (holders.len(), prefix.extents.len() + 1);
        self.sets.grow(self.words);
        let (all, both) = (&mut *self.sets, prefix.points.iter().zip(holders).map(|(a, b)| a & b));
        let count = dispatch!(self.settings.level, _simd => assign(all, both));
        if count < self.settings.min_count {
            return Ok(0);
        }
        (self.floor, self.largest, self.splits) = (self.settings.min_count, 0, 0);
        self.extents.clear();
        self.extents.extend(prefix.extents.iter().chain([last]).cloned());
        self.search(0, 1, count, report)?;
        if self.keep == KeepRanges::Best && self.largest > 0 {
            report(&self.best, self.largest)?;
        }
        Ok(self.largest)
    }

    /// The region of the itemset that was just found to have a box, if regions are gathered.
    pub fn take_region(&mut self) -> Option<Region<'a>> {
        let mut region = std::mem::take(self.region.as_mut()?);
        region.splits = self.splits;
        let sizes = region.points.iter().map(|word| word.count_ones() as usize);
        region.count = dispatch!(self.settings.level, _simd => sizes.sum());
        for extent in &mut region.extents {
            extent.must_reach = 0;
            extent.narrow(extent.ranks.clone(), self.settings.windows);
        }
        Some(region)
    }

    /// Searches set number `set`, of `count` points, whose extents are the last. Sets from `free` on are unused.
    fn search(
        &mut self,
        set: usize,
        free: usize,
        count: usize,
        report: &mut impl FnMut(&[Label], usize) -> Result<()>,
    ) -> Result<()> {
        let Settings { windows, level, control, min_count } = self.settings;
        control.check()?;
        if count < self.floor {
            self.gather(set);
            return Ok(());
        }
        self.sets.grow((free + 2) * self.words);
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
                return if reach { self.note_box(set, free, count, report) } else { Ok(()) };
            }
            if !extent.tighten(points, windows) {
                return Ok(());
            }
            if extent.excess > 0 {
                break index;
            }
        };
        if count == self.floor {
            if count > min_count {
                self.gather(set);
            }
            return Ok(());
        }

        let extent = &self.extents[first + widest];
        let (dimension, ranks, (least, greatest)) = (extent.dimension, extent.ranks.clone(), extent.ends());
        let rank = |value| ranks.start + rank(&dimension.column[ranks.clone()], value);
        let (above_lower, upper_start) = windows.halve(least, greatest);
        let (lower, upper) = (ranks.start..rank(above_lower), rank(upper_start)..ranks.end);
        self.splits += 1;
        let kept = unused[..2 * self.words].split_at_mut(self.words);
        let counts = dimension.split(points, (lower.end, upper.start), ranks, kept, level);
        let mut halves = [(counts[0], free, lower.clone(), 0), (counts[1], free + 1, upper, lower.end)];
        // The larger half goes first, as its best box raises the floor for the other.
        if halves[0].0 < halves[1].0 {
            halves.swap(0, 1);
        }
        for (count, set, half, reach) in halves {
            if count >= min_count {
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

    /// Adds the set with the last extents to the region.
    fn gather(&mut self, set: usize) {
        let Some(region) = &mut self.region else { return };
        let extents = &self.extents[self.extents.len() - self.dimensions..];
        if region.extents.is_empty() {
            (region.points, region.extents) = (Bits::zeros(self.words), extents.to_vec());
        }
        for (Extent { ranks: hull, .. }, extent) in region.extents.iter_mut().zip(extents) {
            *hull = hull.start.min(extent.ranks.start)..hull.end.max(extent.ranks.end);
        }
        let words = region.points.iter_mut().zip(&self.sets[set * self.words..]);
        dispatch!(self.settings.level, _simd => words.for_each(|(all, word)| *all |= word));
    }

    /// Takes note of the box with the last extents.
    fn note_box(
        &mut self,
        set: usize,
        free: usize,
        count: usize,
        report: &mut impl FnMut(&[Label], usize) -> Result<()>,
    ) -> Result<()> {
        if self.keep == KeepRanges::All && self.can_grow(free, count) {
            return Ok(());
        }
        self.gather(set);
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
}
