//! The front of the itemset miners: it checks a query, and applies the options that a miner leaves to it.

use crate::condense::condense;
use crate::constraints::Constraints;
use crate::distribution::{keep_probable, least_expected_count};
use crate::error::require;
use crate::search::{ADVICE, Engine, Job};
use crate::{Control, Database, Itemsets, Keep, Query, Result, Threshold};

/// Finds the itemsets of `database` that `query` asks for, in the row order.
pub fn mine(database: &Database, query: &Query, control: &Control) -> Result<Itemsets> {
    Engine::default().mine(database, query, control)
}

impl Engine {
    /// Like [`mine`], with this engine's choices.
    pub fn mine(self, database: &Database, query: &Query, control: &Control) -> Result<Itemsets> {
        let (constraints, threshold) = (Constraints::new(query, database)?, least_count(query)?);
        let is_final = query.keep == Keep::All && query.min_probability.is_none();
        // A frequent superset may be improbable, but a perfect extension never changes a probability.
        let keep = if query.keep == Keep::Maximal && query.min_probability.is_some() {
            Keep::Closed
        } else {
            query.keep
        };
        let job = Job { engine: self, constraints: &constraints, keep, is_final, control };
        control.in_pool(database.entry_count(), || {
            let found = job.run(database, threshold, query.top_k.filter(|_| is_final))?;
            finish(found, database, query, control)
        })
    }
}

/// Answers `query` with a `miner` that knows only a threshold and a greatest length.
pub(crate) fn mine_with(
    database: &Database,
    query: &Query,
    control: &Control,
    miner: impl FnOnce(Threshold, Option<usize>) -> Result<Itemsets> + Send,
) -> Result<Itemsets> {
    let (constraints, threshold) = (Constraints::new(query, database)?, least_count(query)?);
    require!(query.threshold.is_some(), "top_k with this algorithm needs min_support or min_count too");
    control.in_pool(database.entry_count(), || {
        let found = miner(threshold, query.max_len)?;
        let found = found.filter(|found, at| constraints.allow(&found.items[at]), control)?;
        finish(found.sorted(control)?, database, query, control)
    })
}

/// The expected count below which no itemset can be in the result.
fn least_count(query: &Query) -> Result<Threshold> {
    require!(query.top_k != Some(0), "top_k must be at least 1");
    let Some(threshold) = query.threshold else {
        require!(query.top_k.is_some(), "give min_support, min_count or top_k");
        require!(query.keep == Keep::All, "top_k with keep needs min_support or min_count too");
        require!(
            query.min_probability.is_none(),
            "top_k with min_probability needs min_support or min_count too"
        );
        return Ok(Threshold::POSITIVE);
    };
    let Some(share) = query.min_probability else { return Ok(threshold) };
    require!(share > 0.0 && share <= 1.0, "min_probability must be above 0 and at most 1, not {share}");
    Ok(least_expected_count(threshold, share))
}

/// Applies the options that judge a whole result.
fn finish(mut found: Itemsets, database: &Database, query: &Query, control: &Control) -> Result<Itemsets> {
    if let Some((threshold, share)) = query.threshold.zip(query.min_probability) {
        found = keep_probable(database, found, threshold, share, control)?;
    }
    found = condense(found, query.keep, control)?;
    if let Some(k) = query.top_k.filter(|&k| k < found.len()) {
        found = found.take(0..k, control)?;
    }
    control.admit(found.len(), "itemsets", ADVICE)?;
    Ok(found)
}
