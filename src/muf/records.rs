//! The records as the tree now labels them, and the mining of only what a merge changed.
//!
//! A pattern's count can rise only through a record that gained one of its labels. So an iteration mines,
//! for each gained label, just the patterns of that label and the others of the records that gained it.

use std::ops::Range;

use super::found::Found;
use super::header::LabelId;
use super::merge::Change;
use super::mine::{PatternBase, uf_mine};
use super::tree::{MufTree, RecordId};
use crate::{Control, ItemId, Result};

/// One label of one record, as its position in `Records::labels`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Holding {
    record: RecordId,
    entry: u32,
}

pub(super) struct Records {
    /// Where each record's entries lie. Within a record their items rise.
    spans: Vec<Range<u32>>,
    items: Vec<ItemId>,
    labels: Vec<LabelId>,
    /// By label, the records that hold it.
    holders: Vec<Vec<Holding>>,
    /// By entry, its position among the holders of its label.
    slots: Vec<u32>,
    /// The entries that were relabelled since the last mining.
    gained: Vec<Holding>,
    /// By entry, the last iteration in which it was gained and its label mined.
    mined_in: Vec<u32>,
    /// By label, its position in the pattern base that is being gathered.
    positions: Vec<Option<u32>>,
}

impl Records {
    pub fn of(tree: &MufTree, control: &Control) -> Result<Self> {
        let supports = tree.header.entries().iter().map(|entry| entry.support as usize);
        let entries = supports.clone().sum();
        let mut records = Self {
            spans: vec![0..0; tree.record_count()],
            items: Vec::with_capacity(entries),
            labels: Vec::with_capacity(entries),
            holders: supports.map(Vec::with_capacity).collect(),
            slots: vec![0; entries],
            gained: Vec::new(),
            mined_in: vec![0; entries],
            positions: vec![None; tree.header.entries().len()],
        };
        let mut path = Vec::new();
        for end in tree.node_ids().filter(|&node| tree.ending_at(node).next().is_some()) {
            path.clear();
            path.extend(tree.upward(end).map(|node| (tree[node].item(), tree[node].label_id)));
            path.sort_unstable();
            for record in tree.ending_at(end) {
                control.check()?;
                let start = records.labels.len() as u32;
                for (entry, &(item, label)) in (start..).zip(&path) {
                    records.items.push(item);
                    records.labels.push(label);
                    records.hold(Holding { record, entry }, label);
                }
                records.spans[record as usize] = start..records.labels.len() as u32;
            }
        }
        Ok(records)
    }

    fn span(&self, record: RecordId) -> Range<usize> {
        let Range { start, end } = self.spans[record as usize];
        start as usize..end as usize
    }

    fn support(&self, label: LabelId) -> u32 {
        self.holders[label.index()].len() as u32
    }

    fn hold(&mut self, holding: Holding, label: LabelId) {
        self.labels[holding.entry as usize] = label;
        self.slots[holding.entry as usize] = self.support(label);
        self.holders[label.index()].push(holding);
    }

    fn release(&mut self, entry: usize) {
        let (holders, slot) = (&mut self.holders[self.labels[entry].index()], self.slots[entry]);
        holders.swap_remove(slot as usize);
        if let Some(moved) = holders.get(slot as usize) {
            self.slots[moved.entry as usize] = slot;
        }
    }

    /// Follows a merge.
    pub fn relabel(&mut self, change: &Change) {
        for (&(item, label), gainers) in change.gained.iter().zip(change.gainers.iter()) {
            if self.holders.len() <= label.index() {
                self.holders.resize_with(label.index() + 1, Vec::new);
                self.positions.resize(label.index() + 1, None);
            }
            for &record in gainers {
                let span = self.span(record);
                let entry = span.start + self.items[span].partition_point(|&other| other < item);
                let holding = Holding { record, entry: entry as u32 };
                self.release(entry);
                self.hold(holding, label);
                self.gained.push(holding);
            }
        }
    }

    /// Reports every frequent pattern.
    pub fn mine_all(&self, found: &mut Found<'_>) -> Result<()> {
        let mut base = PatternBase::default();
        base.labels.extend((0..self.holders.len() as u32).map(LabelId));
        for record in 0..self.spans.len() as RecordId {
            found.control.check()?;
            let labels = self.labels[self.span(record)].iter();
            base.push(
                labels.filter(|&&label| self.support(label) >= found.min_count).map(|label| label.0),
                1,
            );
        }
        uf_mine(&base, &mut Vec::new(), &mut Vec::new(), found)
    }

    /// Reports every frequent pattern whose count may have risen since the last mining.
    pub fn mine_gains(&mut self, found: &mut Found<'_>) -> Result<()> {
        let mut gained = std::mem::take(&mut self.gained);
        let label_of = |holding: &Holding| self.labels[holding.entry as usize];
        gained.retain(|holding| self.support(label_of(holding)) >= found.min_count);
        gained.sort_unstable_by_key(|holding| (self.support(label_of(holding)), label_of(holding)));
        let mut rest = &gained[..];
        while let Some(first) = rest.first() {
            let label = self.labels[first.entry as usize];
            let count =
                rest.iter().take_while(|holding| self.labels[holding.entry as usize] == label).count();
            let (gainers, later) = rest.split_at(count);
            gainers.iter().for_each(|holding| self.mined_in[holding.entry as usize] = found.iteration);
            found.report(&[label], &[], self.support(label))?;
            if found.max_len > 1 {
                uf_mine(&self.pattern_base(label, gainers, found), &mut vec![label], &mut Vec::new(), found)?;
            }
            rest = later;
        }
        gained.clear();
        self.gained = gained;
        Ok(())
    }

    /// The holders of `label`, cut down to the frequent labels of its `gainers`. A label that a gainer gained
    /// too, and that is mined already, has brought that record's patterns with it.
    fn pattern_base(&mut self, label: LabelId, gainers: &[Holding], found: &Found<'_>) -> PatternBase {
        let mut base = PatternBase::default();
        for holding in gainers {
            for entry in self.span(holding.record) {
                let other = self.labels[entry];
                if self.mined_in[entry] != found.iteration && self.support(other) >= found.min_count {
                    self.positions[other.index()].get_or_insert_with(|| {
                        base.labels.push(other);
                        base.labels.len() as u32 - 1
                    });
                }
            }
        }
        if !base.labels.is_empty() {
            for holding in &self.holders[label.index()] {
                let labels = self.labels[self.span(holding.record)].iter();
                base.push(labels.filter_map(|other| self.positions[other.index()]), 1);
            }
        }
        base.labels.iter().for_each(|other| self.positions[other.index()] = None);
        base
    }
}
