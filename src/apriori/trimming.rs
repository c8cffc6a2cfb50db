//! The trimming module: leaves the unlikely entries out of the database, and keeps statistics of both parts.
//!
//! Without trimming every cut is 0, so the other modules need no second case.

use rayon::prelude::*;

use super::rows::{Block, Rank, Sorter, block_span};
use super::{BLOCKS, Run, Statistics, TrimBelow};
use crate::{ItemStats, Result, Threshold};

/// The most that the safe knee trims from an item, as a share of the threshold. A pair's error is at most what its
/// two items lose, so at a half even pairs that never occur could be potentially frequent.
const SAFE_SHARE: f64 = 0.45;

/// The sum and the maximum of some probabilities.
#[derive(Debug, Clone, Copy, Default)]
pub struct Part {
    pub sum: f64,
    pub max: f64,
}

impl Part {
    #[inline(always)]
    fn add(&mut self, other: Self) {
        self.sum += other.sum;
        self.max = if self.max > other.max { self.max } else { other.max };
    }
}

/// One item's trimmed and kept entries.
#[derive(Debug, Clone, Copy, Default)]
pub struct Split([Part; 2]);

impl Split {
    fn sum(splits: [Self; BLOCKS]) -> Self {
        let mut whole = Self::default();
        splits.iter().for_each(|split| whole.0.iter_mut().zip(split.0).for_each(|(sum, part)| sum.add(part)));
        whole
    }

    pub fn trimmed(&self) -> Part {
        self.0[0]
    }

    pub fn kept(&self) -> Part {
        self.0[1]
    }

    /// The item's count in the original database.
    pub fn count(&self) -> f64 {
        self.kept().sum + self.trimmed().sum
    }

    /// Its highest probability there.
    pub fn max(&self) -> f64 {
        self.kept().max.max(self.trimmed().max)
    }
}

/// One item's splits in `N` blocks, laid out so that a bound is worked out for several blocks at once.
#[derive(Clone, Copy)]
pub struct Splits<const N: usize> {
    pub kept_sum: [f64; N],
    pub kept_max: [f64; N],
    pub trimmed_sum: [f64; N],
    pub trimmed_max: [f64; N],
}

impl<const N: usize> From<[Split; N]> for Splits<N> {
    #[inline]
    fn from(splits: [Split; N]) -> Self {
        Self {
            kept_sum: splits.map(|split| split.kept().sum),
            kept_max: splits.map(|split| split.kept().max),
            trimmed_sum: splits.map(|split| split.trimmed().sum),
            trimmed_max: splits.map(|split| split.trimmed().max),
        }
    }
}

/// What was trimmed. All tables are by rank.
pub struct Trimmed {
    /// The entries below these probabilities.
    pub cuts: Vec<f64>,
    pub global: Vec<Split>,
    pub local: Option<Vec<Splits<BLOCKS>>>,
}

impl Trimmed {
    /// The trimmed database, and what it lacks.
    pub fn split(run: &Run<'_>) -> Result<(Vec<Block>, Self)> {
        let (items, below) = (run.ranking.len(), run.options.trimming.map(|trimming| trimming.below));
        let cuts = match below {
            None => vec![0.0; items],
            Some(TrimBelow::Probability(below)) => vec![below; items],
            Some(TrimBelow::Knee | TrimBelow::SafeKnee) => knees(run),
            Some(TrimBelow::Crossing) => crossings(run, |_| run.threshold)?,
        };
        let (rows, trimmed) = Self::split_at(run, cuts)?;
        let most = SAFE_SHARE * run.threshold.value();
        if below != Some(TrimBelow::SafeKnee) || trimmed.global.iter().all(|item| item.trimmed().sum <= most)
        {
            return Ok((rows, trimmed));
        }
        drop(rows);
        let safe_cuts = crossings(run, |rank| Threshold::at(trimmed.global[rank].count() - most))?;
        Self::split_at(
            run,
            safe_cuts.into_iter().zip(trimmed.cuts).map(|(safe, knee)| safe.min(knee)).collect(),
        )
    }

