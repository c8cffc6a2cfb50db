//! What presenting a result needs beyond numpy and Arrow.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use pyo3::prelude::*;
use pyo3::types::{PyFrozenSet, PyInt, PyList, PyString, PyTuple};

use super::arrays::ItemListsIn;
use crate::{Error, Threshold};

const ROWS_BETWEEN_SIGNALS: usize = 4096;
/// The sides of rules repeat from the start. Itemsets never do, and are spared the look-ups.
const ROWS_TO_SHOW_A_REPEAT: usize = 4096;

/// A frozenset of names for each list, or a tuple unless `sets`. Equal lists share one object.
#[pyfunction]
fn named_lists<'py>(
    lists: ItemListsIn<'py>,
    names: &Bound<'py, PyList>,
    sets: bool,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let py = names.py();
    let (offsets, items) = (lists.0.as_slice()?, lists.1.as_slice()?);
    let mut all: Vec<Bound<'py, PyAny>> = Vec::with_capacity(offsets.len());
    let mut members = Vec::new();
    let (mut first_rows, mut repeats) = (HashMap::<_, usize>::default(), false);
    for (row, ends) in offsets.windows(2).enumerate() {
        if row % ROWS_BETWEEN_SIGNALS == 0 {
            py.check_signals()?;
        }
        let list = items.get(ends[0] as usize..ends[1] as usize);
        let list = list.ok_or_else(|| Error::Input(format!("offsets go astray at row {row}")))?;
        if repeats || row < ROWS_TO_SHOW_A_REPEAT {
            match first_rows.entry(list) {
                Entry::Vacant(first) => _ = first.insert(row),
                Entry::Occupied(first) => {
                    repeats = true;
                    all.push(all[*first.get()].clone());
                    continue;
                }
            }
        }
        for &item in list {
            members.push(names.get_item(item as usize)?);
        }
        let is_plain = members
            .iter()
            .all(|name| name.is_exact_instance_of::<PyString>() || name.is_exact_instance_of::<PyInt>());
        let named = match sets {
            true => PyFrozenSet::new(py, members.drain(..))?.into_any(),
            false => PyTuple::new(py, members.drain(..))?.into_any(),
        };
        if is_plain {
            // The cycle collector would otherwise walk over the rows again and again as they pile up.
            // SAFETY: the object is alive and of a type that the collector knows. It cannot change, and holds
            // only strings and integers, so it is never part of a cycle.
            unsafe { pyo3::ffi::PyObject_GC_UnTrack(named.as_ptr().cast()) };
        }
        all.push(named);
    }
    Ok(all)
}

/// The least whole number of transactions that reaches a threshold.
#[pyfunction]
fn whole_count(min_count: f64) -> PyResult<usize> {
    Ok(Threshold::count(min_count)?.whole())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(whole_count, module)?)?;
    module.add_function(wrap_pyfunction!(named_lists, module)?)
}
