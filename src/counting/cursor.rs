//! Walks a run of paths over one block, and keeps the product of each prefix of the current path.

use fearless_simd::{f64x8, prelude::*};

use super::columns::{Block, Column, LANES};
use super::paths::Link;
use super::product::{Form, Product};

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
    pub fn count<S: Simd>(&mut self, simd: S, block: &Block, (path, link): (&[u32], Link)) -> f64 {
        let Some((&last, prefix)) = path.split_last() else { return block.len() as f64 };
        self.depth = self.depth.min(link.shared);
        // The product of a leaf is needed no further, and its sum may be had without it.
        if link.leaves > 0 && !prefix.is_empty() {
            let product = self.product(block, prefix);
            if let (Form::Dense, Column::Dense(values)) = (product.form, block.column(last)) {
                return dot(simd, product.weights(), values);
            }
            product.sum_all_if_quicker(link.leaves, prefix[prefix.len() - 1], block);
            if let Some(&sum) = product.sums.get(last as usize) {
                return sum;
            }
        }
        let product = self.product(block, path);
        if product.form == Form::Bits { product.len as f64 } else { sum(simd, product.weights()) }
    }

    /// Appends the product of a path's columns in each row, less some of the zeros.
    #[inline(always)]
    pub fn append_chances(&mut self, block: &Block, (path, link): (&[u32], Link), chances: &mut Vec<f64>) {
        let Some((&last, prefix)) = path.split_last() else {
            return chances.resize(chances.len() + block.len(), 1.0);
        };
        self.depth = self.depth.min(link.shared);
        if link.leaves > 0 && !prefix.is_empty() {
            let product = self.product(block, prefix);
            if let (Form::Dense, Column::Dense(values)) = (product.form, block.column(last)) {
                return chances
                    .extend(product.weights().iter().zip(values).map(|(weight, value)| weight * value));
            }
        }
        let product = self.product(block, path);
        match product.form {
            Form::Bits => chances.resize(chances.len() + product.len, 1.0),
            Form::Dense | Form::List => chances.extend_from_slice(product.weights()),
        }
    }

    /// The product of a path that is not empty, and that agrees with the last one as far as `depth`.
    #[inline(always)]
    fn product(&mut self, block: &Block, path: &[u32]) -> &mut Product {
        if self.products.len() < path.len() {
            self.products.resize_with(path.len(), Product::default);
        }
        while self.depth < path.len() {
            let column = block.column(path[self.depth]);
            match &mut self.products[..=self.depth] {
                [.., prefix, product] => product.multiply(prefix, column),
                first => first[0].copy(column),
            }
            self.depth += 1;
        }
        &mut self.products[path.len() - 1]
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
