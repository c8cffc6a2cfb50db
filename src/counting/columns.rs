//! The columns of the items that are needed, in blocks of rows. Each is stored in the form that suits it.
//!
//! Invariant: columns are numbered from the rarest item to the commonest, but the dense ones come last. So a
//! path that starts with a dense column has only dense columns.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::rows::Rows;
use crate::{Control, Database, ItemId, Result};

/// A row's number within its block.
pub type Place = u16;
/// Dense columns are padded with zeros to whole vectors of this many values.
pub const LANES: usize = 8;

/// The entries that a block should hold: about what the second level of cache has room for.
const BLOCK_ENTRIES: usize = 1 << 17;
const BLOCK_ROWS: Range<usize> = 1 << 10..1 << 15;
/// An uncertain item in one row of this many is stored with its zeros.
const DENSE_GAP: usize = 4;
/// An item in one row of this many is worth a bit for each row.
const BITS_GAP: usize = 256;
const UNUSED: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Rare,
    Indexed,
    Certain,
    Dense,
}

/// One item's probabilities in one block.
#[derive(Clone, Copy)]
pub enum Column<'a> {
    /// The rows that hold the item, and its probability in each.
    Rare(&'a [Place], &'a [f64]),
    /// The same, with a bit for each row, and for each word of bits the number of ones before it.
    Indexed { places: &'a [Place], values: &'a [f64], bits: &'a [u64], ranks: &'a [Place] },
    /// A bit for each row, of an item whose probabilities are all 1.
    Certain(&'a [u64]),
    /// A probability for each row.
    Dense(&'a [f64]),
}

/// Which items get a column, and in which form. Column 0 is empty, and stands for items that are not there.
pub struct Layout<'a> {
    database: &'a Database,
    /// The mean number of needed entries in a row.
    row_len: usize,
    columns: Vec<u32>,
    forms: Vec<Form>,
    block_rows: usize,
}

impl<'a> Layout<'a> {
    pub fn new(database: &'a Database, needed: &[ItemId], control: &Control) -> Result<Self> {
        let stats = database.item_stats();
        let mut columns = vec![UNUSED; stats.len()];
        let mut items = Vec::new();
        for item in needed {
            control.check()?;
            if let Some(column @ &mut UNUSED) = columns.get_mut(item.index()) {
                *column = 0;
                items.push(item.index());
            }
        }
        let form = |item: usize| {
            let fills = |gap: usize| stats[item].rows as usize * gap >= database.len();
            match () {
                () if !fills(BITS_GAP) => Form::Rare,
                () if stats[item].uncertain_rows == 0 => Form::Certain,
                () if fills(DENSE_GAP) => Form::Dense,
                () => Form::Indexed,
            }
        };
        items.sort_unstable_by_key(|&item| (form(item) == Form::Dense, stats[item].rows, item));
        for (column, &item) in (1..).zip(&items) {
            columns[item] = column;
        }
        let stored = |&item: &usize| match form(item) {
            Form::Certain => database.len() / 64,
            Form::Dense => database.len(),
            // A sparse column is read only here and there, and a longer block spreads the cost of each visit.
            Form::Rare | Form::Indexed => stats[item].rows as usize / 8,
        };
        let blocks = items.iter().map(stored).sum::<usize>() / BLOCK_ENTRIES.max(items.len()) + 1;
        let block_rows = database.len().div_ceil(blocks).clamp(BLOCK_ROWS.start, BLOCK_ROWS.end);
        let forms = [Form::Rare].into_iter().chain(items.iter().map(|&item| form(item))).collect();
        let row_len =
            items.iter().map(|&item| stats[item].rows as usize).sum::<usize>() / database.len().max(1);
        Ok(Self { database, row_len, columns, forms, block_rows: block_rows.next_multiple_of(64) })
    }

    /// The number of columns.
    pub fn len(&self) -> usize {
        self.forms.len()
    }

    #[inline]
    pub fn column_of(&self, item: ItemId) -> u32 {
        self.columns.get(item.index()).copied().unwrap_or(0)
    }

    pub fn blocks(&self, control: &Control) -> Result<Vec<Block>> {
        let database = self.database;
        let starts = (0..database.len()).into_par_iter().step_by(self.block_rows);
        let rows = starts.map(|start| start..database.len().min(start + self.block_rows));
        rows.map(|rows| control.check().map(|()| Block::new(self, rows))).collect()
    }
}

