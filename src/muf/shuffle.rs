//! UF-Shuffle and UF-Shuffle_2: which pair of paths is merged next.
//!
//! Neither looks at all pairs. Each picks a path, and asks `partner` for the best partner of that one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::merge::{Change, Step};
use super::pair::PathPair;
use super::partner::PartnerSearch;
use super::tree::{MufTree, NodeId, NodeNumber};
use super::view::Comparison;
use crate::{Control, Label, Result};

/// Which of the paper's two shuffles makes an iteration.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ShuffleKind {
    /// UF-Shuffle: the one pair with the most common items. A tie goes to the path that changed last, and
    /// then to the leaf with the lowest number.
    #[default]
    BestPair,
    /// UF-Shuffle_2: each path in turn, from the left, with its best partner among those not yet taken.
    EveryPair,
}

/// What one shuffle and merge did.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shuffle {
    /// The two paths, as they were before.
    pub pair: Comparison,
    /// Each wider label, with the rows of the records that now have it in place of their old one.
    pub relabelled: Vec<(Label, Vec<u32>)>,
}

/// Shuffles and merges a tree, one pair of paths at a time.
#[derive(Debug, Clone)]
pub struct Shuffler {
    tree: MufTree,
    search: PartnerSearch,
    schedule: Schedule,
    iteration: u32,
}

#[derive(Debug, Clone)]
enum Schedule {
    BestPair(Queue),
    EveryPair(Round),
}

impl Shuffler {
    /// Prepares to merge ranges, up to the width that the tree was constructed with.
    pub fn new(tree: MufTree, kind: ShuffleKind) -> Self {
        let schedule = match kind {
            ShuffleKind::BestPair => Schedule::BestPair(Queue::new(&tree)),
            ShuffleKind::EveryPair => Schedule::EveryPair(Round::default()),
        };
        Self { search: PartnerSearch::new(&tree), tree, schedule, iteration: 0 }
    }

    /// The tree as it is now.
    pub fn tree(&self) -> &MufTree {
        &self.tree
    }

    /// The iteration of the last merge; 0 before the first.
    pub fn iteration(&self) -> u32 {
        self.iteration
    }

    /// Shuffles and merges the next pair, or returns `None` if none is eligible. `watch` sees the tree
    /// after each step.
    pub fn shuffle(
        &mut self,
        control: &Control,
        mut watch: impl FnMut(&MufTree, Step),
    ) -> Result<Option<Shuffle>> {
        let Some(pair) = self.next_pair(control)? else { return Ok(None) };
        let comparison = Comparison::of(&self.tree, &pair);
        let Change { gained, gainers, .. } = self.apply(&pair, &mut watch);
        let labels = gained.iter().map(|&(_, label)| self.tree.header[label].label);
        let relabelled = labels.zip(gainers.iter().map(<[_]>::to_vec)).collect();
        Ok(Some(Shuffle { pair: comparison, relabelled }))
    }

    /// Like `shuffle`, for the miner.
    pub(super) fn advance(&mut self, control: &Control) -> Result<Option<Change>> {
        Ok(self.next_pair(control)?.map(|pair| self.apply(&pair, &mut |_, _| ())))
    }

    fn next_pair(&mut self, control: &Control) -> Result<Option<PathPair>> {
        let Self { tree, search, schedule, iteration } = self;
        let (pair, opens_iteration) = match schedule {
            Schedule::BestPair(queue) => (queue.next_pair(tree, search, control)?, true),
            Schedule::EveryPair(round) => (round.next_pair(tree, search, control)?, round.is_idle),
        };
        *iteration += u32::from(pair.is_some() && opens_iteration);
        Ok(pair)
    }

    fn apply(&mut self, pair: &PathPair, watch: &mut impl FnMut(&MufTree, Step)) -> Change {
        let change = self.tree.shuffle_and_merge(pair, watch);
        self.search.index.update(&self.tree, pair, &change);
        match &mut self.schedule {
            Schedule::BestPair(queue) => queue.update(&self.tree, &change, self.iteration),
            Schedule::EveryPair(round) => round.update(&self.tree, &change),
        }
        change
    }
}

