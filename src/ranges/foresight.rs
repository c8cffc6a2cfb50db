//! Refuses an explosion before the search starts.
//!
//! Take just enough transactions to be frequent: a *witness*. Every set of the items on which they share a window
//! has a pattern. A few witnesses from the longest transactions give a lower bound on the number of patterns,
//! which is close where the transactions are few.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::frame::Source;
use super::tally::Tally;
use super::{KeepRanges, Range};
use crate::Result;
use crate::combinations::subsets;

/// The work doubles with each.
const WITNESSES: usize = 6;

/// The items, rising, on which some transactions share a window, each with the range that they fill.
type Agreement = Vec<(u32, Range)>;

/// Fails if the witnesses alone have too many patterns of these lengths.
pub(super) fn foresee(
    source: &Source<'_>,
    keep: KeepRanges,
    lengths: &RangeInclusive<usize>,
    tally: &Tally<'_>,
) -> Result<()> {
    let (witnesses, mut patterns) = (witnesses(source)?, 0);
    for (at, own) in witnesses.iter().enumerate() {
        // This also keeps each term of the sum below from overflowing.
        tally.admit(subsets(own.len(), lengths.clone()))?;
        // An earlier witness has counted an itemset already if it has it too, or for `All`, if both fit one box.
        let counted = |earlier: &Agreement| match keep {
            KeepRanges::Best => items(earlier),
            KeepRanges::All => items(&agree(source, own, earlier)),
        };
        let counted: Vec<_> = witnesses[..at].iter().map(counted).collect();
        patterns += subsets_outside(&items(own), &counted, lengths);
        tally.admit(patterns)?;
    }
    Ok(())
}

/// Runs of the longest transactions, taken in a ring.
fn witnesses(source: &Source<'_>) -> Result<Vec<Agreement>> {
    let (min_count, mut rows) = (source.settings.min_count, Vec::from_iter(source.rows()));
    if rows.len() < min_count {
        return Ok(Vec::new());
    }
    let needed = min_count + WITNESSES - 1;
    if rows.len() > needed {
        rows.select_nth_unstable_by_key(needed, |row| Reverse(row.len()));
    }
    let alone = |row: usize| -> Agreement {
        rows[row % rows.len()].iter().map(|&(item, value)| (item, Range::point(value))).collect()
    };
    let witness = |first: usize| {
        let mut agreement = alone(first);
        for row in first + 1..first + min_count {
            source.settings.control.check()?;
            if !agreement.is_empty() {
                agreement = agree(source, &agreement, &alone(row));
            }
        }
        Ok(agreement)
    };
    (0..rows.len().min(WITNESSES)).map(witness).collect()
}

/// The agreement of the transactions of two.
fn agree(source: &Source<'_>, one: &Agreement, other: &Agreement) -> Agreement {
    let shared = |&(item, range): &(u32, Range)| {
        let both = range.union(other[other.binary_search_by_key(&item, |&(item, _)| item).ok()?].1);
        (both.upper.0 < source.settings.windows.ceiling(both.lower)).then_some((item, both))
    };
    one.iter().filter_map(shared).collect()
}

fn items(agreement: &Agreement) -> Vec<u32> {
    agreement.iter().map(|&(item, _)| item).collect()
}

/// The number of subsets of `set` with these lengths that lie in none of `others`, by inclusion and exclusion.
fn subsets_outside(set: &[u32], others: &[Vec<u32>], lengths: &RangeInclusive<usize>) -> usize {
    let Some((first, rest)) = others.split_first() else { return subsets(set.len(), lengths.clone()) };
    let shared: Vec<_> = set.iter().copied().filter(|item| first.binary_search(item).is_ok()).collect();
    subsets_outside(set, rest, lengths) - subsets_outside(&shared, rest, lengths)
}
