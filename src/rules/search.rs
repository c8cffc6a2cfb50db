//! Finds the rules in rounds. Between two rounds the caller counts the subsets that were missing.
//!
//! As a consequent grows, its antecedent shrinks and gains support. So the confidence falls, and so does the most
//! that the lift can be, which is one over the antecedent's support. Either prunes the larger consequents.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::foresight::{Probe, Room, probes};
use super::peaks::peaks;
use super::redundancy::drop_redundant;
use super::rule::{Rules, Split, Supports};
use super::subsets::{Next, STRIDE, Subsets, Walker, key_of};
use super::{ADVICE, Element, Redundant, RuleQuery};
use crate::{Control, Error, Lists, Result, Threshold};

/// All subsets of a pattern up to this long are asked for at once, which saves a round for each label.
const SHORT_PATTERN: usize = 10;
/// A round asks for subsets with about this many labels at most.
const ROUND_LABELS: usize = 1 << 22;

/// Consecutive patterns, and their rules once no subset is missing.
struct Batch {
    patterns: Range<usize>,
    splits: Option<Vec<Split>>,
}

pub(crate) struct RuleSearch<L> {
    subsets: Subsets<L>,
    batches: Vec<Batch>,
    patterns: usize,
    test: Test,
    room: Room,
    probes: Vec<Probe<L>>,
}

#[derive(Clone, Copy)]
struct Test {
    query: RuleQuery,
    longest: usize,
}

impl Test {
    /// Whether a rule with these supports, or one with a larger consequent, may pass.
    #[inline]
    fn may_pass(self, both: f64, antecedent: f64) -> bool {
        Threshold::at(self.query.min_confidence * antecedent).is_met_by(both)
            && Threshold::at(self.query.min_lift * antecedent).is_met_by(1.0)
    }

    #[inline]
    fn has_lift(self, supports: Supports) -> bool {
        Threshold::at(self.query.min_lift).is_met_by(supports.lift())
    }
}

impl<L: Element> RuleSearch<L> {
    pub fn new(
        patterns: Lists<L>,
        counts: &[f64],
        transactions: usize,
        query: &RuleQuery,
        control: &Control,
    ) -> Result<Self> {
        query.check()?;
        let test = Test { query: *query, longest: query.longest_consequent() };
        let (len, room) = (patterns.len(), Room(control.interim_limit()));
        control.begin("rules", len);
        let probes = probes(&patterns, query, room);
        let size = (len / 256).clamp(1, 256);
        let batch = |start: usize| Batch { patterns: start..len.min(start + size), splits: None };
        let subsets = Subsets::new(patterns, counts, transactions, control)?;
        Ok(Self {
            subsets,
            batches: (0..len).step_by(size).map(batch).collect(),
            patterns: len,
            test,
            room,
            probes,
        })
    }

    /// Goes as far as the known subsets allow. Returns those that [`learn`](Self::learn) needs the counts of,
    /// or `None` once it is time to [`finish`](Self::finish). Call it inside a pool.
    pub fn advance(&mut self, control: &Control) -> Result<Option<Lists<L>>> {
        self.count_ahead()?;
        if let Some(waiting) = self.subsets.waiting(control)? {
            return Ok(Some(waiting));
        }
        self.close_batches(control)?;
        self.ask_for_missing(control)?;
        self.subsets.waiting(control)
    }

    pub fn learn(&mut self, counts: &[f64]) -> Result<()> {
        self.subsets.learn(counts)
    }

    /// Call it inside a pool.
    pub fn finish(self, control: &Control) -> Result<Rules<L>> {
        let found = || self.batches.iter().flat_map(|batch| &batch.splits);
        let mut splits = Vec::with_capacity(found().map(Vec::len).sum());
        found().try_for_each(|found| control.check().map(|()| splits.extend_from_slice(found)))?;
        let peaks = if splits.is_empty() {
            peaks(&self.subsets, self.patterns, self.test.longest, control)?
        } else {
            None
        };
        let mut rules = Rules { sets: self.subsets.sets, supports: self.subsets.supports, splits, peaks };
        if self.test.query.redundant == Redundant::Drop {
            drop_redundant(&mut rules, control)?;
        }
        control.admit(rules.len(), "rules", ADVICE)?;
        Ok(rules)
    }

