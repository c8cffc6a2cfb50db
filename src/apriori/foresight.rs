//! Refuses an explosion before any level is built.
//!
//! An itemset that is frequent in a few of the transactions is frequent in all of them. Counting those depth
//! first stores nothing, and takes a small part of the time that the levels would take to reach the limit.

use std::cmp::Reverse;

use super::Run;
use crate::combinations::largest_set;
use crate::{Error, Result};

/// How many of the longest transactions are looked at.
const SAMPLE: usize = 16;
/// The count gives up after trying this many itemsets for each that the limit allows.
const TRIES_PER_ITEMSET: usize = 16;

/// An itemset's probability in each transaction of the sample.
type Column = [f64; SAMPLE];

/// Fails if the longest transactions alone hold too many frequent itemsets.
pub fn foresee(run: &Run<'_>) -> Result<()> {
    if !run.control.is_limited() || !run.threshold.is_met_by(SAMPLE as f64) {
        return Ok(());
    }
    refuse_past(run.control.interim_limit(), run)
}

fn refuse_past(limit: usize, run: &Run<'_>) -> Result<()> {
    let columns = sample(run);
    let mut census = Census {
        run,
        columns: &columns,
        highest: std::array::from_fn(|row| columns.iter().map(|column| column[row]).fold(0.0, f64::max)),
        candidates: (0..columns.len()).collect(),
        longest: largest_set(run.max_len, limit),
        limit,
        found: 0,
        tries_left: TRIES_PER_ITEMSET * limit,
    };
    census.extend(&[1.0; SAMPLE], 0, 0)
}

/// The column of each frequent item.
fn sample(run: &Run<'_>) -> Vec<Column> {
    let mut rows: Vec<usize> = (0..run.database.len()).collect();
    if rows.len() > SAMPLE {
        rows.select_nth_unstable_by_key(SAMPLE, |&row| Reverse(run.database.items()[row].len()));
    }
    let (mut columns, mut buffer) = (vec![[0.0; SAMPLE]; run.ranking.len()], Vec::new());
    for (at, &row) in rows.iter().take(SAMPLE).enumerate() {
        for &mut (rank, probability) in run.ranking.entries(run.database.row(row), &mut buffer) {
            columns[rank.index()][at] = probability;
        }
    }
    columns
}

struct Census<'a> {
    run: &'a Run<'a>,
    columns: &'a [Column],
    /// The highest probability in each transaction.
    highest: Column,
    /// A stack of the items that extend each prefix of the current itemset.
    candidates: Vec<usize>,
    /// A longer itemset has too many subsets, which also bounds the depth of the search.
    longest: usize,
    limit: usize,
    found: usize,
    tries_left: usize,
}

impl Census<'_> {
    /// Counts the frequent itemsets that add candidates from `first` on to a prefix of `len` items.
    fn extend(&mut self, prefix: &Column, len: usize, first: usize) -> Result<()> {
        let (run, columns, end) = (self.run, self.columns, self.candidates.len());
        let times = |other: &Column| -> Column { std::array::from_fn(|row| prefix[row] * other[row]) };
        if !run.threshold.is_met_by(sum(times(&self.highest))) {
            return Ok(());
        }
        self.tries_left = self.tries_left.saturating_sub(end - first);
        for at in first..end {
            let item = self.candidates[at];
            if run.threshold.is_met_by(sum(times(&columns[item]))) {
                self.candidates.push(item);
            }
        }
        let partners = end..self.candidates.len();
        self.found += partners.len();
        if self.found > self.limit || (!partners.is_empty() && len >= self.longest) {
            return Err(Error::Limit { limit: self.limit, what: "itemsets", advice: run.advice(1) });
        }
        run.control.check()?;
        for at in partners.start + 1..partners.end {
            if len + 1 < run.max_len && self.tries_left > 0 {
                self.extend(&times(&columns[self.candidates[at - 1]]), len + 1, at)?;
            }
        }
        self.candidates.truncate(end);
        Ok(())
    }
}

/// Adds by halves, which the processor does in vectors.
#[inline(always)]
fn sum(mut column: Column) -> f64 {
    for half in (0..SAMPLE.ilog2()).rev().map(|power| 1 << power) {
        (0..half).for_each(|row| column[row] += column[row + half]);
    }
    column[0]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Control, Database, ItemId, Query, Threshold, UApriori};

    #[test]
    fn it_allows_exactly_the_limit_and_is_exact_for_few_transactions() {
        let (mut random, control) = (fastrand::Rng::with_seed(0), Control::default());
        let options = UApriori::default();
        for (rows, least, max_len) in
            [(1, 1e-9, None), (3, 0.1, None), (SAMPLE, 0.5, Some(4)), (40, 1.0, None)]
        {
            let mut row = || Vec::from_iter((0..12).map(|item| (ItemId(item), 0.3 + 0.7 * random.f64())));
            let database = Database::from_rows((0..rows).map(|_| row())).unwrap();
            let threshold = Threshold::count(least).unwrap();
            let query = Query { max_len, ..Query::new(threshold) };
            let found = crate::mine(&database, &query, &control).unwrap().len();
            let run = Run::new(&options, &database, threshold, max_len, &control);
            assert_eq!(refuse_past(found, &run), Ok(()));
            assert_eq!(refuse_past(found - 1, &run).is_err(), rows <= SAMPLE);
        }
    }
}
