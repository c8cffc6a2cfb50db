//! Collects patterns from all threads, and refuses too many before they fill the memory.
//!
//! Past a budget of labels the patterns are only counted. If they then prove to be within the limit, the
//! search is run again without a budget.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::{Label, RangePatterns};
use crate::copying::lists_with_room;
use crate::{Control, Result};

/// The labels that a batch holds before it hands them in.
const BATCH_LABELS: usize = 1 << 14;

/// The patterns in pieces, as growing one long list would hold up the other threads, and a cancellation.
#[derive(Default)]
struct Stored {
    pieces: Vec<RangePatterns>,
    labels: usize,
}

pub(super) struct Tally<'a> {
    control: &'a Control,
    advice: &'static str,
    budget: usize,
    patterns: AtomicUsize,
    /// None once the budget is passed.
    stored: Mutex<Option<Stored>>,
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

    /// Fails if this many patterns are too many.
    pub fn admit(&self, patterns: usize) -> Result<()> {
        self.control.admit(patterns, "range patterns", self.advice)
    }

    /// The patterns, unless they passed the budget.
    pub fn into_patterns(self) -> Result<Option<RangePatterns>> {
        let Some(stored) = self.stored.into_inner().unwrap_or_else(PoisonError::into_inner) else {
            return Ok(None);
        };
        let patterns = self.patterns.into_inner();
        let (labels, counts) = (lists_with_room(patterns, stored.labels), Vec::with_capacity(patterns));
        let mut all = RangePatterns { labels, counts, ..RangePatterns::default() };
        for piece in stored.pieces {
            self.control.check()?;
            piece.iter().for_each(|(labels, count)| all.push(labels, count));
        }
        Ok(Some(all))
    }
}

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
        tally.admit(tally.patterns.fetch_add(found.len(), Relaxed) + found.len())?;
        let mut stored = tally.stored.lock().unwrap_or_else(PoisonError::into_inner);
        stored.take_if(|stored| stored.labels > tally.budget);
        if let Some(stored) = &mut *stored {
            stored.labels += found.labels.values().len();
            match stored.pieces.last_mut().filter(|piece| piece.labels.values().len() < BATCH_LABELS) {
                Some(piece) => found.iter().for_each(|(labels, count)| piece.push(labels, count)),
                None => stored.pieces.push(found),
            }
        }
        Ok(())
    }
}
