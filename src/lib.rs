//! Exact frequent patterns in uncertain data, where each item of a transaction is present only with
//! some probability.
//!
//! An itemset's *count* is its expected support: over all transactions, the sum of the product of its
//! items' probabilities.
//!
//! ```
//! use ufmine::{Control, Database, ItemId, Query, Threshold};
//!
//! let (fever, cough) = (ItemId(0), ItemId(1));
//! let patients = Database::from_rows([[(fever, 0.9), (cough, 0.8)], [(fever, 0.4), (cough, 0.7)]])?;
//!
//! let found = ufmine::mine(&patients, &Query::new(Threshold::count(1.0)?), &Control::default())?;
//!
//! let itemsets: Vec<_> = found.iter().map(|(items, _count)| items).collect();
//! assert_eq!(itemsets, [&[cough][..], &[fever], &[fever, cough]]);
//! # Ok::<(), ufmine::Error>(())
//! ```

pub mod apriori;
mod combinations;
mod condense;
mod constraints;
mod control;
mod copying;
mod counting;
mod database;
mod distribution;
mod error;
pub mod input;
mod itemsets;
mod lists;
mod mine;
pub mod muf;
mod prefetch;
mod query;
mod ranges;
mod rules;
mod search;
mod sorting;
mod threshold;

#[cfg(feature = "python")]
mod python;

pub use apriori::UApriori;
pub use control::{Control, DEFAULT_LIMIT, Progress};
pub use counting::count;
pub use database::{Database, Duplicates, ItemId, ItemStats, Row};
pub use distribution::{Spread, spreads, support_distribution};
pub use error::{Error, Result};
pub use itemsets::Itemsets;
pub use lists::Lists;
pub use mine::mine;
pub use query::{Keep, Query};
pub use ranges::{
    Evolution, KeepRanges, Label, Millionths, Range, RangeLimits, RangePatterns, RangeQuery, count_ranges,
    mine_ranges,
};
pub use rules::{Peaks, Redundant, Rule, RuleQuery, Rules, Supports, range_rules, rules};
pub use search::{Engine, Layout};
pub use threshold::Threshold;
