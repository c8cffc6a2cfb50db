//! The itemsets that have survived each level, as a prefix tree, and Apriori-Gen on it.
//!
//! Invariant: a level is in lexicographic order, and every subset of an itemset is in the level before.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::Run;
use super::rows::Rank;
use crate::{Control, Result, Threshold};

/// An itemset: its prefix, by position in the level before, and its last item.
#[derive(Debug, Clone, Copy)]
pub struct Node {
    pub parent: u32,
    pub item: Rank,
    /// Its count in the database that was scanned.
    pub count: f64,
    /// The most that trimmed entries can add to that.
    pub error: f64,
}

impl Node {
    pub fn new(parent: usize, item: Rank, count: f64, error: f64) -> Self {
        Self { parent: parent as u32, item, count, error }
    }

    /// An upper bound on its true count.
    pub fn upper(&self) -> f64 {
        self.count + self.error
    }
}

struct Level {
    nodes: Vec<Node>,
    /// Where the children of each itemset of the level before start, and then where the last ones end.
    starts: Vec<u32>,
}

pub struct Lattice {
    levels: Vec<Level>,
    /// If given, only itemsets whose count in the scanned database meets this make candidates.
    grows_at: Option<Threshold>,
}

impl Lattice {
    pub fn new(items: Vec<Node>, grows_at: Option<Threshold>) -> Self {
        Self { levels: vec![Level { starts: vec![0, items.len() as u32], nodes: items }], grows_at }
    }

    /// The length of the itemsets in the last level.
    pub fn longest(&self) -> usize {
        self.levels.len()
    }

    /// The itemsets of a length.
    pub fn level(&self, len: usize) -> &[Node] {
        &self.levels[len - 1].nodes
    }

    pub fn last(&self) -> &[Node] {
        self.level(self.longest())
    }

    /// Adds a level, unless it takes the lattice past the limit.
    pub fn push(&mut self, nodes: Vec<Node>, control: &Control, advice: &'static str) -> Result<()> {
        let total = nodes.len() + self.levels.iter().map(|level| level.nodes.len()).sum::<usize>();
        control.admit_interim(total, "itemsets", advice)?;
        let mut starts = vec![0; self.last().len() + 1];
        nodes.iter().for_each(|node| starts[node.parent as usize + 1] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        self.levels.push(Level { nodes, starts });
        Ok(())
    }

    /// Puts the items of an itemset into `items`.
    pub fn itemset(&self, len: usize, mut index: usize, items: &mut Vec<Rank>) {
        items.resize(len, Rank(0));
        for (item, level) in items.iter_mut().zip(&self.levels).rev() {
            (*item, index) = (level.nodes[index].item, level.nodes[index].parent as usize);
        }
    }

    /// Where the children of an itemset lie in the next level. The empty itemset has length 0 and index 0.
    #[inline]
    pub fn children(&self, len: usize, index: usize) -> Range<usize> {
        self.levels.get(len).map_or(0..0, |next| next.starts[index] as usize..next.starts[index + 1] as usize)
    }

    /// Where the child of an itemset with this last item lies.
    #[inline]
    pub fn child(&self, len: usize, index: usize, item: Rank) -> Option<usize> {
        find(&self.levels.get(len)?.nodes, self.children(len, index), item)
    }

    /// Whether an itemset makes candidates. Single items do, since their true counts are known.
    #[inline]
    pub fn grows(&self, len: usize, index: usize) -> bool {
        len == 1 || self.grows_at.is_none_or(|threshold| threshold.is_met_by(self.level(len)[index].count))
    }

    /// The itemsets after one of the last level that share its prefix: those that Apriori-Gen joins it with.
    #[inline]
    pub fn later_siblings(&self, index: usize) -> &[Node] {
        let family = self.children(self.longest() - 1, self.last()[index].parent as usize);
        &self.last()[index + 1..family.end]
    }

    /// Fails if the next level would have more candidates than the limit, without building any.
    pub fn admit_candidates(&self, run: &Run<'_>) -> Result<()> {
        let admit = |count| run.admit_candidates(count, self.longest() + 1);
        let joins = (0..self.last().len()).map(|index| self.later_siblings(index).len()).sum();
        if self.longest() == 1 || joins <= run.control.limit() {
            return admit(joins);
        }
        let total = AtomicUsize::new(0);
        (0..self.last().len()).into_par_iter().try_for_each_init(
            || Join::new(self),
            |join, index| {
                let mut count = 0;
                join.candidates(index, |_| count += 1);
                run.control.check()?;
                if count == 0 { Ok(()) } else { admit(total.fetch_add(count, Relaxed) + count) }
            },
        )
    }
}

#[inline]
fn find(nodes: &[Node], span: Range<usize>, item: Rank) -> Option<usize> {
    let family = &nodes[span.clone()];
    // Items rise strictly, so this is as far as the item can lie, and in dense data it lies there.
    let furthest = item.index().checked_sub(family.first()?.item.index())?.min(family.len() - 1);
    if family[furthest].item == item {
        return Some(span.start + furthest);
    }
    family[..furthest].binary_search_by_key(&item, |node| node.item).ok().map(|at| span.start + at)
}

/// An itemset one longer than the last level's, all of whose subsets are in that level.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub items: &'a [Rank],
    /// For each item, where the subset without it lies in `level`.
    pub subsets: &'a [usize],
    level: &'a [Node],
}

