//! Counts subsets, so that the size of a result can be known ahead.

/// The binomial coefficient, or `usize::MAX` if it is too large to work out.
#[inline]
pub(crate) fn choose(from: usize, take: usize) -> usize {
    let take = take.min(from - take);
    let mut ways = if take == 0 { 1 } else { from };
    for step in 1..take {
        let Some(product) = ways.checked_mul(from - step) else { return usize::MAX };
        ways = product / (step + 1);
    }
    ways
}
