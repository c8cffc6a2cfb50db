//! The front of the complete range miner.

use fearless_simd::Level;

use super::boxes::Settings;
use super::foresight::foresee;
use super::frame::Source;
use super::itemsets::Walk;
use super::tally::Tally;
use super::windows::Windows;
use super::{Millionths, RangeLimits, RangePatterns};
use crate::error::require;
use crate::{Control, Database, Result, Threshold};

/// The most labels that are stored while the result may yet pass the limit: 360 MB of them.
const LABEL_BUDGET: usize = 30_000_000;

/// Which of an itemset's range patterns to return.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum KeepRanges {
    /// The one with the most transactions; of several, the first in the row order.
    #[default]
    Best,
    /// Each one whose transactions are not all among those of another.
    All,
}

/// The options of [`mine_ranges`].
#[derive(Debug, Clone, PartialEq)]
pub struct RangeQuery {
    /// The least count.
    pub threshold: Threshold,
    /// The widest range, and the least probability that counts.
    pub limits: RangeLimits,
    /// The distance between the starts of two windows. With `None`, or a step above the width, which would
    /// leave gaps, a window starts at each distinct probability.
    pub step: Option<f64>,
    /// Which patterns of each itemset to return.
    pub keep: KeepRanges,
    /// The fewest items in a pattern, at most [`MAX_MIN_LEN`](Self::MAX_MIN_LEN).
    pub min_len: Option<usize>,
    /// The most items in a pattern.
    pub max_len: Option<usize>,
}

impl RangeQuery {
    /// The highest `min_len`. It bounds the depth of the search, since patterns much longer than `min_len`
    /// have more subsets than any result can hold.
    pub const MAX_MIN_LEN: usize = 500;

    /// The best pattern of each itemset, with a step of 0.05.
    pub fn new(threshold: Threshold, limits: RangeLimits) -> Self {
        Self { threshold, limits, step: Some(0.05), keep: KeepRanges::Best, min_len: None, max_len: None }
    }
}

/// Finds every itemset that is frequent within one window of probabilities for each of its items, and returns
/// its patterns in the row order. A pattern's ranges end at probabilities that its transactions really have.
///
/// ```
/// use ufmine::{Control, Database, ItemId, RangeLimits, RangeQuery, Threshold};
///
/// let (fever, cough) = (ItemId(0), ItemId(1));
/// let patients = [(0.9, 0.4), (0.7, 0.5), (0.2, 0.9)].map(|(f, c)| [(fever, f), (cough, c)]);
/// let query = RangeQuery::new(Threshold::count(2.0)?, RangeLimits::new(0.3, 0.1)?);
///
/// let found = ufmine::mine_ranges(&Database::from_rows(patients)?, &query, &Control::default())?;
///
/// let (labels, count) = found.iter().last().unwrap();
/// assert_eq!(format!("{} {}: {count}", labels[0], labels[1]), "0[0.7-0.9] 1[0.4-0.5]: 2");
/// # Ok::<(), ufmine::Error>(())
/// ```
pub fn mine_ranges(database: &Database, query: &RangeQuery, control: &Control) -> Result<RangePatterns> {
    mine_within(LABEL_BUDGET, database, query, control)
}

fn mine_within(
    budget: usize,
    database: &Database,
    query: &RangeQuery,
    control: &Control,
) -> Result<RangePatterns> {
    let &RangeQuery { threshold, limits, step, keep, .. } = query;
    let (min_len, max_len) = (query.min_len.unwrap_or(1).max(1), query.max_len.unwrap_or(usize::MAX));
    require!(min_len <= max_len, "min_len ({min_len}) is above max_len ({max_len})");
    require!(
        min_len <= RangeQuery::MAX_MIN_LEN,
        "min_len {min_len} is past the limit of {}",
        RangeQuery::MAX_MIN_LEN
    );
    if let Some(step) = step {
        require!(step > 0.0 && step <= 1.0, "step must be above 0 and at most 1, not {step}");
    }
    let windows = Windows::new(limits.max_width, step.map(Millionths::of));
    let settings = Settings { windows, min_count: threshold.whole(), level: Level::new(), control };
    let advice = match keep {
        KeepRanges::Best => "raise min_support, min_count or ignore_below, lower max_width or max_len",
        KeepRanges::All => "raise min_support, min_count or step, lower max_len, use keep=\"best\"",
    };

    control.in_pool(database.entry_count(), || {
        control.begin("preparing", 0);
        let source = Source::new(database, limits, settings)?;
        let whole = source.whole()?;
        let mut budget = if control.is_limited() { budget } else { usize::MAX };
        loop {
            let tally = Tally::new(control, advice, std::mem::replace(&mut budget, usize::MAX));
            foresee(&source, keep, &(min_len..=max_len), &tally)?;
            Walk { source: &source, tally: &tally, keep, min_len, max_len }.run(&whole)?;
            if let Some(found) = tally.into_patterns()? {
                return RangePatterns { ignored: limits.ignored(database), ..found }.sorted(control);
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ItemId;

    #[test]
    fn a_result_past_the_budget_is_mined_again() {
        let database = Database::from_rows([(0..8).map(|item| (ItemId(item), 0.5))]).unwrap();
        let query = RangeQuery::new(Threshold::POSITIVE, RangeLimits::new(0.3, 0.1).unwrap());
        let within = |budget| mine_within(budget, &database, &query, &Control::default()).unwrap();
        assert_eq!(within(10).len(), 255);
        assert_eq!(within(10), within(LABEL_BUDGET));
    }
}
