//! The depth-first search, which looks two levels ahead.
//!
//! A node gets its frequent extensions from its parent's pair sums, and so already knows all its children.
//! It needs a table of its own only for the extensions that are frequent with one another in the parent.

use rayon::prelude::*;

use super::ADVICE;
use super::context::PARALLEL_WORK;
use super::found::Family;
use super::graph::{Candidates, Graph, Known, Pairs, Partner};
use super::record::{Recorder, Search};
use super::source::ABSENT;
use super::sparse::Scratch;
use super::table::Table;
use crate::{ItemId, Keep, Result};

/// Counts that differ by less may be equal but for rounding; the table then settles it.
const ROUNDING: f64 = 1e-12;

/// An item that is frequent together with a node's prefix.
#[derive(Clone, Copy)]
pub struct Extension {
    pub item: ItemId,
    pub count: f64,
    /// Its column in the node's table, if it has one.
    pub column: u32,
}

/// A node's table, with its pair sums.
struct Node {
    table: Table,
    /// The item of each column.
    items: Vec<ItemId>,
    pairs: Pairs,
    /// Unless the search ends before it would be needed.
    graph: Option<Graph>,
}

/// One task of the search.
pub struct Walker<'a> {
    search: &'a Search<'a>,
    pub recorder: Recorder<'a>,
    /// The frequent pairs that the nodes above hold.
    held: usize,
    scratch: Scratch,
}

impl<'a> Walker<'a> {
    pub fn new(search: &'a Search<'a>) -> Self {
        Self { search, recorder: Recorder::new(search), held: 0, scratch: Scratch::default() }
    }

    /// Records a family, and searches below it. `table` builds the table of the extensions that have a
    /// column, of which only the `candidates` can be frequent pairs.
    pub fn expand(
        &mut self,
        family: Family,
        extensions: &mut Vec<Extension>,
        candidates: Candidates<'_>,
        table: impl FnOnce(&mut Scratch) -> Result<Table>,
    ) -> Result<()> {
        let Search { context, constraints, keep, .. } = self.search;
        let (reach, lengths) = (family.longest() + extensions.len(), &constraints.lengths);
        if reach < *lengths.start() {
            return Ok(());
        }
        if *keep != Keep::Maximal || extensions.is_empty() || family.longest() >= *lengths.end() {
            self.recorder.record(family)?;
        }
        if family.base.len() >= *lengths.end() {
            return Ok(());
        }
        let (items, counts): (Vec<ItemId>, Vec<f64>) =
            extensions.iter().filter(|e| e.column != ABSENT).map(|e| (e.item, e.count)).unzip();
        if items.len() < 2 || family.base.len() + 2 > *lengths.end() {
            return extensions.iter().try_for_each(|extension| self.visit(family, extension, None));
        }

        let mut table = table(&mut self.scratch)?;
        if !table.may_reach(lengths.start().saturating_sub(family.longest()), self.search.threshold()) {
            return Ok(());
        }
        let may_all_join = *keep == Keep::Maximal
            && reach <= *lengths.end()
            && items.len() == extensions.len()
            && candidates.are_all_pairs_of(items.len())
            && constraints.are_compatible(&items);
        if may_all_join
            && let count = table.count_of_all()
            && context.threshold.is_met_by(count)
        {
            let base = items.iter().fold(family.base, |chain, &item| self.recorder.found.extend(chain, item));
            return self.recorder.record(Family { base, count, ..family });
        }
        let depth = lengths.end() - family.base.len();
        let known = Known { prefix_count: family.count, counts: &counts, depth, candidates };
        let pairs = table.pairs(known, context)?;
        let goes_deeper = depth >= 3 && pairs.values().len() >= 3;
        if goes_deeper {
            table.expect_projections(&pairs, context)?;
        }
        let node = Node { table, items, graph: goes_deeper.then(|| Graph::new(&pairs)), pairs };
        if *keep != Keep::All && reach <= *lengths.end() {
            self.drop_twins(&node, &counts, extensions);
        }
        self.held += node.pairs.values().len();
        context.control.admit_interim(self.held, "itemsets", ADVICE)?;
        self.visit_all(family, extensions, &node, matches!(candidates, Candidates::All))?;
        self.held -= node.pairs.values().len();
        Ok(())
    }

