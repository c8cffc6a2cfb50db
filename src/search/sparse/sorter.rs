//! Sorts a row by column with no branch on its values: each entry's place is the number of columns below it.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::Index;

/// The columns that are compared at once.
const LANES: usize = 16;
/// How far past the end of a row its columns are read.
pub const OVERREACH: usize = 2 * LANES;

/// One row, and where it goes.
pub struct Unsorted<'a, I> {
    /// They run on past the row.
    pub columns: &'a [u32],
    pub probabilities: &'a [f64],
    pub into: (&'a mut [I], &'a mut [f64]),
}

pub struct RowSorter {
    marks: Vec<u64>,
    marks_before: Vec<u32>,
    entries: Vec<(u32, f64)>,
}

impl RowSorter {
    pub fn new(width: usize) -> Self {
        let words = width.div_ceil(64);
        Self { marks: vec![0; words], marks_before: vec![0; words], entries: Vec::new() }
    }

    #[inline(always)]
    pub fn sort<S: Simd, I: Index>(&mut self, simd: S, row: Unsorted<'_, I>) {
        match row.probabilities.len().div_ceil(LANES) {
            0 | 1 => by_comparing::<S, I, 1>(simd, row),
            2 => by_comparing::<S, I, 2>(simd, row),
            _ => self.by_marking(row),
        }
    }

    /// Marks the columns of a long row in a bitmap, and counts the marks before each.
    #[inline(always)]
    fn by_marking<I: Index>(&mut self, row: Unsorted<'_, I>) {
        let entries = row.columns.iter().copied().zip(row.probabilities.iter().copied());
        let (columns, probabilities) = row.into;
        let (marks, marks_before) = (&mut self.marks[..], &mut self.marks_before[..]);
        if marks.len() > 12 * entries.len() {
            // The bitmap would be nearly all gaps.
            self.entries.clear();
            self.entries.extend(entries);
            self.entries.sort_unstable_by_key(|&(column, _)| column);
            for (at, &(column, probability)) in self.entries.iter().enumerate() {
                (columns[at], probabilities[at]) = (I::new(column), probability);
            }
            return;
        }
        marks.fill(0);
        for (column, _) in entries.clone() {
            marks[column as usize / 64] |= 1 << (column % 64);
        }
        let mut total = 0;
        for (word, before) in marks.iter().zip(marks_before.iter_mut()) {
            *before = total;
            total += word.count_ones();
        }
        for (column, probability) in entries {
            let (word, below) = (column as usize / 64, (1 << (column % 64)) - 1);
            let at = (marks_before[word] + (marks[word] & below).count_ones()) as usize;
            (columns[at], probabilities[at]) = (I::new(column), probability);
        }
    }
}

/// Compares each column of a short row with all at once.
#[inline(always)]
fn by_comparing<S: Simd, I: Index, const VECTORS: usize>(simd: S, row: Unsorted<'_, I>) {
    let mut all = [u32x16::splat(simd, 0); VECTORS];
    for (vector, columns) in all.iter_mut().zip(row.columns[..VECTORS * LANES].chunks_exact(LANES)) {
        *vector = u32x16::from_slice(simd, columns);
    }
    let (in_row, (columns, probabilities)) = ((1 << row.probabilities.len()) - 1, row.into);
    for (&column, &probability) in row.columns.iter().zip(row.probabilities) {
        let at = (below(&all, column) & in_row).count_ones() as usize;
        (columns[at], probabilities[at]) = (I::new(column), probability);
    }
}

/// A bit for each lane that is below `column`.
#[inline(always)]
fn below<S: Simd>(vectors: &[u32x16<S>], column: u32) -> u64 {
    let mut bits = 0;
    for vector in vectors.iter().rev() {
        bits = bits << LANES | vector.simd_lt(column).to_bitmask();
    }
    bits
}
