//! Counts given patterns on the raw data.
//!
//! A pattern with a rare label looks up only that label's transactions. Any other intersects bitsets.

use std::cmp::Reverse;

use fearless_simd::{Level, dispatch};
use foldhash::HashMap;
use rayon::prelude::*;

use super::bits::{contains, insert};
use super::columns::{Columns, Entry, rank};
use super::{Label, Millionths};
use crate::{Control, Database, Lists, Result};

/// The most memory for bitsets. The labels that are used most get them first.
const BITSET_BYTES: usize = 256 << 20;
/// Looking up one transaction costs about as much as intersecting this many words.
const WORDS_PER_LOOKUP: usize = 8;

/// The number of transactions that contain each pattern, by Definition 4. All contain the empty pattern, and
/// none an item that the database lacks.
pub fn count_ranges(database: &Database, patterns: &Lists<Label>, control: &Control) -> Result<Vec<u32>> {
    control.in_pool(database.entry_count() + patterns.values().len(), || {
        control.begin("counting", patterns.len());
        let mut wanted = vec![false; database.item_count()];
        let mut uses = HashMap::<Label, usize>::default();
        for pattern in patterns.iter() {
            control.check()?;
            for &label in pattern {
                if let Some(wanted) = wanted.get_mut(label.item.index()) {
                    *wanted = true;
                }
                *uses.entry(label).or_default() += usize::from(pattern.len() > 1);
            }
        }
        let sizes = database.item_stats().iter().zip(&wanted);
        let sizes = sizes.map(|(stats, &wanted)| if wanted { stats.rows as usize } else { 0 });
        let rows = database.rows().map(|row| {
            let entries = row.entries().filter(|(item, _)| wanted[item.index()]);
            entries.map(|(item, probability)| (item.index(), Millionths::of(probability)))
        });
        let columns = Columns::new(sizes, rows, control)?;
        let holders = holders(database, &columns, uses, control)?;
        let level = Level::new();
        let count = |chosen: &mut Vec<_>, at: usize| {
            chosen.clear();
            chosen.extend(patterns[at].iter().map(|label| &holders[label]));
            control.advance(1).map(|()| count_shared(database, chosen, level) as u32)
        };
        (0..patterns.len()).into_par_iter().map_init(Vec::new, count).collect()
    })
}

/// The transactions that hold a label.
struct Holders<'a> {
    label: Label,
    entries: &'a [Entry],
    bitset: Option<Vec<u64>>,
}

fn holders<'a>(
    database: &Database,
    columns: &'a Columns,
    uses: HashMap<Label, usize>,
    control: &Control,
) -> Result<HashMap<Label, Holders<'a>>> {
    let words = database.len().div_ceil(64);
    let mut labels: Vec<_> = uses.into_iter().collect();
    labels.par_sort_unstable_by_key(|&(_, uses)| Reverse(uses));
    let find = |(place, (label, uses)): (usize, (Label, usize))| {
        let column =
            if label.item.index() < database.item_count() { &columns[label.item.index()] } else { &[] };
        let entries = &column[..rank(column, label.range.upper.0 + 1)];
        let entries = &entries[rank(entries, label.range.lower.0)..];
        let pays = uses * entries.len() * WORDS_PER_LOOKUP > words;
        let bitset = (pays && (place + 1) * words * size_of::<u64>() <= BITSET_BYTES).then(|| {
            let mut bitset = vec![0u64; words];
            entries.iter().for_each(|entry| insert(&mut bitset, entry.row));
            bitset
        });
        control.check().map(|()| (label, Holders { label, entries, bitset }))
    };
    labels.into_par_iter().enumerate().map(find).collect()
}

impl Holders<'_> {
    #[inline]
    fn has(&self, database: &Database, row: u32) -> bool {
        match &self.bitset {
            Some(bitset) => contains(bitset, row),
            None => self.label.is_in(database.row(row as usize)),
        }
    }
}

/// The number of transactions that are among all of `holders`.
fn count_shared(database: &Database, holders: &mut [&Holders<'_>], level: Level) -> usize {
    holders.sort_unstable_by_key(|holders| holders.entries.len());
    let Some((rarest, others)) = holders.split_first() else { return database.len() };
    if others.is_empty() {
        return rarest.entries.len();
    }
    if rarest.entries.len() * WORDS_PER_LOOKUP * 64 > database.len()
        && let Some(bitsets) =
            holders.iter().map(|holders| holders.bitset.as_deref()).collect::<Option<Vec<_>>>()
    {
        return dispatch!(level, _simd => count_common_bits(&bitsets));
    }
    let has_all = |entry: &&Entry| others.iter().all(|other| other.has(database, entry.row));
    rarest.entries.iter().filter(has_all).count()
}

#[inline(always)]
fn count_common_bits(bitsets: &[&[u64]]) -> usize {
    const BLOCK: usize = 256;
    let (mut block, mut count) = ([0; BLOCK], 0);
    for (index, first) in bitsets[0].chunks(BLOCK).enumerate() {
        let common = &mut block[..first.len()];
        common.copy_from_slice(first);
        for bitset in &bitsets[1..] {
            common.iter_mut().zip(&bitset[index * BLOCK..]).for_each(|(common, word)| *common &= word);
        }
        count += common.iter().map(|word| word.count_ones() as usize).sum::<usize>();
    }
    count
}