/// Where a column lies in the arrays of its block.
struct Extent {
    form: Form,
    /// In the values, and for a sparse column also in the places.
    entries: Range<usize>,
    /// In the bits and the ranks.
    first_word: usize,
}

/// The columns of some consecutive rows.
pub struct Block {
    rows: usize,
    row_len: usize,
    extents: Vec<Extent>,
    places: Vec<Place>,
    values: Vec<f64>,
    bits: Vec<u64>,
    ranks: Vec<Place>,
    by_row: OnceLock<Rows>,
}

impl Block {
    fn new(layout: &Layout<'_>, rows: Range<usize>) -> Self {
        let mut block = Self::with_room(layout, rows.clone());
        for (place, row) in rows.enumerate() {
            for (item, probability) in layout.database.row(row).entries() {
                let Some(extent) = block.extents.get_mut(layout.columns[item.index()] as usize) else {
                    continue;
                };
                if extent.form == Form::Dense {
                    block.values[extent.entries.start + place] = probability;
                    continue;
                }
                if extent.form != Form::Rare {
                    block.bits[extent.first_word + place / 64] |= 1 << (place % 64);
                }
                if extent.form != Form::Certain {
                    block.places[extent.entries.end] = place as Place;
                    block.values[extent.entries.end] = probability;
                    extent.entries.end += 1;
                }
            }
        }
        let words = block.rows.div_ceil(64);
        for (bits, ranks) in block.bits.chunks(words).zip(block.ranks.chunks_mut(words)) {
            for word in 1..words {
                ranks[word] = ranks[word - 1] + bits[word - 1].count_ones() as Place;
            }
        }
        block
    }

    /// A block of zeros, whose sparse columns are empty and have room for their entries.
    fn with_room(layout: &Layout<'_>, rows: Range<usize>) -> Self {
        let mut lengths = vec![0; layout.len()];
        if layout.forms[1..].iter().any(|form| matches!(form, Form::Rare | Form::Indexed)) {
            let items = layout.database.items();
            for item in &items.values()[items.offsets()[rows.start]..items.offsets()[rows.end]] {
                if let Some(length) = lengths.get_mut(layout.columns[item.index()] as usize) {
                    *length += 1;
                }
            }
        }
        let rows = rows.len();
        let (mut places, mut values, mut words) = (0, 0, 0);
        let extents = layout.forms.iter().zip(lengths).map(|(&form, length)| {
            let mut extent = Extent { form, entries: values..values, first_word: words };
            match form {
                Form::Rare | Form::Indexed => (places, values) = (places + length, values + length),
                Form::Dense => {
                    values += rows.next_multiple_of(LANES);
                    extent.entries.end = values;
                }
                Form::Certain => {}
            }
            if matches!(form, Form::Indexed | Form::Certain) {
                words += rows.div_ceil(64);
            }
            extent
        });
        Self {
            rows,
            row_len: layout.row_len,
            extents: extents.collect(),
            places: vec![0; places],
            values: vec![0.0; values],
            bits: vec![0; words],
            ranks: vec![0; words],
            by_row: OnceLock::new(),
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.extents.len()
    }

    /// About the mean number of entries in a row.
    pub fn row_len(&self) -> usize {
        self.row_len
    }

    /// The same entries by row. They are made when first needed.
    pub fn by_row(&self) -> &Rows {
        self.by_row.get_or_init(|| Rows::of(self))
    }

    #[inline(always)]
    pub fn column(&self, column: u32) -> Column<'_> {
        let Extent { form, entries, first_word } = &self.extents[column as usize];
        let words = *first_word..first_word + self.rows.div_ceil(64);
        let values = &self.values[entries.clone()];
        match form {
            Form::Rare => Column::Rare(&self.places[entries.clone()], values),
            Form::Indexed => Column::Indexed {
                places: &self.places[entries.clone()],
                values,
                bits: &self.bits[words.clone()],
                ranks: &self.ranks[words],
            },
            Form::Certain => Column::Certain(&self.bits[words]),
            Form::Dense => Column::Dense(values),
        }
    }
}
