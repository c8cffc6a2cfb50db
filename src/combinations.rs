//! Counts subsets, so that the size of a result can be known ahead.

use std::ops::RangeInclusive;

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

/// The number of subsets with these sizes, or `usize::MAX` if it is too large to work out.
pub(crate) fn subsets(from: usize, sizes: RangeInclusive<usize>) -> usize {
    let mut sizes = *sizes.start()..=from.min(*sizes.end());
    sizes.try_fold(0usize, |sum, size| sum.checked_add(choose(from, size))).unwrap_or(usize::MAX)
}

/// The size of the largest set that has no more than `limit` subsets of 1 to `max_len` elements.
pub(crate) fn largest_set(max_len: usize, limit: usize) -> usize {
    let fits = |size: usize| subsets(size, 1..=max_len) <= limit;
    (0..u32::BITS).rev().fold(0, |size, bit| if fits(size | 1 << bit) { size | 1 << bit } else { size })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subsets_are_counted_until_they_overflow() {
        assert_eq!([subsets(70, 1..=3), subsets(70, 69..=99), subsets(3, 4..=9)], [57_225, 71, 0]);
        assert_eq!(subsets(70, 1..=usize::MAX), usize::MAX);
    }

    #[test]
    fn the_largest_set_may_have_exactly_the_limit() {
        assert_eq!([largest_set(usize::MAX, 1023), largest_set(usize::MAX, 1022)], [10, 9]);
        assert_eq!([largest_set(3, 57_225), largest_set(3, 57_224), largest_set(1, 5)], [70, 69, 5]);
    }
}