    fn split_at(run: &Run<'_>, cuts: Vec<f64>) -> Result<(Vec<Block>, Self)> {
        run.control.begin("level 1", BLOCKS);
        let blocks = (0..BLOCKS).into_par_iter().map(|block| trim_block(run, block, &cuts));
        let (rows, by_block): (Vec<Block>, Vec<Vec<Split>>) = blocks.collect::<Result<_>>()?;

        let Some(trimming) = run.options.trimming else {
            let whole = |item: ItemStats| Split([Part::default(), Part { sum: item.count, max: item.max }]);
            return Ok((rows, Self { cuts, global: run.item_stats().map(whole).collect(), local: None }));
        };
        let by_item =
            (0..cuts.len()).map(|rank| std::array::from_fn::<_, BLOCKS, _>(|block| by_block[block][rank]));
        let global = by_item.clone().map(Split::sum).collect();
        let local = (trimming.statistics == Statistics::Local).then(|| by_item.map(Splits::from).collect());
        Ok((rows, Self { cuts, global, local }))
    }

    pub fn of(&self, rank: Rank) -> &Split {
        &self.global[rank.index()]
    }
}

/// A block of the trimmed database, with its statistics if trimming is on.
fn trim_block(run: &Run<'_>, block: usize, cuts: &[f64]) -> Result<(Block, Vec<Split>)> {
    let span = block_span(run.database.len(), block);
    let offsets = run.database.items().offsets();
    let trims = run.options.trimming.is_some();
    let mut splits = vec![Split::default(); if trims { cuts.len() } else { 0 }];
    // Only the pages that are written cost memory.
    let mut rows = Block::with_capacity(offsets[span.end] - offsets[span.start]);
    let (mut buffer, mut sorter) = (Vec::new(), Sorter::new(cuts.len()));
    for row in span {
        run.control.check()?;
        let mut entries = run.ranking.entries(run.database.row(row), &mut buffer);
        if trims {
            let mut kept = 0;
            for at in 0..entries.len() {
                let (rank, probability) = entries[at];
                let keep = usize::from(probability >= cuts[rank.index()]);
                splits[rank.index()].0[keep].add(Part { sum: probability, max: probability });
                entries[kept] = (rank, probability);
                kept += keep;
            }
            entries = &mut entries[..kept];
        }
        rows.push(entries, &mut sorter);
    }
    run.control.advance(1)?;
    Ok((rows, splits))
}

/// An item's cumulative support curve is furthest from its chord where its slope is the mean probability.
fn knees(run: &Run<'_>) -> Vec<f64> {
    // An item whose probabilities are all the same must not lose them to the rounding of their mean.
    const JUST_UNDER: f64 = 1.0 - 1e-6;
    run.item_stats().map(|item| (JUST_UNDER * item.count / f64::from(item.rows)).min(0.5)).collect()
}

/// For each item, the probability at which the sum of its probabilities, taken falling, meets its `target`.
fn crossings(run: &Run<'_>, target: impl Fn(usize) -> Threshold + Sync) -> Result<Vec<f64>> {
    let mut columns: Vec<Vec<f64>> =
        run.item_stats().map(|item| Vec::with_capacity(item.rows as usize)).collect();
    let mut buffer = Vec::new();
    for row in run.database.rows() {
        run.control.check()?;
        for &mut (rank, probability) in run.ranking.entries(row, &mut buffer) {
            columns[rank.index()].push(probability);
        }
    }
    columns
        .into_par_iter()
        .enumerate()
        .map(|(rank, mut column)| crossing(run, &mut column, target(rank)))
        .collect()
}

/// Halves the column until one probability is left, which takes linear time where sorting would not.
fn crossing(run: &Run<'_>, mut column: &mut [f64], target: Threshold) -> Result<f64> {
    let mut sum_above = 0.0;
    while column.len() > 1 {
        run.control.check()?;
        let middle = column.len() / 2;
        column.select_nth_unstable_by(middle, |a, b| b.total_cmp(a));
        let (higher, lower) = column.split_at_mut(middle);
        let sum = sum_above + higher.iter().sum::<f64>();
        (column, sum_above) = if target.is_met_by(sum) { (higher, sum_above) } else { (lower, sum) };
    }
    Ok(column[0])
}
