//! The data under one prefix, in whichever layout is cheapest.
//!
//! A table has a column for each item that may extend the prefix, and its rows carry the prefix's
//! probability as a weight. It answers two questions: which pairs of columns are frequent, and what the
//! table is once one column has joined the prefix.

use super::context::Context;
use super::cost::{Plan, Shape};
use super::cube::Cube;
use super::dense::Dense;
use super::graph::{Known, Pairs};
use super::reach::{LEAST_LENGTH, Reach};
use super::source::Source;
use super::sparse::{Index, Scratch, Sparse};
use crate::{Result, Threshold};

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
        let width = shape.columns;
        Ok(match shape.plan(context) {
            Plan::Dense if context.certain => Self::Bits(Dense::build(source, column_of, width, context)?),
            Plan::Dense => Self::Dense(Dense::build(source, column_of, width, context)?),
            plan if width <= u16::VALUES => {
                Self::Sparse(Sparse::build(source, column_of, shape, plan, context)?)
            }
            plan => Self::WideSparse(Sparse::build(source, column_of, shape, plan, context)?),
        })
    }

    /// The frequent pairs. A dense table may become a cube on the way.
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

    /// Whether some `length` columns may be frequent together.
    pub fn may_reach(&self, length: usize, threshold: Threshold) -> bool {
        let mut reach = Reach::new(length, threshold);
        length < LEAST_LENGTH || in_any_layout!(self, table => table.may_reach(&mut reach))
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
