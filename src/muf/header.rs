//! The header table: each label with its support and the head of its node-links.
//!
//! Invariant: a label keeps its id for good, even once no node carries it.

use std::ops::{Index, IndexMut};

use foldhash::HashMap;

use super::tree::NodeId;
use crate::Label;

/// A label's number in the header table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct LabelId(pub u32);

impl LabelId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub label: Label,
    /// The sum of the frequencies of its nodes.
    pub support: u32,
    pub first_link: Option<NodeId>,
    pub last_link: Option<NodeId>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Header {
    entries: Vec<Entry>,
    ids: HashMap<Label, LabelId>,
}

impl Header {
    /// The id of a label. Ids are given out in the order of first appearance.
    pub fn intern(&mut self, label: Label) -> LabelId {
        *self.ids.entry(label).or_insert_with(|| {
            self.entries.push(Entry { label, support: 0, first_link: None, last_link: None });
            LabelId(self.entries.len() as u32 - 1)
        })
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }
}

impl Index<LabelId> for Header {
    type Output = Entry;

    #[inline(always)]
    fn index(&self, id: LabelId) -> &Entry {
        &self.entries[id.index()]
    }
}

impl IndexMut<LabelId> for Header {
    #[inline(always)]
    fn index_mut(&mut self, id: LabelId) -> &mut Entry {
        &mut self.entries[id.index()]
    }
}
