//! The union of the frequent patterns of all iterations.
//!
//! Invariant: every subset of a pattern here is here too, once its iteration is over. So a pattern is its
//! prefix and one more label, and a long pattern proves at once that there will be too many.

use super::header::LabelId;
use super::prefixes::{PatternId, Prefixes};
use super::tree::MufTree;
use crate::combinations::largest_set;
use crate::copying::lists_with_room;
use crate::error::require;
use crate::{Control, Database, Error, Evolution, RangePatterns, Result, Threshold};

/// Which patterns are wanted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PatternQuery {
    /// The least count in the tree.
    pub threshold: Threshold,
    /// The fewest labels in a pattern. The shorter ones are found all the same, and count towards the limit.
    pub min_len: usize,
    /// The most labels in a pattern.
    pub max_len: Option<usize>,
}

impl PatternQuery {
    /// Every frequent pattern.
    pub fn new(threshold: Threshold) -> Self {
        Self { threshold, min_len: 1, max_len: None }
    }
}

/// A label of a family of patterns: in all of them, or free to be left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    label: LabelId,
    is_free: bool,
}

pub(super) struct Found<'a> {
    pub control: &'a Control,
    pub min_count: u32,
    pub max_len: usize,
    min_len: usize,
    /// The iteration that is being mined.
    pub iteration: u32,
    patterns: Prefixes,
    limit: usize,
    /// The most labels whose subsets are within the limit.
    most_labels: usize,
    members: Vec<Member>,
}

impl<'a> Found<'a> {
    pub fn new(query: &PatternQuery, control: &'a Control) -> Result<Self> {
        let (min_len, max_len) = (query.min_len.max(1), query.max_len.unwrap_or(usize::MAX));
        require!(min_len <= max_len, "min_len ({min_len}) must not be above max_len ({max_len})");
        let limit = control.limit().min(PatternId::MAX as usize - 2);
        Ok(Self {
            control,
            min_count: query.threshold.whole().clamp(1, u32::MAX as usize) as u32,
            max_len,
            min_len,
            iteration: 0,
            patterns: Prefixes::default(),
            limit,
            most_labels: largest_set(max_len, limit),
            members: Vec::new(),
        })
    }

    /// Fails if this many labels, frequent together, make too many patterns.
    pub fn admit_together(&self, labels: usize) -> Result<()> {
        if labels > self.most_labels { Err(self.too_many()) } else { Ok(()) }
    }

    fn too_many(&self) -> Error {
        let advice = "raise min_support, min_count or ignore_below, or lower max_len";
        Error::Limit { limit: self.limit, what: "range patterns", advice }
    }

    /// Notes that `pattern` has this count, alone and with any of the labels in `free`.
    pub fn report(&mut self, pattern: &[LabelId], free: &[LabelId], count: u32) -> Result<()> {
        self.admit_together(pattern.len() + free.len())?;
        let room = self.max_len - pattern.len();
        let mut members = std::mem::take(&mut self.members);
        members.clear();
        members.extend(pattern.iter().map(|&label| Member { label, is_free: false }));
        if room > 0 {
            members.extend(free.iter().map(|&label| Member { label, is_free: true }));
        }
        members.sort_unstable();
        let outcome = self.extend(0, &members, room, count);
        self.members = members;
        outcome
    }

    /// Reports `prefix` with all the `members` that are bound and up to `room` that are free.
    fn extend(&mut self, prefix: PatternId, members: &[Member], room: usize, count: u32) -> Result<()> {
        self.control.check()?;
        for (at, member) in members.iter().enumerate() {
            if !member.is_free || room > 0 {
                let longer = self.intern(prefix, member.label)?;
                self.extend(longer, &members[at + 1..], room - usize::from(member.is_free), count)?;
            }
            if !member.is_free {
                return Ok(());
            }
        }
        let highest = &mut self.patterns[prefix].tree_count;
        *highest = count.max(*highest);
        Ok(())
    }

    fn intern(&mut self, prefix: PatternId, last: LabelId) -> Result<PatternId> {
        let id = self.patterns.intern(prefix, last, self.iteration);
        if id as usize > self.limit { Err(self.too_many()) } else { Ok(id) }
    }

    /// The patterns in the row order, each with its count by Definition 4.
    pub fn finish(self, tree: &MufTree, database: &Database) -> Result<RangePatterns> {
        let Self { control, patterns, min_len, .. } = self;
        control.begin("collecting", patterns.len());
        let lengths = (1..=patterns.len() as PatternId).map(|id| patterns.labels(id).count());
        let (mut kept, mut kept_labels) = (0, 0);
        for length in lengths {
            control.check()?;
            if length >= min_len {
                (kept, kept_labels) = (kept + 1, kept_labels + length);
            }
        }
        let (mut labels, mut evolution) = (lists_with_room(kept, kept_labels), Evolution::default());
        let mut spelled = Vec::new();
        for id in 1..=patterns.len() as PatternId {
            spelled.clear();
            spelled.extend(patterns.labels(id).map(|label| tree.header[label].label));
            if spelled.len() >= min_len {
                spelled.sort_unstable_by_key(|label| label.item);
                labels.push(spelled.iter().copied());
                evolution.tree_counts.push(patterns[id].tree_count);
                evolution.iterations.push(patterns[id].iteration);
            }
            control.advance(1)?;
        }
        drop(patterns);
        let counts = crate::count_ranges(database, &labels, control)?;
        let ignored = tree.limits.ignored(database);
        RangePatterns { labels, counts, evolution: Some(evolution), ignored }.sorted(control)
    }
}
