//! Patch-up: finds the true counts of the itemsets that survived on the trimmed database.
//!
//! The transactions in which all of an itemset's items were kept have been counted already. In any other, the
//! itemset has a first trimmed item. So it gets a path for each of its items: that item trimmed, the items
//! before it kept, and those after it either way. Only trimmed entries then start a descent of the tree.

use std::time::Instant;

use rayon::prelude::*;

use super::bounds::filter_bound;
use super::hash_tree::{Builder, HashTree, Key, Place};
use super::lattice::{Candidate, Join, Lattice, Node};
use super::rows::{Rank, block_span};
use super::tree::share_out;
use super::trimming::Trimmed;
use super::{BLOCKS, GrowFrom, Pass, PatchUp, Run, Trimming};
use crate::sorting::sort_by;
use crate::{Lists, Result};

/// The frequent itemsets with their true counts, from the `survivors` of the trimmed database.
pub fn patch_up(
    run: &Run<'_>,
    options: Trimming,
    trimmed: &Trimmed,
    survivors: &Lattice,
    passes: &mut Vec<Pass>,
) -> Result<Lattice> {
    let mut patcher = Patcher { run, trimmed, survivors, grow_from: options.grow_from, true_counts: None };
    if options.patch_up == PatchUp::OnePass {
        patcher.count_all_survivors(passes)?;
    }
    let mut frequent = run.frequent_items();
    let mut twins: Vec<Twin> = (0..run.ranking.len() as u32).map(Some).collect();
    while frequent.longest() < run.max_len && !twins.is_empty() {
        let nodes;
        (nodes, twins) = patcher.next_level(&frequent, &twins, passes)?;
        frequent.push(nodes, run.control, run.advice(frequent.longest() + 1))?;
    }
    Ok(frequent)
}

/// Where a frequent itemset lies among the survivors, unless growing from frequent itemsets alone skipped it.
type Twin = Option<u32>;

struct Patcher<'a> {
    run: &'a Run<'a>,
    trimmed: &'a Trimmed,
    survivors: &'a Lattice,
    grow_from: GrowFrom,
    /// After one-pass patch-up, a list for each length from 2 on, in step with the survivors.
    true_counts: Option<Lists<f64>>,
}

impl Patcher<'_> {
    fn count_all_survivors(&mut self, passes: &mut Vec<Pass>) -> Result<()> {
        let (mut batch, mut items, mut offsets) = (Batch::new(), Vec::new(), vec![0]);
        for len in 2..=self.survivors.longest() {
            for (index, node) in self.survivors.level(len).iter().enumerate() {
                self.run.control.check()?;
                self.survivors.itemset(len, index, &mut items);
                batch.push(&items, Some(node.count));
            }
            offsets.push(batch.counts.len());
        }
        self.true_counts = Some(Lists::from_parts(offsets, batch.count(self.run, self.trimmed, passes)?));
        Ok(())
    }

    /// The frequent itemsets one longer than the last of `frequent`, whose twins are given, and their own twins.
    fn next_level(
        &self,
        frequent: &Lattice,
        twins: &[Twin],
        passes: &mut Vec<Pass>,
    ) -> Result<(Vec<Node>, Vec<Twin>)> {
        let (run, len) = (self.run, frequent.longest());
        let (mut found, mut batch, mut batched) = (Vec::new(), Batch::new(), Vec::new());
        let mut join = Join::new(frequent);
        let none_skipped = len == 1 || self.grow_from == GrowFrom::Potential;
        if !none_skipped {
            frequent.admit_candidates(run)?;
        }
        for (prefix, &prefix_twin) in twins.iter().enumerate() {
            run.control.check()?;
            let surviving_children =
                prefix_twin.map_or(0..0, |twin| self.survivors.children(len, twin as usize));
            let mut consider = |candidate: Candidate<'_>| {
                let item = candidate.last_item();
                let twin = prefix_twin.and_then(|twin| self.survivors.child(len, twin as usize, item));
                let grew = |&subset: &usize| {
                    twins[subset].is_some_and(|twin| self.survivors.grows(len, twin as usize))
                };
                if twin.is_none() && candidate.subsets.iter().all(grew) {
                    return; // It was a candidate, and was pruned.
                }
                let known = twin.zip(self.true_counts.as_ref()).map(|(twin, counts)| counts[len - 1][twin]);
                if known.is_none() {
                    let parts =
                        candidate.parts().map(|(item, subset)| (self.trimmed.of(item).max(), subset.count));
                    if run.options.candidate_filter && !run.threshold.is_met_by(filter_bound(parts)) {
                        batch.filtered += 1;
                        return;
                    }
                    batch.push(candidate.items, twin.map(|twin| self.survivors.level(len + 1)[twin].count));
                    batched.push(found.len());
                }
                found
                    .push((Node::new(prefix, item, known.unwrap_or(0.0), 0.0), twin.map(|twin| twin as u32)));
            };
            if none_skipped {
                for child in surviving_children {
                    join.extend(prefix, self.survivors.level(len + 1)[child].item).map(&mut consider);
                }
            } else {
                join.candidates(prefix, consider);
            }
        }
        for (at, count) in batched.into_iter().zip(batch.count(run, self.trimmed, passes)?) {
            found[at].0.count = count;
        }
        Ok(found.into_iter().filter(|(node, _)| run.threshold.is_met_by(node.count)).unzip())
    }
}

/// Which entries of an item a node of the tree matches.
#[derive(Clone, Copy, PartialEq)]
enum Match {
    Trimmed,
    Kept,
    Any,
}

