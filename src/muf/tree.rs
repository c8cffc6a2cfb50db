//! The mUF-tree in an arena, and the few edits from which all others are made.
//!
//! Invariants: a node's frequency is that of its children plus the records that end at it; no item occurs
//! twice on a path; and each record's probabilities lie in the ranges on its path. Nothing here recurses,
//! since a path is as long as a record.

use std::fmt;
use std::iter::successors;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use super::header::{Header, LabelId};
use crate::{Database, ItemId, Label, RangeLimits};

/// A node's name, as in the paper's N15. Nodes are numbered from 1 as they are made, and a merge makes a
/// new one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeNumber(pub u32);

impl fmt::Display for NodeNumber {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "N{}", self.0)
    }
}

/// A node's slot in the arena. A merged node keeps the slot of the first of the two.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NodeId(NonZeroU32);

impl NodeId {
    pub const ROOT: Self = Self(NonZeroU32::MIN);

    fn at(index: usize) -> Self {
        let id = u32::try_from(index + 1).ok().and_then(NonZeroU32::new);
        Self(id.expect("the limit on entries leaves room for all splits"))
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A record's row in the database.
pub(super) type RecordId = u32;

#[derive(Debug, Clone)]
pub(super) struct Node {
    pub label: Label,
    /// The number of records that pass through it; 0 once it is removed.
    pub frequency: u32,
    pub number: NodeNumber,
    pub parent: NodeId,
    /// Rises from left to right among siblings.
    pub place: u32,
    pub child_count: u32,
    /// Whether it or a node under it has two or more children, so that every path from it overlaps another.
    pub overlaps: bool,
    pub first_child: Option<NodeId>,
    pub next_sibling: Option<NodeId>,
    pub label_id: LabelId,
    /// The node-link: the next node with the same label.
    pub next_link: Option<NodeId>,
    last_child: Option<NodeId>,
    previous_sibling: Option<NodeId>,
    previous_link: Option<NodeId>,
    /// One of the records that end here. They form a ring, so that two sets of them join in one step.
    ending: Option<RecordId>,
}

impl Node {
    fn unattached(label: Label, label_id: LabelId, number: NodeNumber) -> Self {
        Self {
            label,
            frequency: 0,
            number,
            parent: NodeId::ROOT,
            place: 0,
            child_count: 0,
            overlaps: false,
            first_child: None,
            next_sibling: None,
            label_id,
            next_link: None,
            last_child: None,
            previous_sibling: None,
            previous_link: None,
            ending: None,
        }
    }

    #[inline]
    pub fn item(&self) -> ItemId {
        self.label.item
    }

    pub fn is_removed(&self) -> bool {
        self.frequency == 0
    }

    pub fn is_leaf(&self) -> bool {
        self.child_count == 0 && !self.is_removed()
    }
}

/// The uncertain frequent pattern tree: a prefix tree of records, whose nodes carry an item, a range of
/// probabilities and a frequency.
#[derive(Debug, Clone)]
pub struct MufTree {
    nodes: Vec<Node>,
    pub(super) header: Header,
    next_in_ring: Vec<RecordId>,
    last_number: NodeNumber,
    node_count: usize,
    pub(super) item_count: usize,
    pub(super) limits: RangeLimits,
}

impl Index<NodeId> for MufTree {
    type Output = Node;

    #[inline(always)]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl IndexMut<NodeId> for MufTree {
    #[inline(always)]
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }
}

impl MufTree {
    /// The number of nodes, without the root.
    pub fn len(&self) -> usize {
        self.node_count
    }

    /// Whether there is only the root.
    pub fn is_empty(&self) -> bool {
        self.node_count == 0
    }

    pub(super) fn record_count(&self) -> usize {
        self.next_in_ring.len()
    }

    /// The number of slots in the arena, for tables that run beside it.
    pub(super) fn slot_count(&self) -> usize {
        self.nodes.len()
    }

    /// Every node but the root, in the order of the arena.
    pub(super) fn node_ids(&self) -> impl Iterator<Item = NodeId> {
        (1..self.nodes.len()).map(NodeId::at).filter(|&node| !self[node].is_removed())
    }

    pub(super) fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self[node].first_child, |&child| self[child].next_sibling)
    }

    /// A node, its first child, and so on down to a leaf.
    pub(super) fn downward(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(node), |&node| self[node].first_child)
    }

    /// A node and its ancestors, without the root.
    pub(super) fn upward(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(node), |&node| Some(self[node].parent)).take_while(|&node| node != NodeId::ROOT)
    }

    /// The nodes under `top` from left to right, each before its children. A node that `enter` refuses is
    /// skipped with all that is under it.
    pub(super) fn under(&self, top: NodeId, enter: impl Fn(NodeId) -> bool) -> impl Iterator<Item = NodeId> {
        let after = move |node| {
            self.upward(node).take_while(|&node| node != top).find_map(|node| self[node].next_sibling)
        };
        let mut next = self[top].first_child;
        std::iter::from_fn(move || {
            let mut node = next?;
            while !enter(node) {
                node = after(node)?;
            }
            next = self[node].first_child.or_else(|| after(node));
            Some(node)
        })
    }

    /// A node and all that is under it.
    pub(super) fn subtree(&self, top: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::once(top).chain(self.under(top, |_| true))
    }

    /// The records whose last label is this node's.
    pub(super) fn ending_at(&self, node: NodeId) -> impl Iterator<Item = RecordId> {
        let first = self[node].ending;
        successors(first, move |&record| {
            Some(self.next_in_ring[record as usize]).filter(|&next| Some(next) != first)
        })
    }
}

