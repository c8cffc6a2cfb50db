//! Sets of transactions, with a bit for each.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

const LINE_WORDS: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u64; LINE_WORDS]);

/// The words of one or more sets. Each set fills whole cache lines, so that no vector straddles two.
#[derive(Clone, Default)]
pub(super) struct Bits(Vec<Line>);

impl Bits {
    /// The length of a set of this many transactions.
    pub fn words_for(rows: usize) -> usize {
        rows.div_ceil(64).next_multiple_of(LINE_WORDS)
    }

    pub fn zeros(words: usize) -> Self {
        Self(vec![Line::zeroed(); words / LINE_WORDS])
    }

    /// Adds zeros, if it has fewer words than this.
    #[inline]
    pub fn grow(&mut self, words: usize) {
        if self.len() < words {
            self.0.resize(words / LINE_WORDS, Line::zeroed());
        }
    }
}

impl Deref for Bits {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Bits {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

#[inline(always)]
pub(super) fn contains(set: &[u64], row: u32) -> bool {
    set[row as usize / 64] >> (row % 64) & 1 == 1
}

#[inline(always)]
pub(super) fn insert(set: &mut [u64], row: u32) {
    set[row as usize / 64] |= 1 << (row % 64);
}

/// Returns whether the transaction was in the set.
#[inline(always)]
pub(super) fn remove(set: &mut [u64], row: u32) -> bool {
    let was_there = contains(set, row);
    set[row as usize / 64] &= !(1 << (row % 64));
    was_there
}

/// The transactions of a set, rising.
pub(super) fn members(set: &[u64]) -> impl Iterator<Item = u32> {
    (0..).zip(set).filter(|(_, word)| **word != 0).flat_map(|(index, &word)| {
        let rests =
            std::iter::successors(Some(word), |rest| Some(rest & (rest - 1)).filter(|&rest| rest != 0));
        rests.map(move |rest| index * 64 + rest.trailing_zeros())
    })
}

/// Writes `words` to a set, and returns its size. Call it inside a `dispatch!`.
#[inline(always)]
pub(super) fn assign(set: &mut [u64], words: impl Iterator<Item = u64>) -> usize {
    let mut size = 0;
    for (slot, word) in set.iter_mut().zip(words) {
        *slot = word;
        size += word.count_ones() as usize;
    }
    size
}
