//! Counts given itemsets.
//!
//! The items that are needed are copied into columns, in blocks of rows that stay in cache. The itemsets are
//! sorted, rarest item first, so that neighbours share a prefix and each costs one product of a prefix with a
//! column. A prefix with very many partners reads its rows once for all of them instead.
//!
//! Invariant: the blocks, the runs and the order of each sum depend on the input alone, never on the threads.

mod columns;
mod cursor;
mod paths;
mod product;
mod rows;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use self::columns::{Block, Layout};
use self::cursor::Cursor;
use self::paths::{Paths, Run};
use crate::{Control, Database, ItemId, Lists, Result};

/// The count of each itemset: its expected support in `database`.
///
/// Items may come in any order, and a repeat means nothing. An item that the database lacks is absent from
/// every transaction, and the empty itemset is in all of them.
///
/// ```
/// use ufmine::{Control, Database, ItemId, Lists};
///
/// let (fever, cough) = (ItemId(0), ItemId(1));
/// let patients = Database::from_rows([[(fever, 0.5), (cough, 0.5)], [(fever, 1.0), (cough, 0.25)]])?;
/// let itemsets = Lists::from_iter([vec![fever], vec![fever, cough]]);
/// assert_eq!(ufmine::count(&patients, &itemsets, &Control::default())?, [1.5, 0.5]);
/// # Ok::<(), ufmine::Error>(())
/// ```
pub fn count(database: &Database, itemsets: &Lists<ItemId>, control: &Control) -> Result<Vec<f64>> {
    control.in_pool(work_size(database, itemsets), || {
        let plan = Plan::new(database, itemsets, "counting", control)?;
        plan.map_runs(control, |run, counts: &mut [f64]| {
            let mut cursor = Cursor::default();
            for block in &plan.blocks {
                control.check()?;
                dispatch!(Level::new(), simd => {
                    for (step, count) in run.steps().zip(counts.iter_mut()) {
                        *count += cursor.count(simd, block, step);
                    }
                });
            }
            Ok(())
        })
    })
}

/// The size by which to choose the threads for work on these itemsets.
pub(crate) fn work_size(database: &Database, itemsets: &Lists<ItemId>) -> usize {
    database.entry_count() + itemsets.len()
}

/// Itemsets in the order that shares the most prefixes, and the columns of their items.
struct Plan {
    paths: Paths,
    blocks: Vec<Block>,
}

impl Plan {
    /// A run of this many itemsets passes over one block within some tens of milliseconds.
    const LONGEST_RUN: usize = 2048;
    /// Shorter runs would use a block in cache too little. More threads than this help only with more itemsets.
    const FEWEST_RUNS: usize = 32;

    fn new(
        database: &Database,
        itemsets: &Lists<ItemId>,
        stage: &'static str,
        control: &Control,
    ) -> Result<Self> {
        control.begin(stage, itemsets.len());
        let layout = Layout::new(database, itemsets.values(), control)?;
        let (paths, blocks) =
            rayon::join(|| Paths::new(itemsets, &layout, control), || layout.blocks(control));
        Ok(Self { paths: paths?, blocks: blocks? })
    }

    /// Calls `fill` in parallel with each run of paths and a slot for each path of the run.
    /// Returns the slots in the order in which the itemsets were given.
    fn map_runs<T: Copy + Default + Send>(
        &self,
        control: &Control,
        fill: impl Fn(&Run, &mut [T]) -> Result<()> + Sync,
    ) -> Result<Vec<T>> {
        let len = self.paths.len();
        let run = len.div_ceil(Self::FEWEST_RUNS).clamp(1, Self::LONGEST_RUN);
        let mut slots = vec![T::default(); len];
        slots.par_chunks_mut(run).enumerate().with_max_len(1).try_for_each(|(index, slots)| {
            fill(&self.paths.run(index * run..index * run + slots.len()), slots)?;
            control.advance(slots.len())
        })?;
        let mut given_order = vec![T::default(); len];
        for (position, slot) in self.paths.positions().zip(slots) {
            given_order[position] = slot;
        }
        Ok(given_order)
    }
}

/// Maps each itemset's *chances* to a value. They are its probabilities in the transactions, in order, with
/// any number of the zeros left out. Call it inside a pool.
pub(crate) fn map_chances<T: Copy + Default + Send>(
    database: &Database,
    itemsets: &Lists<ItemId>,
    stage: &'static str,
    control: &Control,
    map: impl Fn(&[f64]) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let plan = Plan::new(database, itemsets, stage, control)?;
    plan.map_runs(control, |run, slots| {
        let mut cursors: Vec<_> = plan.blocks.iter().map(|_| Cursor::default()).collect();
        let mut chances = Vec::new();
        for (step, slot) in run.steps().zip(slots) {
            chances.clear();
            for (cursor, block) in cursors.iter_mut().zip(&plan.blocks) {
                control.check()?;
                dispatch!(Level::new(), _simd => cursor.append_chances(block, step, &mut chances));
            }
            *slot = map(&chances)?;
        }
        Ok(())
    })
}
