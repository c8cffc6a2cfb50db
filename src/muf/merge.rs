//! Shuffles the common items of a pair to their maximum attainable peaks (Definition 8), then merges them
//! (Definition 9 and UF-Merge).
//!
//! The paper moves a node up one parent at a time. Here it passes them all in one step, to the same effect,
//! so that a long path costs no more than its length.

use super::header::LabelId;
use super::pair::PathPair;
use super::tree::{MufTree, NodeId, NodeNumber, RecordId};
use crate::{ItemId, Label, Lists};

/// One edit of the tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// The records of `node` that end before the rising node went to the new node `rest`.
    #[allow(missing_docs)]
    Split { node: NodeNumber, rest: NodeNumber },
    /// `node` rose to its maximum attainable peak, where `over` had been.
    #[allow(missing_docs)]
    Raise { node: NodeNumber, over: NodeNumber },
    /// Two nodes became one.
    #[allow(missing_docs)]
    Merge { first: NodeNumber, second: NodeNumber, into: NodeNumber },
}

/// What one shuffle and merge changed.
#[derive(Debug, Clone, Default)]
pub(super) struct Change {
    /// Each merged node from the top down, with the node that it absorbed.
    pub merged: Vec<[NodeId; 2]>,
    /// The tops of the branches that were split off or got a new parent.
    pub moved: Vec<NodeId>,
    /// The highest node of the first path whose range grew.
    pub widened: Option<NodeId>,
    /// The end of the first path, after its shuffle.
    pub first_end: Option<NodeId>,
    /// The number of nodes that were split.
    pub splits: usize,
    /// Each label that some records gained, with those records in step.
    pub gained: Vec<(ItemId, LabelId)>,
    pub gainers: Lists<RecordId>,
}

impl MufTree {
    /// Shuffles and merges an eligible pair. `watch` sees the tree after each step.
    pub(super) fn shuffle_and_merge(
        &mut self,
        pair: &PathPair,
        watch: &mut impl FnMut(&Self, Step),
    ) -> Change {
        let mut change = Change { merged: pair.common_nodes().collect(), ..Change::default() };
        for side in 0..2 {
            let end = self.shuffle(pair, side, &mut change, watch);
            change.first_end.get_or_insert(end);
        }
        for side in 0..2 {
            self.note_gains(side, &mut change);
        }
        for at in 0..change.merged.len() {
            let step = self.merge(change.merged[at], &mut change);
            watch(self, step);
        }
        let mut node = change.merged[change.merged.len() - 1][0];
        while node != NodeId::ROOT {
            self.update_overlap(node);
            node = self[node].parent;
        }
        change.moved.retain(|&node| !self[node].is_removed());
        change
    }

    /// Brings the common items of one path to its top, and returns its leaf. In a path that overlaps they
    /// are there already.
    fn shuffle(
        &mut self,
        pair: &PathPair,
        side: usize,
        change: &mut Change,
        watch: &mut impl FnMut(&Self, Step),
    ) -> NodeId {
        let path = &pair.paths[side];
        let mut is_at_peak = vec![false; path.len()];
        let mut highest = 0;
        for positions in &pair.common_items {
            highest += is_at_peak[highest..].iter().take_while(|&&done| done).count();
            let (node, peak) = (path[positions[side]], path[highest]);
            if node != peak {
                self.split_above(node, peak, change, watch);
                self.raise(node, peak);
                watch(self, Step::Raise { node: self[node].number, over: self[peak].number });
            }
            is_at_peak[positions[side]] = true;
        }
        let lowest = is_at_peak.iter().rposition(|&done| !done);
        path[lowest.unwrap_or(pair.common_items[pair.common_items.len() - 1][side])]
    }

    /// Case 2 of Definition 8: the records between `peak` and `node` that do not reach `node` leave for a
    /// path of their own.
    fn split_above(
        &mut self,
        node: NodeId,
        peak: NodeId,
        change: &mut Change,
        watch: &mut impl FnMut(&Self, Step),
    ) {
        let frequency = self[node].frequency;
        let fuller: Vec<_> =
            self.downward(peak).take_while(|&above| self[above].frequency > frequency).collect();
        let mut rest_below = None;
        for &above in fuller.iter().rev() {
            let rest = self.create(self[above].label_id);
            self.set_frequency(rest, self[above].frequency - frequency);
            self.set_frequency(above, frequency);
            self.move_endings(above, rest);
            self.attach(rest, self[above].parent);
            if let Some(below) = rest_below.replace(rest) {
                self.detach(below);
                self.attach(below, rest);
            }
            watch(self, Step::Split { node: self[above].number, rest: self[rest].number });
        }
        change.splits += fuller.len();
        change.moved.extend(rest_below);
    }

    /// Case 1 of Definition 8: moves `node` above `peak`. All nodes from one to the other have the same
    /// frequency.
    fn raise(&mut self, node: NodeId, peak: NodeId) {
        let parent = self[node].parent;
        self.move_endings(node, parent);
        self.detach(node);
        if let Some(child) = self[node].first_child {
            self.detach(child);
            self.attach(child, parent);
        }
        self.replace(peak, node);
        self.attach(peak, node);
    }

    fn merged_label(&self, [first, second]: [NodeId; 2]) -> Label {
        Label { item: self[first].item(), range: self[first].label.range.union(self[second].label.range) }
    }

    /// Notes the records of one shuffled path that the merge is about to give a wider label.
    fn note_gains(&mut self, side: usize, change: &mut Change) {
        let widens = |&nodes: &[NodeId; 2]| self[nodes[side]].label != self.merged_label(nodes);
        let Some(highest) = change.merged.iter().position(widens) else { return };
        let mut records = Vec::new();
        let mut below = None;
        for &nodes in change.merged[highest..].iter().rev() {
            let (node, label) = (nodes[side], self.merged_label(nodes));
            for passed in std::iter::once(node).chain(self.under(node, |other| Some(other) != below)) {
                records.extend(self.ending_at(passed));
            }
            if self[node].label != label {
                change.gained.push((label.item, self.header.intern(label)));
                change.gainers.push(records.iter().copied());
            }
            below = Some(node);
        }
    }

    /// Definition 9. The merged node takes the place of the first, and the second's children follow its own.
    fn merge(&mut self, [first, second]: [NodeId; 2], change: &mut Change) -> Step {
        let label = self.merged_label([first, second]);
        let frequency = self[first].frequency + self[second].frequency;
        if label != self[first].label {
            self.set_label(first, label);
            change.widened.get_or_insert(first);
        }
        while let Some(child) = self[second].first_child {
            self.detach(child);
            self.attach(child, first);
            change.moved.push(child);
        }
        self.move_endings(second, first);
        self.remove(second);
        self.set_frequency(first, frequency);
        let into = self.next_number();
        Step::Merge {
            first: std::mem::replace(&mut self[first].number, into),
            second: self[second].number,
            into,
        }
    }
}
