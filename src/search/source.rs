//! Weighted rows, from which a table of any layout is built.

use std::ops::Range;

use crate::Database;
use crate::database::probabilities_at;

/// In a map to columns: the item has none.
pub const ABSENT: u32 = u32::MAX;

/// From this length on, the end of a row's loop costs little beside its entries.
const LONG_ROW: usize = 20;

/// Borrowed rows whose items come in any order.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub offsets: &'a [usize],
    pub items: &'a [u32],
    /// As a database stores them.
    probabilities: &'a [f64],
    /// The prefix's probability in each row; none if it is 1 in all.
    pub weights: Option<&'a [f64]>,
}

impl<'a> Source<'a> {
    pub fn of(database: &'a Database) -> Self {
        Self {
            offsets: database.items().offsets(),
            items: bytemuck::cast_slice(database.items().values()),
            probabilities: database.stored_probabilities(),
            weights: None,
        }
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    #[inline]
    pub fn span(&self, row: usize) -> Range<usize> {
        self.offsets[row]..self.offsets[row + 1]
    }

    #[inline]
    pub fn probabilities(&self, row: usize) -> &'a [f64] {
        probabilities_at(self.probabilities, self.span(row))
    }

    #[inline]
    pub fn entries(&self, row: usize) -> impl Iterator<Item = (u32, f64)> + 'a {
        self.items[self.span(row)].iter().copied().zip(self.probabilities(row).iter().copied())
    }

    /// Some entries, whatever their rows.
    #[inline]
    pub fn flat_entries(&self, entries: Range<usize>) -> impl Iterator<Item = (u32, f64)> + 'a {
        let probabilities = self.probabilities;
        let probability = move |at: usize| probabilities.get(at).copied().unwrap_or(1.0);
        self.items[entries.clone()].iter().copied().zip(entries.map(probability))
    }

    /// Cuts some rows into runs of about `entries` entries, and of `most_rows` rows at most.
    pub fn runs(
        self,
        mut rows: Range<usize>,
        entries: usize,
        most_rows: usize,
    ) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let (start, end) = (rows.start, self.offsets[rows.start] + entries);
            rows.start += self.offsets[rows.clone()].partition_point(|&at| at < end).min(most_rows);
            (rows.start > start).then_some(start..rows.start)
        })
    }

    /// Visits each entry of some rows, with the place of its row among them.
    #[inline(always)]
    pub fn for_each_entry(&self, rows: Range<usize>, mut visit: impl FnMut(usize, u32, f64)) {
        let entries = self.offsets[rows.start]..self.offsets[rows.end];
        if entries.len() > LONG_ROW * rows.len() {
            for (place, row) in rows.enumerate() {
                self.entries(row).for_each(|(item, probability)| visit(place, item, probability));
            }
            return;
        }
        // One flat loop, in which there is no end of a row to mispredict.
        let mut steps = vec![0_u32; entries.len() + 1];
        self.offsets[rows.start + 1..=rows.end].iter().for_each(|end| steps[end - entries.start] += 1);
        let mut place = 0;
        for ((item, probability), step) in self.flat_entries(entries).zip(steps) {
            place += step as usize;
            visit(place, item, probability);
        }
    }
}

/// Owned rows, to be read as a [`Source`].
pub struct Rows {
    pub offsets: Vec<usize>,
    pub items: Vec<u32>,
    pub probabilities: Vec<f64>,
    pub weights: Vec<f64>,
}

impl Default for Rows {
    fn default() -> Self {
        Self { offsets: vec![0], items: Vec::new(), probabilities: Vec::new(), weights: Vec::new() }
    }
}

impl Rows {
    /// Cuts the arrays to these sizes, or pads them for the caller to fill.
    pub fn resize(&mut self, rows: usize, entries: usize) {
        self.offsets.resize(rows + 1, 0);
        self.items.resize(entries, 0);
        self.probabilities.resize(entries, 0.0);
        self.weights.resize(rows, 0.0);
    }

    /// Appends a row of `source` under a new weight.
    pub fn copy_row(&mut self, source: Source<'_>, row: usize, weight: f64) {
        self.items.extend_from_slice(&source.items[source.span(row)]);
        self.probabilities.extend_from_slice(source.probabilities(row));
        self.offsets.push(self.items.len());
        self.weights.push(weight);
    }

    pub fn source(&self) -> Source<'_> {
        let Self { offsets, items, probabilities, weights } = self;
        Source { offsets, items, probabilities, weights: Some(weights) }
    }
}
