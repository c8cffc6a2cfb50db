//! The windows `[g, g + width]`, for each multiple `g` of a step. Each range of a pattern lies in one.
//!
//! Invariant: every probability lies in some window.

use std::ops::Range;

use super::Millionths;
use super::columns::{Entry, rank};

#[derive(Debug, Clone, Copy)]
pub(super) struct Windows {
    width: u32,
    step: u32,
}

impl Windows {
    /// Without a step, or with one that would leave gaps, a window starts at every millionth.
    pub fn new(width: Millionths, step: Option<Millionths>) -> Self {
        Self { width: width.0, step: step.filter(|&step| step <= width).map_or(1, |step| step.0.max(1)) }
    }

    /// The start of the last window that holds a value.
    #[inline]
    fn last_start(self, value: Millionths) -> u32 {
        value.0 - value.0 % self.step
    }

    /// The least value that shares a window with this one: the start of the first that holds it.
    #[inline]
    pub fn floor(self, value: Millionths) -> u32 {
        value.0.saturating_sub(self.width).next_multiple_of(self.step)
    }

    /// The least value that is too high to share a window with this one.
    #[inline]
    pub fn ceiling(self, value: Millionths) -> u32 {
        self.last_start(value) + self.width + 1
    }

    /// The values that lie in just the same windows as this one.
    pub fn cell(self, value: Millionths) -> Range<u32> {
        let (first, last) = (self.floor(value), self.last_start(value));
        let above_earlier = first.checked_sub(self.step).map_or(0, |earlier| earlier + self.width + 1);
        last.max(above_earlier)..(last + self.step).min(first + self.width + 1)
    }

    /// Halves the windows between two values that share none. Returns the least value above all windows of
    /// the lower half, and the start of the upper half.
    #[inline]
    pub fn halve(self, least: Millionths, greatest: Millionths) -> (u32, u32) {
        let middle = self.last_start(Millionths((self.last_start(least) + self.floor(greatest)) / 2));
        (middle + self.width + 1, middle + self.step)
    }

    /// The stretches of a column that fill a window, less any that lies within another.
    pub fn stretches(self, column: &[Entry]) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        std::iter::from_fn(move || {
            // The first window that holds a new entry, moved up as far as loses none.
            let start = rank(&column[..end], self.floor(column.get(end)?.value));
            end += rank(&column[end..], self.ceiling(column[start].value));
            Some(start..end)
        })
    }
}
