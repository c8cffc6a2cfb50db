//! Pair sums in rounds of stripes, between which hopeless pairs are given up.
//!
//! What a pair can still gain is at most what is left of either column's count. Where columns are barely
//! frequent and their pairs far from it, which is so in most nodes, that settles all pairs early.

use fearless_simd::dispatch;

use super::gram::{BAND, frequent_pairs, plan};
use super::{Cell, Part, present};
use crate::Result;
use crate::search::context::Context;
use crate::search::graph::{Candidates, Pairs};

const ROUNDS: usize = 8;
/// A column's count was summed in another order, so what is left of it is known only to this share of it.
const ROUNDING: f64 = 1e-9;

impl<C: Cell> Part<'_, C> {
    /// Whether most pairs would be given up by the sixth round, were the columns independent. `counts` are theirs.
    pub fn is_worth_rounds(self, counts: &[f64], prefix_count: f64, context: &Context<'_>) -> bool {
        let typical = counts[counts.len() / 3];
        let pair = typical * counts[2 * counts.len() / 3] / prefix_count;
        self.stripes.len() >= ROUNDS
            && counts.len() <= BAND
            && !context.threshold.is_met_by(0.7 * pair + 0.3 * typical)
    }

    pub fn pairs_in_rounds(
        self,
        counts: &[f64],
        candidates: Candidates<'_>,
        context: &Context<'_>,
    ) -> Result<Pairs> {
        let width = counts.len();
        let mut left: Vec<f64> = counts.iter().map(|count| count * (1.0 + ROUNDING)).collect();
        let mut sums = vec![0.0; width * width];
        // For each column, a bit for each later one with which it may yet be frequent.
        let later =
            |a: usize| (a + 1..width).filter(|&b| candidates.of(a)(b)).fold(0, |bits, b| bits | 1 << b);
        let mut hopes: Vec<u64> = (0..width).map(later).collect();
        let stripes = self.stripes.len().div_ceil(ROUNDS);
        for round in 0..self.stripes.len().div_ceil(stripes) {
            let partners = hopes.iter().fold(0, |all, bits| all | bits);
            let open: Vec<usize> = (0..width).filter(|&a| hopes[a] != 0 || partners >> a & 1 == 1).collect();
            if open.is_empty() {
                break;
            }
            let columns: Vec<u32> = open.iter().map(|&a| self.columns[a]).collect();
            let part = Part { columns: &columns, ..self.run(round, stripes) };
            let compacted = part.compacted(dispatch!(context.simd(), _ => present(part.weights)), context)?;
            let part = compacted.as_ref().map_or(part, |table| table.whole());

            let tiles = plan(0..open.len(), open.len(), |a| {
                let (hopes, open) = (hopes[open[a]], &open);
                move |b| hopes >> open[b] & 1 == 1
            });
            let gains = part.sum_tiles(&tiles, 0..open.len(), context)?;
            open.iter().zip(part.counts(context)).for_each(|(&a, count)| left[a] -= count);
            for (&a, gains) in open.iter().zip(gains.chunks_exact(open.len())) {
                for (&b, gain) in open.iter().zip(gains) {
                    let sum = &mut sums[a * width + b];
                    *sum += gain;
                    hopes[a] &= !(u64::from(!context.threshold.is_met_by(*sum + left[a].min(left[b]))) << b);
                }
            }
        }
        Ok(frequent_pairs(0..width, &sums, context))
    }
}
