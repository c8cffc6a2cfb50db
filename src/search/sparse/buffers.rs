//! Filling the flat arrays that sparse tables are made of.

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
    let mut starts = starts_to_fill(values.iter().map(&key), keys);
    sorted.resize(values.len(), T::default());
    for value in values {
        let next = &mut starts[key(value) + 1];
        sorted[*next as usize] = value.clone();
        *next += 1;
    }
    starts
}

/// Where the values of each key go, one place up. Filling in the values leaves each start in its own place.
pub fn starts_to_fill(keys_of_values: impl Iterator<Item = usize>, keys: usize) -> Vec<u32> {
    let mut starts = vec![0; keys + 2];
    keys_of_values.for_each(|key| starts[key + 2] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    starts
}
