//! Builds a hash tree from paths that come in lexicographic order, so that each family is laid down at once.

use super::{Arena, EMPTY_SLOT, Family, Group, HashTree, Key, LANES, Layer, Place, Scratch, Table};

pub struct Builder {
    arena: Arena,
    /// For each layer, its next free lane.
    free_lanes: Vec<usize>,
    /// The nodes on the last path.
    path: Vec<(Key, Place)>,
}

impl Builder {
    /// For keys below `keys`.
    pub fn new(keys: usize) -> Self {
        let arena =
            Arena { roots: vec![Family::default(); keys], layers: Vec::new(), absent: Key(keys as u32) };
        Self { arena, free_lanes: Vec::new(), path: Vec::new() }
    }

    /// Adds the nodes that a path lacks, and says where it ends.
    pub fn push(&mut self, path: impl IntoIterator<Item = Key>) -> Place {
        let mut len = 0;
        path.into_iter().for_each(|key| {
            if self.path.get(len).is_none_or(|&(known, _)| known != key) {
                self.path.truncate(len);
                let place = match self.path.last() {
                    Some(&(_, parent)) => self.add_child(parent, key),
                    None => Place { depth: 0, lane: key.0 },
                };
                self.path.push((key, place));
            }
            len += 1;
        });
        self.path[len - 1].1
    }

    /// Adds a child to a node of the last path.
    #[inline]
    pub fn add_child(&mut self, parent: Place, key: Key) -> Place {
        let (depth, mut family) = (parent.depth as usize, self.arena.family(parent));
        if depth == self.arena.layers.len() {
            self.arena.layers.push(Layer::default());
            self.free_lanes.push(0);
        }
        let (layer, free) = (&mut self.arena.layers[depth], &mut self.free_lanes[depth]);
        if family.end == 0 {
            (family.first, *free) = (layer.groups.len() as u32, layer.groups.len() * LANES);
        }
        if *free == layer.groups.len() * LANES {
            let keys = [self.arena.absent; LANES];
            layer.groups.push(Group { keys, families: Default::default(), counts: [0.0; LANES] });
            layer.parents.push(parent.lane);
            family.end = layer.groups.len() as u32;
        }
        let lane = std::mem::replace(free, *free + 1);
        layer.set(lane, (key, 0.0));
        self.arena.set_family(parent, family);
        Place { depth: parent.depth + 1, lane: lane as u32 }
    }

    /// The tree, for transactions of about `row_len` keys. Paths of at least `candidate_len` keys are candidates,
    /// and those of at least `counted_len` keep counts.
    pub fn finish(self, row_len: usize, candidate_len: usize, counted_len: usize) -> HashTree {
        // A probe of a hash table costs about as much as three lanes of a list.
        let longest_list = 16 + 3 * row_len;
        let mut arena = self.arena;
        for depth in 0..arena.layers.len() {
            let mut group = 0;
            while let Some(&lane) = arena.layers[depth].parents.get(group) {
                let parent = Place { depth: depth as u32, lane };
                let family = arena.family(parent);
                if family.lanes().len() > longest_list {
                    arena.layers[depth].add_table(family, arena.absent);
                    arena.set_family(parent, Family { end: family.end | Family::HASHED, ..family });
                }
                group = family.end as usize;
            }
        }
        let widest = arena.layers.iter().map(|layer| layer.groups.len()).max().unwrap_or(0);
        HashTree {
            scratch: Scratch::new(arena.roots.len(), widest),
            arena,
            first_counts: counted_len - 1,
            first_candidates: candidate_len - 1,
            increments: 0,
        }
    }
}

impl Layer {
    fn add_table(&mut self, family: Family, absent: Key) {
        let slots = (4 * family.lanes().len()).next_power_of_two();
        self.tables.resize(family.first as usize, Table::default());
        self.tables.push(Table { first_slot: self.slots.len() as u32, bits: slots.ilog2() });
        self.slots.resize(self.slots.len() + slots, EMPTY_SLOT);
        self.fill_table(family, absent);
    }
}
