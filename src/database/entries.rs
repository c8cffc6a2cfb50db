//! Rows as they were given, on their way to the invariant of a database.

use super::{Duplicates, ItemId, ItemStats};
use crate::error::require;
use crate::lists::starts_to_fill;
use crate::{Error, Result};

/// Compressed sparse rows, whose offsets are sound.
#[derive(Debug)]
pub struct Entries {
    pub offsets: Vec<usize>,
    pub items: Vec<ItemId>,
    /// One for each item, or none if all are 1.
    pub probabilities: Vec<f64>,
    pub item_count: usize,
}

impl Entries {
    /// From entries in any order: entry `e` belongs to row `rows[e]`, which is below `row_count`.
    pub fn grouped(
        rows: &[u32],
        items: &[ItemId],
        probabilities: &[f64],
        (row_count, item_count): (usize, usize),
    ) -> Self {
        if rows.is_sorted() {
            let mut offsets = vec![0; row_count + 1];
            (1..).zip(rows).for_each(|(end, &row)| offsets[row as usize + 1] = end);
            (1..=row_count).for_each(|row| offsets[row] = offsets[row].max(offsets[row - 1]));
            return Self {
                offsets,
                items: items.to_vec(),
                probabilities: probabilities.to_vec(),
                item_count,
            };
        }
        let mut offsets: Vec<usize> = starts_to_fill(rows.iter().map(|&row| row as usize), row_count);
        let (mut grouped_items, mut grouped) = (bytemuck::zeroed_vec(rows.len()), vec![0.0; rows.len()]);
        for ((&row, &item), &probability) in rows.iter().zip(items).zip(probabilities) {
            let next = &mut offsets[row as usize + 1];
            (grouped_items[*next], grouped[*next]) = (item, probability);
            *next += 1;
        }
        offsets.pop();
        Self { offsets, items: grouped_items, probabilities: grouped, item_count }
    }

    /// Checks the rows, sorts them, drops their zeros and merges their repeats.
    pub fn tidy(&mut self, duplicates: Duplicates) -> Result<()> {
        if !self.is_tidy() {
            self.tidy_each_row(duplicates)?;
        }
        // In chunks, so that the loop vectorises and yet ends early.
        if self.probabilities.chunks(1024).all(|chunk| chunk.iter().fold(true, |all, &p| all & (p == 1.0))) {
            self.probabilities.clear();
        }
        self.items.shrink_to_fit();
        self.probabilities.shrink_to_fit();
        Ok(())
    }

    /// The items may fail to rise only where a row starts. The loops run over all rows at once and have no
    /// early exit, so that they vectorise.
    fn is_tidy(&self) -> bool {
        let Self { offsets, items, probabilities, item_count } = self;
        let falls = items.windows(2).filter(|pair| pair[0] >= pair[1]).count();
        let later_rows = offsets.windows(2).filter(|ends| 0 < ends[0] && ends[0] < ends[1]);
        falls == later_rows.filter(|ends| items[ends[0] - 1] >= items[ends[0]]).count()
            && items.iter().fold(true, |known, item| known & (item.0 < *item_count as u32))
            && probabilities.iter().fold(true, |valid, &p| valid & (p > 0.0) & (p <= 1.0))
    }

    fn tidy_each_row(&mut self, duplicates: Duplicates) -> Result<()> {
        let Self { offsets, items, probabilities, item_count } = self;
        // Each item above its place in the row, as plain integers sort much faster than pairs.
        let (mut keys, mut given) = (Vec::<u64>::new(), Vec::new());
        let (mut start, mut kept) = (0, 0);
        for (row, end) in offsets[1..].iter_mut().enumerate() {
            require!(
                *end - start <= u32::MAX as usize,
                "row {row} is past the limit of {} entries",
                u32::MAX
            );
            probabilities.get(start..*end).unwrap_or_default().clone_into(&mut given);
            let value_at = |place: u32| given.get(place as usize).copied().unwrap_or(1.0);
            keys.clear();
            for (place, &item) in (0..).zip(&items[start..*end]) {
                let value = value_at(place);
                require!(
                    item.index() < *item_count,
                    "row {row}: item id {item} is past the {item_count} items"
                );
                if !(0.0..=1.0).contains(&value) {
                    return Err(Error::Probability { row, item, value });
                }
                keys.extend((value > 0.0).then_some(u64::from(item.0) << 32 | u64::from(place)));
            }
            keys.sort_unstable();
            for sightings in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
                let item = ItemId((sightings[0] >> 32) as u32);
                let merge = |merged: f64, &repeat: &u64| match duplicates {
                    Duplicates::Max => Ok(merged.max(value_at(repeat as u32))),
                    Duplicates::NoisyOr => Ok(merged + (1.0 - merged) * value_at(repeat as u32)),
                    Duplicates::Error => Err(Error::Repeated { row, item }),
                };
                let merged = sightings[1..].iter().try_fold(value_at(sightings[0] as u32), merge)?;
                items[kept] = item;
                if let Some(probability) = probabilities.get_mut(kept) {
                    *probability = merged;
                }
                kept += 1;
            }
            (start, *end) = (*end, kept);
        }
        items.truncate(kept);
        probabilities.truncate(kept);
        Ok(())
    }

    /// A summary of each item, by id.
    pub fn stats(&self) -> Vec<ItemStats> {
        if self.probabilities.is_empty() {
            let mut rows = vec![0_u32; self.item_count];
            self.items.iter().for_each(|item| rows[item.index()] += 1);
            let certain = |rows: u32| ItemStats {
                count: rows.into(),
                max: rows.min(1).into(),
                rows,
                uncertain_rows: 0,
            };
            return rows.into_iter().map(certain).collect();
        }
        let mut all = vec![ItemStats::default(); self.item_count];
        for (item, &probability) in self.items.iter().zip(&self.probabilities) {
            let stats = &mut all[item.index()];
            stats.count += probability;
            stats.max = if probability > stats.max { probability } else { stats.max };
            stats.rows += 1;
            stats.uncertain_rows += u32::from(probability < 1.0);
        }
        all
    }
}
