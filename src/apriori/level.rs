//! The levels from the second on: make the candidates, filter them, scan, and keep those that may be frequent.

use std::ops::Range;
use std::time::Instant;

use rayon::prelude::*;

use super::bounds::{ErrorBound, filter_bound};
use super::decremental::{self, Buckets, Pruner, TwigCounters};
use super::hash_tree::{Builder, HashTree, Key, Place};
use super::lattice::{Candidate, Join, Lattice, Node};
use super::pair_tree::PairTree;
use super::rows::{Block, Rank};
use super::tree::{Tree, share_out};
use super::trimming::Trimmed;
use super::{BLOCKS, Decremental, GrowFrom, Pass, Run};
use crate::{Control, Result};

/// A run between two levels.
pub struct Miner<'a> {
    pub run: &'a Run<'a>,
    pub trimmed: &'a Trimmed,
    pub lattice: Lattice,
    blocks: Vec<Block>,
}

impl<'a> Miner<'a> {
    pub fn new(run: &'a Run<'a>, blocks: Vec<Block>, trimmed: &'a Trimmed) -> Self {
        let items = (0..).zip(&trimmed.global);
        let items =
            items.map(|(rank, split)| Node::new(0, Rank(rank), split.kept().sum, split.trimmed().sum));
        let frequent_only =
            run.options.trimming.is_some_and(|trimming| trimming.grow_from == GrowFrom::Frequent);
        let lattice = Lattice::new(items.collect(), frequent_only.then_some(run.threshold));
        Self { run, trimmed, lattice, blocks }
    }

    /// The frequent and the potentially frequent itemsets.
    pub fn mine(mut self, passes: &mut Vec<Pass>) -> Result<Lattice> {
        while self.lattice.longest() < self.run.max_len {
            let started = Instant::now();
            let mut pass = Pass { level: self.lattice.longest() + 1, ..Pass::default() };
            self.run.control.begin(stage(pass.level), BLOCKS);
            let nodes = if pass.level == 2 { self.pairs(&mut pass)? } else { self.longer(&mut pass)? };
            if pass.candidates == 0 {
                break;
            }
            self.lattice.push(nodes, self.run.control, self.run.advice(pass.level))?;
            passes.push(Pass { time: started.elapsed(), ..pass });
        }
        Ok(self.lattice)
    }

    fn pairs(&self, pass: &mut Pass) -> Result<Vec<Node>> {
        let items = self.lattice.last();
        let pairs = items.len() * (items.len() - 1) / 2;
        let mut later_counts = vec![0.0; items.len()];
        (1..items.len()).rev().for_each(|at| later_counts[at - 1] = later_counts[at] + items[at].count);
        // More trees than threads make up for a poor guess of the work, but each looks at every transaction.
        let parts = 4 * rayon::current_num_threads() - 3;
        let firsts = share_out(items.len(), parts, |first| items[first].count * later_counts[first]);
        let trees = firsts.into_par_iter().map(|firsts| PairTree::new(firsts, items.len()));
        let mut trees: Vec<PairTree> = trees.collect::<Result<_>>()?;
        pass.candidates = pairs as u64;
        if self.run.options.candidate_filter {
            let ends: Vec<(f64, f64)> =
                self.trimmed.global.iter().map(|item| (item.max(), item.count())).collect();
            let filter = |tree: &mut PairTree, twig| {
                let Some((max, count)) = tree.prefix(twig).map(|first| ends[first]) else { return 0 };
                tree.retain(twig, |second, _| {
                    let (other_max, other_count) = ends[second.index()];
                    self.run.threshold.is_met_by(filter_bound([(max, other_count), (other_max, count)]))
                })
            };
            let filter_all =
                |tree: &mut PairTree| (0..tree.twig_count()).map(|twig| filter(tree, twig)).sum::<u64>();
            pass.pruned_by_filter = trees.par_iter_mut().map(filter_all).sum();
        }
        self.count(trees, decremental::pruner(self, || Buckets::new(self)), pass)
    }

