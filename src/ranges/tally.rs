//! Collects patterns from all threads, and refuses too many before they fill the memory.
//!
//! Past a budget of labels the patterns are only counted. If they then prove to be within the limit, the
//! search is run again without a budget.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::{Label, RangePatterns};
use crate::combinations::choose;
use crate::{Control, Result};

/// The labels that a batch holds before it hands them in.
const BATCH_LABELS: usize = 1 << 14;

pub(super) struct Tally<'a> {
    control: &'a Control,
    advice: &'static str,
    budget: usize,
    patterns: AtomicUsize,
    /// None once the budget is passed.
    stored: Mutex<Option<RangePatterns>>,
}

impl<'a> Tally<'a> {
    /// Stores at most `budget` labels. `advice` names the options that give fewer patterns.
    pub fn new(control: &'a Control, advice: &'static str, budget: usize) -> Self {
        Self {
            control,
            advice,
            budget,
            patterns: AtomicUsize::new(0),
            stored: Mutex::new(Some(Default::default())),
        }
    }

    pub fn batch(&self) -> Batch<'_> {
        Batch { tally: self, found: RangePatterns::default() }
    }

    /// Fails if a frequent itemset of this length has too many subsets of the wanted lengths, as each of them
    /// has a pattern.
    pub fn foresee(&self, length: usize, wanted: RangeInclusive<usize>) -> Result<()> {
        if length <= self.control.limit().max(1).ilog2() as usize {
            return Ok(());
        }
        let subsets = (*wanted.start()..=length.min(*wanted.end())).map(|size| choose(length, size));
        self.control.admit(subsets.fold(0, usize::saturating_add), WHAT, self.advice)
    }

    /// The patterns, unless they passed the budget.
    pub fn into_patterns(self) -> Option<RangePatterns> {
        self.stored.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

const WHAT: &str = "range patterns";

/// Patterns on their way from one thread to the tally.
pub(super) struct Batch<'a> {
    tally: &'a Tally<'a>,
    found: RangePatterns,
}

impl Batch<'_> {
    pub fn push(&mut self, labels: &[Label], count: usize) -> Result<()> {
        self.found.push(labels, count as u32);
        if self.found.labels.values().len() < BATCH_LABELS { Ok(()) } else { self.finish() }
    }

    /// Hands in what it holds.
    pub fn finish(&mut self) -> Result<()> {
        if self.found.is_empty() {
            return Ok(());
        }
        let (tally, found) = (self.tally, std::mem::take(&mut self.found));
        tally.control.admit(
            tally.patterns.fetch_add(found.len(), Relaxed) + found.len(),
            WHAT,
            tally.advice,
        )?;
        let mut stored = tally.stored.lock().unwrap_or_else(PoisonError::into_inner);
        stored.take_if(|stored| stored.labels.values().len() > tally.budget);
        if let Some(stored) = &mut *stored {
            found.iter().for_each(|(labels, count)| stored.push(labels, count));
        }
        Ok(())
    }
}
