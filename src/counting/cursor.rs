//! Walks a run of paths over one block, and keeps the product of each prefix of the current path.

use fearless_simd::{f64x8, prelude::*};

use super::columns::{Block, Column, LANES, Place};
use super::paths::Step;

/// A dense product that is left with one row in this many turns into a list.
const THIN_DENSE: usize = 16;
/// The same for a product of bits.
const THIN_BITS: usize = 512;

#[derive(Default)]
pub struct Cursor {
    /// The product of the first column of the path, of its first two, and so on.
    products: Vec<Product>,
    /// How many of them belong to the last path.
    depth: usize,
}

impl Cursor {
    /// The sum over the block's rows of the product of a path's columns.
    #[inline(always)]
    pub fn count<S: Simd>(&mut self, simd: S, block: &Block, step: Step<'_>) -> f64 {
        if step.path.is_empty() {
            return block.len() as f64;
        }
        if let Some((weights, values)) = self.descend(block, step) {
            return dot(simd, weights, values);
        }
        let product = &self.products[self.depth - 1];
        if product.form == Form::Bits { product.len as f64 } else { sum(simd, product.weights()) }
    }

    /// Appends the product of a path's columns in each row, less some of the zeros.
    #[inline(always)]
    pub fn append_chances(&mut self, block: &Block, step: Step<'_>, chances: &mut Vec<f64>) {
        if step.path.is_empty() {
            return chances.resize(chances.len() + block.len(), 1.0);
        }
        if let Some((weights, values)) = self.descend(block, step) {
            return chances.extend(weights.iter().zip(values).map(|(weight, value)| weight * value));
        }
        let product = &self.products[self.depth - 1];
        match product.form {
            Form::Bits => chances.resize(chances.len() + product.len, 1.0),
            Form::Dense | Form::List => chances.extend_from_slice(product.weights()),
        }
    }

    /// Makes the products of a path. The last one of a dense leaf is not worth storing, so its two factors
    /// are returned instead.
    #[inline(always)]
    fn descend<'a>(
        &'a mut self,
        block: &'a Block,
        Step { path, shared, is_leaf }: Step<'_>,
    ) -> Option<(&'a [f64], &'a [f64])> {
        if self.products.len() < path.len() {
            self.products.resize_with(path.len(), Product::default);
        }
        self.depth = self.depth.min(shared);
        while self.depth < path.len() {
            let column = block.column(path[self.depth]);
            if let Column::Dense(values) = column
                && is_leaf
                && self.depth + 1 == path.len()
                && self.depth > 0
                && self.products[self.depth - 1].form == Form::Dense
            {
                return Some((self.products[self.depth - 1].weights(), values));
            }
            match &mut self.products[..=self.depth] {
                [.., prefix, product] => product.multiply(prefix, column),
                first => first[0].copy(column),
            }
            self.depth += 1;
        }
        None
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Form {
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
struct Product {
    form: Form,
    len: usize,
    places: Vec<Place>,
    weights: Vec<f64>,
    bits: Vec<u64>,
}

impl Product {
    #[inline(always)]
    fn weights(&self) -> &[f64] {
        &self.weights[..self.len]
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
    fn copy(&mut self, column: Column<'_>) {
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
    fn multiply(&mut self, prefix: &mut Self, column: Column<'_>) {
        match (prefix.form, column) {
            (Form::Bits, Column::Certain(bits)) => self.intersect(&prefix.bits, bits),
            (Form::Dense, Column::Dense(values)) => self.scale(prefix.weights(), values),
            (_, column) => {
                prefix.make_list();
                self.probe(&prefix.places[..prefix.len], prefix.weights(), column);
            }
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

#[inline(always)]
fn sum<S: Simd>(simd: S, values: &[f64]) -> f64 {
    let (vectors, rest) = values.as_chunks::<LANES>();
    let mut sums = f64x8::splat(simd, 0.0);
    for vector in vectors {
        sums += f64x8::load_array_ref(simd, vector);
    }
    rest.iter().fold(sums.reduce_sum(), |sum, value| sum + value)
}

/// The dot product of two dense columns. Four sums at once hide the latency of an addition.
#[inline(always)]
fn dot<S: Simd>(simd: S, left: &[f64], right: &[f64]) -> f64 {
    let (left, left_rest) = left.as_chunks::<{ 4 * LANES }>();
    let (right, right_rest) = right.as_chunks::<{ 4 * LANES }>();
    let mut sums = [f64x8::splat(simd, 0.0); 4];
    for (left, right) in left.iter().zip(right) {
        for (sum, (left, right)) in sums.iter_mut().zip(left.chunks(LANES).zip(right.chunks(LANES))) {
            *sum = f64x8::from_slice(simd, left).mul_add(f64x8::from_slice(simd, right), *sum);
        }
    }
    let whole = ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum();
    left_rest.iter().zip(right_rest).fold(whole, |sum, (left, right)| sum + left * right)
}
