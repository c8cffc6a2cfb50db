//! Copies of the tens of millions of rows that a result may have. They can be cancelled, and they take their
//! room at once, since growing a long array needs twice the memory and cannot be interrupted.

use crate::{Control, Lists, Result};

/// How many values are copied between two looks for cancellation.
const STRIDE: usize = 1 << 14;

/// Collects values, with room for as many as there may be.
pub(crate) fn collect<T>(mut values: impl Iterator<Item = T>, control: &Control) -> Result<Vec<T>> {
    let mut all = Vec::with_capacity(values.size_hint().1.unwrap_or(0));
    loop {
        control.check()?;
        let full = all.len() + STRIDE;
        all.extend(values.by_ref().take(STRIDE));
        if all.len() < full {
            return Ok(all);
        }
    }
}

/// No lists yet, but room for this many, with this many values in all.
pub(crate) fn lists_with_room<T>(lists: usize, values: usize) -> Lists<T> {
    let mut offsets = Vec::with_capacity(lists + 1);
    offsets.push(0);
    Lists::from_parts(offsets, Vec::with_capacity(values))
}

/// Copies lists end to end. It goes through them twice.
pub(crate) fn collect_lists<'a, T: Copy + 'a>(
    lists: impl Iterator<Item = &'a [T]> + Clone,
    control: &Control,
) -> Result<Lists<T>> {
    let mut total = 0;
    let ends = lists.clone().map(|list| {
        total += list.len();
        total
    });
    let offsets = collect(std::iter::once(0).chain(ends), control)?;
    let mut values = Vec::with_capacity(total);
    for list in lists {
        control.check()?;
        values.extend_from_slice(list);
    }
    Ok(Lists::from_parts(offsets, values))
}

/// The values at some positions.
pub(crate) fn pick<T: Copy>(values: &[T], positions: &[usize], control: &Control) -> Result<Vec<T>> {
    collect(positions.iter().map(|&at| values[at]), control)
}

/// The lists at some positions.
pub(crate) fn pick_lists<T: Copy>(
    lists: &Lists<T>,
    positions: &[usize],
    control: &Control,
) -> Result<Lists<T>> {
    collect_lists(positions.iter().map(|&at| &lists[at]), control)
}
