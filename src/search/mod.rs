//! The default engine: a depth-first search that changes its data layout as it descends.
//!
//! `root` picks the rows and items, and `walk` searches over `table`s: `sparse`, `dense` or a `cube`, as `cost`
//! decides. `record` keeps what is `found` in short form, and `spell` turns that into sorted itemsets. `top_k`
//! finds a threshold.

mod context;
mod cost;
mod cube;
mod dense;
mod explosion;
mod found;
mod graph;
mod reach;
mod record;
mod root;
mod source;
mod sparse;
mod spell;
mod speller;
mod table;
mod top_k;
mod walk;

use std::sync::PoisonError;

use context::Context;
use explosion::is_sure_past;
use fearless_simd::Level;
use found::{Found, Members};
use record::Search;
use root::Root;
use top_k::Leaders;

use crate::constraints::Constraints;
use crate::{Control, Database, Error, Itemsets, Keep, Result, Threshold};

pub(crate) const ADVICE: &str = "raise min_support or min_count, set max_len or top_k, use keep=\"maximal\"";

/// How the default engine lays out its tables.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Layout {
    /// Whichever a cost estimate favours, table by table.
    #[default]
    Cheapest,
    /// Lists of entries, read column by column.
    Sparse,
    /// Full columns, or bitsets where all items are certain.
    Dense,
    /// Lists of entries, of which the last columns are read row by row: so many, and 2,048 at most.
    SparseWithTail(usize),
    /// Dense, and from twelve columns down the counts of all their subsets.
    Cube,
}

/// The default engine, with the choices that it otherwise makes by itself. They change its speed and the
/// rounding of its sums, and are there for tests and benchmarks.
#[derive(Debug, Clone, Copy)]
pub struct Engine {
    /// The vector instructions to use.
    pub simd: Level,
    /// The layout of the tables.
    pub layout: Layout,
}

impl Default for Engine {
    fn default() -> Self {
        Self { simd: Level::new(), layout: Layout::Cheapest }
    }
}

/// One call of the engine.
pub(crate) struct Job<'a> {
    pub engine: Engine,
    pub constraints: &'a Constraints,
    /// The search leaves out many, but not all, of the itemsets that this does not keep.
    pub keep: Keep,
    /// Whether nothing more will be left out, so that the limit holds for what the search finds.
    pub is_final: bool,
    pub control: &'a Control,
}

/// The families that a search found.
struct Harvest {
    found: Vec<Found>,
    members: Members,
    /// Each item's place among those that were frequent, in the order of their ids.
    ranks: Vec<u32>,
    ranked: u32,
}

impl Job<'_> {
    /// The itemsets that reach `threshold`, or the first `top_k` of them, in the row order.
    pub fn run(&self, database: &Database, threshold: Threshold, top_k: Option<usize>) -> Result<Itemsets> {
        let root = Root::new(database, &self.constraints.include, self.control)?;
        match top_k.filter(|&k| k <= self.control.limit()) {
            Some(k) => self.best(&root, k, threshold)?.0.spell_out(k, self.control),
            None => {
                let limit = self.control.limit();
                if self.is_final
                    && top_k.is_none()
                    && is_sure_past(limit, database, threshold, self.constraints)
                {
                    return Err(Error::Limit { limit, what: "itemsets", advice: ADVICE });
                }
                self.search(&root, threshold, None)?.spell_out(usize::MAX, self.control)
            }
        }
    }

    fn search(&self, root: &Root<'_>, threshold: Threshold, leaders: Option<&Leaders>) -> Result<Harvest> {
        let Self { engine, constraints, keep, is_final, control } = *self;
        let frequent = root.frequent(threshold, constraints);
        let search = Search {
            context: Context { engine, threshold, control, certain: root.is_certain(&frequent) },
            constraints,
            members: Members { lengths: constraints.lengths.clone(), only_longest: keep != Keep::All },
            keep,
            leaders,
            is_final,
            tally: Default::default(),
            finished: Default::default(),
        };
        root.walk(&frequent, &search)?;

        let mut used: Vec<_> =
            frequent.iter().map(|&(item, _)| item).chain(constraints.include.clone()).collect();
        used.sort();
        let mut ranks = vec![0; used.last().map_or(0, |item| item.index() + 1)];
        (0..).zip(&used).for_each(|(rank, item)| ranks[item.index()] = rank);
        let found = search.finished.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Harvest { found, members: search.members, ranks, ranked: used.len() as u32 })
    }
}
