//! The sparse layout: blocks of sorted rows.
//!
//! A column's pairs and its projection lie in what follows it in its rows. Rare columns are read `by_column`,
//! through an index. The last and most frequent ones, the *tail*, are read `by_row`, all in one pass.

mod batch;
mod block;
mod buffers;
mod by_column;
mod by_row;
mod index;
mod sorter;

use std::ops::Range;

use block::Block;
use buffers::grown;
pub use by_column::screening_cycles;
pub use by_row::LONGEST_TAIL;
use fearless_simd::dispatch;

use super::context::Context;
use super::cost::{Plan, Shape};
use super::graph::{Known, Pairs};
use super::reach::Reach;
use super::source::{ABSENT, Rows, Source};
use crate::Result;

/// About 4 MB of rows: a block is read many times over while pairs are summed.
const BLOCK_ENTRIES: usize = 400_000;
/// Smaller tables have smaller blocks, down to this, so that threads can share the building.
const LEAST_BLOCK_ENTRIES: usize = 50_000;

/// The number of a column, or of a row in its block. The narrower it is, the more stays in cache.
pub trait Index: Copy + Default + Ord + Send + Sync + Into<u32> {
    /// The number of its values.
    const VALUES: usize;

    /// Takes a number below `VALUES`.
    fn new(number: u32) -> Self;

    #[inline(always)]
    fn at(self) -> usize {
        self.into() as usize
    }
}

impl Index for u16 {
    const VALUES: usize = 1 << 16;

    #[inline(always)]
    fn new(number: u32) -> Self {
        number as Self
    }
}

impl Index for u32 {
    const VALUES: usize = Self::MAX as usize;

    #[inline(always)]
    fn new(number: u32) -> Self {
        number
    }
}

pub struct Sparse<I> {
    blocks: Vec<Block<I>>,
    width: usize,
    entries: usize,
    /// The mean, rounded down.
    row_length: usize,
    /// The entries in each column. Empty if all are in the tail.
    heights: Vec<usize>,
    is_screened: bool,
    /// The first column of the tail.
    tail: usize,
    /// For each block, once projections are expected.
    leads: Vec<by_row::Leads<I>>,
}

/// Buffers that one task reuses from projection to projection.
#[derive(Default)]
pub struct Scratch {
    /// The rows of the last projection. Their items are the columns of the table that it came from.
    rows: Rows,
    /// Each such column's place in the projection. Between calls, all are absent.
    places: Vec<u32>,
    by_column: by_column::Buffers,
}

impl<I: Index> Sparse<I> {
    pub fn build(
        source: Source<'_>,
        column_of: &[u32],
        shape: Shape,
        plan: Plan,
        context: &Context<'_>,
    ) -> Result<Self> {
        let (width, is_indexed) = (shape.columns, plan != Plan::ByRow);
        let spans = Self::cut(source, width);
        let blocks = context.map(spans.len(), 10 * source.items.len(), |at| {
            let rows = spans[at].clone();
            let block = dispatch!(context.simd(), simd => Block::new(simd, source, rows, column_of, width));
            if is_indexed {
                block.index(); // Now, while the rows are in cache.
            }
            Ok(block)
        })?;
        let mut heights = vec![0; if is_indexed { width } else { 0 }];
        for block in &blocks {
            (0..).zip(&mut heights).for_each(|(column, height)| *height += block.index().span(column).len());
        }
        let entries: usize = blocks.iter().map(Block::entries).sum();
        let row_length = entries / blocks.iter().map(Block::len).sum::<usize>().max(1);
        let tail = match plan {
            Plan::ByRow => 0,
            Plan::Screened => width,
            _ => width - shape.tail_width(&heights, context),
        };
        let is_screened = plan == Plan::Screened;
        Ok(Self { blocks, width, entries, row_length, heights, is_screened, tail, leads: Vec::new() })
    }

    /// The rows of each block.
    fn cut(source: Source<'_>, width: usize) -> Vec<Range<usize>> {
        // A round number of blocks is shared evenly among threads.
        let blocks = source.items.len().div_ceil(BLOCK_ENTRIES).next_multiple_of(4).max(8);
        // A block may get an index over all columns, which must not outweigh its entries.
        let entries = source.items.len().div_ceil(blocks).max(LEAST_BLOCK_ENTRIES).max(4 * width);
        source.runs(0..source.len(), entries, I::VALUES).collect()
    }

    /// Skipping the pairs that are no candidates would cost more than adding them.
    pub fn pairs(&self, _: Known<'_>, context: &Context<'_>) -> Result<Pairs> {
        if self.is_screened
            && let Some(pairs) = self.screened_pairs(context)?
        {
            return Ok(pairs);
        }
        let mut pairs = self.pairs_by_column(context)?;
        self.add_tail_pairs(&mut pairs, context)?;
        Ok(pairs)
    }

    /// Gives `build` the rows that hold `pivot`, and the map from their items to the places of `columns`.
    pub fn project<T>(
        &self,
        pivot: u32,
        columns: &[u32],
        scratch: &mut Scratch,
        context: &Context<'_>,
        build: impl FnOnce(Source<'_>, &[u32]) -> Result<T>,
    ) -> Result<T> {
        scratch.rows.resize(0, 0);
        let places = grown(&mut scratch.places, self.width, ABSENT);
        (0..).zip(columns).for_each(|(place, &column)| places[column as usize] = place);
        let projected = if (pivot as usize) < self.tail {
            self.project_by_column(pivot, columns, scratch, context)
        } else {
            self.follow_leads(pivot, &mut scratch.rows, context)
        };
        let built = projected.and_then(|()| build(scratch.rows.source(), &scratch.places));
        columns.iter().for_each(|&column| scratch.places[column as usize] = ABSENT);
        built
    }

    pub fn implies(&self, column: u32, other: u32) -> bool {
        self.blocks.iter().all(|block| block.implies(column, other))
    }

    pub fn may_reach(&self, reach: &mut Reach) -> bool {
        self.blocks.iter().any(|block| {
            block.rows().any(|(row, span)| {
                reach.is_met_with(block.weight(row), block.probabilities[span].iter().copied())
            })
        })
    }

    pub fn count_of_all(&self) -> f64 {
        self.blocks.iter().map(Block::count_of_all).sum()
    }

    pub fn column_work(&self) -> usize {
        20 * self.entries / self.width
    }
}
