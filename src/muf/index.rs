//! Finds the children of a node whose branches have labels in common with a path.
//!
//! A branch that overlaps can merge only from its top, so it offers that one label. Any other is a single
//! path, and offers all of its labels. A node with many children keeps their offers by item.
//!
//! Invariant: a posting is current just if it has its branch's version. The offers of the others stay until
//! they are many, and the node's offers are then made afresh.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::merge::Change;
use super::pair::{PathPair, SpreadPath, within_range};
use super::tree::{MufTree, NodeId};
use crate::{ItemId, Label, Range};

/// Up to this many children, looking at each costs less than keeping an index.
const FEW_CHILDREN: u32 = 8;
/// A node keeps at most one outdated posting for this many children.
const CHILDREN_PER_OUTDATED: usize = 4;
/// Tallies are swept this many at a time.
const SWEEP: usize = 32;
/// Sweeping this many tallies costs as much as reaching one through an offer.
const SWEPT_PER_OFFER: usize = 3;

/// Which children of a node to find.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub path: &'a SpreadPath,
    /// The depth from which the path's labels count.
    pub from: usize,
    /// Whether a label need count only where all before it matched too.
    pub in_order: bool,
    /// Whether a single path must match at its top, as a branch that overlaps always must.
    pub from_top: bool,
}

impl Wanted<'_> {
    /// Whether a branch with this label at its top goes on from the nodes that were matched above it.
    #[inline]
    fn continues(self, label: Label) -> bool {
        self.path.find(label).is_some_and(|at| !self.in_order || at == self.from)
    }
}

/// How a single path ranks: by its labels that are within range of the wanted path, and then by being leftmost.
pub(super) type Standing = (u32, Option<Reverse<u32>>);

/// A branch as it was when it made its offers.
#[derive(Debug, Clone, Copy)]
struct Posting {
    top: NodeId,
    version: u32,
    place: u32,
}

#[derive(Debug, Clone, Copy)]
struct Offer {
    posting: u32,
    range: Range,
}

#[derive(Debug, Clone, Default)]
struct ItemOffers {
    overlapping: Vec<Offer>,
    single: Vec<Offer>,
}

/// The offers of one node's children.
#[derive(Debug, Clone, Default)]
struct Offers {
    postings: Vec<Posting>,
    by_item: HashMap<ItemId, ItemOffers>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct BranchIndex {
    by_parent: HashMap<NodeId, Offers>,
    /// By node.
    versions: Vec<u32>,
    /// By posting, the labels matched so far in the running search. All 0 between searches.
    tallies: Vec<u32>,
}

impl Offers {
    fn post(&mut self, tree: &MufTree, top: NodeId, version: u32) {
        let (posting, overlaps) = (self.postings.len() as u32, tree[top].overlaps);
        self.postings.push(Posting { top, version, place: tree[top].place });
        for node in tree.downward(top).take(if overlaps { 1 } else { usize::MAX }) {
            let Label { item, range } = tree[node].label;
            let ItemOffers { overlapping, single } = self.by_item.entry(item).or_default();
            if overlaps { overlapping } else { single }.push(Offer { posting, range });
        }
    }