    fn visit_all(
        &mut self,
        family: Family,
        extensions: &[Extension],
        node: &Node,
        is_root: bool,
    ) -> Result<()> {
        let (search, control) = (self.search, self.search.context.control);
        if is_root {
            control.begin("Searching", extensions.len());
        }
        let visit = |walker: &mut Self, family: Family, extension: &Extension| {
            walker.visit(family, extension, Some(node))?;
            if is_root { control.advance(1) } else { Ok(()) }
        };
        let work = node.pairs.values().len() * (node.table.column_work() + 200);
        // That is the next level alone. Below the root, other branches keep the threads busy as well.
        let least_work = if is_root { PARALLEL_WORK / 4 } else { 4 * PARALLEL_WORK };
        if work < least_work || rayon::current_num_threads() == 1 {
            return extensions.iter().try_for_each(|extension| visit(self, family, extension));
        }
        let (found, held) = (&self.recorder.found, self.held);
        let start = || {
            let mut walker = Self { held, ..Self::new(search) };
            let [base, perfect] =
                [family.base, family.perfect].map(|chain| walker.recorder.found.chain(found.items(chain)));
            (walker, Family { base, perfect, ..family })
        };
        extensions
            .iter()
            .par_bridge()
            .try_fold(start, |(mut walker, family), extension| {
                visit(&mut walker, family, extension).map(|()| (walker, family))
            })
            .try_for_each(|task| task?.0.recorder.finish())
    }

    /// Searches the branch in which `extension` joins the base of `family`.
    #[inline]
    fn visit(&mut self, family: Family, extension: &Extension, parent: Option<&Node>) -> Result<()> {
        if !self.search.threshold().is_met_by(extension.count) {
            return Ok(());
        }
        let mark = self.recorder.found.mark();
        let family = Family {
            base: self.recorder.found.extend(family.base, extension.item),
            count: extension.count,
            ..family
        };
        match parent
            .filter(|node| extension.column != ABSENT && !node.pairs[extension.column as usize].is_empty())
        {
            Some(parent) => self.descend(family, extension.column, parent)?,
            None => self.recorder.record(family)?,
        }
        self.recorder.found.tidy(mark);
        Ok(())
    }

    fn descend(&mut self, mut family: Family, pivot: u32, parent: &Node) -> Result<()> {
        let Search { context, constraints, .. } = self.search;
        context.control.check()?;
        let partners = &parent.pairs[pivot as usize];
        let mut extensions = Vec::with_capacity(partners.len());
        for &Partner { column, count } in partners {
            let item = parent.items[column as usize];
            if self.is_perfect(parent, (pivot, family.count), (column, count)) {
                family.perfect = self.recorder.found.extend(family.perfect, item);
            } else if !constraints.conflict(parent.items[pivot as usize], item) {
                extensions.push(Extension { item, count, column });
            }
        }
        // The rarest go first: their tables are the smallest, and they have the most perfect extensions.
        extensions.sort_unstable_by(|a, b| a.count.total_cmp(&b.count).then(a.column.cmp(&b.column)));

        let columns = assign_columns(&mut extensions, parent.graph.as_ref());
        let candidates =
            parent.graph.as_ref().map_or(Candidates::All, |graph| Candidates::Among(graph, &columns));
        self.expand(family, &mut extensions, candidates, |scratch| {
            parent.table.project(pivot, &columns, scratch, context)
        })
    }

    /// Whether a column is certain wherever the pivot is, given the counts without it and with it.
    #[inline]
    fn is_perfect(&self, node: &Node, (pivot, without): (u32, f64), (column, with): (u32, f64)) -> bool {
        with >= without * (1.0 - ROUNDING)
            && !self.search.constraints.is_exclusive(node.items[column as usize])
            && (self.search.context.certain || node.table.implies(pivot, column))
    }

    /// Drops each extension that has an earlier one as a perfect extension: nothing below it is closed.
    fn drop_twins(&self, node: &Node, counts: &[f64], extensions: &mut Vec<Extension>) {
        let mut is_twin = vec![false; counts.len()];
        for (earlier, partners) in (0..).zip(node.pairs.iter()) {
            for &Partner { column, count } in partners {
                let at = column as usize;
                is_twin[at] = is_twin[at] || self.is_perfect(node, (column, counts[at]), (earlier, count));
            }
        }
        extensions.retain(|extension| extension.column == ABSENT || !is_twin[extension.column as usize]);
    }
}

/// Gives a column of the new table to each extension that is frequent with another in the parent's `graph`.
/// Returns those extensions' columns in the parent.
fn assign_columns(extensions: &mut [Extension], graph: Option<&Graph>) -> Vec<u32> {
    let columns = graph.map_or_else(Vec::new, |graph| graph.joined(extensions.iter().map(|e| e.column)));
    let mut next = 0;
    for extension in extensions {
        let is_joined = columns.get(next) == Some(&extension.column);
        extension.column = if is_joined { next as u32 } else { ABSENT };
        next += usize::from(is_joined);
    }
    columns
}
