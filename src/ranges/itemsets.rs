//! The depth-first walk over itemsets. An itemset without a frequent box has no superset with one.
//!
//! Invariant: the candidates of a prefix are columns after its last, and it has a frequent box without them.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::bits::{Bits, insert, members};
use super::boxes::{BoxSearch, Extent, Region};
use super::frame::{Frame, Source};
use super::tally::Tally;
use super::{KeepRanges, Label, Range};
use crate::Result;
use crate::combinations::subsets;

/// Longer prefixes are not shared among threads.
const PARALLEL_DEPTH: usize = 6;
/// A prefix stays in its frame while it holds one in this many of the frame's transactions.
const SPARSE: usize = 4;
/// Besides its words, a split costs about as much as this many.
const SPLIT_OVERHEAD: usize = 32;
/// The search of a candidate splits about this many more sets than that of its prefix did.
const MORE_SPLITS: usize = 24;
/// Moving one entry to a new frame costs about as much as splitting this many words.
const WORDS_PER_ENTRY: usize = 24;

pub(super) struct Walk<'a> {
    pub source: &'a Source<'a>,
    pub tally: &'a Tally<'a>,
    pub keep: KeepRanges,
    pub min_len: usize,
    pub max_len: usize,
}

/// An item that may extend a prefix.
struct Candidate<'a> {
    column: usize,
    /// The transactions in which it may, and where they have it.
    holders: &'a [u64],
    extent: Extent<'a>,
}

