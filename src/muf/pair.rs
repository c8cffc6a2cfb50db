//! What the paper defines on a pair of paths: Definitions 6, 7 and 10 to 13.
//!
//! A path runs from the root to a leaf. A pair is always judged without its common ancestor path, so its
//! two *tops* are siblings.

use super::tree::{MufTree, NodeId};
use crate::{Label, Millionths, Range};

/// Definition 6, for two ranges of one item: they can be merged without passing the width.
#[inline(always)]
pub(super) fn within_range(one: Range, other: Range, max_width: Millionths) -> bool {
    one.union(other).width() <= max_width
}

/// Definition 12: which paths of a pair have to be shuffled before they merge. The numbers are the paper's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ShuffleCase {
    /// A path overlaps another, and its common items are not above its other items.
    #[default]
    NotAllowed = 0,
    /// Neither overlaps.
    Both = 1,
    /// Only the second overlaps.
    First = 2,
    /// Only the first overlaps.
    Second = 3,
    /// Both overlap.
    Neither = 4,
}

/// One path, spread over a table of items, so that any node is compared with all of it in one step.
#[derive(Debug, Clone)]
pub(super) struct SpreadPath {
    pub nodes: Vec<NodeId>,
    pub labels: Vec<Label>,
    pub max_width: Millionths,
    /// For each item on the path, its depth. The rest is left over from earlier paths.
    depths: Vec<u32>,
}

impl SpreadPath {
    pub fn new(tree: &MufTree) -> Self {
        let max_width = tree.limits.max_width;
        Self { nodes: Vec::new(), labels: Vec::new(), max_width, depths: vec![0; tree.item_count] }
    }

    /// Becomes the path from the root to `leaf`.
    pub fn set(&mut self, tree: &MufTree, leaf: NodeId) {
        self.nodes.clear();
        self.nodes.extend(tree.upward(leaf));
        self.nodes.reverse();
        self.labels.clear();
        self.labels.extend(self.nodes.iter().map(|&node| tree[node].label));
        (0..).zip(&self.labels).for_each(|(depth, label)| self.depths[label.item.index()] = depth);
    }

    /// The depth of the node that is within range of `label`.
    #[inline]
    pub fn find(&self, label: Label) -> Option<usize> {
        let depth = self.depths[label.item.index()] as usize;
        let own = self.labels.get(depth)?;
        (own.item == label.item && within_range(own.range, label.range, self.max_width)).then_some(depth)
    }
}

/// Two paths, compared.
#[derive(Debug, Clone, Default)]
pub(super) struct PathPair {
    /// The paths from their tops to their leaves. The first is the left one.
    pub paths: [Vec<NodeId>; 2],
    /// Definition 7: for each common item, its position in each path. They are in the order of the second
    /// path if that overlaps, and otherwise of the first.
    pub common_items: Vec<[usize; 2]>,
    pub case: ShuffleCase,
}

impl PathPair {
    /// Compares `own` with the path to `other_leaf`. Their common ancestor path has `shared` nodes.
    pub fn compare(&mut self, tree: &MufTree, own: &SpreadPath, shared: usize, other_leaf: NodeId) {
        let [own_path, other_path] = &mut self.paths;
        own_path.clear();
        own_path.extend_from_slice(&own.nodes[shared..]);
        let fork = tree[own_path[0]].parent;
        other_path.clear();
        other_path.extend(tree.upward(other_leaf).take_while(|&node| node != fork));
        other_path.reverse();

        let common = |(at, &node): (usize, &NodeId)| Some([own.find(tree[node].label)? - shared, at]);
        self.common_items.clear();
        self.common_items.extend(other_path.iter().enumerate().filter_map(common));
        if tree[other_path[0]].place < tree[own_path[0]].place {
            self.paths.reverse();
            self.common_items.iter_mut().for_each(|positions| positions.reverse());
        }

        let overlap = self.paths.each_ref().map(|path| tree[path[0]].overlaps);
        self.common_items.sort_unstable_by_key(|positions| positions[usize::from(overlap[1])]);
        self.case = match overlap {
            [false, false] => ShuffleCase::Both,
            [false, true] if self.above(1) => ShuffleCase::First,
            [true, false] if self.above(0) => ShuffleCase::Second,
            [true, true] if self.above(0) && self.above(1) => ShuffleCase::Neither,
            _ => ShuffleCase::NotAllowed,
        };
    }

    /// Definition 11: the common items are the first nodes of a path, in their order.
    fn above(&self, side: usize) -> bool {
        self.common_items.iter().enumerate().all(|(peak, positions)| positions[side] == peak)
    }

    /// The two nodes of each common item.
    pub fn common_nodes(&self) -> impl DoubleEndedIterator<Item = [NodeId; 2]> + ExactSizeIterator {
        self.common_items.iter().map(|&[first, second]| [self.paths[0][first], self.paths[1][second]])
    }

    pub fn leaves(&self) -> [NodeId; 2] {
        self.paths.each_ref().map(|path| path[path.len() - 1])
    }

    /// Whether the pair may be merged. To the paper's conditions this adds that the merge widens a range or
    /// the shuffle splits no node. Ranges only grow and the second kind shrinks the tree, so shuffling ends.
    pub fn is_eligible(&self, tree: &MufTree) -> bool {
        let widens = || self.common_nodes().any(|[first, second]| tree[first].label != tree[second].label);
        // Frequencies never rise down a path, so a node splits another just if its peak has a higher one.
        let splits = |side: usize| {
            let mut at_peaks = self.common_nodes().zip(&self.paths[side]);
            at_peaks.any(|(nodes, &peak)| tree[nodes[side]].frequency != tree[peak].frequency)
        };
        self.case != ShuffleCase::NotAllowed
            && !self.common_items.is_empty()
            && (widens() || !(splits(0) || splits(1)))
    }
}
