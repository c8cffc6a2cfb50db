//! The tree as the paper draws it, for inspection.

use std::cmp::Reverse;
use std::iter::successors;

use super::pair::{PathPair, ShuffleCase, SpreadPath};
use super::tree::{MufTree, NodeId, NodeNumber};
use crate::error::require;
use crate::{Error, ItemId, Label, Result};

/// One node.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NodeView {
    /// Its name.
    pub number: NodeNumber,
    /// Its parent, or `None` under the root.
    pub parent: Option<NodeNumber>,
    /// Its item and range.
    pub label: Label,
    /// The number of records that pass through it.
    pub frequency: u32,
    /// The rows of the records that end at it, rising.
    pub records: Vec<u32>,
}

/// One row of the header table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HeaderEntry {
    /// An item and a range.
    pub label: Label,
    /// The sum of the frequencies of its nodes.
    pub support: u32,
    /// Its nodes, as the node-links join them.
    pub nodes: Vec<NodeNumber>,
}

/// Two paths without their common ancestor path, as in a row of the paper's Table 4.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Comparison {
    /// The nodes that both pass through.
    pub common_ancestor_path: Vec<NodeNumber>,
    /// The rest of the left path.
    pub first: Vec<NodeNumber>,
    /// The rest of the right path.
    pub second: Vec<NodeNumber>,
    /// The items that both hold within range, in the order in which they would be merged.
    pub common_items: Vec<ItemId>,
    /// Which of them would be shuffled.
    pub case: ShuffleCase,
    /// Whether they may be merged.
    pub eligible: bool,
}

impl Comparison {
    pub(super) fn of(tree: &MufTree, pair: &PathPair) -> Self {
        let number = |&node: &NodeId| tree[node].number;
        let ancestors: Vec<_> = tree.upward(tree[pair.paths[0][0]].parent).collect();
        Self {
            common_ancestor_path: ancestors.iter().rev().map(number).collect(),
            first: pair.paths[0].iter().map(number).collect(),
            second: pair.paths[1].iter().map(number).collect(),
            common_items: pair.common_nodes().map(|[node, _]| tree[node].item()).collect(),
            case: pair.case,
            eligible: pair.is_eligible(tree),
        }
    }
}

impl MufTree {
    /// The nodes from left to right, each before its children.
    pub fn nodes(&self) -> impl Iterator<Item = NodeView> {
        self.under(NodeId::ROOT, |_| true).map(|id| {
            let node = &self[id];
            let parent = (node.parent != NodeId::ROOT).then(|| self[node.parent].number);
            let mut records: Vec<_> = self.ending_at(id).collect();
            records.sort_unstable();
            NodeView { number: node.number, parent, label: node.label, frequency: node.frequency, records }
        })
    }

    /// The header table, by falling support.
    pub fn header_table(&self) -> Vec<HeaderEntry> {
        let mut table = Vec::new();
        for entry in self.header.entries().iter().filter(|entry| entry.support > 0) {
            let linked = successors(entry.first_link, |&node| self[node].next_link);
            let nodes = linked.map(|node| self[node].number).collect();
            table.push(HeaderEntry { label: entry.label, support: entry.support, nodes });
        }
        table.sort_by_key(|entry| Reverse(entry.support));
        table
    }

    /// Compares the paths that end at two leaves.
    pub fn compare(&self, one: NodeNumber, other: NodeNumber) -> Result<Comparison> {
        let leaf = |number| {
            let found = self.node_ids().find(|&node| self[node].number == number && self[node].is_leaf());
            found.ok_or_else(|| Error::Input(format!("a path is named by its leaf, and {number} is no leaf")))
        };
        let (one, other) = (leaf(one)?, leaf(other)?);
        require!(one != other, "a path cannot be compared with itself");
        let mut own = SpreadPath::new(self);
        own.set(self, one);
        let ancestors: Vec<_> = self.upward(other).collect();
        let shared = ancestors.iter().rev().zip(&own.nodes).take_while(|(other, own)| other == own).count();
        let mut pair = PathPair::default();
        pair.compare(self, &own, shared, other);
        Ok(Comparison::of(self, &pair))
    }
}
