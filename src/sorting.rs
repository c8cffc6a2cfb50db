//! A parallel sort that can be cancelled, for the tens of millions of rows that a result may have.

use std::cmp::Ordering;

use crate::{Control, Result};

/// A piece this long is split within a fraction of a millisecond.
const PIECE: usize = 1 << 14;
/// So few values are not worth a second thread.
const UNSHARED: usize = 1 << 11;
const SAMPLE: usize = 127;

/// A quicksort that splits at a sample's median, and looks for cancellation all the while.
/// Call it inside a pool.
pub(crate) fn sort_by<T: Send>(
    values: &mut [T],
    compare: &(impl Fn(&T, &T) -> Ordering + Sync),
    control: &Control,
) -> Result<()> {
    control.check()?;
    if values.len() <= UNSHARED {
        values.sort_unstable_by(compare);
        return Ok(());
    }
    let mut sample: [usize; SAMPLE] = std::array::from_fn(|at| at * (values.len() / SAMPLE));
    let median = *sample.select_nth_unstable_by(SAMPLE / 2, |&a, &b| compare(&values[a], &values[b])).1;
    values.swap(0, median);
    let (pivot, rest) = values.split_at_mut(1);
    let below = move_to_front(rest, |value| compare(value, &pivot[0]).is_lt(), control)?;
    // A lopsided split means many values equal to the pivot, and those need no more sorting.
    let is_lopsided = below < rest.len() / 4;
    let unsplit = if is_lopsided { &mut rest[below..] } else { &mut [] };
    let equal = move_to_front(unsplit, |value| compare(value, &pivot[0]).is_eq(), control)?;
    values.swap(0, below);
    let (low, high) = values.split_at_mut(below);
    let high = &mut high[1 + equal..];
    let (low, high) = rayon::join(|| sort_by(low, compare, control), || sort_by(high, compare, control));
    low.and(high)
}

/// Moves the values that pass a test to the front, and returns their number.
fn move_to_front<T>(values: &mut [T], passes: impl Fn(&T) -> bool, control: &Control) -> Result<usize> {
    let mut moved = 0;
    for start in (0..values.len()).step_by(PIECE) {
        control.check()?;
        for at in start..values.len().min(start + PIECE) {
            let is_moved = passes(&values[at]);
            values.swap(moved, at);
            moved += usize::from(is_moved);
        }
    }
    Ok(moved)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_equals_the_standard_sort_however_many_values_tie() {
        let (mut random, control) = (fastrand::Rng::with_seed(0), Control::default());
        for distinct in [1, 2, 50, u32::MAX] {
            let mut values: Vec<u32> = (0..5 * PIECE).map(|_| random.u32(..distinct)).collect();
            let mut expected = values.clone();
            expected.sort_unstable();
            control.in_pool(values.len(), || sort_by(&mut values, &u32::cmp, &control)).unwrap();
            assert_eq!(values, expected);
        }
    }
}