    fn longer(&mut self, pass: &mut Pass) -> Result<Vec<Node>> {
        self.lattice.admit_candidates(self.run)?;
        let prefixes = self.lattice.last();
        let work =
            |prefix: usize| prefixes[prefix].count * self.lattice.later_siblings(prefix).len().isqrt() as f64;
        let ranges = share_out(prefixes.len(), rayon::current_num_threads(), work);
        let parts: Vec<Generated> =
            ranges.into_par_iter().map(|range| self.generate(range)).collect::<Result<_>>()?;
        pass.candidates = parts.iter().map(|part| part.candidates).sum();
        pass.pruned_by_filter = parts.iter().map(|part| part.filtered).sum();
        if pass.candidates == pass.pruned_by_filter {
            return Ok(Vec::new());
        }

        // An item that is in no candidate will be in none of a later level either.
        let ranks = 0..self.run.ranking.len();
        let wanted: Vec<bool> = ranks.map(|rank| parts.iter().any(|part| part.items[rank])).collect();
        pass.entries_read = self.entry_count();
        self.blocks.par_iter_mut().try_for_each(|block| block.retain(&wanted, self.run.control))?;
        let row_len =
            self.entry_count() as usize / self.blocks.iter().map(Block::row_count).sum::<usize>().max(1);

        let counts_twigs = self.run.options.decremental == Some(Decremental::HashTree);
        let (len, counted_len) = (pass.level, pass.level - usize::from(counts_twigs));
        let finish = |part: Generated| LevelTree {
            tree: part.tree.finish(row_len, len, counted_len),
            twigs: part.twigs,
        };
        let trees = parts.into_par_iter().map(finish).collect();
        self.count(trees, decremental::pruner(self, || TwigCounters), pass)
    }

    fn entry_count(&self) -> u64 {
        self.blocks.iter().map(|block| block.entry_count() as u64).sum()
    }

    /// Apriori-Gen and the filter, for a range of prefixes.
    fn generate(&self, prefixes: Range<usize>) -> Result<Generated> {
        let ranks = self.run.ranking.len();
        let (mut tree, mut twigs, mut items) = (Builder::new(ranks), Vec::new(), vec![false; ranks]);
        let (mut join, mut path, mut leaves) = (Join::new(&self.lattice), Vec::new(), Vec::new());
        let (mut candidates, mut filtered) = (0, 0);
        for prefix in prefixes {
            self.run.control.check()?;
            leaves.clear();
            join.candidates(prefix, |candidate| {
                candidates += 1;
                if self.run.options.candidate_filter
                    && !self.run.threshold.is_met_by(self.filter_bound(candidate))
                {
                    filtered += 1;
                } else {
                    leaves.push(candidate.last_item());
                }
            });
            if !leaves.is_empty() {
                self.lattice.itemset(self.lattice.longest(), prefix, &mut path);
                let twig = tree.push(path.iter().map(|rank| Key(rank.0)));
                twigs.push((prefix as u32, twig));
                for leaf in &leaves {
                    tree.add_child(twig, Key(leaf.0));
                }
                path.iter().chain(&leaves).for_each(|rank| items[rank.index()] = true);
            }
        }
        Ok(Generated { tree, twigs, items, candidates, filtered })
    }

    pub fn filter_bound(&self, candidate: Candidate<'_>) -> f64 {
        filter_bound(candidate.parts().map(|(item, subset)| (self.trimmed.of(item).max(), subset.upper())))
    }

