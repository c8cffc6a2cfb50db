//! Association rules: each way to split a pattern into an antecedent and a consequent.
//!
//! A pattern is a set of labels, of which nothing is known but how to hash and compare them. So itemsets and
//! range patterns share all of this.
//!
//! Invariant: the rules depend on the patterns' counts and the data alone, never on which subsets of the patterns
//! happen to be among them. Those that are missing are counted.

mod foresight;
mod peaks;
mod redundancy;
mod rule;
mod search;
mod subsets;

use std::hash::Hash;

pub use self::peaks::Peaks;
pub use self::rule::{Rule, Rules, Supports};
pub(crate) use self::search::RuleSearch;
use crate::error::require;
use crate::{Control, Database, ItemId, Itemsets, Label, Lists, RangePatterns, Result, count, count_ranges};

const ADVICE: &str = "raise min_confidence, set max_consequent_len, mine with a smaller max_len";

/// What patterns are made of.
pub(crate) trait Element: Copy + Eq + Hash + Send + Sync {}
impl<L: Copy + Eq + Hash + Send + Sync> Element for L {}

/// What to do with a rule that another makes *redundant*: one with the same consequent, a part of its
/// antecedent, and at least its confidence.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Redundant {
    /// Return it.
    #[default]
    Keep,
    /// Leave it out.
    Drop,
}

/// Which rules the caller wants. The default is all of them.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct RuleQuery {
    /// The least confidence.
    pub min_confidence: f64,
    /// The least lift.
    pub min_lift: f64,
    /// The most labels in a consequent.
    pub max_consequent_len: Option<usize>,
    /// Whether to return redundant rules.
    pub redundant: Redundant,
}

impl RuleQuery {
    fn longest_consequent(&self) -> usize {
        self.max_consequent_len.unwrap_or(usize::MAX)
    }

    fn check(&self) -> Result<()> {
        let Self { min_confidence, min_lift, .. } = *self;
        require!(
            (0.0..=1.0).contains(&min_confidence),
            "min_confidence must be a fraction from 0 to 1, not {min_confidence}"
        );
        require!(min_lift >= 0.0, "min_lift must be at least 0, not {min_lift}");
        require!(self.max_consequent_len != Some(0), "max_consequent_len must be at least 1");
        Ok(())
    }
}

/// The rules of itemsets that were mined from `database`, in the order of the itemsets.
///
/// ```
/// use ufmine::{Control, Database, ItemId, Query, RuleQuery, Threshold};
///
/// let (fever, cough, control) = (ItemId(0), ItemId(1), Control::default());
/// let patients = Database::from_rows([[(fever, 0.5), (cough, 1.0)], [(fever, 0.0), (cough, 1.0)]])?;
/// let found = ufmine::mine(&patients, &Query::new(Threshold::count(0.5)?), &control)?;
///
/// let query = RuleQuery { min_confidence: 0.9, ..RuleQuery::default() };
/// let rules = ufmine::rules(&patients, &found, &query, &control)?;
///
/// let sides: Vec<_> = rules.iter().map(|rule| (rule.antecedent, rule.consequent)).collect();
/// assert_eq!(sides, [(&[fever][..], &[cough][..])]);
/// assert_eq!(rules.get(0).supports.confidence(), 1.0);
/// # Ok::<(), ufmine::Error>(())
/// ```
pub fn rules(
    database: &Database,
    found: &Itemsets,
    query: &RuleQuery,
    control: &Control,
) -> Result<Rules<ItemId>> {
    let count = |missing: &_| count(database, missing, control);
    generate(database, &found.items, &found.counts, query, control, count)
}

/// The rules of range patterns that were mined from `database`, in the order of the patterns.
pub fn range_rules(
    database: &Database,
    found: &RangePatterns,
    query: &RuleQuery,
    control: &Control,
) -> Result<Rules<Label>> {
    let floats = |counts: &[u32]| counts.iter().copied().map(f64::from).collect::<Vec<_>>();
    let count = |missing: &_| Ok(floats(&count_ranges(database, missing, control)?));
    generate(database, &found.labels, &floats(&found.counts), query, control, count)
}

fn generate<L: Element>(
    database: &Database,
    patterns: &Lists<L>,
    counts: &[f64],
    query: &RuleQuery,
    control: &Control,
    count: impl Fn(&Lists<L>) -> Result<Vec<f64>> + Sync,
) -> Result<Rules<L>> {
    control.in_pool(database.entry_count() + patterns.values().len(), || {
        let mut search = RuleSearch::new(patterns.clone(), counts, database.len(), query, control)?;
        while let Some(missing) = search.advance(control)? {
            search.learn(&count(&missing)?)?;
        }
        search.finish(control)
    })
}
