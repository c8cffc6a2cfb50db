//! Apriori-Gen alone, for a caller that does the counting elsewhere.

use super::lattice::{Join, Lattice, Node};
use super::rows::Rank;
use crate::error::require;
use crate::{Control, Error, ItemId, Result};

const ADVICE: &str = "raise min_support or min_count, lower max_len";

/// The itemsets one longer than the last level's, all of whose subsets are in it.
///
/// `levels` holds the frequent pairs, triples and so on, of items below `item_count`. In each level, as in the
/// result, itemsets stand end to end, each with its items rising.
pub fn apriori_gen(item_count: u32, levels: &[Vec<ItemId>], control: &Control) -> Result<Vec<ItemId>> {
    require!(!levels.is_empty(), "Apriori-Gen needs the frequent pairs");
    control.in_pool(levels.iter().map(Vec::len).sum(), || {
        let node = |parent, item| Node::new(parent, Rank(item), 0.0, 0.0);
        let mut lattice = Lattice::new((0..item_count).map(|item| node(0, item)).collect(), None);
        for (len, level) in (2..).zip(levels) {
            let mut itemsets: Vec<_> = level.chunks_exact(len).collect();
            itemsets.sort_unstable();
            let child = |index, (len, item): (usize, &ItemId)| lattice.child(len, index, Rank(item.0));
            let place = |items: &[ItemId]| {
                let parent = items[..len - 1].iter().enumerate().try_fold(0, child);
                let parent =
                    parent.ok_or_else(|| Error::Input("an itemset's prefix is not frequent".into()))?;
                control.check().map(|()| node(parent, items[len - 1].0))
            };
            lattice.push(itemsets.into_iter().map(place).collect::<Result<_>>()?, control, ADVICE)?;
        }
        let (mut join, mut candidates) = (Join::new(&lattice), Vec::new());
        for prefix in 0..lattice.last().len() {
            control.check()?;
            let count = candidates.len() / (lattice.longest() + 1);
            control.admit(count, "candidates in one level", ADVICE)?;
            join.candidates(prefix, |candidate| {
                candidates.extend(candidate.items.iter().map(|rank| ItemId(rank.0)))
            });
        }
        Ok(candidates)
    })
}
