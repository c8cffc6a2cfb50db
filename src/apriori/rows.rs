//! The database that the levels scan: frequent items only, numbered by rising expected support.
//!
//! Invariant: within a row the ranks rise.

use std::ops::Range;

use super::BLOCKS;
use crate::{Control, Database, ItemId, Result, Threshold};

/// A frequent item's place in the order of rising expected support.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(pub u32);

impl Rank {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The ranks of the frequent items.
pub struct Ranking {
    ids: Vec<ItemId>,
    /// By item id. Infrequent items have the rank after the last.
    ranks: Vec<Rank>,
}

impl Ranking {
    pub fn new(database: &Database, threshold: Threshold) -> Self {
        let count = |id: &ItemId| database.item_stats()[id.index()].count;
        let all = (0..database.item_count() as u32).map(ItemId);
        let mut ids: Vec<ItemId> = all.filter(|id| threshold.is_met_by(count(id))).collect();
        ids.sort_by(|a, b| count(a).total_cmp(&count(b)));
        let mut ranks = vec![Rank(ids.len() as u32); database.item_count()];
        (0..).zip(&ids).for_each(|(rank, id)| ranks[id.index()] = Rank(rank));
        Self { ids, ranks }
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// The item ids, by rank.
    pub fn ids(&self) -> &[ItemId] {
        &self.ids
    }

    /// The entries of a transaction whose items are frequent, in the order of their ids.
    #[inline]
    pub fn entries<'a>(&self, row: crate::Row<'_>, buffer: &'a mut Vec<Entry>) -> &'a mut [Entry] {
        if buffer.len() < row.items.len() {
            buffer.resize(row.items.len(), Entry::default());
        }
        let (buffer, mut len) = (buffer.as_mut_slice(), 0);
        for (id, probability) in row.entries() {
            let rank = self.ranks[id.index()];
            buffer[len] = (rank, probability);
            len += usize::from(rank.index() < self.len());
        }
        &mut buffer[..len]
    }
}

pub type Entry = (Rank, f64);

/// Which transactions of a database lie in a block.
pub fn block_span(transactions: usize, block: usize) -> Range<usize> {
    let start = |block: usize| (transactions as u64 * block as u64 / BLOCKS as u64) as usize;
    start(block)..start(block + 1)
}

/// One transaction.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub ranks: &'a [Rank],
    pub probabilities: &'a [f64],
}

impl<'a> Row<'a> {
    #[inline(always)]
    pub fn entries(self) -> impl DoubleEndedIterator<Item = Entry> + 'a {
        self.ranks.iter().copied().zip(self.probabilities.iter().copied())
    }
}

/// Consecutive transactions, less the empty ones.
#[derive(Clone, Default)]
pub struct Block {
    ends: Vec<usize>,
    ranks: Vec<Rank>,
    probabilities: Vec<f64>,
}

impl Block {
    pub fn with_capacity(entries: usize) -> Self {
        Self {
            ends: Vec::new(),
            ranks: Vec::with_capacity(entries),
            probabilities: Vec::with_capacity(entries),
        }
    }

    pub fn row_count(&self) -> usize {
        self.ends.len()
    }

    pub fn entry_count(&self) -> usize {
        self.ranks.len()
    }

    /// Where each transaction's entries lie.
    #[inline]
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.ends.iter().scan(0, |start, &end| Some(std::mem::replace(start, end)..end))
    }

    #[inline(always)]
    pub fn entries(&self, span: Range<usize>) -> Row<'_> {
        Row { ranks: &self.ranks[span.clone()], probabilities: &self.probabilities[span] }
    }

    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.spans().map(|span| self.entries(span))
    }

    /// Appends a transaction whose entries come in any order.
    #[inline]
    pub fn push(&mut self, entries: &[Entry], sorter: &mut Sorter) {
        if entries.is_empty() {
            return;
        }
        let start = self.ranks.len();
        self.ranks.resize(start + entries.len(), Rank(0));
        self.probabilities.resize(start + entries.len(), 0.0);
        self.ends.push(self.ranks.len());
        let (ranks, probabilities) = (&mut self.ranks[start..], &mut self.probabilities[start..]);
        sorter.place(entries, |at, entry| (ranks[at], probabilities[at]) = entry);
    }

    /// Drops the entries of the items that are not `wanted`.
    pub fn retain(&mut self, wanted: &[bool], control: &Control) -> Result<()> {
        let (ranks, probabilities) = (self.ranks.as_mut_slice(), self.probabilities.as_mut_slice());
        let (mut start, mut kept, mut rows) = (0, 0, 0);
        for row in 0..self.ends.len() {
            control.check()?;
            let (before, end) = (kept, self.ends[row]);
            for at in start..end {
                let rank = ranks[at];
                (ranks[kept], probabilities[kept]) = (rank, probabilities[at]);
                kept += usize::from(wanted[rank.index()]);
            }
            (start, self.ends[rows]) = (end, kept);
            rows += usize::from(kept > before);
        }
        self.ends.truncate(rows);
        self.ranks.truncate(kept);
        self.probabilities.truncate(kept);
        Ok(())
    }
}

/// Sorts a row without a branch: an entry's position is the number of bits below its own in a set of ranks.
/// The set is short, since a table of all pairs of ranks must fit in memory.
pub struct Sorter {
    words: Vec<u64>,
    bits_before: Vec<u32>,
}

impl Sorter {
    pub fn new(ranks: usize) -> Self {
        Self { words: vec![0; ranks.div_ceil(64)], bits_before: vec![0; ranks.div_ceil(64)] }
    }

    #[inline]
    fn place(&mut self, entries: &[Entry], mut put: impl FnMut(usize, Entry)) {
        let (words, bits_before) = (self.words.as_mut_slice(), self.bits_before.as_mut_slice());
        entries.iter().for_each(|(rank, _)| words[rank.index() / 64] |= 1 << (rank.0 % 64));
        let mut bits = 0;
        for (before, word) in bits_before.iter_mut().zip(&*words) {
            (*before, bits) = (bits, bits + word.count_ones());
        }
        for &(rank, probability) in entries {
            let below = words[rank.index() / 64] & ((1 << (rank.0 % 64)) - 1);
            put((bits_before[rank.index() / 64] + below.count_ones()) as usize, (rank, probability));
        }
        words.fill(0);
    }
}