/// The paths, by an upper bound on their common items with any partner.
///
/// Invariant: for each eligible pair, the path that comes first on a tie has a bound of at least the pair's
/// common items. A path enters with its length whenever it changes, and sinks only by a search.
#[derive(Debug, Clone)]
struct Queue {
    turns: BinaryHeap<Turn>,
    /// By leaf, the iteration in which its path last changed. A turn from before that is void.
    changed: Vec<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    bound: u32,
    changed: u32,
    number: Reverse<NodeNumber>,
    leaf: NodeId,
}

impl Turn {
    fn new(tree: &MufTree, leaf: NodeId, changed: u32) -> Self {
        Self { bound: tree.upward(leaf).count() as u32, changed, number: Reverse(tree[leaf].number), leaf }
    }
}

impl Queue {
    fn new(tree: &MufTree) -> Self {
        let leaves = tree.node_ids().filter(|&node| tree[node].is_leaf());
        Self {
            turns: leaves.map(|leaf| Turn::new(tree, leaf, 0)).collect(),
            changed: vec![0; tree.slot_count()],
        }
    }

    fn next_pair(
        &mut self,
        tree: &MufTree,
        search: &mut PartnerSearch,
        control: &Control,
    ) -> Result<Option<PathPair>> {
        loop {
            control.check()?;
            let Some(turn) = self.turns.pop() else { return Ok(None) };
            if turn.changed == self.changed[turn.leaf.index()]
                && tree[turn.leaf].is_leaf()
                && let Some(pair) = search.best_pair(tree, turn.leaf, turn.bound as usize, |_| true)
            {
                let bound = pair.common_items.len() as u32;
                if bound == turn.bound {
                    return Ok(Some(pair.clone()));
                }
                self.turns.push(Turn { bound, ..turn });
            }
        }
    }

    fn update(&mut self, tree: &MufTree, change: &Change, iteration: u32) {
        self.changed.resize(tree.slot_count(), 0);
        let under_changed = change.moved.iter().chain(&change.widened).flat_map(|&top| tree.subtree(top));
        for leaf in under_changed.chain(change.first_end).filter(|&node| tree[node].is_leaf()) {
            if std::mem::replace(&mut self.changed[leaf.index()], iteration) != iteration {
                self.turns.push(Turn::new(tree, leaf, iteration));
            }
        }
    }
}

/// One call of UF-Shuffle_2.
#[derive(Debug, Clone, Default)]
struct Round {
    /// The leaves whose turn is yet to come, from right to left.
    leaves: Vec<NodeId>,
    /// By node, how many paths through it are still in the paper's `P_set`.
    waiting: Vec<u32>,
    /// Whether this round has merged nothing so far. If it ends so, it is the last.
    is_idle: bool,
}

impl Round {
    fn next_pair(
        &mut self,
        tree: &MufTree,
        search: &mut PartnerSearch,
        control: &Control,
    ) -> Result<Option<PathPair>> {
        loop {
            control.check()?;
            let Some(leaf) = self.leaves.pop() else {
                if self.is_idle {
                    return Ok(None);
                }
                self.start(tree);
                continue;
            };
            if self.waiting[leaf.index()] > 0 {
                self.take(tree, leaf);
                let open = |node: NodeId| self.waiting[node.index()] > 0;
                if let Some(pair) = search.best_pair(tree, leaf, usize::MAX, open) {
                    self.take(tree, pair.leaves()[usize::from(pair.leaves()[0] == leaf)]);
                    return Ok(Some(pair.clone()));
                }
            }
        }
    }

    fn start(&mut self, tree: &MufTree) {
        self.waiting.resize(tree.slot_count(), 0);
        let nodes: Vec<_> = tree.under(NodeId::ROOT, |_| true).collect();
        for &node in nodes.iter().rev() {
            if tree[node].is_leaf() {
                self.leaves.push(node);
                self.waiting[node.index()] = 1;
            }
            if tree[node].parent != NodeId::ROOT {
                self.waiting[tree[node].parent.index()] += self.waiting[node.index()];
            }
        }
        self.is_idle = true;
    }

    fn take(&mut self, tree: &MufTree, leaf: NodeId) {
        tree.upward(leaf).for_each(|node| self.waiting[node.index()] -= 1);
    }

    fn update(&mut self, tree: &MufTree, change: &Change) {
        self.waiting.resize(tree.slot_count(), 0);
        for &[merged, absorbed] in &change.merged {
            self.waiting[merged.index()] += std::mem::take(&mut self.waiting[absorbed.index()]);
        }
        self.is_idle = false;
    }
}
