//! The crate's tests from outside, in one program so that they link once.

mod apriori;
mod counting;
mod database;
mod distribution;
mod input;
mod muf;
mod oracle;
mod ranges;
mod rules;
mod search;