    /// Tallies the labels of each single path that match. Returns the lists of offers that it read.
    fn tally(&self, wanted: Wanted<'_>, tallies: &mut [u32]) -> Vec<&[Offer]> {
        let (Wanted { path, in_order, .. }, mut read) = (wanted, Vec::new());
        for (before, label) in (0..).zip(&path.labels[wanted.from..]) {
            let offers = self.by_item.get(&label.item).map_or(&[][..], |offers| &offers.single);
            let matches = |offer: &Offer| within_range(offer.range, label.range, path.max_width);
            read.push(offers);
            // Half of the offers match, in no order, so neither loop branches on that.
            if in_order {
                let mut any_matched = false;
                for offer in offers {
                    let tally = &mut tallies[offer.posting as usize];
                    let counts = matches(offer) & (*tally == before);
                    *tally += u32::from(counts);
                    any_matched |= counts;
                }
                if !any_matched {
                    break;
                }
            } else {
                offers.iter().for_each(|offer| tallies[offer.posting as usize] += u32::from(matches(offer)));
            }
        }
        read
    }
}

impl BranchIndex {
    /// Gives `overlapping` each wanted child of `parent` that overlaps. Gives `enter` the single paths that stand
    /// above `to_beat`, and above all that it has accepted.
    pub fn find(
        &mut self,
        tree: &MufTree,
        parent: NodeId,
        wanted: Wanted<'_>,
        mut to_beat: Standing,
        mut overlapping: impl FnMut(NodeId),
        mut enter: impl FnMut(NodeId) -> bool,
    ) {
        let (Wanted { path, from, .. }, children) = (wanted, tree[parent].child_count);
        let is_other = |top: NodeId| top != path.nodes[from];
        let may_start =
            |top: NodeId| is_other(top) && (!wanted.from_top || wanted.continues(tree[top].label));
        let standing = |common: u32, place: u32| (common, Some(Reverse(place)));
        if children <= FEW_CHILDREN {
            for top in tree.children(parent).filter(|&top| may_start(top)) {
                if tree[top].overlaps {
                    wanted.continues(tree[top].label).then(|| overlapping(top));
                    continue;
                }
                let common = tree.downward(top).filter(|&node| path.find(tree[node].label).is_some()).count();
                let standing = standing(common as u32, tree[top].place);
                if common > 0 && standing > to_beat && enter(top) {
                    to_beat = standing;
                }
            }
            return;
        }

        let Self { by_parent, versions, tallies } = self;
        versions.resize(tree.slot_count(), 0);
        let offers = by_parent.entry(parent).or_default();
        let most_postings = children as usize + children as usize / CHILDREN_PER_OUTDATED;
        if !(1..=most_postings).contains(&offers.postings.len()) {
            *offers = Offers::default();
            tree.children(parent).for_each(|top| offers.post(tree, top, versions[top.index()]));
        }
        let is_current = |posting: Posting| posting.version == versions[posting.top.index()];

        for label in path.labels[from..].iter().take(if wanted.in_order { 1 } else { usize::MAX }) {
            let of_item = offers.by_item.get(&label.item).map_or(&[][..], |offers| &offers.overlapping);
            for offer in of_item.iter().filter(|offer| within_range(offer.range, label.range, path.max_width))
            {
                let posting = offers.postings[offer.posting as usize];
                if is_current(posting) && is_other(posting.top) {
                    overlapping(posting.top);
                }
            }
        }

        let padded = offers.postings.len().next_multiple_of(SWEEP);
        tallies.resize(tallies.len().max(padded), 0);
        let read = offers.tally(wanted, tallies);
        drain(&mut tallies[..padded], &read, to_beat.0.max(1), |at, common| {
            let posting = offers.postings[at];
            let standing = standing(common, posting.place);
            if standing > to_beat && is_current(posting) && may_start(posting.top) && enter(posting.top) {
                to_beat = standing;
            }
            to_beat.0.max(1)
        });
    }

    /// Follows a merge of `pair`.
    pub fn update(&mut self, tree: &MufTree, pair: &PathPair, change: &Change) {
        self.versions.resize(tree.slot_count(), 0);
        for path in &pair.paths {
            self.versions[path[0].index()] += 1;
        }
        for &[merged, absorbed] in &change.merged {
            self.versions[absorbed.index()] += 1;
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
        self.versions[top.index()] += 1;
        if let Some(offers) = self.by_parent.get_mut(&tree[top].parent) {
            offers.post(tree, top, self.versions[top.index()]);
        }
    }
}

/// Clears the tallies that the lists in `read` made, and visits each that is at least `least`. A visit returns
/// the new `least`.
fn drain(tallies: &mut [u32], read: &[&[Offer]], mut least: u32, mut visit: impl FnMut(usize, u32) -> u32) {
    if read.iter().map(|offers| offers.len()).sum::<usize>() * SWEPT_PER_OFFER < tallies.len() {
        for offers in read {
            for at in offers.iter().map(|offer| offer.posting as usize) {
                let tally = std::mem::take(&mut tallies[at]);
                if tally >= least {
                    least = visit(at, tally);
                }
            }
        }
        return;
    }
    for (start, chunk) in (0..).step_by(SWEEP).zip(tallies.as_chunks_mut::<SWEEP>().0) {
        let mut high = 0u32;
        if chunk.iter().fold(false, |any, &tally| any | (tally >= least)) {
            high = (0..).zip(&*chunk).fold(0, |bits, (at, &tally)| bits | u32::from(tally >= least) << at);
        }
        while high != 0 {
            let at = high.trailing_zeros() as usize;
            (least, high) = (visit(start + at, chunk[at]), high & (high - 1));
        }
        chunk.fill(0);
    }
}
