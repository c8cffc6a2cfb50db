//! Filling the flat arrays that sparse tables are made of.

use crate::lists::starts_to_fill;

/// A buffer of at least this length.
#[inline]
pub fn grown<T: Copy>(buffer: &mut Vec<T>, len: usize, fill: T) -> &mut [T] {
    if buffer.len() < len {
        buffer.resize(len, fill);
    }
    buffer
}

/// Puts values into `sorted` by a key below `keys`, and returns where each key starts, and then the end.
pub fn counting_sort<T: Clone + Default>(
    values: &[T],
    keys: usize,
    key: impl Fn(&T) -> usize,
    sorted: &mut Vec<T>,
) -> Vec<u32> {
    let mut starts: Vec<u32> = starts_to_fill(values.iter().map(&key), keys);
    sorted.resize(values.len(), T::default());
    for value in values {
        let next = &mut starts[key(value) + 1];
        sorted[*next as usize] = value.clone();
        *next += 1;
    }
    starts
}
