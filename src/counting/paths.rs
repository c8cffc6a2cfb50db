//! Itemsets as *paths*: rising lists of column numbers, in dictionary order.

use std::ops::Range;

use rayon::prelude::*;

use super::columns::Layout;
use crate::sorting::sort_by;
use crate::{Control, ItemId, Lists, Result};

/// Itemsets that are turned into paths between two looks for cancellation.
const BATCH: usize = 1 << 14;

pub struct Paths {
    /// The paths in the order given, a batch to each element.
    batches: Vec<Lists<u32>>,
    /// In dictionary order: the start of a path packed into one number, and its position in the order given.
    sorted: Vec<(u64, usize)>,
}

impl Paths {
    pub fn new(itemsets: &Lists<ItemId>, layout: &Layout<'_>, control: &Control) -> Result<Self> {
        let width = usize::BITS - layout.len().leading_zeros();
        let mut sorted = vec![(0, 0); itemsets.len()];
        let batches = sorted.par_chunks_mut(BATCH).enumerate().map(|(index, keys)| {
            let (mut batch, mut path) = (Lists::default(), Vec::new());
            for (position, key) in (index * BATCH..).zip(keys) {
                path.clear();
                path.extend(itemsets[position].iter().map(|&item| layout.column_of(item)));
                path.sort_unstable();
                path.dedup();
                let digit = |at: u32| path.get(at as usize).map_or(0, |&column| u64::from(column) + 1);
                *key = ((0..u64::BITS / width).fold(0, |key, at| key << width | digit(at)), position);
                batch.push(path.iter().copied());
            }
            control.check().map(|()| batch)
        });
        let mut paths = Self { batches: batches.collect::<Result<_>>()?, sorted: Vec::new() };
        let by_path = |a: usize, b: usize| (paths.given(a), a).cmp(&(paths.given(b), b));
        sort_by(&mut sorted, &|a, b| a.0.cmp(&b.0).then_with(|| by_path(a.1, b.1)), control)?;
        paths.sorted = sorted;
        Ok(paths)
    }

    pub fn len(&self) -> usize {
        self.sorted.len()
    }

    /// Copies the paths at these places in the dictionary order to where a pass over them stays in cache.
    pub fn run(&self, places: Range<usize>) -> Run {
        let path = |at: usize| self.given(self.sorted[at].1);
        let is_leaf = |at: usize| at + 1 == self.len() || !path(at + 1).starts_with(path(at));
        let shared = |at: usize| path(at - 1).iter().zip(path(at)).take_while(|(a, b)| a == b).count();
        let mut links = Vec::with_capacity(places.len());
        // For each length, the leaves from here on that differ from the current path only in their last column.
        let mut leaves = Vec::new();
        for at in places.clone().rev() {
            let (len, is_leaf) = (path(at).len(), is_leaf(at));
            let shared = if at == places.start { 0 } else { shared(at) };
            leaves.resize(len + 1, 0);
            leaves[len] += usize::from(is_leaf);
            links.push(Link { shared, leaves: if is_leaf { leaves[len] } else { 0 } });
            leaves.truncate(shared + 2);
        }
        links.reverse();
        Run { paths: places.map(|at| path(at).iter().copied()).collect(), links }
    }

    /// Where each path stood in the order given.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.sorted.iter().map(|&(_, position)| position)
    }

    #[inline(always)]
    fn given(&self, position: usize) -> &[u32] {
        &self.batches[position / BATCH][position % BATCH]
    }
}

/// Paths that follow each other in the dictionary order.
pub struct Run {
    paths: Lists<u32>,
    links: Vec<Link>,
}

/// How a path stands to the others of its run.
#[derive(Clone, Copy)]
pub struct Link {
    /// The number of columns at its start that the path before it has too.
    pub shared: usize,
    /// 0 if a later path starts with this one. Otherwise it is a *leaf*, and this is the number of leaves from
    /// it on that differ from it only in their last column.
    pub leaves: usize,
}

impl Run {
    #[inline(always)]
    pub fn steps(&self) -> impl Iterator<Item = (&[u32], Link)> {
        self.paths.iter().zip(self.links.iter().copied())
    }
}
