//! The hash tree: paths of keys, in an arena with a layer for each depth.
//!
//! The root's table has a slot for each key. A node with many children has a hash table, in which the
//! transaction's keys are looked up; a node with few lists them, and they are looked up in the transaction.
//!
//! Invariant: a node's children fill consecutive *lanes* of the next layer, in whole groups. A spare or
//! pruned lane has the key `absent`, which no transaction holds.

mod builder;
mod subset;

use std::ops::Range;

pub use self::builder::Builder;
use self::subset::Scratch;

/// The lanes in a group.
const LANES: usize = 4;
const EMPTY_SLOT: u32 = u32::MAX;

/// What a node stands for, such as an item.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub u32);

/// Where a node lies. The root's children have depth 0, and their lanes are their keys.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    depth: u32,
    lane: u32,
}

/// The groups that hold a node's children. All zeros if it has none.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[repr(align(8))]
struct Family {
    first: u32,
    /// The top bit says whether they have a hash table.
    end: u32,
}

impl Family {
    const HASHED: u32 = 1 << 31;

    #[inline(always)]
    fn is_hashed(self) -> bool {
        self.end & Self::HASHED != 0
    }

    fn lanes(self) -> Range<usize> {
        self.first as usize * LANES..(self.end & !Self::HASHED) as usize * LANES
    }
}

#[derive(Clone, Copy)]
struct Group {
    keys: [Key; LANES],
    families: [Family; LANES],
    counts: [f64; LANES],
}

/// A hash table of lanes: `1 << bits` of a layer's slots, at most a quarter full.
#[derive(Clone, Copy, Default)]
struct Table {
    first_slot: u32,
    bits: u32,
}

impl Table {
    /// The slots in which to look for a key, in order.
    #[inline(always)]
    fn probes(self, key: Key) -> impl Iterator<Item = usize> {
        let home = key.0.wrapping_mul(0x9E37_79B1) >> (32 - self.bits);
        (home..).map(move |slot| (self.first_slot + (slot & ((1 << self.bits) - 1))) as usize)
    }
}

#[derive(Default)]
struct Layer {
    groups: Vec<Group>,
    /// By group, the lane of its parent in the layer above.
    parents: Vec<u32>,
    /// By the first group of a hashed family.
    tables: Vec<Table>,
    slots: Vec<u32>,
}

impl Layer {
    #[inline(always)]
    fn get(&self, lane: usize) -> (Key, f64) {
        let group = &self.groups[lane / LANES];
        (group.keys[lane % LANES], group.counts[lane % LANES])
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, (key, count): (Key, f64)) {
        let group = &mut self.groups[lane / LANES];
        (group.keys[lane % LANES], group.counts[lane % LANES]) = (key, count);
    }

    /// Enters a hashed family into its table afresh.
    fn fill_table(&mut self, family: Family, absent: Key) {
        let table = self.tables[family.first as usize];
        self.slots[table.first_slot as usize..][..1 << table.bits].fill(EMPTY_SLOT);
        for lane in family.lanes() {
            let (key, _) = self.get(lane);
            if key != absent {
                let free = table.probes(key).find(|&slot| self.slots[slot] == EMPTY_SLOT);
                self.slots[free.expect("a table is never full")] = lane as u32;
            }
        }
    }
}

/// The nodes, apart from what a scan needs.
struct Arena {
    /// The root's table.
    roots: Vec<Family>,
    /// From depth 1 on.
    layers: Vec<Layer>,
    absent: Key,
}

impl Arena {
    fn family(&self, Place { depth, lane }: Place) -> Family {
        match depth.checked_sub(1) {
            None => self.roots[lane as usize],
            Some(layer) => {
                self.layers[layer as usize].groups[lane as usize / LANES].families[lane as usize % LANES]
            }
        }
    }

    fn set_family(&mut self, Place { depth, lane }: Place, family: Family) {
        match depth.checked_sub(1) {
            None => self.roots[lane as usize] = family,
            Some(layer) => {
                self.layers[layer as usize].groups[lane as usize / LANES].families[lane as usize % LANES] =
                    family;
            }
        }
    }
}

pub struct HashTree {
    arena: Arena,
    /// Nodes keep counts from this depth on, and they are candidates from `first_candidates` on.
    first_counts: usize,
    first_candidates: usize,
    scratch: Scratch,
    increments: u64,
}

impl HashTree {
    pub fn increments(&self) -> u64 {
        self.increments
    }

    pub fn count(&self, node: Place) -> f64 {
        self.arena.layers[node.depth as usize - 1].get(node.lane as usize).1
    }

    /// The key and the count of each child of a node.
    #[inline]
    pub fn children(&self, node: Place) -> impl Iterator<Item = (Key, f64)> {
        let lanes = self.arena.family(node).lanes();
        let children = lanes.map(move |lane| self.arena.layers[node.depth as usize].get(lane));
        children.filter(|&(key, _)| key != self.arena.absent)
    }

    /// Takes out those of a node's leaves that `keep` refuses, and then each ancestor that is left childless.
    #[inline]
    pub fn retain(&mut self, node: Place, mut keep: impl FnMut(Key, f64) -> bool) -> u64 {
        let (mut family, absent) = (self.arena.family(node), self.arena.absent);
        let layer = &mut self.arena.layers[node.depth as usize];
        let (mut end, mut pruned) = (family.lanes().start, 0);
        for lane in family.lanes() {
            let (key, count) = layer.get(lane);
            if key != absent {
                let kept = keep(key, count);
                layer.set(end, (key, count));
                end += usize::from(kept);
                pruned += u64::from(!kept);
            }
        }
        if pruned > 0 {
            (end..family.lanes().end).for_each(|lane| layer.set(lane, (absent, 0.0)));
            family.end = end.div_ceil(LANES) as u32 | family.end & Family::HASHED;
            if family.is_hashed() {
                layer.fill_table(family, absent);
            }
            self.arena.set_family(node, family);
            self.cut_if_childless(node);
        }
        pruned
    }

    fn cut_if_childless(&mut self, mut node: Place) {
        while self.children(node).next().is_none() {
            self.arena.set_family(node, Family::default());
            let Some(depth) = node.depth.checked_sub(1) else { return };
            let layer = &mut self.arena.layers[depth as usize];
            layer.set(node.lane as usize, (self.arena.absent, 0.0));
            node = Place { depth, lane: layer.parents[node.lane as usize / LANES] };
        }
    }
}