    fn count_ahead(&mut self) -> Result<()> {
        for Probe { pattern, antecedent, refusal } in &self.probes {
            let support = self.subsets.ask(key_of(antecedent), antecedent.iter().copied())?;
            if !support.is_nan() && self.test.may_pass(self.subsets.supports[*pattern], support) {
                return Err(refusal.clone());
            }
        }
        Ok(())
    }

    /// Finds the rules of each open batch that lacks no subset.
    fn close_batches(&mut self, control: &Control) -> Result<()> {
        let (subsets, test) = (&self.subsets, self.test);
        let (limit, what) = match test.query.redundant {
            Redundant::Keep => (control.limit(), "rules"),
            Redundant::Drop => (self.room.0, "rules before the redundant ones are dropped"),
        };
        let (closed, mut open): (Vec<_>, Vec<_>) =
            self.batches.iter_mut().partition(|batch| batch.splits.is_some());
        let total = AtomicUsize::new(closed.iter().flat_map(|batch| &batch.splits).map(Vec::len).sum());
        let tally = |more: usize| match total.fetch_add(more, Relaxed) + more {
            total if total > limit => Err(Error::Limit { limit, what, advice: ADVICE }),
            _ => Ok(()),
        };
        control.begin("rules", open.iter().map(|batch| batch.patterns.len()).sum());
        open.par_iter_mut().with_max_len(1).try_for_each(|batch| {
            let (mut walker, mut splits) = (Walker::default(), Vec::new());
            for pattern in batch.patterns.clone() {
                let both = subsets.supports[pattern];
                let is_complete = walker.walk(&subsets.sets[pattern], test.longest, control, |sides| {
                    let Some(antecedent) = subsets.get(sides.antecedent) else { return Ok(Next::Stop) };
                    let may_pass = test.may_pass(both, antecedent.support);
                    // The peaks need the consequents of one label, whether they pass or not.
                    if !may_pass && sides.moved.len() > 1 {
                        return Ok(Next::Prune);
                    }
                    let Some(consequent) = subsets.get(sides.consequent) else { return Ok(Next::Stop) };
                    let supports =
                        Supports { antecedent: antecedent.support, consequent: consequent.support, both };
                    if may_pass && test.has_lift(supports) {
                        splits.push(Split {
                            pattern: pattern as u32,
                            antecedent: antecedent.id,
                            consequent: consequent.id,
                        });
                        if splits.len().is_multiple_of(STRIDE) {
                            tally(STRIDE)?;
                        }
                    }
                    Ok(if may_pass { Next::Extend } else { Next::Prune })
                })?;
                if !is_complete {
                    return Ok(());
                }
            }
            tally(splits.len() % STRIDE)?;
            batch.splits = Some(splits);
            control.advance(batch.patterns.len())
        })
    }

    /// Asks for the subsets at which the walks of the open batches stop.
    fn ask_for_missing(&mut self, control: &Control) -> Result<()> {
        let (subsets, test, mut walker) = (&mut self.subsets, self.test, Walker::default());
        let (given, before) = (subsets.sets.offsets()[self.patterns], subsets.sets.values().len());
        if before - given > self.room.labels() && self.batches.iter().any(|batch| batch.splits.is_none()) {
            return Err(self.room.too_many_labels());
        }
        let open = self.batches.iter().filter(|batch| batch.splits.is_none());
        for at in open.flat_map(|batch| batch.patterns.clone()) {
            let (pattern, both) = (subsets.sets[at].to_vec(), subsets.supports[at]);
            let has_room = walker.walk(&pattern, test.longest, control, |sides| {
                let stays = |&position: &usize| !sides.moved.contains(&position);
                let antecedent =
                    subsets.ask(sides.antecedent, (0..pattern.len()).filter(stays).map(|at| pattern[at]))?;
                let may_pass = !antecedent.is_nan() && test.may_pass(both, antecedent);
                if may_pass || antecedent.is_nan() || sides.moved.len() == 1 {
                    subsets.ask(sides.consequent, sides.moved.iter().map(|&at| pattern[at]))?;
                }
                Ok(if subsets.sets.values().len() - before > ROUND_LABELS {
                    Next::Stop
                } else if may_pass || (antecedent.is_nan() && pattern.len() <= SHORT_PATTERN) {
                    Next::Extend
                } else {
                    Next::Prune
                })
            })?;
            if !has_room {
                break;
            }
        }
        Ok(())
    }
}
