//! Projections on the tail's columns.
//!
//! A *lead* is an entry that two or more of its frequent partners follow in its row. One pass over the rows
//! finds all leads and marks those partners, so that a projection touches no row that it will not keep.

use fearless_simd::dispatch;

use super::{Block, Index, Sparse, Triangle};
use crate::Result;
use crate::prefetch::prefetch;
use crate::search::context::Context;
use crate::search::graph::Pairs;
use crate::search::source::Rows;
use crate::search::sparse::buffers::counting_sort;

/// How many leads ahead a projection asks for memory.
const LOOK_AHEAD: usize = 12;
/// The room for leads that is cleared at a time, just before it is written.
const SPARE: usize = 256;
/// The marks of a lead that more entries follow than there are bits: any of them may be a partner.
const UNMARKED: u32 = 0;

/// The leads of one block, column by column.
pub struct Leads<I> {
    starts: Vec<u32>,
    leads: Vec<Lead<I>>,
}

#[derive(Clone, Copy, Default)]
struct Lead<I> {
    position: u32,
    /// A bit for each entry after it that is a partner.
    marks: u32,
    row: I,
    /// Counted from the start of the tail.
    column: u16,
}

impl<I: Index> Sparse<I> {
    /// Finds the leads of the *pivots*: the columns with two partners that are frequent with one another.
    pub fn expect_projections(&mut self, pairs: &Pairs, context: &Context<'_>) -> Result<()> {
        let (triangle, tail) = (self.triangle(), self.tail..self.width);
        let mut is_frequent = vec![false; triangle.cells()];
        for column in tail.clone() {
            pairs[column]
                .iter()
                .for_each(|partner| is_frequent[triangle.cell(column, partner.column as usize)] = true);
        }
        let is_pivot = |column: usize| {
            let mut theirs = pairs[column].iter().flat_map(|partner| &pairs[partner.column as usize]);
            theirs.any(|third| is_frequent[triangle.cell(column, third.column as usize)])
        };
        let pivots: Vec<_> = tail.map(|column| is_pivot(column).then(|| triangle.origin(column))).collect();
        if pivots.iter().any(Option::is_some) {
            let find = |at| Ok(Leads::find(&self.blocks[at], triangle, &pivots, &is_frequent));
            self.leads = context.map(self.blocks.len(), 20 * self.entries, find)?;
        }
        Ok(())
    }

    /// Appends the projection on a pivot to `rows`. It may hold columns that were not asked for.
    pub fn follow_leads(&self, pivot: u32, rows: &mut Rows, context: &Context<'_>) -> Result<()> {
        let column = pivot as usize - self.tail;
        for (at, (block, leads)) in self.blocks.iter().zip(&self.leads).enumerate() {
            if let Some(next) = self.leads.get(at + 1) {
                prefetch(next.of(column), 0, (size_of_val(next.of(column)) / 64 + 1).min(32));
            }
            dispatch!(context.simd(), _ => follow(block, leads.of(column), rows));
            context.control.check()?;
        }
        Ok(())
    }
}

impl<I: Index> Leads<I> {
    /// `pivots` has the origin in `is_frequent` of each of the tail's columns that is one.
    #[inline(never)]
    fn find(block: &Block<I>, triangle: Triangle, pivots: &[Option<usize>], is_frequent: &[bool]) -> Self {
        let mut found = Vec::with_capacity(block.entries() + SPARE);
        let mut len = 0;
        for (row, span) in block.rows() {
            let span = triangle.part_of(block, span);
            if found.len() < len + span.len() {
                found.resize(len + span.len() + SPARE, Lead::default());
            }
            let (mut columns, mut position) = (&block.columns[span.clone()], span.start as u32);
            while let [column, later @ ..] = columns
                && later.len() >= 2
            {
                let column = column.at() - triangle.first;
                if let Some(origin) = pivots[column] {
                    let mark = |marks, other: &I| {
                        2 * marks + u32::from(is_frequent[origin.wrapping_add(other.at())])
                    };
                    let is_long = later.len() > u32::BITS as usize;
                    let marks = if is_long { UNMARKED } else { later.iter().rfold(0, mark) };
                    // Every entry is written and only some are kept, as a branch could not be predicted.
                    found[len] = Lead { position, marks, row: I::new(row), column: column as u16 };
                    len += usize::from(is_long | (marks & marks.wrapping_sub(1) != 0));
                }
                (columns, position) = (later, position + 1);
            }
        }
        let mut leads = Vec::new();
        let starts = counting_sort(&found[..len], pivots.len(), |lead| lead.column.into(), &mut leads);
        Self { starts, leads }
    }

    fn of(&self, column: usize) -> &[Lead<I>] {
        &self.leads[self.starts[column] as usize..self.starts[column + 1] as usize]
    }
}

/// Appends the rows of some leads. Its time goes to fetching memory, so it asks for no line more than it needs.
#[inline(always)]
fn follow<I: Index>(block: &Block<I>, leads: &[Lead<I>], into: &mut Rows) {
    let (columns, probabilities) = (&block.columns[..], &block.probabilities[..]);
    let ask_for = |lead: &Lead<I>| {
        let (first, reach) = (lead.position as usize, (u32::BITS - lead.marks.leading_zeros()) as usize);
        [first + 1, first + reach].into_iter().for_each(|at| prefetch(columns, at, 1));
        [first, first + reach / 2, first + reach].into_iter().for_each(|at| prefetch(probabilities, at, 1));
    };
    leads.iter().take(LOOK_AHEAD).for_each(ask_for);
    let all_after = |lead: &Lead<I>| lead.position as usize + 1..block.row(lead.row.into()).end;
    let mut size = 0;
    for lead in leads {
        size += if lead.marks == UNMARKED { all_after(lead).len() } else { lead.marks.count_ones() as usize };
    }
    let (rows, mut len) = (into.weights.len(), into.items.len());
    into.resize(rows + leads.len(), len + size);
    let (items, copies) = (&mut into.items[..len + size], &mut into.probabilities[..len + size]);
    let row_slots = into.offsets[rows + 1..].iter_mut().zip(&mut into.weights[rows..]);
    for ((at, lead), (end, weight)) in leads.iter().enumerate().zip(row_slots) {
        leads.get(at + LOOK_AHEAD).map(ask_for);
        let mut copy = |position: usize| {
            (items[len], copies[len]) = (columns[position].into(), probabilities[position]);
            len += 1;
        };
        let mut marks = lead.marks;
        if marks == UNMARKED {
            all_after(lead).for_each(&mut copy);
        }
        while marks != 0 {
            copy(lead.position as usize + 1 + marks.trailing_zeros() as usize);
            marks &= marks - 1;
        }
        (*end, *weight) = (len, block.weight(lead.row.into()) * probabilities[lead.position as usize]);
    }
}
