//! The product of some columns of a block, in the form that suits how full it is.

use super::columns::{Block, Column, Place};

/// A dense product that is left with one row in this many turns into a list.
const THIN_DENSE: usize = 16;
/// The same for a product of bits.
const THIN_BITS: usize = 512;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Form {
    /// `len` places, each with its weight.
    #[default]
    List,
    /// A bit for each row, `len` of them set. Each stands for a weight of 1.
    Bits,
    /// A weight for each of the `len` rows.
    Dense,
}

/// The product of some columns. Its buffers only grow.
#[derive(Default)]
pub struct Product {
    pub form: Form,
    pub len: usize,
    places: Vec<Place>,
    weights: Vec<f64>,
    bits: Vec<u64>,
    /// Its sum with each later column, if they were all taken at once. Otherwise it is empty.
    pub sums: Vec<f64>,
}

impl Product {
    #[inline(always)]
    pub fn weights(&self) -> &[f64] {
        &self.weights[..self.len]
    }

    /// Turns it into a list, and gives its places and their weights.
    #[inline(always)]
    pub fn list(&mut self) -> (&[Place], &[f64]) {
        self.make_list();
        (&self.places[..self.len], self.weights())
    }

    /// Takes a form and a length, and gives room for as many places and weights.
    #[inline(always)]
    fn shape(&mut self, form: Form, len: usize) -> (&mut [Place], &mut [f64]) {
        if self.weights.len() < len {
            self.places.resize(len, 0);
            self.weights.resize(len, 0.0);
        }
        (self.form, self.len) = (form, len);
        (&mut self.places[..len], &mut self.weights[..len])
    }

    #[inline(always)]
    pub fn copy(&mut self, column: Column<'_>) {
        self.sums.clear();
        match column {
            Column::Rare(places, values) | Column::Indexed { places, values, .. } => {
                let room = self.shape(Form::List, places.len());
                room.0.copy_from_slice(places);
                room.1.copy_from_slice(values);
            }
            Column::Certain(bits) => self.intersect(bits, bits),
            Column::Dense(values) => self.shape(Form::Dense, values.len()).1.copy_from_slice(values),
        }
    }

    #[inline(always)]
    pub fn multiply(&mut self, prefix: &mut Self, column: Column<'_>) {
        self.sums.clear();
        match (prefix.form, column) {
            (Form::Bits, Column::Certain(bits)) => self.intersect(&prefix.bits, bits),
            (Form::Dense, Column::Dense(values)) => self.scale(prefix.weights(), values),
            (_, column) => {
                let (places, weights) = prefix.list();
                self.probe(places, weights, column);
            }
        }
    }

    /// Fills `sums` from the product's rows, if that is quicker than `how_many` products with single columns.
    /// `last` is the last of its own columns.
    #[inline(always)]
    pub fn sum_all_if_quicker(&mut self, how_many: usize, last: u32, block: &Block) {
        // The unit of cost is one look into a column.
        let each = match self.form {
            Form::List => self.len,
            Form::Bits => block.len() / 256,
            Form::Dense => return,
        };
        if self.sums.is_empty() && how_many * each > self.len * (block.row_len() + 16) + block.width() / 4 {
            self.make_list();
            self.sums.resize(block.width(), 0.0);
            block.by_row().add(&self.places[..self.len], &self.weights[..self.len], last, &mut self.sums);
        }
    }

    #[inline(always)]
    fn intersect(&mut self, left: &[u64], right: &[u64]) {
        self.bits.resize(left.len(), 0);
        let mut ones = 0;
        for ((both, left), right) in self.bits.iter_mut().zip(left).zip(right) {
            *both = left & right;
            ones += both.count_ones() as usize;
        }
        (self.form, self.len) = (Form::Bits, ones);
        if ones * THIN_BITS < left.len() * 64 {
            self.make_list();
        }
    }

    #[inline(always)]
    fn scale(&mut self, weights: &[f64], values: &[f64]) {
        let mut present = 0;
        for ((product, weight), value) in
            self.shape(Form::Dense, values.len()).1.iter_mut().zip(weights).zip(values)
        {
            *product = weight * value;
            present += usize::from(*product > 0.0);
        }
        if present * THIN_DENSE < values.len() {
            self.make_list();
        }
    }

    #[inline(always)]
    fn make_list(&mut self) {
        match self.form {
            Form::List => {}
            Form::Bits => {
                self.shape(Form::List, self.len).1.fill(1.0);
                let mut len = 0;
                for (word, mut bits) in self.bits.iter().copied().enumerate() {
                    while bits != 0 {
                        self.places[len] = (word * 64) as Place + bits.trailing_zeros() as Place;
                        (len, bits) = (len + 1, bits & (bits - 1));
                    }
                }
            }
            Form::Dense => {
                let (places, weights) = self.shape(Form::List, self.len);
                let mut len = 0;
                for place in 0..weights.len() {
                    (places[len], weights[len]) = (place as Place, weights[place]);
                    len += usize::from(weights[len] > 0.0);
                }
                self.len = len;
            }
        }
    }

    /// Multiplies a list by a column. Each loop writes before it knows whether to keep what it wrote, which
    /// saves a branch that no processor could predict.
    #[inline(always)]
    fn probe(&mut self, places: &[Place], weights: &[f64], column: Column<'_>) {
        let (kept, products) = self.shape(Form::List, places.len());
        let has = |bits: &[u64], place: Place| (bits[usize::from(place / 64)] >> (place % 64) & 1) as usize;
        let mut len = 0;
        match column {
            Column::Dense(values) => {
                for (&place, weight) in places.iter().zip(weights) {
                    let product = weight * values[usize::from(place)];
                    (kept[len], products[len]) = (place, product);
                    len += usize::from(product > 0.0);
                }
            }
            Column::Certain(bits) => {
                for (&place, &weight) in places.iter().zip(weights) {
                    (kept[len], products[len]) = (place, weight);
                    len += has(bits, place);
                }
            }
            Column::Indexed { values, bits, ranks, .. } => {
                for (at, &place) in places.iter().enumerate() {
                    kept[len] = at as Place;
                    len += has(bits, place);
                }
                for (kept, product) in kept[..len].iter_mut().zip(products) {
                    let (place, weight) = (places[usize::from(*kept)], weights[usize::from(*kept)]);
                    let word = usize::from(place / 64);
                    let before = (bits[word] & ((1 << (place % 64)) - 1)).count_ones() as usize;
                    (*kept, *product) = (place, weight * values[usize::from(ranks[word]) + before]);
                }
            }
            Column::Rare(others, values) => {
                let (mut at, mut other) = (0, 0);
                while at < places.len() && other < others.len() {
                    let (left, right) = (places[at], others[other]);
                    (kept[len], products[len]) = (left, weights[at] * values[other]);
                    len += usize::from(left == right);
                    at += usize::from(left <= right);
                    other += usize::from(left >= right);
                }
            }
        }
        self.len = len;
    }
}
