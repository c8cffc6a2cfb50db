//! The data under one prefix, in whichever layout is cheapest.
//!
//! A table has a column for each item that may extend the prefix, and its rows carry the prefix's
//! probability as a weight. It answers two questions: which pairs of columns are frequent, and what the
//! table is once one column has joined the prefix. Every choice here depends on the data alone, and every
//! sum has a fixed order, so the number of threads never changes a bit.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::Level;
use rayon::prelude::*;

use super::Engine;
use super::cost::Shape;
use super::cube::Cube;
use super::dense::Dense;
use super::graph::Candidates;
use super::source::Source;
use super::sparse::{Index, Scratch, Sparse};
use crate::{Control, Lists, Result, Threshold};

/// Work of fewer cycles than this is not worth handing to another thread.
pub const PARALLEL_WORK: usize = 50_000;
/// The sums that a thread holds at a time, unless one task needs more.
pub const SUMS_PER_THREAD: usize = 1 << 20;

/// A column, with the count of some itemset once the column has joined it.
#[derive(Debug, Clone, Copy)]
pub struct Partner {
    pub column: u32,
    pub count: f64,
}

/// For each column, the later columns with which it is frequent.
pub type Pairs = Lists<Partner>;

/// What the search knows of a table before it is read.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub prefix_count: f64,
    /// The count of each column, rising.
    pub counts: &'a [f64],
    /// The most columns that may join the prefix.
    pub depth: usize,
    /// No other pair is frequent.
    pub candidates: Candidates<'a>,
}

/// What all tables of one search share.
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

    /// The frequent ones of a column's sums with the columns after it.
    #[inline]
    pub fn frequent_after<'s>(
        &self,
        column: usize,
        sums: impl IntoIterator<Item = &'s f64>,
    ) -> impl Iterator<Item = Partner> {
        let later = (column as u32 + 1..).zip(sums).map(|(column, &count)| Partner { column, count });
        later.filter(|partner| self.threshold.is_met_by(partner.count))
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

pub enum Table {
    Sparse(Sparse<u16>),
    WideSparse(Sparse<u32>),
    Dense(Dense<f64>),
    Bits(Dense<u64>),
    Cube(Cube),
}

macro_rules! in_any_layout {
    ($any:expr, $table:ident => $call:expr) => {
        match $any {
            Table::Sparse($table) => $call,
            Table::WideSparse($table) => $call,
            Table::Dense($table) => $call,
            Table::Bits($table) => $call,
            Table::Cube($table) => $call,
        }
    };
}

impl Table {
    /// Builds a table from the items to which `column_of` gives a column.
    pub fn build(source: Source<'_>, column_of: &[u32], shape: Shape, context: &Context<'_>) -> Result<Self> {
        Ok(match (shape.is_better_dense(context), context.certain) {
            (false, _) if shape.columns > u16::VALUES => {
                Self::WideSparse(Sparse::build(source, column_of, shape, context)?)
            }
            (false, _) => Self::Sparse(Sparse::build(source, column_of, shape, context)?),
            (true, false) => Self::Dense(Dense::build(source, column_of, shape.columns, context)?),
            (true, true) => Self::Bits(Dense::build(source, column_of, shape.columns, context)?),
        })
    }

    /// The frequent pairs.
    pub fn pairs(&mut self, known: Known<'_>, context: &Context<'_>) -> Result<Pairs> {
        let cube = match self {
            Self::Dense(table) => table.cube(known, context)?,
            Self::Bits(table) => table.cube(known, context)?,
            _ => None,
        };
        if let Some(cube) = cube {
            *self = Self::Cube(cube);
        }
        in_any_layout!(self, table => table.pairs(known, context))
    }

    /// Gets ready to be projected on the columns that have some of these `pairs` among their partners.
    pub fn expect_projections(&mut self, pairs: &Pairs, context: &Context<'_>) -> Result<()> {
        in_any_layout!(self, table => table.expect_projections(pairs, context))
    }

    /// The table of these later `columns`, in this order, once `pivot` has joined the prefix.
    pub fn project(
        &self,
        pivot: u32,
        columns: &[u32],
        scratch: &mut Scratch,
        context: &Context<'_>,
    ) -> Result<Self> {
        let build = |source: Source<'_>, column_of: &[u32]| {
            let shape =
                Shape { rows: source.len(), columns: columns.len(), entries: source.items.len(), mass: None };
            Self::build(source, column_of, shape, context)
        };
        match self {
            Self::Sparse(table) => table.project(pivot, columns, scratch, context, build),
            Self::WideSparse(table) => table.project(pivot, columns, scratch, context, build),
            Self::Dense(table) => Ok(Self::Dense(table.project(pivot, columns, context))),
            Self::Bits(table) => Ok(Self::Bits(table.project(pivot, columns, context))),
            Self::Cube(table) => Ok(Self::Cube(table.project(pivot, columns))),
        }
    }

    /// Whether `other` is certain in every row that holds `column`.
    pub fn implies(&self, column: u32, other: u32) -> bool {
        in_any_layout!(self, table => table.implies(column, other))
    }

    /// The count of all columns together.
    pub fn count_of_all(&self) -> f64 {
        in_any_layout!(self, table => table.count_of_all())
    }

    /// Roughly the cycles that it takes to read one column.
    pub fn column_work(&self) -> usize {
        in_any_layout!(self, table => table.column_work())
    }
}
