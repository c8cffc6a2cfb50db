//! UF-Mine: FP-growth on labels, with its single prefix-path part and its multipath part.
//!
//! A shuffled mUF-tree has no common order of its paths, and FP-growth would miscount on it. So each call
//! first puts its paths into a conditional tree that is ordered by falling support.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::found::Found;
use super::header::LabelId;
use crate::{Lists, Result};

/// A conditional pattern base: paths in any order, each with its frequency.
#[derive(Debug, Default)]
pub(super) struct PatternBase {
    /// The labels that the paths name by their positions here.
    pub labels: Vec<LabelId>,
    paths: Lists<u32>,
    frequencies: Vec<u32>,
}

impl PatternBase {
    pub fn push(&mut self, path: impl IntoIterator<Item = u32>, frequency: u32) {
        let mut path = path.into_iter().peekable();
        if path.peek().is_some() {
            self.paths.push(path);
            self.frequencies.push(frequency);
        }
    }
}

/// Position 0 of the nodes is the root, and so stands for "none" as a child or a link.
#[derive(Debug, Clone, Copy, Default)]
struct Node {
    rank: u32,
    frequency: u32,
    parent: u32,
    first_child: u32,
    has_more_children: bool,
    next_link: u32,
}

#[derive(Debug, Clone, Copy)]
struct HeaderEntry {
    label: LabelId,
    support: u32,
    first_link: u32,
}

/// The frequent labels of a pattern base, as a tree in which ranks rise down every path.
struct ConditionalTree {
    header: Vec<HeaderEntry>,
    nodes: Vec<Node>,
}

impl ConditionalTree {
    /// The tree of a base, unless no label in it is frequent.
    fn construct(base: &PatternBase, found: &Found<'_>) -> Result<Option<Self>> {
        if base.frequencies.iter().sum::<u32>() < found.min_count {
            return Ok(None);
        }
        let mut supports = vec![0; base.labels.len()];
        for (path, frequency) in base.paths.iter().zip(&base.frequencies) {
            path.iter().for_each(|&at| supports[at as usize] += frequency);
        }
        let mut frequent: Vec<_> =
            (0..supports.len()).filter(|&at| supports[at] >= found.min_count).collect();
        if frequent.is_empty() {
            return Ok(None);
        }
        frequent.sort_by_key(|&at| Reverse(supports[at]));
        let mut ranks = vec![None; supports.len()];
        (0..).zip(&frequent).for_each(|(rank, &at)| ranks[at] = Some(rank));

        let entry =
            |&at: &usize| HeaderEntry { label: base.labels[at], support: supports[at], first_link: 0 };
        let mut tree = Self { header: frequent.iter().map(entry).collect(), nodes: vec![Node::default()] };
        let (mut ordered, mut later_children) = (Vec::new(), HashMap::default());
        for (path, frequency) in base.paths.iter().zip(&base.frequencies) {
            found.control.check()?;
            ordered.clear();
            ordered.extend(path.iter().filter_map(|&at| ranks[at as usize]));
            ordered.sort_unstable();
            let mut node = 0;
            for &rank in &ordered {
                node = match tree.nodes[node as usize].first_child {
                    0 => tree.add_child(node, rank),
                    first if tree.nodes[first as usize].rank == rank => first,
                    _ => *later_children.entry((node, rank)).or_insert_with(|| tree.add_child(node, rank)),
                };
                tree.nodes[node as usize].frequency += frequency;
            }
        }
        Ok(Some(tree))
    }

    fn add_child(&mut self, parent: u32, rank: u32) -> u32 {
        let child = self.nodes.len() as u32;
        let next_link = std::mem::replace(&mut self.header[rank as usize].first_link, child);
        self.nodes.push(Node { rank, parent, next_link, ..Node::default() });
        match &mut self.nodes[parent as usize] {
            Node { first_child: first @ 0, .. } => *first = child,
            parent => parent.has_more_children = true,
        }
        child
    }

    /// Definition 14: the length of the single prefix-path part. Its nodes are the first in `nodes`, and
    /// its labels the first in `header`.
    fn single_prefix_length(&self) -> usize {
        self.nodes.iter().take_while(|node| node.first_child != 0 && !node.has_more_children).count()
    }

    /// The paths above the nodes of one rank, without their first `prefix` nodes. `positions` is all `None`
    /// before and after.
    fn pattern_base(&self, rank: usize, prefix: usize, positions: &mut [Option<u32>]) -> PatternBase {
        let mut base = PatternBase::default();
        let mut seen = Vec::new();
        let mut link = self.header[rank].first_link;
        while link != 0 {
            let node = self.nodes[link as usize];
            let above = std::iter::successors(Some(node.parent), |&at| Some(self.nodes[at as usize].parent));
            let path = above.take_while(|&at| at as usize > prefix).map(|at| {
                let rank = self.nodes[at as usize].rank as usize;
                *positions[rank].get_or_insert_with(|| {
                    seen.push(rank);
                    seen.len() as u32 - 1
                })
            });
            base.push(path, node.frequency);
            link = node.next_link;
        }
        seen.iter().for_each(|&rank| positions[rank] = None);
        base.labels = seen.iter().map(|&rank| self.header[rank].label).collect();
        base
    }
}

/// Reports each frequent pattern of `base`, joined to `suffix`, which is the paper's α.
///
/// `free` holds the single prefix paths of the trees around this one. Joining their labels to a pattern
/// leaves its support as it is, which is the paper's product FPS(P) × FPS(Q).
pub(super) fn uf_mine(
    base: &PatternBase,
    suffix: &mut Vec<LabelId>,
    free: &mut Vec<LabelId>,
    found: &mut Found<'_>,
) -> Result<()> {
    let Some(tree) = ConditionalTree::construct(base, found)? else { return Ok(()) };
    let (prefix, free_before) = (tree.single_prefix_length(), free.len());
    found.admit_together(suffix.len() + free.len() + prefix)?;
    for entry in &tree.header[..prefix] {
        suffix.push(entry.label);
        found.report(suffix, free, entry.support)?;
        free.extend(suffix.pop());
    }
    let mut positions = vec![None; tree.header.len()];
    // The rarest labels lead to the longest patterns, which is where a passed limit shows soonest.
    for (rank, entry) in tree.header.iter().enumerate().skip(prefix).rev() {
        suffix.push(entry.label);
        if suffix.len() < found.max_len {
            found.admit_together(suffix.len() + free.len())?;
            uf_mine(&tree.pattern_base(rank, prefix, &mut positions), suffix, free, found)?;
        }
        found.report(suffix, free, entry.support)?;
        suffix.pop();
    }
    free.truncate(free_before);
    Ok(())
}