impl<'a> Candidate<'a> {
    pub fn last_item(self) -> Rank {
        self.items[self.items.len() - 1]
    }

    /// Each item, with the subset that lacks it.
    pub fn parts(self) -> impl Iterator<Item = (Rank, &'a Node)> {
        self.items.iter().zip(self.subsets).map(move |(&item, &subset)| (item, &self.level[subset]))
    }
}

/// Apriori-Gen: extends one itemset of the last level, the prefix, by an item at a time.
pub struct Join<'a> {
    lattice: &'a Lattice,
    prefix: Option<usize>,
    /// The prefix's items, and room for one more.
    items: Vec<Rank>,
    /// For each item of the prefix, the children of the prefix without that item.
    families: Vec<Range<usize>>,
    subsets: Vec<usize>,
}

impl<'a> Join<'a> {
    pub fn new(lattice: &'a Lattice) -> Self {
        let subsets = vec![0; lattice.longest() + 1];
        Self { lattice, prefix: None, items: Vec::new(), families: Vec::new(), subsets }
    }

    /// Visits the candidates that extend an itemset of the last level, by rising last item.
    #[inline]
    pub fn candidates(&mut self, prefix: usize, mut visit: impl FnMut(Candidate<'_>)) {
        if self.lattice.grows(self.lattice.longest(), prefix) {
            for sibling in self.lattice.later_siblings(prefix) {
                self.extend(prefix, sibling.item).map(&mut visit);
            }
        }
    }

    /// The prefix with a later item, unless the prune step finds one of its subsets missing.
    #[inline]
    pub fn extend(&mut self, prefix: usize, item: Rank) -> Option<Candidate<'_>> {
        if self.prefix != Some(prefix) {
            self.move_to(prefix);
        }
        let (len, level) = (self.lattice.longest(), self.lattice.last());
        for (subset, family) in self.subsets.iter_mut().zip(&self.families) {
            *subset = find(level, family.clone(), item).filter(|&at| self.lattice.grows(len, at))?;
        }
        self.items[len] = item;
        Some(Candidate { items: &self.items, subsets: &self.subsets, level })
    }

    fn move_to(&mut self, prefix: usize) {
        let (lattice, len) = (self.lattice, self.lattice.longest());
        lattice.itemset(len, prefix, &mut self.items);
        self.families.resize(len, 0..0);
        let mut ancestor = prefix;
        for left_out in (0..len).rev() {
            ancestor = lattice.level(left_out + 1)[ancestor].parent as usize;
            let subset =
                (left_out..).zip(&self.items[left_out + 1..]).fold(ancestor, |index, (len, &item)| {
                    lattice.child(len, index, item).expect("every subset of an itemset is in the lattice")
                });
            self.families[left_out] = lattice.children(len - 1, subset);
        }
        self.items.push(Rank(0));
        (self.prefix, self.subsets[len]) = (Some(prefix), prefix);
    }
}
