//! Finds the best partner of one path, without looking at the paths that cannot be.
//!
//! The best partner makes an eligible pair with the most common items. Of equals it is the one with the
//! longest common ancestor path, and then the leftmost. The index only proposes: `PathPair` decides.

use super::index::{BranchIndex, Wanted};
use super::pair::{PathPair, SpreadPath};
use super::tree::{MufTree, NodeId};

#[derive(Debug, Clone)]
pub(super) struct PartnerSearch {
    pub index: BranchIndex,
    own: SpreadPath,
    contest: Contest,
    /// Nodes that overlap, and that match the path all the way from their top; each with that many nodes.
    matched: Vec<(NodeId, usize)>,
}

/// The best pair so far.
#[derive(Debug, Clone, Default)]
struct Contest {
    best: PathPair,
    /// The length of its common ancestor path.
    shared: usize,
    challenger: PathPair,
}

impl Contest {
    fn score(&self) -> usize {
        self.best.common_items.len()
    }

    /// The fewest common items with which a pair can win, if its common ancestor path has `shared` nodes.
    fn least(&self, shared: usize) -> usize {
        self.score() + usize::from(self.score() == 0 || shared != self.shared)
    }

    /// Enters the path to `leaf`, which is expected to have enough common items. Returns whether it is
    /// eligible.
    fn enter(&mut self, tree: &MufTree, own: &SpreadPath, shared: usize, leaf: NodeId) -> bool {
        self.challenger.compare(tree, own, shared, leaf);
        if !self.challenger.is_eligible(tree) {
            return false;
        }
        fn places(tree: &MufTree, pair: &PathPair, own_top: NodeId) -> impl Iterator<Item = u32> {
            pair.paths[usize::from(pair.paths[0][0] == own_top)].iter().map(|&node| tree[node].place)
        }
        let own_top = own.nodes[shared];
        if self.challenger.common_items.len() > self.score()
            || places(tree, &self.challenger, own_top).lt(places(tree, &self.best, own_top))
        {
            std::mem::swap(&mut self.best, &mut self.challenger);
            self.shared = shared;
        }
        true
    }
}

impl PartnerSearch {
    pub fn new(tree: &MufTree) -> Self {
        let own = SpreadPath::new(tree);
        Self { index: BranchIndex::default(), own, contest: Contest::default(), matched: Vec::new() }
    }

    /// The pair of the path to `leaf` and its best partner. No pair has more than `most` common items.
    /// A partner passes only through nodes that are `open`.
    pub fn best_pair(
        &mut self,
        tree: &MufTree,
        leaf: NodeId,
        most: usize,
        open: impl Fn(NodeId) -> bool,
    ) -> Option<&PathPair> {
        self.own.set(tree, leaf);
        self.contest.best.common_items.clear();
        let length = self.own.nodes.len();
        for shared in (0..length).rev() {
            let fork = tree[self.own.nodes[shared]].parent;
            if tree[fork].child_count > 1 && most.min(length - shared) > self.contest.score() {
                self.search_siblings(tree, shared, &open);
            }
        }
        (self.contest.score() > 0).then_some(&self.contest.best)
    }

    /// Tries the paths that leave ours after `shared` nodes.
    fn search_siblings(&mut self, tree: &MufTree, shared: usize, open: impl Fn(NodeId) -> bool) {
        let Self { index, own, contest, matched } = self;
        let own_top = &tree[own.nodes[shared]];
        // If our path overlaps it cannot be shuffled, so a partner has to match it label by label.
        let in_order = own_top.overlaps;
        matched.clear();
        matched.push((own_top.parent, 0));
        let mut next = 0;
        while let Some(&(parent, depth)) = matched.get(next) {
            next += 1;
            if shared + depth == own.nodes.len() {
                continue;
            }
            let from = if in_order { shared + depth } else { shared };
            index.find(
                tree,
                parent,
                Wanted { path: own, from, in_order, from_top: depth > 0 },
                (contest.least(shared).saturating_sub(depth) as u32, None),
                |top| matched.extend(open(top).then_some((top, depth + 1))),
                |top| open(top) && contest.enter(tree, own, shared, tree.downward(top).last().unwrap_or(top)),
            );
        }
        // What is left are the paths whose common items end at a node that overlaps. They are all eligible
        // or none, so the leftmost under each node will do.
        for &(node, depth) in matched[1..].iter().rev() {
            if depth < contest.least(shared) {
                break;
            }
            let mut unmatched = tree.under(node, |node| open(node) && own.find(tree[node].label).is_none());
            if let Some(leaf) = unmatched.find(|&node| tree[node].is_leaf()) {
                contest.enter(tree, own, shared, leaf);
            }
        }
    }
}
