//! All pair sums of a sparse table. Each column walks its rows and adds into one array of sums.
//!
//! Columns are taken a band at a time, so that a block is used many times while it is in cache, and
//! memory does not grow with the square of the width.

use std::mem::take;
use std::ops::Range;
use std::sync::Mutex;

use super::{Entry, Sparse};
use crate::Result;
use crate::search::table::{Context, Pairs, Partner};

/// The most sums that a band holds at a time.
const BAND_SUMS: usize = 1 << 20;
/// Enough bands to keep threads busy. The sums do not depend on it.
const BANDS_PER_THREAD: usize = 6;

impl Sparse {
    pub fn pairs(&self, context: &Context<'_>) -> Result<Pairs> {
        let work = 20 * self.entries;
        let wanted = if self.blocks.len() > 1 { BANDS_PER_THREAD * rayon::current_num_threads() } else { 1 };
        let band_width = self.width.div_ceil(wanted).min((BAND_SUMS / self.width).max(64));
        // Arrays of sums go back all zero, as clearing one may cost far more than a band's work.
        let spare = Mutex::new(Vec::new());
        context.pairs_by_band(self.width.div_ceil(band_width), work, |band| {
            let columns = band * band_width..self.width.min((band + 1) * band_width);
            // Within a single block there is nothing to gain from holding several columns' sums.
            let at_once =
                if self.blocks.len() > 1 { (BAND_SUMS / self.width).clamp(1, band_width) } else { 1 };
            let reused = spare.lock().map_or(None, |mut spare| spare.pop());
            let mut sums = reused.unwrap_or_else(|| vec![0.0; at_once * self.width]);
            let mut pairs = Pairs::default();
            for first in columns.clone().step_by(at_once) {
                self.add_pairs(first..columns.end.min(first + at_once), &mut sums, &mut pairs, context)?;
            }
            if let Ok(mut spare) = spare.lock() {
                spare.push(sums);
            }
            Ok(pairs)
        })
    }

    fn add_pairs(
        &self,
        columns: Range<usize>,
        sums: &mut [f64],
        pairs: &mut Pairs,
        context: &Context<'_>,
    ) -> Result<()> {
        for block in &self.blocks {
            context.control.check()?;
            for (column, sums) in columns.clone().zip(sums.chunks_exact_mut(self.width)) {
                block.for_each_suffix(column as u32, |weight, later| add(sums, weight, later));
            }
        }
        let mut partners = Vec::new();
        let row_length =
            self.entries / self.blocks.iter().map(|block| block.weights.len()).sum::<usize>().max(1);
        for (column, sums) in
            (columns.start as u32..columns.end as u32).zip(sums.chunks_exact_mut(self.width))
        {
            let mut collect = |partner: u32| {
                let count = take(&mut sums[partner as usize]);
                if context.threshold.is_met_by(count) {
                    partners.push(Partner { column: partner, count });
                }
            };
            // Walking the rows again is the shorter way to the sums of a column with few of them.
            if self.height(column) * (20 + row_length) < self.width - column as usize {
                for block in &self.blocks {
                    block.for_each_suffix(column, |_, later| {
                        later.iter().for_each(|entry| collect(entry.column))
                    });
                }
            } else {
                (column + 1..self.width as u32).for_each(collect);
            }
            pairs.push(partners.drain(..));
        }
        Ok(())
    }
}

#[inline(always)]
fn add(sums: &mut [f64], weight: f64, entries: &[Entry]) {
    for entry in entries {
        // SAFETY: `sums` has a place for each of the table's columns, and `Block::build` numbers an entry's
        // column from `0..width`.
        unsafe { *sums.get_unchecked_mut(entry.column as usize) += weight * entry.probability };
    }
}
