//! Range patterns, such as `fever[0.7-0.9] cough[0.4-0.5]`: at which likelihoods items go together.
//!
//! A pattern's count is the number of transactions that hold each of its items with a probability in the
//! item's closed range (Definition 4 of Wang and Ng).

mod columns;
mod label;
mod patterns;
mod recount;

pub use label::{Label, Millionths, Range, RangeLimits};
pub use patterns::{Evolution, RangePatterns};
pub use recount::count_ranges;
