//! A set of patterns as a tree, in which each is its prefix and one more label.
//!
//! Most patterns have few extensions, which are made together. Those are found through a list, which stays in
//! the cache. Only a pattern with more has them in a hash table.

use std::iter::successors;
use std::ops::{Index, IndexMut};

use foldhash::HashMap;

use super::header::LabelId;

/// The most extensions in a pattern's list.
const LISTED: usize = 4;
/// Stands for the first extension of a pattern whose extensions are hashed.
const HASHED: PatternId = PatternId::MAX;
const CHUNK: usize = 1 << 16;

/// Patterns are numbered from 1 as they are made. 0 is the empty pattern, and stands for "none" in a list.
pub(super) type PatternId = u32;

#[derive(Debug, Clone, Copy)]
pub(super) struct Pattern {
    prefix: PatternId,
    last: LabelId,
    first_extension: PatternId,
    next_sibling: PatternId,
    pub tree_count: u32,
    pub iteration: u32,
}

impl Pattern {
    fn new(prefix: PatternId, last: LabelId, iteration: u32) -> Self {
        Self { prefix, last, first_extension: 0, next_sibling: 0, tree_count: 0, iteration }
    }
}

/// Both tables come in pieces, which grow without a pause that would delay cancelling.
pub(super) struct Prefixes {
    chunks: Vec<Vec<Pattern>>,
    /// The extensions of patterns that have too many for a list: by last label, then by prefix.
    hashed: Vec<HashMap<PatternId, PatternId>>,
    len: usize,
}

impl Default for Prefixes {
    fn default() -> Self {
        Self { chunks: vec![vec![Pattern::new(0, LabelId(0), 0)]], hashed: Vec::new(), len: 0 }
    }
}

impl Prefixes {
    /// The number of patterns, without the empty one.
    pub fn len(&self) -> usize {
        self.len
    }

    /// A pattern's labels, from the last to the first.
    pub fn labels(&self, id: PatternId) -> impl Iterator<Item = LabelId> {
        successors(Some(id), |&id| Some(self[id].prefix)).take_while(|&id| id > 0).map(|id| self[id].last)
    }

    /// The pattern that is `prefix` and `last`. If it is new, it gets this iteration.
    #[inline]
    pub fn intern(&mut self, prefix: PatternId, last: LabelId, iteration: u32) -> PatternId {
        let (new, first) = (self.len as PatternId + 1, self[prefix].first_extension);
        let mut pattern = Pattern::new(prefix, last, iteration);
        if first == HASHED {
            let id = self.hash(prefix, last, new);
            if id != new {
                return id;
            }
        } else {
            let (mut listed, mut id) = (0, first);
            while id > 0 {
                if self[id].last == last {
                    return id;
                }
                (listed, id) = (listed + 1, self[id].next_sibling);
            }
            if listed == LISTED {
                self.hash_extensions(prefix);
                return self.intern(prefix, last, iteration);
            }
            (pattern.next_sibling, self[prefix].first_extension) = (first, new);
        }
        self.len += 1;
        match self.chunks.get_mut(self.len / CHUNK) {
            Some(chunk) => chunk.push(pattern),
            None => self.chunks.push(vec![pattern]),
        }
        new
    }

    /// The hashed extension of `prefix` by `last`, which becomes `id` if there is none.
    #[inline]
    fn hash(&mut self, prefix: PatternId, last: LabelId, id: PatternId) -> PatternId {
        if self.hashed.len() <= last.index() {
            self.hashed.resize_with(last.index() + 1, HashMap::default);
        }
        *self.hashed[last.index()].entry(prefix).or_insert(id)
    }

    fn hash_extensions(&mut self, prefix: PatternId) {
        let mut id = std::mem::replace(&mut self[prefix].first_extension, HASHED);
        while id > 0 {
            self.hash(prefix, self[id].last, id);
            id = self[id].next_sibling;
        }
    }
}

impl Index<PatternId> for Prefixes {
    type Output = Pattern;

    #[inline(always)]
    fn index(&self, id: PatternId) -> &Pattern {
        &self.chunks[id as usize / CHUNK][id as usize % CHUNK]
    }
}

impl IndexMut<PatternId> for Prefixes {
    #[inline(always)]
    fn index_mut(&mut self, id: PatternId) -> &mut Pattern {
        &mut self.chunks[id as usize / CHUNK][id as usize % CHUNK]
    }
}
