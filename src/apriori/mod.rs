//! U-Apriori, with the three savings of Chui's talk "Association Rules Mining of Existentially Uncertain
//! Data": trimming, decremental pruning and candidate filtering.
//!
//! Each level makes candidates from the itemsets of the level before (`lattice`), and scans the transactions
//! (`rows`) through a tree of them (`pair_tree`, `hash_tree`); `level` puts these together. Every saving drops
//! an itemset only when an upper bound on its count is infrequent, so all combinations find the same itemsets
//! as [`mine`](crate::mine).
//!
//! ```
//! use ufmine::apriori::{Decremental, Trimming, UApriori};
//! use ufmine::{Control, Database, ItemId, Query, Threshold};
//!
//! let (fever, cough) = (ItemId(0), ItemId(1));
//! let patients = Database::from_rows([[(fever, 0.9), (cough, 0.8)], [(fever, 0.4), (cough, 0.7)]])?;
//! let hybrid = UApriori {
//!     trimming: Some(Trimming::default()),
//!     decremental: Some(Decremental::HashTree),
//!     candidate_filter: true,
//! };
//!
//! let (found, stats) = hybrid.mine(&patients, &Query::new(Threshold::count(1.0)?), &Control::default())?;
//!
//! assert_eq!(found.len(), 3);
//! assert_eq!(stats.levels[1].potentially_frequent, 1);
//! # Ok::<(), ufmine::Error>(())
//! ```

mod bounds;
mod decremental;
mod foresight;
mod generate;
mod hash_tree;
mod lattice;
mod level;
mod options;
mod pair_tree;
mod patch_up;
mod rows;
mod stats;
#[cfg(test)]
mod tests;
mod tree;
mod trimming;

use std::time::Instant;

pub use self::generate::apriori_gen;
use self::lattice::{Lattice, Node};
use self::level::Miner;
pub use self::options::{Decremental, GrowFrom, PatchUp, Statistics, TrimBelow, Trimming, UApriori};
use self::rows::{Rank, Ranking};
pub use self::stats::{BLOCKS, Pass, Stats};
use self::trimming::Trimmed;
use crate::copying::lists_with_room;
use crate::error::require;
use crate::mine::mine_with;
use crate::{Control, Database, ItemStats, Itemsets, Query, Result, Threshold};

/// What every step of one run reads.
struct Run<'a> {
    options: &'a UApriori,
    database: &'a Database,
    ranking: Ranking,
    threshold: Threshold,
    max_len: usize,
    control: &'a Control,
}

impl UApriori {
    /// Finds the itemsets of `database` that `query` asks for, in the row order, and says what each pass did.
    /// The query needs a threshold.
    pub fn mine(&self, database: &Database, query: &Query, control: &Control) -> Result<(Itemsets, Stats)> {
        if let Some(Trimming { below: TrimBelow::Probability(below), .. }) = self.trimming {
            require!((0.0..=1.0).contains(&below), "trim_below must be between 0 and 1, not {below}");
        }
        let mut stats = Stats::default();
        let found = mine_with(database, query, control, |threshold, max_len| {
            let run = Run::new(self, database, threshold, max_len, control);
            let lattice = run.mine(&mut stats)?;
            run.itemsets(&lattice)
        })?;
        Ok((found, stats))
    }
}

impl<'a> Run<'a> {
    fn new(
        options: &'a UApriori,
        database: &'a Database,
        threshold: Threshold,
        max_len: Option<usize>,
        control: &'a Control,
    ) -> Self {
        let ranking = Ranking::new(database, threshold);
        // A loose error bound could otherwise keep itemsets that no transaction is long enough for.
        let longest_row = database.rows().map(|row| row.items.len()).max().unwrap_or(0);
        let max_len = longest_row.min(max_len.unwrap_or(usize::MAX));
        Self { options, database, ranking, threshold, max_len, control }
    }

    /// Fails if a level of itemsets of this length has too many candidates.
    fn admit_candidates(&self, count: usize, len: usize) -> Result<()> {
        self.control.admit(count, "candidates in one level", self.advice(len))
    }

    /// The options that would give fewer itemsets of this length.
    fn advice(&self, len: usize) -> &'static str {
        match self.options.trimming {
            Some(Trimming { grow_from: GrowFrom::Potential, .. }) if len > 2 => {
                "raise min_support or min_count, lower max_len or trim_below, use grow_from=\"frequent\""
            }
            _ => "raise min_support or min_count, lower max_len, use the default algorithm",
        }
    }

    /// The frequent itemsets with their exact counts.
    fn mine(&self, stats: &mut Stats) -> Result<Lattice> {
        let started = Instant::now();
        let items = self.frequent_items();
        let entries = self.database.entry_count() as u64;
        stats.levels.push(Pass {
            level: 1,
            candidates: self.database.item_count() as u64,
            frequent: self.ranking.len() as u64,
            increments: entries,
            entries_read: entries,
            ..Pass::default()
        });
        if self.max_len < 2 || self.ranking.len() < 2 {
            return Ok(items);
        }
        items.admit_candidates(self)?;
        foresight::foresee(self)?;
        let (rows, trimmed) = Trimmed::split(self)?;
        stats.levels[0].time = started.elapsed();

        let lattice = Miner::new(self, rows, &trimmed).mine(&mut stats.levels)?;
        match self.options.trimming {
            Some(trimming) => patch_up::patch_up(self, trimming, &trimmed, &lattice, &mut stats.patch_up),
            None => Ok(lattice),
        }
    }

    /// What the database knows of the frequent items, by rank.
    fn item_stats(&self) -> impl Iterator<Item = ItemStats> {
        self.ranking.ids().iter().map(|id| self.database.item_stats()[id.index()])
    }

    /// The first level. The database has counted its items already.
    fn frequent_items(&self) -> Lattice {
        let nodes =
            (0..).zip(self.item_stats()).map(|(rank, item)| Node::new(0, Rank(rank), item.count, 0.0));
        Lattice::new(nodes.collect(), None)
    }

    fn itemsets(&self, lattice: &Lattice) -> Result<Itemsets> {
        let levels = || (1..=lattice.longest()).map(|len| (len, lattice.level(len)));
        let (itemsets, items) =
            levels().fold((0, 0), |sums, (len, nodes)| (sums.0 + nodes.len(), sums.1 + len * nodes.len()));
        let (mut items, mut counts) = (lists_with_room(itemsets, items), Vec::with_capacity(itemsets));
        let (mut ranks, mut ids) = (Vec::new(), Vec::new());
        self.control.begin("collecting", 0);
        for (len, nodes) in levels() {
            for (index, node) in nodes.iter().enumerate() {
                self.control.check()?;
                lattice.itemset(len, index, &mut ranks);
                ids.extend(ranks.iter().map(|rank| self.ranking.ids()[rank.index()]));
                ids.sort_unstable();
                items.push(ids.drain(..));
                counts.push(node.count);
            }
        }
        Ok(Itemsets { items, counts, probabilities: None })
    }
}
