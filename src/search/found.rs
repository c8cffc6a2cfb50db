//! What a search has found, before it is spelled out.
//!
//! Itemsets come in *families*: a base, plus any subset of its *perfect extensions*, the items that are
//! certain wherever the base occurs. All have one count. Bases are stored as links to their prefixes, so
//! a family takes 32 bytes however long or large it is, and the size of a result is known ahead.

use std::ops::RangeInclusive;

use crate::ItemId;
use crate::combinations::choose;
use crate::prefetch::prefetch;

const BATCH: usize = 1 << 14;

/// A list of items, as the index of its last link.
#[derive(Clone, Copy, Default)]
pub struct Chain {
    last: u32,
    len: u32,
}

impl Chain {
    pub fn len(self) -> usize {
        self.len as usize
    }
}

#[derive(Clone, Copy, Default)]
pub struct Family {
    pub base: Chain,
    pub perfect: Chain,
    pub count: f64,
}

impl Family {
    /// The length of the longest member.
    pub fn longest(&self) -> usize {
        self.base.len() + self.perfect.len()
    }
}

/// The families that one task found.
#[derive(Default)]
pub struct Found {
    /// Each item, with the link before it.
    links: Vec<(ItemId, u32)>,
    /// In batches, as growing one long list would hold up a cancellation.
    pub families: Vec<Vec<Family>>,
    len: usize,
}

impl Found {
    #[inline]
    pub fn push(&mut self, family: Family) {
        match self.families.last_mut() {
            Some(batch) if batch.len() < BATCH => batch.push(family),
            _ => self.families.push(vec![family]),
        }
        self.len += 1;
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn last(&self) -> Option<&Family> {
        self.families.last()?.last()
    }

    #[inline]
    pub fn extend(&mut self, chain: Chain, item: ItemId) -> Chain {
        let last = self.links.len() as u32;
        self.links.push((item, chain.last));
        Chain { last, len: chain.len + 1 }
    }

    pub fn chain(&mut self, items: impl IntoIterator<Item = ItemId>) -> Chain {
        items.into_iter().fold(Chain::default(), |chain, item| self.extend(chain, item))
    }

    /// A chain's items, from the last to the first.
    #[inline]
    pub fn items(&self, chain: Chain) -> impl ExactSizeIterator<Item = ItemId> {
        let mut link = chain.last;
        (0..chain.len).map(move |_| {
            let item;
            (item, link) = self.links[link as usize];
            item
        })
    }

    /// Asks for the memory that `items` will start with.
    #[inline]
    pub fn ask_for(&self, chain: Chain) {
        prefetch(&self.links, (chain.last as usize).saturating_sub(7), 2);
    }

    /// The state to go back to, should nothing come of a branch.
    pub fn mark(&self) -> (usize, usize) {
        (self.links.len(), self.len)
    }

    /// Frees the links made since `mark`, unless a family needs them.
    pub fn tidy(&mut self, (links, families): (usize, usize)) {
        if self.len == families {
            self.links.truncate(links);
        }
    }
}

/// Which members of a family belong to the result.
#[derive(Clone)]
pub struct Members {
    pub lengths: RangeInclusive<usize>,
    /// Whether only the longest that `lengths` allows do, as the others are neither closed nor maximal.
    pub only_longest: bool,
}

impl Members {
    /// The lengths of the members, for a base and perfect extensions of these sizes.
    #[inline]
    pub fn lengths(&self, base: usize, perfect: usize) -> RangeInclusive<usize> {
        let longest = (base + perfect).min(*self.lengths.end());
        let shortest = if self.only_longest { base.max(longest) } else { base };
        shortest.max(*self.lengths.start())..=longest
    }

    /// The number of members, or `usize::MAX` if there are more.
    #[inline]
    pub fn count(&self, base: usize, perfect: usize) -> usize {
        if perfect == 0 {
            return usize::from(self.lengths.contains(&base));
        }
        self.lengths(base, perfect).fold(0, |sum, length| sum.saturating_add(choose(perfect, length - base)))
    }
}
