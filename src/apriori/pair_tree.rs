//! The hash tree of the second level. Every pair of frequent items is a candidate, so each table can have a
//! slot for each item: the tree is a triangle of counts, and finding a pair takes no comparison.
//!
//! The triangle is far larger than the cache. So transactions wait at the root's children, and each child then
//! serves its own in order, while its counts are in the cache.

use std::ops::Range;

use super::rows::{Block, Entry, Rank};
use super::tree::Tree;
use crate::prefetch::prefetch;
use crate::{Control, Error, Result};

/// The most entries that wait at a time.
const WAITING_ENTRIES: usize = 1 << 19;
const COUNTS_IN_LINE: usize = 8;
/// How many transactions ahead to start fetching.
const LOOK_AHEAD: usize = 3;

/// The pairs that begin with one item.
struct Twig {
    /// Where the count of its pair with the next item lies.
    start: usize,
    live: usize,
    /// The transactions that wait here, each from this item on, counted from the first entry that waits.
    waiting: Vec<Range<u32>>,
}

pub struct PairTree {
    firsts: Range<usize>,
    items: usize,
    twigs: Vec<Twig>,
    counts: Vec<f64>,
    /// For each twig, a bit for each item, set while their pair is a candidate.
    live: Vec<u64>,
    sieved: Vec<Entry>,
    increments: u64,
}

impl PairTree {
    /// The tree of the pairs of `items` items whose first lies in `firsts`.
    pub fn new(firsts: Range<usize>, items: usize) -> Result<Self> {
        let (mut twigs, mut live, mut pairs) = (Vec::new(), Vec::new(), 0);
        for first in firsts.clone() {
            twigs.push(Twig { start: pairs, live: items - first - 1, waiting: Vec::new() });
            pairs += items - first - 1;
        }
        let counts = bytemuck::try_zeroed_vec(pairs).map_err(|()| {
            Error::Input(format!("the pairs of {items} frequent items do not fit in memory"))
        })?;
        let below = |end: usize, word: usize| !u64::MAX.unbounded_shl(end.saturating_sub(64 * word) as u32);
        for first in firsts.clone() {
            live.extend((0..items.div_ceil(64)).map(|word| below(items, word) & !below(first + 1, word)));
        }
        Ok(Self { firsts, items, twigs, counts, live, sieved: vec![Entry::default(); items], increments: 0 })
    }

    /// The least item that can follow a twig's, and where the twig's counts and bits lie.
    #[inline(always)]
    fn layout(&self, twig: usize) -> (usize, Range<usize>, Range<usize>) {
        let (next, start, words) =
            (self.firsts.start + twig + 1, self.twigs[twig].start, self.items.div_ceil(64));
        (next, start..start + self.items - next, twig * words..(twig + 1) * words)
    }

    /// Adds the transactions that wait at a twig. The first entry that waits anywhere is the block's `base`.
    fn serve(&mut self, twig: usize, block: &Block, base: usize) {
        let (next, counts, words) = self.layout(twig);
        let (counts, live, sieved) =
            (&mut self.counts[counts], &self.live[words], self.sieved.as_mut_slice());
        let Twig { live: live_count, waiting, .. } = &mut self.twigs[twig];
        let entries = |span: &Range<u32>| block.entries(base + span.start as usize..base + span.end as usize);
        let is_whole = *live_count == counts.len();
        let lines_each = (counts.len() / COUNTS_IN_LINE).div_ceil(waiting.len().max(1)).min(4);
        for (at, span) in waiting.iter().enumerate() {
            // The next twig's counts follow this one's.
            prefetch(counts, counts.len() + at * lines_each * COUNTS_IN_LINE, lines_each);
            if let Some(ahead) = waiting.get(at + LOOK_AHEAD).map(entries) {
                prefetch(ahead.ranks, 0, 2);
                prefetch(ahead.probabilities, 0, 3);
            }
            let (weight, rest) = (entries(span).probabilities[0], entries(&(span.start + 1..span.end)));
            let increment =
                |(second, probability): Entry| counts[second.index() - next] += weight * probability;
            let mut len = 0;
            if is_whole {
                len = rest.ranks.len();
                rest.entries().for_each(increment);
            } else {
                for (second, probability) in rest.entries() {
                    sieved[len] = (second, probability);
                    len += (live[second.index() / 64] >> (second.0 % 64)) as usize & 1;
                }
                sieved[..len].iter().copied().for_each(increment);
            }
            self.increments += len as u64;
        }
        waiting.clear();
    }
}

impl Tree for PairTree {
    fn add(&mut self, block: &Block, control: &Control) -> Result<()> {
        let mut base = 0;
        for span in block.spans() {
            let ranks = block.entries(span.start..span.end - 1).ranks;
            let skipped = ranks.partition_point(|rank| rank.index() < self.firsts.start);
            for (at, first) in (span.start + skipped..).zip(&ranks[skipped..]) {
                let Some(twig) = self.twigs.get_mut(first.index() - self.firsts.start) else { break };
                if twig.live > 0 {
                    twig.waiting.push((at - base) as u32..(span.end - base) as u32);
                }
            }
            if span.end - base >= WAITING_ENTRIES || span.end == block.entry_count() {
                for twig in 0..self.twigs.len() {
                    self.serve(twig, block, base);
                    control.check()?;
                }
                base = span.end;
            }
        }
        Ok(())
    }

    fn increments(&self) -> u64 {
        self.increments
    }

    fn twig_count(&self) -> usize {
        self.twigs.len()
    }

    fn prefix(&self, twig: usize) -> Option<usize> {
        (self.twigs[twig].live > 0).then_some(self.firsts.start + twig)
    }

    #[inline]
    fn for_each(&self, twig: usize, mut visit: impl FnMut(Rank, f64)) {
        let (next, counts, words) = self.layout(twig);
        let counts = &self.counts[counts];
        for (word, &bits) in self.live[words].iter().enumerate() {
            ones(word, bits).for_each(|second| visit(second, counts[second.index() - next]));
        }
    }

    #[inline]
    fn retain(&mut self, twig: usize, mut keep: impl FnMut(Rank, f64) -> bool) -> u64 {
        let (next, counts, words) = self.layout(twig);
        let (counts, mut pruned) = (&self.counts[counts], 0);
        for (word, bits) in self.live[words].iter_mut().enumerate() {
            let refused =
                |second: Rank| u64::from(!keep(second, counts[second.index() - next])) << (second.0 % 64);
            let refused = ones(word, *bits).map(refused).fold(0, |all, bit| all | bit);
            *bits &= !refused;
            pruned += refused.count_ones() as usize;
        }
        self.twigs[twig].live -= pruned;
        pruned as u64
    }
}

/// The items whose bits are set in one word of a set.
#[inline(always)]
fn ones(word: usize, mut bits: u64) -> impl Iterator<Item = Rank> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| Rank(64 * word as u32 + bits.trailing_zeros()));
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
