//! What all tables of one search share, and how they spread work over threads.
//!
//! Work is cut up by the data alone, and sums are added in a fixed order, so the number of threads never
//! changes a bit.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::Level;
use rayon::prelude::*;

use super::Engine;
use super::graph::{Pairs, Partner};
use crate::{Control, Lists, Result, Threshold};

/// Work of fewer cycles than this is not worth handing to another thread.
pub const PARALLEL_WORK: usize = 50_000;
/// The sums that are compared with the threshold at once.
const CHUNK: usize = 16;
/// The sums that a thread holds at a time, unless one task needs more.
pub const SUMS_PER_THREAD: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub engine: Engine,
    pub threshold: Threshold,
    pub control: &'a Control,
    /// Whether every probability and weight is 1.
    pub certain: bool,
}

impl Context<'_> {
    pub fn simd(&self) -> Level {
        self.engine.simd
    }

    /// Maps `0..len` in order, on several threads if the `work` in cycles pays for that.
    pub fn map<T: Send>(
        &self,
        len: usize,
        work: usize,
        map: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let checked = |index| self.control.check().and_then(|()| map(index));
        if len > 1 && work > PARALLEL_WORK {
            // Handed out one by one, since the early ones tend to be the longest.
            let numbered = (0..len).par_bridge().map(|index| Ok((index, checked(index)?)));
            let mut mapped = numbered.collect::<Result<Vec<_>>>()?;
            mapped.sort_unstable_by_key(|&(index, _)| index);
            Ok(mapped.into_iter().map(|(_, value)| value).collect())
        } else {
            (0..len).map(checked).collect()
        }
    }

    /// Has each of some `tasks` add into `len` sums of its own, and adds those up in order.
    pub fn sum(
        &self,
        len: usize,
        tasks: usize,
        work: usize,
        add: impl Fn(usize, &mut [f64]) -> Result<()> + Sync,
    ) -> Result<Vec<f64>> {
        let sums_of = |task| {
            let mut sums = vec![0.0; len];
            add(task, &mut sums).map(|()| sums)
        };
        if tasks == 1 {
            return sums_of(0);
        }
        // A few tasks at a time, so that their sums do not pile up with the number of rows.
        let at_once = rayon::current_num_threads() * (SUMS_PER_THREAD / len.max(1)).clamp(1, 16);
        let mut total = vec![0.0; len];
        for first in (0..tasks).step_by(at_once) {
            for sums in self.map(at_once.min(tasks - first), work, |task| sums_of(first + task))? {
                total.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
            }
        }
        Ok(total)
    }

    /// Appends to `pairs` the frequent ones of a column's sums with the columns after it.
    #[inline]
    pub fn push_frequent(&self, pairs: &mut Pairs, column: usize, sums: &[f64]) {
        pairs.push_with(|partners| {
            for (first, sums) in (column as u32 + 1..).step_by(CHUNK).zip(sums.chunks(CHUNK)) {
                // Most chunks hold none, which a few vector instructions show.
                if sums.iter().fold(false, |any, &sum| any | self.threshold.is_met_by(sum)) {
                    let all = (first..).zip(sums).map(|(column, &count)| Partner { column, count });
                    partners.extend(all.filter(|partner| self.threshold.is_met_by(partner.count)));
                }
            }
        });
    }

    /// Joins the pairs of `bands` of columns, and stops before they fill the memory.
    pub fn pairs_by_band(
        &self,
        bands: usize,
        work: usize,
        pairs_of: impl Fn(usize) -> Result<Pairs> + Sync,
    ) -> Result<Pairs> {
        if bands == 1 {
            return pairs_of(0);
        }
        let total = AtomicUsize::new(0);
        let parts = self.map(bands, work, |band| {
            let pairs = pairs_of(band)?;
            let found = pairs.values().len();
            self.control.admit_interim(
                total.fetch_add(found, Relaxed) + found,
                "frequent pairs",
                super::ADVICE,
            )?;
            Ok(pairs)
        })?;
        Ok(parts.iter().flat_map(Lists::iter).map(|partners| partners.iter().copied()).collect())
    }
}
