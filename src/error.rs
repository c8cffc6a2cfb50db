//! What can go wrong, in words meant for the user.

use crate::ItemId;
use crate::control::MOST_ROWS;

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call gave no result. A call never gives part of one.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Data or options that make no sense.
    #[error("{0}")]
    Input(String),
    /// A probability outside `[0, 1]`.
    #[error("row {row}, item {item}: {value} is not a probability between 0 and 1")]
    #[allow(missing_docs)]
    Probability { row: usize, item: ItemId, value: f64 },
    /// An item repeated in a transaction, under [`Duplicates::Error`](crate::Duplicates::Error).
    #[error("row {row}: item {item} is repeated")]
    #[allow(missing_docs)]
    Repeated { row: usize, item: ItemId },
    /// The result would pass [`Control::limit`](crate::Control::limit).
    #[error("more than {limit} {what}: {advice}{}", if *.limit < MOST_ROWS { ", or raise limit" } else { "" })]
    Limit {
        /// The limit that was passed.
        limit: usize,
        /// What there were too many of, in the plural.
        what: &'static str,
        /// Which options would give fewer.
        advice: &'static str,
    },
    /// [`Control::cancel`](crate::Control::cancel) was called.
    #[error("cancelled")]
    Cancelled,
    /// The system would not start the worker threads.
    #[error("cannot start threads: {0}")]
    Threads(String),
}

/// Returns an [`Error::Input`] with the formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Input(format!($($message)+)));
        }
    };
}
pub(crate) use require;
