//! Keeps what one task finds, and sees to it that all tasks together stay within the limit.

use std::mem::take;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::ADVICE;
use super::context::Context;
use super::found::{Family, Found, Members};
use super::top_k::Leaders;
use crate::constraints::Constraints;
use crate::{Keep, Result, Threshold};

/// How many itemsets a task finds before it adds them to the shared tally.
const TALLY_BATCH: usize = 4096;

/// What the tasks of one search share.
pub struct Search<'a> {
    pub context: Context<'a>,
    pub constraints: &'a Constraints,
    pub members: Members,
    pub keep: Keep,
    pub leaders: Option<&'a Leaders>,
    /// Whether what is found is the result itself, and so must keep to the limit exactly.
    pub is_final: bool,
    pub tally: AtomicUsize,
    pub finished: Mutex<Vec<Found>>,
}

impl Search<'_> {
    /// What a branch must reach to be worth searching. With `top_k` it rises, and so must not shape a table.
    #[inline]
    pub fn threshold(&self) -> Threshold {
        let floor = self.context.threshold;
        self.leaders.map(Leaders::threshold).filter(|&raised| raised > floor).unwrap_or(floor)
    }
}

pub struct Recorder<'a> {
    search: &'a Search<'a>,
    pub found: Found,
    untallied: usize,
    /// Counts, each with its number of itemsets, that the leaders have yet to see.
    contenders: Vec<(f64, usize)>,
}

impl<'a> Recorder<'a> {
    pub fn new(search: &'a Search<'a>) -> Self {
        Self { search, found: Found::default(), untallied: 0, contenders: Vec::new() }
    }

    /// Hands in what this task found.
    pub fn finish(mut self) -> Result<()> {
        self.report()?;
        self.search.finished.lock().unwrap_or_else(PoisonError::into_inner).push(self.found);
        Ok(())
    }

    #[inline]
    pub fn record(&mut self, family: Family) -> Result<()> {
        let members = self.search.members.count(family.base.len(), family.perfect.len());
        if members == 0 {
            return Ok(());
        }
        self.found.push(family);
        if self.search.leaders.is_some() {
            // Only the first few of a family will be spelled out, so its size costs nothing.
            self.contenders.push((family.count, members));
            self.untallied += 1;
        } else {
            self.untallied = self.untallied.saturating_add(members);
        }
        if self.untallied >= TALLY_BATCH { self.report() } else { Ok(()) }
    }

    fn report(&mut self) -> Result<()> {
        let Search { context: Context { control, .. }, constraints, members, tally, leaders, .. } =
            self.search;
        let new = take(&mut self.untallied);
        let before = tally.fetch_update(Relaxed, Relaxed, |total| Some(total.saturating_add(new)));
        let total = before.unwrap_or(usize::MAX).saturating_add(new);
        if let Some(leaders) = leaders {
            leaders.enter(self.contenders.drain(..));
            control.admit_interim(total.saturating_sub(leaders.allowance()), "itemsets that tie", ADVICE)?;
            return control.check();
        }
        // All subsets of a frequent itemset are frequent, so one long itemset can settle it.
        let included = constraints.include.len();
        let subsets =
            self.found.last().map_or(0, |family| members.count(included, family.longest() - included));
        if self.search.is_final {
            control.admit(total.max(subsets), "itemsets", ADVICE)?;
        } else {
            control.admit_interim(total.max(subsets), "itemsets to choose from", ADVICE)?;
        }
        control.check()
    }
}
