//! The depth-first walk over itemsets. An itemset without a frequent box has no superset with one.
//!
//! Invariant: the candidates of a prefix are columns after its last, and it has a frequent box without them.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::axis::{insert, members};
use super::boxes::{BoxSearch, Extent};
use super::frame::{Frame, Source};
use super::tally::Tally;
use super::{KeepRanges, Label, Range};
use crate::Result;

/// Longer prefixes are not shared among threads.
const PARALLEL_DEPTH: usize = 6;
/// A prefix stays in its frame while it holds one in this many of the frame's transactions.
const SPARSE: usize = 4;
/// Besides its words, an intersection costs about as much as this many.
const CUT_OVERHEAD: usize = 32;
/// Moving one entry to a new frame costs about as much as intersecting this many words.
const WORDS_PER_ENTRY: usize = 1;

pub(super) struct Walk<'a> {
    pub source: &'a Source<'a>,
    pub tally: &'a Tally<'a>,
    pub keep: KeepRanges,
    pub min_len: usize,
    pub max_len: usize,
}

/// An itemset, with the transactions of a frame that hold all its items.
struct Prefix<'a> {
    columns: Vec<usize>,
    extents: Vec<Extent<'a>>,
    points: Vec<u64>,
    count: usize,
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
            if self.can_extend(1, candidates) {
                let entries = whole.entries(column);
                if self.should_move(whole, entries.len(), candidates) {
                    let mut rows: Vec<_> = entries.iter().map(|entry| entry.row).collect();
                    rows.sort_unstable();
                    self.move_and_extend(whole, rows, &[column], candidates)?;
                } else {
                    let mut points = vec![0; whole.words()];
                    entries.iter().for_each(|entry| insert(&mut points, entry.row));
                    let (columns, extents) = (vec![column], vec![whole.extent(column)]);
                    self.extend(
                        whole,
                        &Prefix { columns, extents, points, count: entries.len() },
                        candidates,
                    )?;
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

    /// Reports the patterns of all itemsets that add candidates to a prefix.
    fn extend(&self, frame: &Frame<'_>, prefix: &Prefix<'_>, candidates: &[usize]) -> Result<()> {
        let length = prefix.columns.len() + 1;
        let sizes = self.largest_boxes(frame, prefix, candidates)?;
        let partners: Vec<_> =
            candidates.iter().zip(&sizes).filter(|(_, size)| **size > 0).map(|(at, _)| *at).collect();
        if partners.is_empty() {
            return Ok(());
        }
        // Items that each keep all the prefix's points in one box do so together too.
        let perfect = sizes.iter().filter(|&&size| size == prefix.count).count();
        self.tally.foresee(length - 1 + perfect.max(1), self.min_len..=self.max_len)?;

        let descend = |at: usize| {
            let candidates = &partners[at + 1..];
            if !self.can_extend(length, candidates) {
                return Ok(());
            }
            let longer = self.lengthen(frame, prefix, partners[at]);
            if self.should_move(frame, longer.count, candidates) {
                let rows = members(&longer.points).map(|row| frame.rows[row]).collect();
                self.move_and_extend(frame, rows, &longer.columns, candidates)
            } else {
                self.extend(frame, &longer, candidates)
            }
        };
        match length <= PARALLEL_DEPTH {
            true => (0..partners.len() - 1).into_par_iter().try_for_each(descend),
            false => (0..partners.len() - 1).try_for_each(descend),
        }
    }

    /// Reports the boxes of the prefix with each candidate, and gives the size of the largest of each.
    fn largest_boxes(
        &self,
        frame: &Frame<'_>,
        prefix: &Prefix<'_>,
        candidates: &[usize],
    ) -> Result<Vec<usize>> {
        let wanted = prefix.columns.len() + 1 >= self.min_len;
        let mut search =
            BoxSearch::new(self.source.settings, if wanted { self.keep } else { KeepRanges::Best });
        let mut batch = self.tally.batch();
        let mut report = |labels: &[Label], count| if wanted { batch.push(labels, count) } else { Ok(()) };
        let largest = |&column: &usize| {
            self.source.settings.control.check()?;
            search.run(&prefix.points, &prefix.extents, frame.extent(column), &mut report)
        };
        let sizes = candidates.iter().map(largest).collect::<Result<_>>()?;
        batch.finish().map(|()| sizes)
    }

    fn lengthen<'a>(&self, frame: &'a Frame<'_>, prefix: &Prefix<'a>, column: usize) -> Prefix<'a> {
        let (last, level) = (frame.extent(column), self.source.settings.level);
        let mut points = vec![0; frame.words()];
        let count =
            last.dimension.cut(&prefix.points, last.ranks.clone(), last.ranks.clone(), &mut points, level);
        let mut extents = [&prefix.extents[..], &[last]].concat();
        extents.iter_mut().for_each(|extent| _ = extent.tighten(&points, self.source.settings.windows));
        Prefix { columns: [&prefix.columns[..], &[column]].concat(), extents, points, count }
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
        if !self.can_extend(prefix.len(), &candidates) {
            return Ok(());
        }
        let columns: Vec<_> = (0..prefix.len()).collect();
        let extents = columns.iter().map(|&column| frame.extent(column)).collect();
        // The bits past the last transaction are in no column, so the first cut clears them.
        let points = vec![u64::MAX; frame.words()];
        self.extend(&frame, &Prefix { columns, extents, points, count: frame.rows.len() }, &candidates)
    }

    fn can_extend(&self, length: usize, candidates: &[usize]) -> bool {
        !candidates.is_empty() && length < self.max_len && length + candidates.len() >= self.min_len
    }

    fn should_move(&self, frame: &Frame<'_>, count: usize, candidates: &[usize]) -> bool {
        let staying = candidates.len() * (frame.words() + CUT_OVERHEAD);
        count * SPARSE < frame.rows.len() && count * self.source.row_length() * WORDS_PER_ENTRY < staying
    }
}
