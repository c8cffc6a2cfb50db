//! Which pairs of a table's columns are frequent, and what that tells the tables below it.
//!
//! A pair can be frequent under a longer prefix only if it is here. In the matrix, the columns of a very
//! wide table share bits, so a pair may pass that is not frequent; that costs a sum, and never an itemset.

use crate::Lists;

/// The matrix then takes 2 MB.
const MOST_SIDE: usize = 4096;

/// A column, with the count of some itemset once the column has joined it.
#[derive(Debug, Clone, Copy)]
pub struct Partner {
    pub column: u32,
    pub count: f64,
}

/// For each column, the later columns with which it is frequent.
pub type Pairs = Lists<Partner>;

/// The same, as a matrix of bits.
pub struct Graph {
    /// The words in a row of the matrix: a power of two.
    words: usize,
    bits: Vec<u64>,
}

impl Graph {
    pub fn new(pairs: &Pairs) -> Self {
        let words = pairs.len().min(MOST_SIDE).div_ceil(64).next_power_of_two();
        let mut bits = vec![0; words * pairs.len().min(64 * words)];
        for (column, partners) in (0..).zip(pairs.iter()) {
            for partner in partners {
                for (a, b) in [(column, partner.column), (partner.column, column)] {
                    bits[row_start(a, words) + word(b, words)] |= bit(b);
                }
            }
        }
        Self { words, bits }
    }

    /// The ones among some columns that are joined to another of them, in their order.
    pub fn joined(&self, columns: impl ExactSizeIterator<Item = u32> + Clone) -> Vec<u32> {
        if columns.len() < 2 {
            return Vec::new();
        }
        let mut set = [0; MOST_SIDE / 64];
        columns.clone().for_each(|column| set[word(column, self.words)] |= bit(column));
        let is_joined =
            |&column: &u32| self.row(column).iter().zip(&set).fold(0, |any, (row, set)| any | row & set) != 0;
        columns.filter(is_joined).collect()
    }

    #[inline(always)]
    fn row(&self, column: u32) -> &[u64] {
        &self.bits[row_start(column, self.words)..][..self.words]
    }
}

#[inline(always)]
fn row_start(column: u32, words: usize) -> usize {
    (column as usize & (64 * words - 1)) * words
}

#[inline(always)]
fn word(column: u32, words: usize) -> usize {
    (column as usize / 64) & (words - 1)
}

#[inline(always)]
fn bit(column: u32) -> u64 {
    1 << (column % 64)
}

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

/// The pairs of a table's columns that may be frequent.
#[derive(Clone, Copy)]
pub enum Candidates<'a> {
    All,
    /// Those that are in the parent's graph, where the table's columns have these numbers.
    Among(&'a Graph, &'a [u32]),
}

impl<'a> Candidates<'a> {
    /// A test of whether a column makes a candidate with this one.
    #[inline(always)]
    pub fn of(self, column: usize) -> impl Fn(usize) -> bool + 'a {
        let known = match self {
            Self::All => None,
            Self::Among(graph, columns) => Some((graph.row(columns[column]), columns)),
        };
        move |other| {
            known.is_none_or(|(row, columns)| row[word(columns[other], row.len())] & bit(columns[other]) != 0)
        }
    }

    pub fn are_all_pairs_of(self, width: usize) -> bool {
        (0..width).all(|column| (0..column).all(self.of(column)))
    }
}
