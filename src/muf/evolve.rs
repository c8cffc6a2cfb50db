//! UF-Evolve: mine the tree, shuffle it, and mine again, until no pair of paths is eligible.
//!
//! Shuffling never depends on what was mined, so one thread shuffles ahead while another mines behind it.

use super::found::{Found, PatternQuery};
use super::merge::Change;
use super::records::Records;
use super::shuffle::{ShuffleKind, Shuffler};
use super::tree::MufTree;
use crate::{Control, Database, RangeLimits, RangePatterns, Result};

/// How many merges are handed to the miner at once.
const BATCH: usize = 256;

/// What UF-Evolve did on its way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct EvolveStats {
    /// The pairs of paths that were shuffled and merged.
    pub shuffles: usize,
    /// The iterations that changed the tree. With [`ShuffleKind::BestPair`] each has one shuffle.
    pub iterations: usize,
    /// The nodes that shuffles split.
    pub splits: usize,
    /// The nodes that UF-Construct made.
    pub initial_nodes: usize,
    /// The nodes that were left.
    pub final_nodes: usize,
}

/// Finds the range patterns that are frequent in any iteration of the mUF-tree.
///
/// ```
/// use ufmine::muf::{PatternQuery, ShuffleKind, uf_evolve};
/// use ufmine::{Control, Database, ItemId, RangeLimits, Threshold};
///
/// let fever = ItemId(0);
/// let patients = Database::from_rows([[(fever, 0.7)], [(fever, 0.9)], [(fever, 0.2)]])?;
/// let (query, limits) = (PatternQuery::new(Threshold::count(2.0)?), RangeLimits::new(0.3, 0.1)?);
///
/// let (found, stats) = uf_evolve(&patients, &query, limits, ShuffleKind::BestPair, &Control::default())?;
///
/// assert_eq!((found.labels[0][0].to_string(), found.counts[0]), ("0[0.7-0.9]".into(), 2));
/// assert_eq!(stats.shuffles, 1);
/// # Ok::<(), ufmine::Error>(())
/// ```
pub fn uf_evolve(
    database: &Database,
    query: &PatternQuery,
    limits: RangeLimits,
    kind: ShuffleKind,
    control: &Control,
) -> Result<(RangePatterns, EvolveStats)> {
    control.in_pool(database.entry_count(), || {
        let mut found = Found::new(query, control)?;
        let tree = MufTree::construct(database, limits, control)?;
        let mut stats = EvolveStats { initial_nodes: tree.len(), ..EvolveStats::default() };
        control.begin("mining", 0);
        let mut records = Records::of(&tree, control)?;
        records.mine_all(&mut found)?;

        control.begin("shuffling", 0);
        let mut shuffler = Shuffler::new(tree, kind);
        let mut batch = next_batch(&mut shuffler, control)?;
        while !batch.is_empty() {
            stats.shuffles += batch.len();
            stats.splits += batch.iter().map(|(_, change)| change.splits).sum::<usize>();
            let (next, mined) = rayon::join(
                || next_batch(&mut shuffler, control),
                || mine_batch(&batch, &mut records, &mut found),
            );
            batch = mined.and(next)?;
        }
        records.mine_gains(&mut found)?;

        let tree = shuffler.tree();
        (stats.iterations, stats.final_nodes) = (shuffler.iteration() as usize, tree.len());
        Ok((found.finish(tree, database)?, stats))
    })
}

/// The next merges, each with its iteration.
fn next_batch(shuffler: &mut Shuffler, control: &Control) -> Result<Vec<(u32, Change)>> {
    let mut batch = Vec::new();
    while batch.len() < BATCH
        && let Some(change) = shuffler.advance(control)?
    {
        batch.push((shuffler.iteration(), change));
        control.advance(1)?;
    }
    Ok(batch)
}

/// Follows the merges, and mines each iteration once the next one begins.
fn mine_batch(batch: &[(u32, Change)], records: &mut Records, found: &mut Found<'_>) -> Result<()> {
    for (iteration, change) in batch {
        if *iteration != found.iteration {
            records.mine_gains(found)?;
            found.iteration = *iteration;
        }
        records.relabel(change);
    }
    Ok(())
}

impl Shuffler {
    /// UF-Mine: the patterns that are frequent in the tree as it is now. Their true counts are taken on
    /// `database`, which should be the one that it was constructed from.
    pub fn mine(
        &self,
        database: &Database,
        query: &PatternQuery,
        control: &Control,
    ) -> Result<RangePatterns> {
        let mut found = Found::new(query, control)?;
        found.iteration = self.iteration();
        control.begin("mining", 0);
        Records::of(self.tree(), control)?.mine_all(&mut found)?;
        found.finish(self.tree(), database)
    }
}
