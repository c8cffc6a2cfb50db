//! UF-Evolve as the paper prints it: every pair of paths in every iteration, one swap at a time, and
//! mining from nothing by counting subsets. It shares no logic with the crate.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ufmine::muf::{NodeNumber, NodeView, ShuffleKind};
use ufmine::{ItemId, Label, Range};

const ROOT: usize = 0;

#[derive(Clone, Default)]
struct Node {
    number: u32,
    label: Label,
    /// All the records that pass through it.
    records: Vec<u32>,
    parent: usize,
    children: Vec<usize>,
}

type Path = Vec<usize>;

/// Two paths without their common ancestor path, the left one first.
struct Pair {
    paths: [Path; 2],
    ancestors: usize,
    common_items: Vec<ItemId>,
}

#[derive(Clone)]
pub struct Tree {
    nodes: Vec<Node>,
    last_number: u32,
    max_width: u32,
}

/// The highest count of each pattern, and the first iteration that had it.
pub type Patterns = BTreeMap<Vec<Label>, (u32, u32)>;

impl Tree {
    pub fn construct(records: &[Vec<Label>], max_width: u32) -> Self {
        let all = records.concat();
        let mut tree = Self { nodes: vec![Node::default()], last_number: 0, max_width };
        for (id, record) in (0..).zip(records) {
            let mut record = record.clone();
            record.sort_by_cached_key(|label| {
                let support = all.iter().filter(|other| *other == label).count();
                (Reverse(support), all.iter().position(|other| other == label))
            });
            let mut node = ROOT;
            for label in record {
                let child = tree.nodes[node].children.iter().copied().find(|&c| tree.nodes[c].label == label);
                node = child.unwrap_or_else(|| tree.add_child(node, label));
                tree.nodes[node].records.push(id);
            }
        }
        tree
    }

    fn add_child(&mut self, parent: usize, label: Label) -> usize {
        let child = self.nodes.len();
        self.last_number += 1;
        self.nodes.push(Node { number: self.last_number, label, parent, ..Node::default() });
        self.nodes[parent].children.push(child);
        child
    }

    fn preorder(&self, node: usize) -> Vec<usize> {
        self.nodes[node]
            .children
            .iter()
            .flat_map(|&child| [vec![child], self.preorder(child)].concat())
            .collect()
    }

    fn leaves(&self) -> Vec<usize> {
        self.preorder(ROOT).into_iter().filter(|&node| self.nodes[node].children.is_empty()).collect()
    }

    fn path(&self, node: usize) -> Path {
        if node == ROOT { vec![] } else { [self.path(self.nodes[node].parent), vec![node]].concat() }
    }

    pub fn views(&self) -> Vec<NodeView> {
        let view = |at: usize| {
            let node = &self.nodes[at];
            let goes_on =
                |record: &u32| node.children.iter().any(|&c| self.nodes[c].records.contains(record));
            let mut records: Vec<_> =
                node.records.iter().copied().filter(|record| !goes_on(record)).collect();
            records.sort();
            let parent = (node.parent != ROOT).then(|| NodeNumber(self.nodes[node.parent].number));
            let (number, frequency) = (NodeNumber(node.number), node.records.len() as u32);
            NodeView { number, parent, label: node.label, frequency, records }
        };
        self.preorder(ROOT).into_iter().map(view).collect()
    }

    fn item(&self, node: usize) -> ItemId {
        self.nodes[node].label.item
    }

    fn within_range(&self, b: usize, c: usize) -> bool {
        let (b, c) = (self.nodes[b].label, self.nodes[c].label);
        b.item == c.item
            && b.range.upper.0.abs_diff(c.range.lower.0) <= self.max_width
            && c.range.upper.0.abs_diff(b.range.lower.0) <= self.max_width
    }

    fn overlap(&self, path: &Path) -> bool {
        path.iter().any(|&node| self.nodes[node].children.len() > 1)
    }

