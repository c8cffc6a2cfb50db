//! A block's columns turned back into rows, for a prefix with so many partners that it reads its rows once for
//! all of them.
//!
//! Invariant: within a row the columns fall, so a prefix's possible partners come first.

use super::columns::{Block, Place};
use super::product::Product;
use crate::prefetch::prefetch;

/// How many rows ahead to start fetching.
const LOOK_AHEAD: usize = 8;

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Entry {
    column: u32,
    value: f64,
}

pub struct Rows {
    starts: Vec<usize>,
    /// Each row ends with an entry of column 0.
    entries: Vec<Entry>,
}

impl Rows {
    pub fn of(block: &Block) -> Self {
        let mut starts = vec![1; block.len()];
        for_each_entry(block, |row, _| starts[row] += 1);
        let total = starts.iter_mut().fold(0, |start, len| start + std::mem::replace(len, start));
        let (mut entries, mut next) = (vec![Entry::default(); total], starts.clone());
        for_each_entry(block, |row, entry| {
            entries[next[row]] = entry;
            next[row] += 1;
        });
        Self { starts, entries }
    }

    /// Adds some rows, each times its weight, to the sums of the columns `after` one.
    #[inline(always)]
    pub fn add(&self, places: &[Place], weights: &[f64], after: u32, sums: &mut [f64]) {
        // The cache lines in half a row, which is about what is read of each.
        let lines = size_of_val(&self.entries[..]) / self.starts.len() / 128 + 2;
        let start = |place: &Place| self.starts[usize::from(*place)];
        for (at, (place, weight)) in places.iter().zip(weights).enumerate() {
            if let Some(ahead) = places.get(at + LOOK_AHEAD) {
                prefetch(&self.entries, start(ahead), lines);
            }
            for &Entry { column, value } in &self.entries[start(place)..] {
                if column <= after {
                    break;
                }
                sums[column as usize] += weight * value;
            }
        }
    }
}

/// Visits each entry with its row, from the last column to the first.
fn for_each_entry(block: &Block, mut visit: impl FnMut(usize, Entry)) {
    let mut product = Product::default();
    for column in (0..block.width() as u32).rev() {
        product.copy(block.column(column));
        let (places, values) = product.list();
        places.iter().zip(values).for_each(|(&place, &value)| visit(place.into(), Entry { column, value }));
    }
}
