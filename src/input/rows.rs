//! Collects transactions entry by entry, then numbers their items in the natural order of the names.

use std::mem::replace;

use super::{Name, Vocabulary, natural_order};
use crate::database::Entries;
use crate::lists::check_offsets;
use crate::{Database, Duplicates, ItemId, Result};

/// Transactions as they were read, with ids in the order of first sight.
#[derive(Debug, Default)]
pub struct NamedRows {
    /// Where the ids come from.
    pub vocabulary: Vocabulary,
    /// For each row, the line or the position that it came from.
    pub origins: Vec<usize>,
    ends: Vec<usize>,
    items: Vec<ItemId>,
    /// Stops at the last entry that was given a probability: certain data never touch it.
    probabilities: Vec<f64>,
}

/// Transactions with their final ids, not yet checked.
#[derive(Debug)]
pub struct NumberedRows(Entries);

impl NamedRows {
    /// Adds a certain item to the current row.
    #[inline]
    pub fn push_certain(&mut self, item: ItemId) {
        self.items.push(item);
    }

    /// Adds an item to the current row.
    #[inline]
    pub fn push(&mut self, item: ItemId, probability: f64) {
        self.probabilities.resize(self.items.len(), 1.0);
        self.probabilities.push(probability);
        self.items.push(item);
    }

    /// Ends the current row.
    #[inline]
    pub fn end_row(&mut self, origin: usize) {
        self.ends.push(self.items.len());
        self.origins.push(origin);
    }

    /// The rows with their final ids, and the names by those ids.
    pub fn number_items(mut self) -> (NumberedRows, Vec<Name>) {
        let mut seen = self.vocabulary.names;
        let order = natural_order(&seen);
        let mut final_ids = vec![ItemId(0); order.len()];
        for (id, &position) in order.iter().enumerate() {
            final_ids[position] = ItemId(id as u32);
        }
        self.items.iter_mut().for_each(|item| *item = final_ids[item.index()]);
        if !self.probabilities.is_empty() {
            self.probabilities.resize(self.items.len(), 1.0);
        }
        self.ends.insert(0, 0);
        let rows = Entries {
            offsets: self.ends,
            items: self.items,
            probabilities: self.probabilities,
            item_count: order.len(),
        };
        (
            NumberedRows(rows),
            order.iter().map(|&position| replace(&mut seen[position], Name::Integer(0))).collect(),
        )
    }
}

impl NumberedRows {
    /// Checks and stores the rows.
    pub fn into_database(self, duplicates: Duplicates) -> Result<Database> {
        check_offsets(&self.0.offsets, self.0.items.len())?;
        Database::new(self.0, duplicates)
    }
}