// The edits. Each keeps the header table in step; their callers keep the invariants of the whole.
impl MufTree {
    pub(super) fn with_root(header: Header, database: &Database, limits: RangeLimits) -> Self {
        Self {
            nodes: vec![Node::unattached(Label::default(), LabelId(0), NodeNumber(0))],
            header,
            next_in_ring: (0..database.len() as RecordId).collect(),
            last_number: NodeNumber(0),
            node_count: 0,
            item_count: database.item_count(),
            limits,
        }
    }

    pub(super) fn next_number(&mut self) -> NodeNumber {
        self.last_number.0 += 1;
        self.last_number
    }

    /// Makes a node of frequency 0, which is yet to be attached.
    pub(super) fn create(&mut self, label: LabelId) -> NodeId {
        let (node, number) = (NodeId::at(self.nodes.len()), self.next_number());
        self.nodes.push(Node::unattached(self.header[label].label, label, number));
        self.node_count += 1;
        self.link(node);
        node
    }

    /// Removes a node that has no children or records left.
    pub(super) fn remove(&mut self, node: NodeId) {
        self.set_frequency(node, 0);
        self.unlink(node);
        self.detach(node);
        self.node_count -= 1;
    }

    pub(super) fn set_frequency(&mut self, node: NodeId, frequency: u32) {
        let (label, old) = (self[node].label_id, std::mem::replace(&mut self[node].frequency, frequency));
        self.header[label].support = self.header[label].support - old + frequency;
    }

    pub(super) fn set_label(&mut self, node: NodeId, label: Label) {
        let frequency = self[node].frequency;
        self.set_frequency(node, 0);
        self.unlink(node);
        (self[node].label, self[node].label_id) = (label, self.header.intern(label));
        self.link(node);
        self.set_frequency(node, frequency);
    }

    /// Makes a node the rightmost child of `parent`.
    pub(super) fn attach(&mut self, node: NodeId, parent: NodeId) {
        let last = self[parent].last_child;
        self.insert(node, parent, last, last.map_or(0, |last| self[last].place + 1));
    }

    /// Puts an unattached node in the place of another, which it leaves unattached.
    pub(super) fn replace(&mut self, old: NodeId, new: NodeId) {
        let Node { parent, previous_sibling, place, .. } = self[old];
        self.detach(old);
        self.insert(new, parent, previous_sibling, place);
    }

    fn insert(&mut self, node: NodeId, parent: NodeId, previous: Option<NodeId>, place: u32) {
        let next = self.child_after(parent, previous).replace(node);
        *self.child_before(parent, next) = Some(node);
        self[parent].child_count += 1;
        let node = &mut self[node];
        (node.parent, node.previous_sibling, node.next_sibling, node.place) = (parent, previous, next, place);
    }

    pub(super) fn detach(&mut self, node: NodeId) {
        let Node { parent, previous_sibling: previous, next_sibling: next, .. } = self[node];
        *self.child_after(parent, previous) = next;
        *self.child_before(parent, next) = previous;
        self[parent].child_count -= 1;
    }

    fn child_after(&mut self, parent: NodeId, child: Option<NodeId>) -> &mut Option<NodeId> {
        match child {
            Some(child) => &mut self[child].next_sibling,
            None => &mut self[parent].first_child,
        }
    }

    fn child_before(&mut self, parent: NodeId, child: Option<NodeId>) -> &mut Option<NodeId> {
        match child {
            Some(child) => &mut self[child].previous_sibling,
            None => &mut self[parent].last_child,
        }
    }

    fn link(&mut self, node: NodeId) {
        let label = self[node].label_id;
        let previous = self.header[label].last_link.replace(node);
        *self.link_after(label, previous) = Some(node);
        (self[node].previous_link, self[node].next_link) = (previous, None);
    }

    fn unlink(&mut self, node: NodeId) {
        let Node { label_id: label, previous_link: previous, next_link: next, .. } = self[node];
        *self.link_after(label, previous) = next;
        match next {
            Some(next) => self[next].previous_link = previous,
            None => self.header[label].last_link = previous,
        }
    }

    fn link_after(&mut self, label: LabelId, node: Option<NodeId>) -> &mut Option<NodeId> {
        match node {
            Some(node) => &mut self[node].next_link,
            None => &mut self.header[label].first_link,
        }
    }

    /// Makes `record`, and the others in its ring, end at a node.
    pub(super) fn end_at(&mut self, node: NodeId, record: RecordId) {
        if let Some(other) = self[node].ending.replace(record) {
            self.next_in_ring.swap(record as usize, other as usize);
        }
    }

    /// Makes the records that end at one node end at another.
    pub(super) fn move_endings(&mut self, from: NodeId, to: NodeId) {
        if let Some(record) = self[from].ending.take() {
            self.end_at(to, record);
        }
    }

    /// Brings `overlaps` up to date for a node whose children are up to date.
    pub(super) fn update_overlap(&mut self, node: NodeId) {
        let Node { child_count, first_child, .. } = self[node];
        self[node].overlaps = child_count > 1 || first_child.is_some_and(|child| self[child].overlaps);
    }
}
