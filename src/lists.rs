//! Many short lists in two flat arrays, laid out as Arrow lays out a list column.

use std::ops::{AddAssign, Index, Range};

/// A sequence of lists, stored end to end.
#[derive(Debug, Clone, PartialEq)]
pub struct Lists<T> {
    offsets: Vec<usize>,
    values: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { offsets: vec![0], values: Vec::new() }
    }
}

impl<T> Lists<T> {
    /// Takes arrays whose offsets start at 0, never fall, and end at the number of values.
    pub(crate) fn from_parts(offsets: Vec<usize>, values: Vec<T>) -> Self {
        debug_assert!(offsets[0] == 0 && offsets.is_sorted() && offsets.last() == Some(&values.len()));
        Self { offsets, values }
    }

    /// Like `from_parts`, for arrays that come from outside.
    pub fn try_from_parts(offsets: Vec<usize>, values: Vec<T>) -> crate::Result<Self> {
        check_offsets(&offsets, values.len())?;
        Ok(Self { offsets, values })
    }

    /// Appends one list.
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.push_with(|values| values.extend(list));
    }

    /// Appends one list, which `fill` adds to the end of all values.
    #[inline]
    pub(crate) fn push_with(&mut self, fill: impl FnOnce(&mut Vec<T>)) {
        fill(&mut self.values);
        self.offsets.push(self.values.len());
    }

    /// The number of lists.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there is no list.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where a list lies in [`values`](Self::values).
    #[inline]
    pub fn span(&self, index: usize) -> Range<usize> {
        self.offsets[index]..self.offsets[index + 1]
    }

    /// The lists in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + DoubleEndedIterator + Clone {
        self.offsets.windows(2).map(|ends| &self.values[ends[0]..ends[1]])
    }

    /// Where each list starts, and then where the last one ends.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// All lists, end to end.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The offsets and the values.
    pub fn into_parts(self) -> (Vec<usize>, Vec<T>) {
        (self.offsets, self.values)
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, index: usize) -> &[T] {
        &self.values[self.span(index)]
    }
}

impl<T, List: IntoIterator<Item = T>> FromIterator<List> for Lists<T> {
    fn from_iter<I: IntoIterator<Item = List>>(lists: I) -> Self {
        let mut all = Self::default();
        lists.into_iter().for_each(|list| all.push(list));
        all
    }
}

/// For a counting sort: where the values of each key go, one place up. Filling in the values leaves each start in
/// its own place, followed by the end, twice.
pub(crate) fn starts_to_fill<N: Copy + From<u8> + AddAssign>(
    keys_of_values: impl Iterator<Item = usize>,
    keys: usize,
) -> Vec<N> {
    let (mut starts, mut total) = (vec![N::from(0); keys + 2], N::from(0));
    keys_of_values.for_each(|key| starts[key + 2] += N::from(1));
    for start in &mut starts {
        total += *start;
        *start = total;
    }
    starts
}

/// Checks that `offsets` cut an array of `entries` values into lists.
pub(crate) fn check_offsets(offsets: &[usize], entries: usize) -> crate::Result<()> {
    use crate::error::require;
    require!(offsets.first() == Some(&0), "offsets must start at 0");
    for (row, ends) in offsets.windows(2).enumerate() {
        require!(ends[0] <= ends[1], "offsets go backwards at row {row}: {} then {}", ends[0], ends[1]);
    }
    let end = offsets[offsets.len() - 1];
    require!(end == entries, "offsets end at {end}, but there are {entries} entries");
    Ok(())
}
