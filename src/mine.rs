//! The front of the itemset miners.

use std::collections::BTreeMap;

use crate::{Control, Database, ItemId, Itemsets, Query, Result, Row, Threshold};

/// Finds the itemsets of `database` that `query` asks for, in the row order.
pub fn mine(database: &Database, query: &Query, control: &Control) -> Result<Itemsets> {
    control.in_pool(database.entry_count(), || {
        let mut found = Itemsets::default();
        let rows: Vec<_> = database.rows().map(|row| (row, 1.0)).collect();
        grow(&rows, &mut Vec::new(), query, control, &mut found)?;
        Ok(found.sorted())
    })
}

fn grow(
    rows: &[(Row<'_>, f64)],
    prefix: &mut Vec<ItemId>,
    query: &Query,
    control: &Control,
    found: &mut Itemsets,
) -> Result<()> {
    control.check()?;
    control.admit(found.len(), "itemsets", "raise min_support")?;
    let mut suffixes = BTreeMap::<ItemId, Vec<_>>::new();
    for (row, weight) in rows {
        for (at, (item, p)) in row.entries().enumerate() {
            let rest = Row { items: &row.items[at + 1..], probabilities: &row.probabilities[at + 1..] };
            suffixes.entry(item).or_default().push((rest, weight * p));
        }
    }
    for (item, rows) in suffixes {
        let count = rows.iter().map(|row| row.1).sum();
        if query.threshold.unwrap_or(Threshold::POSITIVE).is_met_by(count) {
            prefix.push(item);
            if Some(prefix.len()) >= query.min_len {
                found.push(prefix.iter().copied(), count);
            }
            if Some(prefix.len()) != query.max_len {
                grow(&rows, prefix, query, control, found)?;
            }
            prefix.pop();
        }
    }
    Ok(())
}
