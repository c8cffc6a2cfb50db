//! A parallel sort that can be cancelled, for the tens of millions of rows that a result may have.

use std::cmp::Ordering;

use crate::{Control, Result};

/// A piece this long is sorted within a few milliseconds.
const PIECE: usize = 1 << 15;

/// Sorts by halving at the median, and looks for cancellation between the steps. Call it inside a pool.
pub(crate) fn sort_by<T: Send>(
    values: &mut [T],
    compare: &(impl Fn(&T, &T) -> Ordering + Sync),
    control: &Control,
) -> Result<()> {
    control.check()?;
    if values.len() <= PIECE {
        values.sort_unstable_by(compare);
        return Ok(());
    }
    let (low, _, high) = values.select_nth_unstable_by(values.len() / 2, compare);
    let (low, high) = rayon::join(|| sort_by(low, compare, control), || sort_by(high, compare, control));
    low.and(high)
}
