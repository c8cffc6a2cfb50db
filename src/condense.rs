//! Keeps the closed or the maximal itemsets of a result.
//!
//! An itemset goes if another one in the result *covers* it: is a superset and, for closed itemsets, has
//! the same count. Supersets are found as a miner finds transactions. The itemsets are taken in the order
//! of a prefix tree, and each item of a prefix narrows the list of the itemsets that hold it.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::sorting::sort_by;
use crate::{Control, ItemId, Itemsets, Keep, Lists, Result, Threshold};

/// `found` must be in the row order, and stays so.
pub(crate) fn condense(found: Itemsets, keep: Keep, control: &Control) -> Result<Itemsets> {
    if keep == Keep::All {
        return Ok(found);
    }
    control.begin("Condensing", found.len());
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
        let covered =
            covered(&lists, |subset, superset| may_cover(counts[subset], counts[superset]), control)?;
        Ok(covered.into_iter().map(|at| run.start + at as usize).collect())
    });
    let mut is_kept = vec![true; found.len()];
    covered.collect::<Result<Vec<Vec<_>>>>()?.into_iter().flatten().for_each(|at| is_kept[at] = false);
    found.take((0..found.len()).filter(|&at| is_kept[at]), control)
}

/// The itemsets with their items renumbered from the rarest up, and sorted so.
fn by_rarity<'a>(
    itemsets: impl Iterator<Item = &'a [ItemId]> + Clone,
    control: &Control,
) -> Result<Lists<u32>> {
    let mut ranks = HashMap::<ItemId, u32>::default();
    for items in itemsets.clone() {
        control.check()?;
        items.iter().for_each(|&item| *ranks.entry(item).or_default() += 1);
    }
    let mut order: Vec<_> = ranks.iter().map(|(&item, &uses)| (uses, item)).collect();
    order.sort_unstable();
    ranks.extend(order.into_iter().map(|(_, item)| item).zip(0..));
    let (mut lists, mut list) = (Lists::default(), Vec::new());
    for items in itemsets {
        control.check()?;
        list.extend(items.iter().map(|item| ranks[item]));
        list.sort_unstable();
        lists.push(list.drain(..));
    }
    Ok(lists)
}

/// The positions of the lists that have a superset for which `may_cover` holds.
fn covered(
    lists: &Lists<u32>,
    may_cover: impl Fn(usize, usize) -> bool + Sync,
    control: &Control,
) -> Result<Vec<u32>> {
    let list = |at: u32| &lists[at as usize];
    // The lists that hold each item, and a bit for each of a list's items, folded into one word.
    let mut holders = vec![Vec::new(); lists.values().iter().max().map_or(0, |&last| last as usize + 1)];
    let mut signatures = vec![0u64; lists.len()];
    for (at, items) in (0..).zip(lists.iter()) {
        control.check()?;
        for &item in items {
            holders[item as usize].push(at);
            signatures[at as usize] |= 1 << (item % 64);
        }
    }
    let holds = |at: u32, item: u32| {
        signatures[at as usize] >> (item % 64) & 1 == 1
            && (holders.len() <= 64 || list(at).binary_search(&item).is_ok())
    };
    let mut order: Vec<u32> = (0..lists.len() as u32).collect();
    sort_by(&mut order, &|&a, &b| list(a).cmp(list(b)), control)?;

    let covered_in = |chunk: &[u32]| {
        let (mut covered, mut previous): (Vec<u32>, &[u32]) = (Vec::new(), &[]);
        // `pools[d]` has the lists that hold the first `d + 2` items of the previous list.
        let mut pools: Vec<Vec<u32>> = Vec::new();
        for &at in chunk {
            control.check()?;
            let items = list(at);
            let shared = items.iter().zip(previous).take_while(|(a, b)| a == b).count();
            pools.truncate(shared.saturating_sub(1));
            let first = &holders[items[0] as usize];
            for &item in &items[pools.len() + 1..] {
                let pool = pools
                    .last()
                    .unwrap_or(first)
                    .iter()
                    .copied()
                    .filter(|&other| holds(other, item))
                    .collect();
                pools.push(pool);
            }
            if pools
                .last()
                .unwrap_or(first)
                .iter()
                .any(|&other| other != at && may_cover(at as usize, other as usize))
            {
                covered.push(at);
            }
            previous = items;
        }
        control.advance(chunk.len())?;
        Ok(covered)
    };
    Ok(order.par_chunks(4096).map(covered_in).collect::<Result<Vec<_>>>()?.concat())
}
