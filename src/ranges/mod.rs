//! Range patterns, such as `fever[0.7-0.9] cough[0.4-0.5]`: at which likelihoods items go together.
//!
//! A pattern's count is the number of transactions that hold each of its items with a probability in the
//! item's closed range (Definition 4 of Wang and Ng).
//!
//! The complete miner is two searches, one inside the other. `itemsets` walks the itemsets depth-first, and
//! for each `boxes` finds the ranges, among the transactions of a `frame`.

mod axis;
mod bits;
mod boxes;
mod columns;
mod foresight;
mod frame;
mod itemsets;
mod label;
mod mine;
mod patterns;
mod recount;
mod tally;
mod windows;

pub use label::{Label, Millionths, Range, RangeLimits};
pub use mine::{KeepRanges, RangeQuery, mine_ranges};
pub use patterns::{Evolution, RangePatterns};
pub use recount::count_ranges;