    /// Scans the database through the trees, and returns the candidates that may be frequent.
    fn count<T: Tree>(
        &self,
        mut trees: Vec<T>,
        mut pruner: Option<Box<dyn Pruner<T>>>,
        pass: &mut Pass,
    ) -> Result<Vec<Node>> {
        let control = self.run.control;
        pass.entries_read = pass.entries_read.max(self.entry_count());
        for (index, block) in self.blocks.iter().enumerate() {
            let sieved = pruner.as_mut().map(|pruner| pruner.read(self, index, block)).transpose()?.flatten();
            let pruned = trees.par_iter_mut().with_max_len(1).map(|tree| {
                tree.add(sieved.as_ref().unwrap_or(block), control)?;
                // Pruning after the last block would save nothing.
                let pruner = pruner.as_ref().filter(|_| block.row_count() > 0 && index + 1 < BLOCKS);
                pruner.map_or(Ok(0), |pruner| pruner.prune(self, tree))
            });
            pass.pruned_along_scan[index] = pruned.sum::<Result<u64>>()?;
            control.advance(1)?;
        }
        for tree in &mut trees {
            pass.increments += tree.increments();
            pruner
                .as_ref()
                .map_or(Ok(()), |pruner| pruner.finish(self, tree, &mut pass.pruned_along_scan))?;
        }

        let parts = trees.into_par_iter().map(|tree| self.survivors(&tree)).collect::<Result<Vec<_>>>()?;
        let nodes = parts.into_iter().reduce(|mut all, part| {
            all.extend(part);
            all
        });
        let nodes = nodes.unwrap_or_default();
        pass.frequent = nodes.iter().filter(|node| self.run.threshold.is_met_by(node.count)).count() as u64;
        pass.potentially_frequent = nodes.len() as u64 - pass.frequent;
        if self.run.options.trimming.is_some() {
            let counted = pass.candidates - pass.pruned_by_filter - pass.pruned_by_decremental();
            pass.pruned_by_trimming = counted - nodes.len() as u64;
        }
        Ok(nodes)
    }

    /// The candidates whose count, with the most that trimming can have taken from it, is frequent.
    fn survivors(&self, tree: &impl Tree) -> Result<Vec<Node>> {
        let (mut join, mut bound) = (Join::new(&self.lattice), ErrorBound::new(self.trimmed));
        let (threshold, mut nodes) = (self.run.threshold, Vec::new());
        for twig in 0..tree.twig_count() {
            self.run.control.check()?;
            let Some(prefix) = tree.prefix(twig) else { continue };
            let prefix_error = self.lattice.last()[prefix].error;
            tree.for_each(twig, |item, count| {
                let mut error = bound.quick(prefix_error, item);
                if !threshold.is_met_by(count + error) {
                    return;
                }
                if error > 0.0 {
                    let candidate = join.extend(prefix, item).expect("it was a candidate");
                    error = bound.global(candidate, count);
                    if !threshold.is_met_by(count) && threshold.is_met_by(count + error) {
                        error = bound.local(candidate);
                    }
                }
                if threshold.is_met_by(count + error) {
                    nodes.push(Node::new(prefix, item, count, error));
                }
            });
        }
        Ok(nodes)
    }
}

/// The candidates of a range of prefixes.
struct Generated {
    tree: Builder,
    twigs: Vec<(u32, Place)>,
    /// By rank, whether the item is in one of them.
    items: Vec<bool>,
    candidates: u64,
    filtered: u64,
}

/// A hash tree whose keys are ranks, and whose paths all have one length.
pub struct LevelTree {
    tree: HashTree,
    /// The prefix of each twig, and its place in the tree.
    twigs: Vec<(u32, Place)>,
}

impl LevelTree {
    /// The count of a twig's prefix so far in this scan.
    pub fn prefix_count(&self, twig: usize) -> f64 {
        self.tree.count(self.twigs[twig].1)
    }
}

impl Tree for LevelTree {
    fn add(&mut self, block: &Block, control: &Control) -> Result<()> {
        block.rows().try_for_each(|row| {
            self.tree.add(row.entries().map(|(rank, probability)| ([Key(rank.0)], probability)));
            control.check()
        })
    }

    fn increments(&self) -> u64 {
        self.tree.increments()
    }

    fn twig_count(&self) -> usize {
        self.twigs.len()
    }

    fn prefix(&self, twig: usize) -> Option<usize> {
        let (prefix, place) = self.twigs[twig];
        self.tree.children(place).next().map(|_| prefix as usize)
    }

    fn for_each(&self, twig: usize, mut visit: impl FnMut(Rank, f64)) {
        self.tree.children(self.twigs[twig].1).for_each(|(key, count)| visit(Rank(key.0), count));
    }

    fn retain(&mut self, twig: usize, mut keep: impl FnMut(Rank, f64) -> bool) -> u64 {
        self.tree.retain(self.twigs[twig].1, |key, count| keep(Rank(key.0), count))
    }
}

fn stage(level: usize) -> &'static str {
    const STAGES: [&str; 8] =
        ["level 2", "level 3", "level 4", "level 5", "level 6", "level 7", "level 8", "level 9"];
    STAGES.get(level - 2).unwrap_or(&"a level past 9")
}
