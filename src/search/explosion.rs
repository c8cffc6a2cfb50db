//! A quick lower bound on the size of a result, from the few longest rows.
//!
//! Rows that share some items give each itemset of those at least the count of as many rows of the items'
//! geometric means. That count is a sum of logarithms, so a knapsack table counts the frequent ones, by length,
//! without listing any.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use crate::combinations::subsets;
use crate::constraints::Constraints;
use crate::{Database, Threshold};

const MOST_ROWS: usize = 16;
/// The likeliest items that are counted.
const MOST_ITEMS: usize = 128;
/// The steps in which logarithms are rounded up.
const STEPS: usize = 1024;

/// Whether more than `limit` itemsets are sure to be frequent and to keep to the constraints.
pub fn is_sure_past(
    limit: usize,
    database: &Database,
    threshold: Threshold,
    constraints: &Constraints,
) -> bool {
    if threshold.value() > MOST_ROWS as f64 || !constraints.include.is_empty() {
        return false;
    }
    let mut long: Vec<_> =
        database.rows().filter(|row| row.items.len() > limit.max(1).ilog2() as usize).collect();
    long.sort_by_key(|row| Reverse(row.items.len()));
    let items = long.first().map_or(&[][..], |row| row.items).iter();
    // The items of all rows so far, each with the sum of its negated logarithms.
    let mut shared: Vec<_> = items
        .filter(|&&item| constraints.may_extend(item) && !constraints.is_exclusive(item))
        .map(|item| (item, 0.0))
        .collect();
    (1..=MOST_ROWS).zip(long).any(|(rows, row)| {
        shared.retain_mut(|(item, cost)| {
            row.items.binary_search(item).map(|at| *cost -= row.probabilities[at].ln()).is_ok()
        });
        let costs = shared.iter().map(|(_, cost)| cost / rows as f64).collect();
        let budget = (rows as f64).ln() - threshold.value().ln();
        budget >= 0.0 && affords_more(limit, costs, budget, &constraints.lengths)
    })
}

/// Whether more than `limit` subsets with these `lengths` cost no more than `budget`.
fn affords_more(limit: usize, mut costs: Vec<f64>, budget: f64, lengths: &RangeInclusive<usize>) -> bool {
    costs.sort_by(f64::total_cmp);
    costs.truncate(costs.partition_point(|&cost| cost <= budget).min(MOST_ITEMS));
    let mut spent = 0.0;
    let affordable = costs.iter().take_while(|&cost| {
        spent += cost;
        spent <= budget
    });
    let lengths = *lengths.start()..=affordable.count().min(*lengths.end());
    if subsets(costs.len(), lengths.clone()) <= limit {
        return false;
    }
    // The number of subsets of each length and cost.
    let mut ways = vec![[0.0_f64; STEPS + 1]; lengths.end() + 1];
    ways[0][0] = 1.0;
    for cost in costs {
        let steps = if cost == 0.0 { 0 } else { (cost / budget * STEPS as f64).ceil() as usize };
        for length in (1..ways.len()).rev() {
            let (shorter, longer) = ways.split_at_mut(length);
            longer[0][steps..].iter_mut().zip(&shorter[length - 1]).for_each(|(ways, more)| *ways += more);
        }
    }
    ways[lengths].as_flattened().iter().sum::<f64>() > limit as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Control, ItemId, Query};

    #[test]
    fn it_never_overcounts_and_comes_close_for_one_row() {
        let mut random = fastrand::Rng::with_seed(0);
        for case in 0..60 {
            let (rows, is_tied) = (1 + case % 3, case % 2 == 0);
            let mut probability =
                || if is_tied { [0.5, 1.0][random.usize(..2)] } else { 0.4 + 0.6 * random.f64() };
            let mut row = |_| Vec::from_iter((0..13).map(|item| (ItemId(item), probability())));
            let database = Database::from_rows((0..rows).map(&mut row)).unwrap();
            let threshold = Threshold::count(if is_tied { 0.125 } else { 0.1 }).unwrap();
            let query =
                Query { min_len: Some(1 + case % 5), max_len: Some(5 + case % 7), ..Query::new(threshold) };
            let found = crate::mine(&database, &query, &Control::default()).unwrap().len();
            let constraints = Constraints::new(&query, &database).unwrap();
            assert!(!is_sure_past(found, &database, threshold, &constraints));
            assert!(rows > 1 || is_tied || is_sure_past(found * 9 / 10, &database, threshold, &constraints));
        }
    }
}
