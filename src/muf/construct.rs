//! UF-Construct: each record becomes a path, its labels ordered by falling support.
//!
//! It takes no threshold, so the tree holds every record whole.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::header::{Header, LabelId};
use super::tree::{MufTree, NodeId, RecordId};
use crate::error::require;
use crate::{Control, Database, ItemId, Label, Lists, Range, RangeLimits, Result};

impl MufTree {
    /// The most entries that a tree holds.
    pub const MAX_ENTRIES: usize = 500_000_000;

    /// Builds the tree of the entries that `limits` does not ignore. Labels of equal support stand in the
    /// order of their first appearance, and within one record in the order of their items.
    pub fn construct(database: &Database, limits: RangeLimits, control: &Control) -> Result<Self> {
        Self::construct_as_written(database, database.items(), limits, control)
    }

    /// Like [`construct`](Self::construct), but within one record ties follow its list in `written`. The
    /// paper's figures depend on that order, which a [`Database`] does not keep.
    pub fn construct_as_written(
        database: &Database,
        written: &Lists<ItemId>,
        limits: RangeLimits,
        control: &Control,
    ) -> Result<Self> {
        let (entries, most) = (database.entry_count(), Self::MAX_ENTRIES);
        require!(entries <= most, "{entries} entries are past the mUF-tree's limit of {most}");
        require!(written.len() == database.len(), "each transaction needs one list of its items");
        control.begin("constructing", 2 * database.len());

        let mut header = Header::default();
        let mut records = Lists::default();
        let mut labels = Vec::new();
        for (row, written) in database.rows().zip(written.iter()) {
            labels.clear();
            labels.extend(limits.entries(row).map(|(item, p)| Label { item, range: Range::point(p) }));
            if written != row.items {
                let find = |item| labels.binary_search_by_key(item, |label: &Label| label.item).ok();
                written.iter().filter_map(find).for_each(|at| _ = header.intern(labels[at]));
            }
            records.push(labels.iter().map(|&label| header.intern(label)));
            control.advance(1)?;
        }
        let mut supports = vec![0u32; header.entries().len()];
        records.values().iter().for_each(|label| supports[label.index()] += 1);

        let mut tree = Self::with_root(header, database, limits);
        let mut later_children = HashMap::default();
        let mut path = Vec::new();
        for (record, labels) in (0..).zip(records.iter()) {
            path.clear();
            path.extend_from_slice(labels);
            path.sort_unstable_by_key(|&label| (Reverse(supports[label.index()]), label));
            tree.insert_record(record, &path, &mut later_children);
            control.advance(1)?;
        }
        Ok(tree)
    }

    /// Most nodes have one child, so only the children after the first are kept in a map.
    fn insert_record(
        &mut self,
        record: RecordId,
        labels: &[LabelId],
        later_children: &mut HashMap<(NodeId, LabelId), NodeId>,
    ) {
        let mut node = NodeId::ROOT;
        for &label in labels {
            node = match self[node].first_child {
                None => self.add_child(node, label),
                Some(first) if self[first].label_id == label => first,
                Some(_) => {
                    *later_children.entry((node, label)).or_insert_with(|| self.add_child(node, label))
                }
            };
            self.set_frequency(node, self[node].frequency + 1);
        }
        self.end_at(node, record);
    }

    fn add_child(&mut self, parent: NodeId, label: LabelId) -> NodeId {
        let child = self.create(label);
        self.attach(child, parent);
        let mut node = parent;
        while self[parent].child_count > 1 && !self[node].overlaps {
            self[node].overlaps = true;
            node = self[node].parent;
        }
        child
    }
}
