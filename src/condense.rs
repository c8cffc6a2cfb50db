//! Keeps the closed or the maximal itemsets of a result.
//!
//! An itemset goes if another one in the result *covers* it: is a superset and, for closed itemsets, has
//! the same count. Supersets are found as a miner finds transactions. The itemsets are taken in the order
//! of a prefix tree, and each item of a prefix narrows the list of the itemsets that hold it. That is
//! skipped for an itemset of the greatest length, and for one that has the same cover as the last.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::copying::lists_with_room;
use crate::sorting::sort_by;
use crate::{Control, ItemId, Itemsets, Keep, Lists, Result, Threshold};

/// `found` must be in the row order, and stays so. Call it inside a pool.
pub(crate) fn condense(found: Itemsets, keep: Keep, control: &Control) -> Result<Itemsets> {
    if keep == Keep::All {
        return Ok(found);
    }
    control.begin("condensing", found.len());
    let may_cover =
        |subset: f64, superset: f64| keep == Keep::Maximal || Threshold::at(subset).is_met_by(superset);
    // Nothing covers an itemset from outside its run of nearly equal counts.
    let mut start = 0;
    let runs: Vec<_> = (found.counts.chunk_by(|&a, &b| may_cover(a, b)))
        .map(|run| (start..start + run.len(), start += run.len()).0)
        .filter(|run| run.len() > 1)
        .collect();
    let covered = runs.into_par_iter().map(|run| {
        let lists = by_rarity(run.clone().map(|at| &found.items[at]), control)?;
        let counts = &found.counts[run.clone()];
        let may_cover =
            |subset: u32, superset: u32| may_cover(counts[subset as usize], counts[superset as usize]);
        let covered = Supersets::new(&lists, control)?.covered(may_cover, control)?;
        Ok(covered.into_iter().map(|at| run.start + at as usize).collect())
    });
    let mut is_kept = vec![true; found.len()];
    covered.collect::<Result<Vec<Vec<_>>>>()?.into_iter().flatten().for_each(|at| is_kept[at] = false);
    found.filter(|_, at| is_kept[at], control)
}

/// The itemsets with their items renumbered from the rarest up, and sorted so.
fn by_rarity<'a>(
    itemsets: impl ExactSizeIterator<Item = &'a [ItemId]> + Clone,
    control: &Control,
) -> Result<Lists<u32>> {
    let mut ranks = HashMap::<ItemId, u32>::default();
    for items in itemsets.clone() {
        control.check()?;
        items.iter().for_each(|&item| *ranks.entry(item).or_default() += 1);
    }
    let mut order: Vec<_> = ranks.iter().map(|(&item, &uses)| (uses, item)).collect();
    order.sort_unstable();
    let values = order.iter().map(|&(uses, _)| uses as usize).sum();
    ranks.extend(order.into_iter().map(|(_, item)| item).zip(0..));
    let (mut lists, mut list) = (lists_with_room(itemsets.len(), values), Vec::new());
    for items in itemsets {
        control.check()?;
        list.extend(items.iter().map(|item| ranks[item]));
        list.sort_unstable();
        lists.push(list.drain(..));
    }
    Ok(lists)
}

/// Finds which of some rising lists, none of them empty, lie within others. A list is known by its position.
struct Supersets<'a> {
    lists: &'a Lists<u32>,
    /// By item, the lists that hold it.
    holders: Vec<Vec<u32>>,
    /// By list, a bit for each of its items, folded into one word.
    signatures: Vec<u64>,
}

impl<'a> Supersets<'a> {
    fn new(lists: &'a Lists<u32>, control: &Control) -> Result<Self> {
        let (mut holders, mut signatures) = (Vec::new(), vec![0; lists.len()]);
        for (at, items) in (0..).zip(lists.iter()) {
            control.check()?;
            holders.resize_with(holders.len().max(items[items.len() - 1] as usize + 1), Vec::new);
            for &item in items {
                holders[item as usize].push(at);
                signatures[at as usize] |= 1 << (item % 64);
            }
        }
        Ok(Self { lists, holders, signatures })
    }

    fn list(&self, at: u32) -> &'a [u32] {
        &self.lists[at as usize]
    }

    #[inline]
    fn holds(&self, at: u32, item: u32) -> bool {
        self.signatures[at as usize] >> (item % 64) & 1 == 1
            && (self.holders.len() <= 64 || self.list(at).binary_search(&item).is_ok())
    }

    /// The lists that have a superset for which `may_cover` holds.
    fn covered(&self, may_cover: impl Fn(u32, u32) -> bool + Sync, control: &Control) -> Result<Vec<u32>> {
        let longest = self.lists.iter().map(<[u32]>::len).max().unwrap_or(0);
        let mut order: Vec<u32> =
            (0..self.lists.len() as u32).filter(|&at| self.list(at).len() < longest).collect();
        control.advance(self.lists.len() - order.len())?;
        sort_by(&mut order, &|&a, &b| self.list(a).cmp(self.list(b)), control)?;
        let covered_in = |chunk: &[u32]| {
            let (mut covered, mut pools, mut last_cover) = (Vec::new(), Pools::default(), None);
            for &at in chunk {
                control.check()?;
                let covers = |&other: &u32| other != at && may_cover(at, other);
                let has_all = |&other: &u32| self.list(at).iter().all(|&item| self.holds(other, item));
                let mut cover = last_cover.filter(has_all).filter(covers);
                if cover.is_none() {
                    // The last in the row order is among the longest, and so the likeliest to cover the next too.
                    let items = self.list(at);
                    let pool = pools.narrow(self, &items[..1.max(items.len() - 1)], control)?.iter().copied();
                    cover = pool.filter(|&other| self.holds(other, items[items.len() - 1])).rfind(covers);
                }
                covered.extend(cover.map(|_| at));
                last_cover = cover.or(last_cover);
            }
            control.advance(chunk.len()).map(|()| covered)
        };
        // Each chunk starts its pools from nothing, so their number must not grow with the lists.
        let chunk = (order.len() / (32 * rayon::current_num_threads())).max(4096);
        Ok(order.par_chunks(chunk).map(covered_in).collect::<Result<Vec<_>>>()?.concat())
    }
}

/// The lists that hold the first two of some items, those that hold the first three, and so on.
#[derive(Default)]
struct Pools<'a> {
    items: &'a [u32],
    pools: Vec<Vec<u32>>,
}

impl<'a> Pools<'a> {
    /// The lists that hold all of `items`.
    fn narrow<'s>(
        &'s mut self,
        all: &'s Supersets<'_>,
        items: &'a [u32],
        control: &Control,
    ) -> Result<&'s [u32]> {
        let shared = items.iter().zip(self.items).take_while(|(a, b)| a == b).count();
        self.pools.truncate(shared.saturating_sub(1));
        self.items = items;
        let first = &all.holders[items[0] as usize];
        for &item in &items[self.pools.len() + 1..] {
            control.check()?;
            let wider = self.pools.last().unwrap_or(first);
            self.pools.push(wider.iter().copied().filter(|&other| all.holds(other, item)).collect());
        }
        Ok(self.pools.last().unwrap_or(first))
    }
}
