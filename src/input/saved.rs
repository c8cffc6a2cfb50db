//! The lists of items in a saved result.

use super::probability;
use crate::{ItemId, Lists};

/// Passes on each member of a cell such as `{fever, 7, "a, b"}`, with the spaces and quotes around it. A cell
/// without braces has none, and any other has at least one.
#[inline]
pub fn braced_members<'a>(cell: &'a str, mut member: impl FnMut(&'a str)) {
    let Some(inside) = cell.trim().strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else { return };
    let (mut start, mut is_quoted, mut escaped) = (0, false, None);
    for at in memchr::memchr3_iter(b',', b'"', b'\\', inside.as_bytes()) {
        match inside.as_bytes()[at] {
            b',' if !is_quoted => {
                member(&inside[start..at]);
                start = at + 1;
            }
            _ if escaped == Some(at) => {}
            b'"' => is_quoted = !is_quoted,
            b'\\' if is_quoted => escaped = Some(at + 1),
            _ => {}
        }
    }
    member(&inside[start..]);
}

/// The items and the count on a line of SPMF's output, such as `1 5  #SUP: 2.4`.
#[inline]
pub fn counted_itemset(line: &str) -> Option<(impl Iterator<Item = &str>, f64)> {
    let (items, count) = line.split_at(line.bytes().rposition(|byte| byte == b'#')?);
    let count = probability(count.strip_prefix("#SUP:")?.trim())?;
    items.ends_with([' ', '\t']).then(|| (items.split_ascii_whitespace(), count))
}

/// An order of all items that every list follows, if there is one. Ids must be below `item_count`.
pub fn common_order(columns: &[Lists<ItemId>], item_count: usize) -> Option<Vec<usize>> {
    let (mut followers, mut waiting) = (vec![Vec::new(); item_count], vec![0_usize; item_count]);
    for pair in columns.iter().flat_map(Lists::iter).flat_map(|list| list.windows(2)) {
        followers[pair[0].index()].push(pair[1]);
        waiting[pair[1].index()] += 1;
    }
    let mut order: Vec<usize> = (0..item_count).filter(|&item| waiting[item] == 0).collect();
    for position in 0..item_count {
        for follower in &followers[*order.get(position)?] {
            waiting[follower.index()] -= 1;
            if waiting[follower.index()] == 0 {
                order.push(follower.index());
            }
        }
    }
    Some(order)
}