impl Walk<'_> {
    /// Reports every pattern to the tally.
    pub fn run(&self, whole: &Frame<'_>) -> Result<()> {
        let control = self.source.settings.control;
        let frequent: Vec<_> =
            (0..whole.width()).into_par_iter().filter(|&column| whole.is_frequent(column)).collect();
        control.begin("mining ranges", frequent.len());
        frequent.par_iter().enumerate().with_max_len(1).try_for_each(|(at, &column)| {
            let candidates = &frequent[at + 1..];
            if self.min_len <= 1 {
                self.report_item(whole, column)?;
            }
            if self.can_extend(1, candidates.len()) {
                let entries = whole.entries(column);
                if self.should_move(whole, entries.len(), candidates.len(), 0) {
                    let mut rows: Vec<_> = entries.iter().map(|entry| entry.row).collect();
                    rows.sort_unstable();
                    self.move_and_extend(whole, rows, &[column], candidates)?;
                } else {
                    let mut points = Bits::zeros(whole.words());
                    entries.iter().for_each(|entry| insert(&mut points, entry.row));
                    self.enter(whole, &[column], (points, entries.len()), candidates)?;
                }
            }
            control.advance(1)
        })
    }

    /// In one dimension the boxes are stretches of the column.
    fn report_item(&self, frame: &Frame<'_>, column: usize) -> Result<()> {
        let (settings, entries) = (self.source.settings, frame.entries(column));
        let mut batch = self.tally.batch();
        let mut frequent =
            settings.windows.stretches(entries).filter(|stretch| stretch.len() >= settings.min_count);
        let report = |stretch: std::ops::Range<usize>| {
            let range = Range { lower: entries[stretch.start].value, upper: entries[stretch.end - 1].value };
            batch.push(&[Label { item: frame.item(column), range }], stretch.len())
        };
        match self.keep {
            KeepRanges::All => frequent.try_for_each(report)?,
            KeepRanges::Best => {
                frequent.min_by_key(|stretch| Reverse(stretch.len())).map_or(Ok(()), report)?
            }
        }
        batch.finish()
    }

    /// Like `extend`, where nothing is known of the prefix but its transactions and their number.
    fn enter(
        &self,
        frame: &Frame<'_>,
        prefix: &[usize],
        (points, count): (Bits, usize),
        columns: &[usize],
    ) -> Result<()> {
        let extents = prefix.iter().map(|&column| frame.extent(column)).collect();
        let candidate = |&column: &usize| {
            self.source.settings.control.check()?;
            let extent = frame.extent(column);
            Ok(Candidate { column, holders: extent.dimension.axis.holders(), extent })
        };
        let candidates: Vec<_> = columns.iter().map(candidate).collect::<Result<_>>()?;
        self.extend(frame, prefix, &Region { points, count, extents, splits: 0 }, &candidates)
    }

    /// Reports the patterns of all itemsets that add candidates to a prefix.
    fn extend(
        &self,
        frame: &Frame<'_>,
        prefix: &[usize],
        region: &Region<'_>,
        candidates: &[Candidate<'_>],
    ) -> Result<()> {
        let length = prefix.len() + 1;
        let (columns, regions) = self.partners(region, candidates)?;
        let partners: Vec<_> = (columns.iter().zip(&regions))
            .map(|(&column, region)| Candidate {
                column,
                holders: &region.points,
                extent: region.extents[length - 1].clone(),
            })
            .collect();
        let descend = |at: usize| {
            let (region, later) = (&regions[at], &partners[at + 1..]);
            if !self.can_extend(length, later.len()) {
                return Ok(());
            }
            let longer = [prefix, &[columns[at]]].concat();
            if self.should_move(frame, region.count, later.len(), region.splits) {
                let rows = members(&region.points).map(|row| frame.rows[row as usize]).collect();
                self.move_and_extend(frame, rows, &longer, &columns[at + 1..])
            } else {
                self.extend(frame, &longer, region, later)
            }
        };
        let extensible = 0..partners.len().saturating_sub(1);
        match length <= PARALLEL_DEPTH {
            true => extensible.into_par_iter().with_max_len(1).try_for_each(descend),
            false => extensible.into_iter().try_for_each(descend),
        }
    }

    /// Reports the boxes of the prefix with each candidate. Returns the columns of those that have one, and their
    /// regions, unless they cannot be extended.
    fn partners<'a>(
        &'a self,
        prefix: &Region<'a>,
        candidates: &[Candidate<'a>],
    ) -> Result<(Vec<usize>, Vec<Region<'a>>)> {
        let (settings, length) = (self.source.settings, prefix.extents.len() + 1);
        let wanted = length >= self.min_len;
        let keep = if wanted { self.keep } else { KeepRanges::Best };
        let mut search = BoxSearch::new(settings, keep, self.can_extend(length, candidates.len() - 1));
        let mut batch = self.tally.batch();
        let mut report = |labels: &[Label], count| if wanted { batch.push(labels, count) } else { Ok(()) };
        let (mut partners, mut perfect) = ((Vec::new(), Vec::new()), 0);
        for candidate in candidates {
            settings.control.check()?;
            let largest = search.run(prefix, (candidate.holders, &candidate.extent), &mut report)?;
            perfect += usize::from(largest == prefix.count);
            if largest > 0 {
                partners.extend(search.take_region().map(|region| (candidate.column, region)));
            }
        }
        batch.finish()?;
        // Items that each keep all the prefix's points in one box do so together too.
        let frequent_together = length - 1 + perfect;
        if frequent_together > settings.control.limit().max(1).ilog2() as usize {
            self.tally.admit(subsets(frequent_together, self.min_len..=self.max_len))?;
        }
        Ok(partners)
    }

    /// Like `extend`, in a new frame of just the prefix's transactions.
    fn move_and_extend(
        &self,
        old: &Frame<'_>,
        rows: Vec<u32>,
        prefix: &[usize],
        candidates: &[usize],
    ) -> Result<()> {
        let among =
            |columns: &[usize], order| columns.binary_search_by_key(&order, |&at| old.order(at)).is_ok();
        let (first, last) = (old.order(prefix[0]), old.order(prefix[prefix.len() - 1]));
        let frame = self
            .source
            .frame(rows, first, |order| among(if order <= last { prefix } else { candidates }, order))?;
        let candidates: Vec<_> =
            (prefix.len()..frame.width()).filter(|&column| frame.is_frequent(column)).collect();
        if !self.can_extend(prefix.len(), candidates.len()) {
            return Ok(());
        }
        // The bits past the last transaction are in no column, so each candidate clears them.
        let mut points = Bits::zeros(frame.words());
        points.fill(u64::MAX);
        self.enter(&frame, &Vec::from_iter(0..prefix.len()), (points, frame.rows.len()), &candidates)
    }

    fn can_extend(&self, length: usize, candidates: usize) -> bool {
        candidates > 0 && length < self.max_len && length + candidates >= self.min_len
    }

    fn should_move(&self, frame: &Frame<'_>, count: usize, candidates: usize, splits: usize) -> bool {
        let staying = candidates * (splits + MORE_SPLITS) * (frame.words() + SPLIT_OVERHEAD);
        count * SPARSE < frame.rows.len() && count * self.source.row_length * WORDS_PER_ENTRY < staying
    }
}
