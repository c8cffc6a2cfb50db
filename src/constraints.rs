//! The options of a query that say which items and lengths an itemset may have, checked and indexed.

use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use crate::error::require;
use crate::{Database, ItemId, Query, Result};

pub(crate) struct Constraints {
    pub lengths: RangeInclusive<usize>,
    /// Rising, with no repeats.
    pub include: Vec<ItemId>,
    exclude: HashSet<ItemId>,
    /// The exclusive groups that an item is in, if any.
    groups: HashMap<ItemId, Vec<usize>>,
}

impl Constraints {
    pub fn new(query: &Query, database: &Database) -> Result<Self> {
        let (min_len, max_len) = (query.min_len.unwrap_or(1), query.max_len.unwrap_or(usize::MAX));
        require!(min_len >= 1, "min_len must be at least 1");
        require!(min_len <= max_len, "min_len ({min_len}) is above max_len ({max_len})");
        let named = [("include", &query.include), ("exclude", &query.exclude)];
        for (option, items) in
            named.into_iter().chain(query.exclusive.iter().map(|group| ("exclusive", group)))
        {
            for item in items {
                require!(item.index() < database.item_count(), "{option}: the data have no item {item}");
            }
        }

        let mut include = query.include.clone();
        include.sort_unstable();
        include.dedup();
        let mut groups = HashMap::<_, Vec<_>>::default();
        for (group, items) in query.exclusive.iter().enumerate() {
            items.iter().for_each(|&item| groups.entry(item).or_default().push(group));
        }
        let all = Self {
            lengths: min_len..=max_len,
            include,
            exclude: query.exclude.iter().copied().collect(),
            groups,
        };
        let included = all.include.len();
        require!(included <= max_len, "include has {included} items, which is above max_len ({max_len})");
        require!(
            !all.include.iter().any(|item| all.exclude.contains(item)),
            "include and exclude share an item"
        );
        require!(all.are_compatible(&all.include), "include has two items of one exclusive group");
        Ok(all)
    }

    /// Whether an item may join the included ones.
    pub fn may_extend(&self, item: ItemId) -> bool {
        !self.exclude.contains(&item)
            && self.include.iter().all(|&other| other != item && !self.conflict(item, other))
    }

    #[inline]
    pub fn is_exclusive(&self, item: ItemId) -> bool {
        !self.groups.is_empty() && self.groups.contains_key(&item)
    }

    /// Whether two different items share an exclusive group.
    #[inline]
    pub fn conflict(&self, a: ItemId, b: ItemId) -> bool {
        !self.groups.is_empty() && self.groups_of(a).iter().any(|group| self.groups_of(b).contains(group))
    }

    /// Whether no two of these distinct items conflict.
    pub fn are_compatible(&self, items: &[ItemId]) -> bool {
        let mut holders = HashMap::default();
        self.groups.is_empty()
            || items.iter().all(|&item| {
                self.groups_of(item).iter().all(|group| *holders.entry(group).or_insert(item) == item)
            })
    }

    /// Whether an itemset, with its items rising, keeps to all constraints.
    pub fn allow(&self, items: &[ItemId]) -> bool {
        self.lengths.contains(&items.len())
            && self.include.iter().all(|item| items.binary_search(item).is_ok())
            && !items.iter().any(|item| self.exclude.contains(item))
            && self.are_compatible(items)
    }

    fn groups_of(&self, item: ItemId) -> &[usize] {
        self.groups.get(&item).map_or(&[], Vec::as_slice)
    }
}
