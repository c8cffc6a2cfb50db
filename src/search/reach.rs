//! Whether a branch can hold a frequent itemset that is long enough for `min_len`.
//!
//! No `length` columns count more than each row's best `length` together do. Without this bound, a search for
//! long itemsets would wander through all the short ones.

use crate::Threshold;

/// Below this length, the pair sums settle it nearly as soon.
pub const LEAST_LENGTH: usize = 4;

pub struct Reach {
    length: usize,
    threshold: Threshold,
    bound: f64,
    row: Vec<f64>,
}

impl Reach {
    pub fn new(length: usize, threshold: Threshold) -> Self {
        Self { length, threshold, bound: 0.0, row: Vec::new() }
    }

    /// Adds a row to the bound, and says whether that is frequent yet.
    pub fn is_met_with(&mut self, weight: f64, probabilities: impl ExactSizeIterator<Item = f64>) -> bool {
        if weight > 0.0 && probabilities.len() >= self.length {
            self.row.clear();
            self.row.extend(probabilities);
            self.row.select_nth_unstable_by(self.length - 1, |a, b| b.total_cmp(a));
            self.bound += weight * self.row[..self.length].iter().product::<f64>();
        }
        self.threshold.is_met_by(self.bound)
    }
}
