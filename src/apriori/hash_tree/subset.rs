//! The subset function: takes one transaction down the tree.
//!
//! It descends a layer at a time, in short loops over queues, so that the processor has no branch to guess: each
//! step is written to a queue, and the queue grows only if the step is to be taken.

use super::{EMPTY_SLOT, Family, HashTree, Key, LANES, Layer};

/// A family or a group that the transaction has reached, and the product of its probabilities on the way there.
type Step<T> = (T, f64);

/// The groups of a family that are queued without a look at how many it has.
const QUEUED_BLINDLY: usize = 4;

pub struct Scratch {
    keys: Vec<Key>,
    /// The transaction's probabilities by key; all 0 between transactions. Its length is a power of two.
    table: Vec<f64>,
    families: Vec<Step<Family>>,
    hashed: Vec<Step<Family>>,
    groups: Vec<Step<u32>>,
}

impl Scratch {
    /// For layers of at most `groups` groups, each of which a transaction reaches once at most.
    pub fn new(keys: usize, groups: usize) -> Self {
        Self {
            keys: vec![Key::default(); keys],
            table: vec![0.0; (keys + 1).next_power_of_two()],
            families: vec![Step::default(); groups + LANES],
            hashed: Vec::new(),
            groups: vec![Step::default(); groups + QUEUED_BLINDLY],
        }
    }
}

#[derive(Clone, Copy)]
struct Transaction<'a> {
    keys: &'a [Key],
    table: &'a [f64],
}

impl<'a> Transaction<'a> {
    /// Looks up probabilities. The mask changes no key, but shows the compiler that none is out of bounds.
    #[inline(always)]
    fn lookup(self) -> impl Fn(Key) -> f64 + Copy + 'a {
        let mask = self.table.len().checked_sub(1).expect("the table has a slot for the absent key");
        move |key| self.table[key.0 as usize & mask]
    }
}

impl HashTree {
    /// Adds to each node that keeps a count the product of the transaction's probabilities on its path. Each of
    /// the transaction's entries has `N` keys.
    #[inline]
    pub fn add<const N: usize>(&mut self, entries: impl Iterator<Item = ([Key; N], f64)>) {
        let Scratch { keys, table, families, hashed, groups } = &mut self.scratch;
        let (table, families, roots) =
            (table.as_mut_slice(), families.as_mut_slice(), self.arena.roots.as_slice());
        let (mut key_count, mut len) = (0, 0);
        for (noted, (entry_keys, probability)) in keys.as_chunks_mut().0.iter_mut().zip(entries) {
            (*noted, key_count) = (entry_keys, key_count + N);
            for key in entry_keys {
                let family = roots[key.0 as usize];
                (table[key.0 as usize], families[len]) = (probability, (family, probability));
                len += usize::from(family.end != 0);
            }
        }
        let (transaction, deepest) =
            (Transaction { keys: &keys[..key_count], table }, self.arena.layers.len());
        for (depth, layer) in (1..).zip(&mut self.arena.layers) {
            if len == 0 || key_count <= self.first_counts {
                break;
            }
            let mut reached = list_groups(&families[..len], groups, hashed);
            if depth == 1 {
                reached = layer.screen(transaction, reached);
            }
            let mut hits;
            (len, hits) = match (depth >= self.first_counts, depth < deepest) {
                (true, true) => layer.descend::<true, true>(transaction, reached, families),
                (true, false) => layer.descend::<true, false>(transaction, reached, families),
                (false, _) => layer.descend::<false, true>(transaction, reached, families),
            };
            while let Some(step) = hashed.pop() {
                let found = layer.probe(transaction, step, &mut families[len..]);
                (len, hits) = (len + found.0, hits + found.1);
            }
            self.increments += if depth >= self.first_candidates { hits as u64 } else { 0 };
        }
        keys[..key_count].iter().for_each(|key| table[key.0 as usize] = 0.0);
    }
}