const MATCHES: u32 = 3;

#[inline(always)]
fn key(item: Rank, matching: Match) -> Key {
    Key(MATCHES * item.0 + matching as u32)
}

/// A path in the tree: an itemset of the batch, and the position of its first trimmed item.
#[derive(Clone, Copy)]
struct Path {
    itemset: u32,
    /// Nothing for an itemset that was never counted, all of whose items match any entry.
    first_trimmed: Option<u16>,
}

/// The itemsets for one pass over the original database.
struct Batch {
    itemsets: Lists<Rank>,
    /// Their counts in the trimmed database, where they have one.
    counts: Vec<Option<f64>>,
    filtered: u64,
    started: Instant,
}

impl Batch {
    fn new() -> Self {
        Self { itemsets: Lists::default(), counts: Vec::new(), filtered: 0, started: Instant::now() }
    }

    fn push(&mut self, items: &[Rank], trimmed_count: Option<f64>) {
        self.itemsets.push(items.iter().copied());
        self.counts.push(trimmed_count);
    }

    fn keys(&self, path: Path) -> impl Iterator<Item = Key> {
        let items = &self.itemsets[path.itemset as usize];
        let (before, from) = items.split_at(path.first_trimmed.map_or(0, usize::from));
        let first = key(from[0], if path.first_trimmed.is_some() { Match::Trimmed } else { Match::Any });
        let before = before.iter().map(|&item| key(item, Match::Kept));
        std::iter::once(first).chain(before).chain(from[1..].iter().map(|&item| key(item, Match::Any)))
    }

    /// The true counts. The database is not read if no itemset has an item with a trimmed entry.
    fn count(self, run: &Run<'_>, trimmed: &Trimmed, passes: &mut Vec<Pass>) -> Result<Vec<f64>> {
        let mut counts: Vec<f64> = self.counts.iter().map(|count| count.unwrap_or(0.0)).collect();
        if counts.is_empty() && self.filtered == 0 {
            return Ok(counts);
        }
        let mut by_root = vec![Vec::new(); MATCHES as usize * run.ranking.len()];
        for (itemset, (items, count)) in (0..).zip(self.itemsets.iter().zip(&self.counts)) {
            run.control.check()?;
            if count.is_none() {
                by_root[key(items[0], Match::Any).0 as usize].push(Path { itemset, first_trimmed: None });
                continue;
            }
            for (at, &item) in (0..).zip(items).filter(|&(_, &item)| trimmed.of(item).trimmed().sum > 0.0) {
                by_root[key(item, Match::Trimmed).0 as usize].push(Path { itemset, first_trimmed: Some(at) });
            }
        }

        let mut pass = Pass {
            level: self.itemsets.iter().map(<[Rank]>::len).max().unwrap_or(0),
            candidates: counts.len() as u64 + self.filtered,
            pruned_by_filter: self.filtered,
            ..Pass::default()
        };
        if by_root.iter().any(|paths| !paths.is_empty()) {
            let by_keys = |a: &Path, b: &Path| self.keys(*a).cmp(self.keys(*b));
            by_root.par_iter_mut().try_for_each(|paths| sort_by(paths, &by_keys, run.control))?;
            let work = |root: usize| by_root[root].len().isqrt() as f64;
            let roots = share_out(by_root.len(), rayon::current_num_threads(), work);
            run.control.begin("patch-up", BLOCKS * roots.len());
            let scan = |roots| self.scan(run, trimmed, &by_root[roots]);
            let trees: Vec<(HashTree, Vec<Place>)> =
                roots.into_par_iter().map(scan).collect::<Result<_>>()?;
            let found = trees.iter().flat_map(|(tree, ends)| ends.iter().map(|&end| tree.count(end)));
            by_root
                .iter()
                .flatten()
                .zip(found)
                .for_each(|(path, count)| counts[path.itemset as usize] += count);
            pass.increments = trees.iter().map(|(tree, _)| tree.increments()).sum();
            pass.entries_read = run.database.entry_count() as u64;
        }
        pass.frequent = counts.iter().filter(|&&count| run.threshold.is_met_by(count)).count() as u64;
        passes.push(Pass { time: self.started.elapsed(), ..pass });
        Ok(counts)
    }

    /// Puts the original database through a tree of these paths. Returns the tree, and where each path ends.
    fn scan(&self, run: &Run<'_>, trimmed: &Trimmed, paths: &[Vec<Path>]) -> Result<(HashTree, Vec<Place>)> {
        let mut builder = Builder::new(MATCHES as usize * run.ranking.len());
        let ends =
            paths.iter().flatten().map(|&path| run.control.check().map(|()| builder.push(self.keys(path))));
        let ends = ends.collect::<Result<_>>()?;
        let shortest = self.itemsets[0].len();
        let mut tree =
            builder.finish(2 * run.database.entry_count() / run.database.len(), shortest, shortest);

        let mut buffer = Vec::new();
        for block in 0..BLOCKS {
            for row in block_span(run.database.len(), block) {
                run.control.check()?;
                let entries = run.ranking.entries(run.database.row(row), &mut buffer);
                tree.add(entries.iter().map(|&(item, probability)| {
                    let fate =
                        if probability >= trimmed.cuts[item.index()] { Match::Kept } else { Match::Trimmed };
                    ([key(item, fate), key(item, Match::Any)], probability)
                }));
            }
            run.control.advance(1)?;
        }
        Ok((tree, ends))
    }
}