    fn above(&self, items: &[ItemId], path: &Path) -> bool {
        items.iter().zip(path).all(|(&item, &node)| item == self.item(node))
    }

    /// The pair of two leaves, if it is eligible. To see whether its shuffle splits a node, it is tried.
    fn eligible(&self, one: usize, other: usize) -> Option<Pair> {
        let (one, other) = (self.path(one), self.path(other));
        let ancestors = one.iter().zip(&other).take_while(|(b, c)| b == c).count();
        let mut paths = [one[ancestors..].to_vec(), other[ancestors..].to_vec()];
        let siblings = &self.nodes[self.nodes[paths[0][0]].parent].children;
        paths.sort_by_key(|path| siblings.iter().position(|&top| top == path[0]));
        let [pb, pc] = &paths;
        let (leader, follower) = if self.overlap(pc) && !self.overlap(pb) { (pc, pb) } else { (pb, pc) };
        let common: Vec<_> = (leader.iter())
            .filter_map(|&b| follower.iter().find(|&&c| self.within_range(b, c)).map(|&c| (b, c)))
            .collect();
        let common_items: Vec<_> = common.iter().map(|&(b, _)| self.item(b)).collect();
        if common.is_empty()
            || paths.iter().any(|path| self.overlap(path) && !self.above(&common_items, path))
        {
            return None;
        }
        let pair = Pair { paths, ancestors, common_items };
        let splits = || {
            let mut trial = self.clone();
            trial.shuffle(&pair);
            trial.nodes.len() > self.nodes.len()
        };
        (common.iter().any(|&(b, c)| self.nodes[b].label != self.nodes[c].label) || !splits()).then_some(pair)
    }

    /// Swapping exchanges what two nodes say, so the pair's paths stay as they are.
    fn shuffle(&mut self, pair: &Pair) {
        for path in &pair.paths {
            for (peak, &item) in pair.common_items.iter().enumerate() {
                let position = path.iter().position(|&node| self.item(node) == item).unwrap();
                (peak + 1..=position).rev().for_each(|at| self.swap_with_parent(path[at]));
            }
        }
    }

    fn swap_with_parent(&mut self, node: usize) {
        let (lower, parent) = (self.nodes[node].clone(), self.nodes[node].parent);
        let upper = self.nodes[parent].clone();
        if lower.records.len() < upper.records.len() {
            let rest = self.add_child(upper.parent, upper.label);
            self.nodes[rest].records =
                upper.records.into_iter().filter(|r| !lower.records.contains(r)).collect();
            upper.children.iter().filter(|&&child| child != node).for_each(|&child| self.adopt(rest, child));
            self.nodes[parent].records = lower.records;
        }
        (self.nodes[parent].number, self.nodes[parent].label) = (lower.number, lower.label);
        (self.nodes[node].number, self.nodes[node].label) = (upper.number, upper.label);
    }

    fn disown(&mut self, child: usize) {
        let parent = self.nodes[child].parent;
        self.nodes[parent].children.retain(|&other| other != child);
    }

    fn adopt(&mut self, parent: usize, child: usize) {
        self.disown(child);
        self.nodes[child].parent = parent;
        self.nodes[parent].children.push(child);
    }

    fn shuffle_and_merge(&mut self, pair: &Pair) {
        self.shuffle(pair);
        for (&b, &c) in pair.paths[0].iter().zip(&pair.paths[1]).take(pair.common_items.len()) {
            let second = self.nodes[c].clone();
            self.disown(c);
            second.children.iter().for_each(|&child| self.adopt(b, child));
            self.last_number += 1;
            let merged = &mut self.nodes[b];
            let (one, other) = (merged.label.range, second.label.range);
            merged.label.range =
                Range { lower: one.lower.min(other.lower), upper: one.upper.max(other.upper) };
            merged.records.extend(second.records);
            merged.number = self.last_number;
        }
    }