/// The groups of those families that are lists. The others go into `hashed`.
#[inline(never)]
fn list_groups<'a>(
    families: &[Step<Family>],
    groups: &'a mut [Step<u32>],
    hashed: &mut Vec<Step<Family>>,
) -> &'a mut [Step<u32>] {
    let mut len = 0;
    for &(family @ Family { first, end }, weight) in families {
        let count = (end - first) as usize;
        if count <= QUEUED_BLINDLY {
            (first..)
                .zip(&mut groups[len..len + QUEUED_BLINDLY])
                .for_each(|(group, step)| *step = (group, weight));
        } else if family.is_hashed() {
            hashed.push((family, weight));
            continue;
        } else {
            (first..).zip(&mut groups[len..len + count]).for_each(|(group, step)| *step = (group, weight));
        }
        len += count;
    }
    &mut groups[..len]
}

impl Layer {
    /// Those of the groups that hold a key of the transaction. Just below the root most hold none, and this is
    /// quicker than `descend`.
    #[inline(never)]
    fn screen<'a>(&self, transaction: Transaction<'_>, steps: &'a mut [Step<u32>]) -> &'a mut [Step<u32>] {
        let (groups, probability, mut len) = (self.groups.as_slice(), transaction.lookup(), 0);
        for at in 0..steps.len() {
            let step = steps[at];
            let any =
                groups[step.0 as usize].keys.iter().fold(0, |any, &key| any | probability(key).to_bits());
            steps[len] = step;
            len += usize::from(any != 0);
        }
        &mut steps[..len]
    }

    /// With `COUNT`, adds to those lanes of the groups that the transaction holds. With `QUEUE`, puts their
    /// families into `next`. Says how many families it queued, and how many lanes it added to.
    #[inline(never)]
    fn descend<const COUNT: bool, const QUEUE: bool>(
        &mut self,
        transaction: Transaction<'_>,
        steps: &[Step<u32>],
        next: &mut [Step<Family>],
    ) -> (usize, usize) {
        let (groups, probability) = (self.groups.as_mut_slice(), transaction.lookup());
        let (mut queued, mut hits) = (0, 0);
        for &(group, weight) in steps {
            let group = &mut groups[group as usize];
            let probabilities = group.keys.map(probability);
            if COUNT {
                group.counts.iter_mut().zip(probabilities).for_each(|(count, p)| *count += weight * p);
                hits += probabilities.iter().filter(|&&p| p > 0.0).count();
            }
            if QUEUE {
                let (room, mut used) = (&mut next[queued..queued + LANES], 0);
                for (family, p) in group.families.into_iter().zip(probabilities) {
                    room[used % LANES] = (family, weight * p);
                    // Only a node that keeps a count can be childless.
                    used += usize::from((p > 0.0) & (!COUNT || family.end != 0));
                }
                queued += used;
            }
        }
        (queued, hits)
    }

    /// Like `descend`, for one family that has a hash table.
    #[inline(never)]
    fn probe(
        &mut self,
        transaction: Transaction<'_>,
        (family, weight): Step<Family>,
        next: &mut [Step<Family>],
    ) -> (usize, usize) {
        let (table, mut queued, mut hits) = (self.tables[family.first as usize], 0, 0);
        for &key in transaction.keys {
            let lanes = table.probes(key).map(|slot| self.slots[slot]).take_while(|&lane| lane != EMPTY_SLOT);
            let Some(lane) = lanes.map(|lane| lane as usize).find(|&lane| self.get(lane).0 == key) else {
                continue;
            };
            let (group, product) = (&mut self.groups[lane / LANES], weight * transaction.lookup()(key));
            group.counts[lane % LANES] += product;
            next[queued] = (group.families[lane % LANES], product);
            queued += usize::from(group.families[lane % LANES].end != 0);
            hits += 1;
        }
        (queued, hits)
    }
}
