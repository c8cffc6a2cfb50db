//! Weighted rows, from which a table of any layout is built.

use std::ops::Range;

use crate::Database;

/// In a map to columns: the item has none.
pub const ABSENT: u32 = u32::MAX;

/// Borrowed rows whose items come in any order.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub offsets: &'a [usize],
    pub items: &'a [u32],
    pub probabilities: &'a [f64],
    /// The prefix's probability in each row; none if it is 1 in all.
    pub weights: Option<&'a [f64]>,
}

impl<'a> Source<'a> {
    pub fn of(database: &'a Database) -> Self {
        Self {
            offsets: database.items().offsets(),
            items: bytemuck::cast_slice(database.items().values()),
            probabilities: database.probabilities(),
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
    pub fn entries(&self, row: usize) -> impl Iterator<Item = (u32, f64)> + 'a {
        let span = self.span(row);
        self.items[span.clone()].iter().copied().zip(self.probabilities[span].iter().copied())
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
    pub fn clear(&mut self) {
        self.offsets.truncate(1);
        self.items.clear();
        self.probabilities.clear();
        self.weights.clear();
    }

    /// Appends a row of `source` under a new weight.
    pub fn copy_row(&mut self, source: Source<'_>, row: usize, weight: f64) {
        self.items.extend_from_slice(&source.items[source.span(row)]);
        self.probabilities.extend_from_slice(&source.probabilities[source.span(row)]);
        self.offsets.push(self.items.len());
        self.weights.push(weight);
    }

    pub fn source(&self) -> Source<'_> {
        let Self { offsets, items, probabilities, weights } = self;
        Source { offsets, items, probabilities, weights: Some(weights) }
    }
}