    /// The best pair of `leaf` with one of `others`, and the leaf of that one.
    fn best_partner(&self, leaf: usize, others: &[usize]) -> Option<(Pair, usize)> {
        let from_left = self.leaves().into_iter().filter(|other| *other != leaf && others.contains(other));
        let pairs = from_left.filter_map(|other| Some((self.eligible(leaf, other)?, other)));
        pairs.min_by_key(|(pair, _)| Reverse((pair.common_items.len(), pair.ancestors)))
    }

    /// UF-Shuffle. `changed` holds, by leaf, the last iteration that changed its path.
    fn best_pair(&mut self, changed: &mut BTreeMap<usize, u32>, iteration: u32) -> Vec<Self> {
        let mut leaves = self.leaves();
        leaves.sort_by_key(|leaf| (Reverse(changed.get(leaf).copied()), self.nodes[*leaf].number));
        let pairs = leaves.iter().filter_map(|&leaf| self.best_partner(leaf, &leaves));
        let Some((pair, _)) = pairs.min_by_key(|(pair, _)| Reverse(pair.common_items.len())) else {
            return vec![];
        };
        let spelled = |tree: &Self, leaf| -> Vec<_> {
            tree.path(leaf).into_iter().map(|node| (node, tree.nodes[node].label)).collect()
        };
        let before: Vec<_> = leaves.iter().map(|&leaf| spelled(self, leaf)).collect();
        self.shuffle_and_merge(&pair);
        for leaf in self.leaves() {
            if pair.paths[0].contains(&leaf) || !before.contains(&spelled(self, leaf)) {
                changed.insert(leaf, iteration);
            }
        }
        vec![self.clone()]
    }

    /// UF-Shuffle_2.
    fn every_pair(&mut self) -> Vec<Self> {
        let (mut p_set, mut versions) = (self.leaves(), vec![]);
        while !p_set.is_empty() {
            if let Some((pair, partner)) = self.best_partner(p_set.remove(0), &p_set) {
                self.shuffle_and_merge(&pair);
                p_set.retain(|&leaf| leaf != partner);
                versions.push(self.clone());
            }
        }
        versions
    }

    /// The frequent subsets of the records as they are now labelled.
    pub fn mine(&self, min_count: u32) -> BTreeMap<Vec<Label>, u32> {
        let mut records = BTreeMap::<u32, Vec<Label>>::new();
        for node in self.preorder(ROOT).into_iter().map(|node| &self.nodes[node]) {
            node.records.iter().for_each(|&record| records.entry(record).or_default().push(node.label));
        }
        let mut counts = BTreeMap::new();
        for labels in records.values_mut() {
            labels.sort();
            for mask in 1u32..1 << labels.len() {
                let subset = (0..labels.len()).filter(|at| mask >> at & 1 == 1).map(|at| labels[at]);
                *counts.entry(subset.collect()).or_default() += 1;
            }
        }
        counts.retain(|_, count| *count >= min_count);
        counts
    }

    /// UF-Evolve. It also returns the tree after each merge, with the iteration of that merge.
    pub fn evolve(mut self, min_count: u32, kind: ShuffleKind) -> (Patterns, Vec<(u32, Self)>) {
        let (mut patterns, mut history, mut changed) = (Patterns::new(), vec![], BTreeMap::new());
        for iteration in 0.. {
            for (pattern, count) in self.mine(min_count) {
                let (highest, _) = patterns.entry(pattern).or_insert((count, iteration));
                *highest = count.max(*highest);
            }
            let versions = match kind {
                ShuffleKind::BestPair => self.best_pair(&mut changed, iteration + 1),
                ShuffleKind::EveryPair => self.every_pair(),
            };
            if versions.is_empty() {
                break;
            }
            history.extend(versions.into_iter().map(|version| (iteration + 1, version)));
        }
        (patterns, history)
    }
}
