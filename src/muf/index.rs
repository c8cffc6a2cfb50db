//! Finds the children of a node whose branches have labels in common with a path.
//!
//! A branch that overlaps can merge only from its top, so it offers that one label. Any other is a single
//! path, and offers all of its labels. A node with many children keeps their offers by item.
//!
//! Invariant: an offer is current just if it has its branch's version. Others are dropped when next seen.

use foldhash::HashMap;

use super::merge::Change;
use super::pair::{PathPair, SpreadPath, within_range};
use super::tree::{MufTree, NodeId};
use crate::{ItemId, Label, Range};

/// Up to this many children, looking at each costs less than keeping an index.
const FEW_CHILDREN: u32 = 8;

#[derive(Debug, Clone, Copy)]
struct Offer {
    top: NodeId,
    version: u32,
    range: Range,
}

/// What a search needs of a branch, packed closer than the nodes are.
#[derive(Debug, Clone, Copy, Default)]
struct Branch {
    version: u32,
    /// The labels matched so far in the running search.
    tally: u32,
    place: u32,
    overlaps: bool,
}

/// A branch with `common` of its offered labels within range of a path.
#[derive(Debug, Clone, Copy)]
pub(super) struct Match {
    pub top: NodeId,
    pub common: u32,
    pub place: u32,
    pub overlaps: bool,
}

type Offers = HashMap<ItemId, Vec<Offer>>;

#[derive(Debug, Clone, Default)]
pub(super) struct BranchIndex {
    by_parent: HashMap<NodeId, Offers>,
    branches: Vec<Branch>,
    touched: Vec<NodeId>,
}

fn offered(tree: &MufTree, top: NodeId) -> impl Iterator<Item = Label> {
    let count = if tree[top].overlaps { 1 } else { usize::MAX };
    tree.downward(top).take(count).map(|node| tree[node].label)
}

fn post(offers: &mut Offers, branch: &mut Branch, tree: &MufTree, top: NodeId) {
    (branch.place, branch.overlaps) = (tree[top].place, tree[top].overlaps);
    for Label { item, range } in offered(tree, top) {
        offers.entry(item).or_default().push(Offer { top, version: branch.version, range });
    }
}

impl BranchIndex {
    /// Gives `visit` the children of `parent` that match the labels of `path` from depth `from` on. If
    /// `in_order`, a label need count only where all before it matched too.
    pub fn find(
        &mut self,
        tree: &MufTree,
        parent: NodeId,
        path: &SpreadPath,
        (from, in_order): (usize, bool),
        mut visit: impl FnMut(Match),
    ) {
        if tree[parent].child_count <= FEW_CHILDREN {
            for top in tree.children(parent).filter(|&top| top != path.nodes[from]) {
                let common = offered(tree, top).filter(|&label| path.find(label).is_some()).count() as u32;
                if common > 0 {
                    visit(Match { top, common, place: tree[top].place, overlaps: tree[top].overlaps });
                }
            }
            return;
        }
        let Self { by_parent, branches, touched } = self;
        branches.resize(tree.slot_count(), Branch::default());
        let offers = by_parent.entry(parent).or_insert_with(|| {
            let mut offers = Offers::default();
            tree.children(parent).for_each(|top| post(&mut offers, &mut branches[top.index()], tree, top));
            offers
        });
        for (before, label) in (0..).zip(&path.labels[from..]) {
            let mut any_matched = false;
            if let Some(offers) = offers.get_mut(&label.item) {
                offers.retain(|offer| {
                    let branch = &mut branches[offer.top.index()];
                    let is_current = offer.version == branch.version;
                    let counts = !in_order || branch.tally == before;
                    if is_current && counts && within_range(offer.range, label.range, path.max_width) {
                        if branch.tally == 0 {
                            touched.push(offer.top);
                        }
                        branch.tally += 1;
                        any_matched |= !branch.overlaps;
                    }
                    is_current
                });
            }
            if in_order && !any_matched {
                break;
            }
        }
        for top in touched.drain(..) {
            let Branch { tally: common, place, overlaps, .. } = branches[top.index()];
            branches[top.index()].tally = 0;
            if top != path.nodes[from] {
                visit(Match { top, common, place, overlaps });
            }
        }
    }

    /// Follows a merge of `pair`.
    pub fn update(&mut self, tree: &MufTree, pair: &PathPair, change: &Change) {
        self.branches.resize(tree.slot_count(), Branch::default());
        for path in &pair.paths {
            self.branches[path[0].index()].version += 1;
        }
        for &[merged, absorbed] in &change.merged {
            self.branches[absorbed.index()].version += 1;
            self.by_parent.remove(&absorbed);
            self.repost(tree, merged);
        }
        change.moved.iter().for_each(|&top| self.repost(tree, top));
        // Ancestors that are left with a single path may be shuffled, which an index of theirs would miss.
        let fork = tree[change.merged[0][0]].parent;
        for ancestor in tree.upward(fork).take_while(|&ancestor| !tree[ancestor].overlaps) {
            self.by_parent.remove(&ancestor);
            self.repost(tree, ancestor);
        }
    }

    fn repost(&mut self, tree: &MufTree, top: NodeId) {
        let branch = &mut self.branches[top.index()];
        branch.version += 1;
        if let Some(offers) = self.by_parent.get_mut(&tree[top].parent) {
            post(offers, branch, tree, top);
        }
    }
}
