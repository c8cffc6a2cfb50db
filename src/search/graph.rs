//! Which pairs of a table's columns are frequent, as a matrix of bits.
//!
//! A pair can be frequent under a longer prefix only if it is here. The columns of a very wide table share
//! bits, so a pair may pass that is not frequent; that costs a sum, and never an itemset.

use super::table::Pairs;
use super::walk::Extension;

/// The matrix then takes 2 MB.
const MOST_SIDE: usize = 4096;

pub struct Graph {
    /// The words in a row of the matrix: a power of two.
    words: usize,
    bits: Vec<u64>,
}

impl Graph {
    pub fn new(pairs: &Pairs) -> Self {
        let words = pairs.len().min(MOST_SIDE).div_ceil(64).next_power_of_two();
        let mut graph = Self { words, bits: vec![0; words * pairs.len().min(64 * words)] };
        for (column, partners) in (0..).zip(pairs.iter()) {
            for partner in partners {
                for (a, b) in [(column, partner.column), (partner.column, column)] {
                    let (word, bit) = graph.place(a, b);
                    graph.bits[word] |= bit;
                }
            }
        }
        graph
    }

    /// A test of whether a column is joined to that of any of the `extensions`.
    pub fn joins_any(&self, extensions: &[Extension]) -> impl Fn(u32) -> bool + use<'_> {
        let mut set = [0; MOST_SIDE / 64];
        extensions
            .iter()
            .map(|extension| self.place(0, extension.column))
            .for_each(|(word, bit)| set[word] |= bit);
        move |column| {
            let row = &self.bits[self.place(column, 0).0..][..self.words];
            row.iter().zip(&set).fold(0, |any, (row, set)| any | row & set) != 0
        }
    }

    #[inline(always)]
    fn place(&self, row: u32, column: u32) -> (usize, u64) {
        let folded = |column: u32| column as usize & (64 * self.words - 1);
        (folded(row) * self.words + folded(column) / 64, 1 << (column % 64))
    }
}

/// The pairs of a table's columns that may be frequent.
#[derive(Clone, Copy)]
pub enum Candidates<'a> {
    All,
    /// Those that are in the parent's graph, where the table's columns have these numbers.
    Among(&'a Graph, &'a [u32]),
}

impl Candidates<'_> {
    #[inline(always)]
    pub fn contain(self, a: usize, b: usize) -> bool {
        let Self::Among(graph, columns) = self else { return true };
        let (word, bit) = graph.place(columns[a], columns[b]);
        graph.bits[word] & bit != 0
    }

    pub fn are_all_pairs_of(self, width: usize) -> bool {
        (0..width).all(|later| (0..later).all(|column| self.contain(column, later)))
    }
}
