//! The data under one prefix, in whichever layout is cheapest.
//!
//! A table has a column for each item that may extend the prefix, and its rows carry the prefix's
//! probability as a weight. It answers two questions: which pairs of columns are frequent, and what the
//! table is once one column has joined the prefix. Every choice here depends on the data alone, and every
//! sum has a fixed order, so the number of threads never changes a bit.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::Level;
use rayon::prelude::*;

use super::dense::Dense;
use super::source::Source;
use super::sparse::{self, Index, Sparse};
use super::{Engine, Layout};
use crate::{Control, Lists, Result, Threshold};

/// Work of fewer cycles than this is not worth handing to another thread.
pub const PARALLEL_WORK: usize = 50_000;

/// A column, with the count of some itemset once the column has joined it.
#[derive(Debug, Clone, Copy)]
pub struct Partner {
    pub column: u32,
    pub count: f64,
}

/// For each column, the later columns with which it is frequent.
pub type Pairs = Lists<Partner>;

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
}

macro_rules! in_any_layout {
    ($any:expr, $table:ident => $call:expr) => {
        match $any {
            Table::Sparse($table) => $call,
            Table::WideSparse($table) => $call,
            Table::Dense($table) => $call,
            Table::Bits($table) => $call,
        }
    };
}

/// The size of a table that is yet to be built.
#[derive(Clone, Copy)]
pub struct Shape {
    pub rows: usize,
    pub columns: usize,
    pub entries: usize,
}

impl Shape {
    /// Whether dense columns beat sparse rows, by the cycles that building and pairing take in each.
    fn is_better_dense(self, certain: bool) -> bool {
        let (rows, columns, entries) = (self.rows as f64, self.columns as f64, self.entries as f64);
        let cells = columns * if certain { rows / 64.0 } else { rows };
        let dense = cells * (1.0 + columns / 12.0) + 3.0 * columns * columns;
        let sparse = entries * (30.0 + 0.75 * entries / rows) + 1000.0;
        let fits = 8.0 * cells <= 30.0 * entries + 16e6;
        fits && dense <= sparse
    }
}

impl Table {
    /// Builds a table from the items to which `column_of` gives a column.
    pub fn build(source: Source<'_>, column_of: &[u32], shape: Shape, context: &Context<'_>) -> Result<Self> {
        let dense = match context.engine.layout {
            Layout::Cheapest => shape.is_better_dense(context.certain),
            forced => forced == Layout::Dense,
        };
        Ok(match (dense, context.certain) {
            (false, _) if shape.columns > u16::VALUES => {
                Self::WideSparse(Sparse::build(source, column_of, shape.columns, context)?)
            }
            (false, _) => Self::Sparse(Sparse::build(source, column_of, shape.columns, context)?),
            (true, false) => Self::Dense(Dense::build(source, column_of, shape.columns, context)?),
            (true, true) => Self::Bits(Dense::build(source, column_of, shape.columns, context)?),
        })
    }

    /// The frequent pairs. Pairs other than the `candidates`, if given, are known not to be.
    pub fn pairs(&self, candidates: Option<&[(u32, u32)]>, context: &Context<'_>) -> Result<Pairs> {
        in_any_layout!(self, table => table.pairs(candidates, context))
    }

    /// The table of these later `columns`, in this order, once `pivot` has joined the prefix.
    pub fn project(
        &self,
        pivot: u32,
        columns: &[u32],
        scratch: &mut sparse::Scratch,
        context: &Context<'_>,
    ) -> Result<Self> {
        let source = match self {
            Self::Sparse(table) => table.project(pivot, columns, scratch, context)?,
            Self::WideSparse(table) => table.project(pivot, columns, scratch, context)?,
            Self::Dense(table) => return table.project(pivot, columns, context).map(Self::Dense),
            Self::Bits(table) => return table.project(pivot, columns, context).map(Self::Bits),
        };
        let shape = Shape { rows: source.len(), columns: columns.len(), entries: source.items.len() };
        let unchanged: Vec<u32> = (0..columns.len() as u32).collect();
        Self::build(source, &unchanged, shape, context)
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
