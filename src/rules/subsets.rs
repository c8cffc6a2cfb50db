//! The sets whose supports are known or asked for, and the walk over the splits of a pattern.
//!
//! A set's *key* is the sum of 128 random bits for each of its labels. So moving a label from one side of a rule
//! to the other changes each key by one addition, and looking a set up never reads its labels. The chance that
//! two of even four billion sets share a key is under 1e-19.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};
use std::num::Wrapping;

use foldhash::quality::FixedState;

use super::Element;
use crate::copying::collect_lists;
use crate::error::require;
use crate::{Control, Lists, Result};

pub type Key = Wrapping<u128>;

/// How many sets or splits are handled between two looks for cancellation.
pub const STRIDE: usize = 1 << 12;

#[inline]
pub fn key_of_label<L: Element>(label: L) -> Key {
    let half = |seed: u64| u128::from(FixedState::with_seed(seed).hash_one(label));
    Wrapping(half(0x243f_6a88_85a3_08d3) << 64 | half(0x1319_8a2e_0370_7344))
}

pub fn key_of<L: Element>(set: &[L]) -> Key {
    set.iter().map(|&label| key_of_label(label)).sum()
}

const SHARDS: usize = 64;

#[inline]
fn shard(key: Key) -> usize {
    (key.0 >> 64) as usize % SHARDS
}

/// Keys are random already.
#[derive(Default)]
struct LowBits(u64);

impl Hasher for LowBits {
    fn write(&mut self, _: &[u8]) {
        unreachable!("only keys are hashed");
    }

    fn write_u128(&mut self, key: u128) {
        self.0 = key as u64;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// A set's number, and its support, which is NaN until it has been counted.
#[derive(Clone, Copy)]
pub struct Known {
    pub id: u32,
    pub support: f64,
}

/// The patterns, and after them the subsets that were missing.
pub struct Subsets<L> {
    pub sets: Lists<L>,
    pub supports: Vec<f64>,
    /// In shards, each of which grows without a pause that would delay cancelling.
    index: [HashMap<Key, Known, BuildHasherDefault<LowBits>>; SHARDS],
    /// The keys of the last sets, which wait to be counted.
    waiting: Vec<Key>,
    transactions: f64,
}

impl<L: Element> Subsets<L> {
    pub fn new(patterns: Lists<L>, counts: &[f64], transactions: usize, control: &Control) -> Result<Self> {
        let (transactions, len) = (transactions as f64, patterns.len());
        require!(len <= u32::MAX as usize, "{len} patterns are too many to make rules from");
        let supports = supports(counts, len, transactions)?;
        let mut index =
            std::array::from_fn(|_| HashMap::with_capacity_and_hasher(len / SHARDS, Default::default()));
        for (id, (pattern, &support)) in (0..).zip(patterns.iter().zip(&supports)) {
            control.check()?;
            let key = key_of(pattern);
            index[shard(key)].insert(key, Known { id, support });
        }
        Ok(Self { sets: patterns, supports, index, waiting: Vec::new(), transactions })
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<Known> {
        self.index[shard(key)].get(&key).copied()
    }

    /// The support of a set, or NaN after noting that it has to be counted.
    pub fn ask(&mut self, key: Key, labels: impl Iterator<Item = L>) -> Result<f64> {
        let id = self.sets.len();
        require!(id <= u32::MAX as usize, "{id} subsets are too many to make rules from");
        let known = self.index[shard(key)].entry(key).or_insert_with(|| {
            self.sets.push(labels);
            self.waiting.push(key);
            Known { id: id as u32, support: f64::NAN }
        });
        Ok(known.support)
    }

    /// The sets that wait to be counted, if there are any.
    pub fn waiting(&self, control: &Control) -> Result<Option<Lists<L>>> {
        let ids = self.supports.len()..self.sets.len();
        (!ids.is_empty()).then(|| collect_lists(ids.map(|id| &self.sets[id]), control)).transpose()
    }

    /// Takes the counts of the sets that wait.
    pub fn learn(&mut self, counts: &[f64]) -> Result<()> {
        let supports = supports(counts, self.waiting.len(), self.transactions)?;
        for (key, &support) in self.waiting.drain(..).zip(&supports) {
            self.index[shard(key)].entry(key).and_modify(|known| known.support = support);
        }
        self.supports.extend(supports);
        Ok(())
    }
}

fn supports(counts: &[f64], sets: usize, transactions: f64) -> Result<Vec<f64>> {
    require!(counts.len() == sets, "there are {sets} patterns but {} counts", counts.len());
    let support = |&count: &f64| {
        require!(
            count > 0.0 && count <= transactions * (1.0 + 1e-9),
            "{count} cannot be the count of a pattern, or of a part of one, in {transactions} transactions"
        );
        Ok(count / transactions)
    };
    counts.iter().map(support).collect()
}

/// One way to split a pattern.
pub struct Sides<'a> {
    pub antecedent: Key,
    pub consequent: Key,
    /// The positions in the pattern of the consequent's labels, rising.
    pub moved: &'a [usize],
}

/// What to do after a split.
pub enum Next {
    /// Go on to the splits whose consequents extend this one.
    Extend,
    /// Leave those out.
    Prune,
    /// Leave the pattern.
    Stop,
}

/// Visits the splits of patterns, depth first by their consequents.
#[derive(Default)]
pub struct Walker {
    keys: Vec<Key>,
    moved: Vec<usize>,
}

impl Walker {
    /// Walks the consequents of up to `longest` labels. Returns whether it came to the end.
    #[inline]
    pub fn walk<L: Element>(
        &mut self,
        pattern: &[L],
        longest: usize,
        control: &Control,
        mut visit: impl FnMut(Sides<'_>) -> Result<Next>,
    ) -> Result<bool> {
        let Self { keys, moved } = self;
        if pattern.len() < 2 {
            return Ok(true);
        }
        keys.clear();
        keys.extend(pattern.iter().map(|&label| key_of_label(label)));
        moved.clear();
        let (whole, longest) = (keys.iter().sum::<Key>(), longest.min(pattern.len() - 1));
        let (mut consequent, mut position) = (Key::default(), 0);
        loop {
            if position < keys.len() {
                control.check()?;
                moved.push(position);
                consequent += keys[position];
                position += 1;
                match visit(Sides { antecedent: whole - consequent, consequent, moved })? {
                    Next::Extend if moved.len() < longest => continue,
                    Next::Extend | Next::Prune => {}
                    Next::Stop => return Ok(false),
                }
            }
            let Some(last) = moved.pop() else { return Ok(true) };
            (consequent, position) = (consequent - keys[last], last + 1);
        }
    }
}
