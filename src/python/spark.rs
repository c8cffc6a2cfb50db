//! What the driver of `ufmine.spark` needs between its passes.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::arrays::{ItemListsIn, item_lists_in};
use super::control::PyControl;
use super::mine::{ItemsetsOut, itemsets_out};
use crate::error::require;
use crate::{Itemsets, Threshold};

/// Those of some counted itemsets that are frequent, in the row order.
#[pyfunction]
fn keep_frequent<'py>(
    py: Python<'py>,
    itemsets: ItemListsIn<'py>,
    counts: PyReadonlyArray1<'py, f64>,
    min_count: f64,
    control: &PyControl,
) -> PyResult<ItemsetsOut<'py>> {
    let all = Itemsets {
        items: item_lists_in(&itemsets)?,
        counts: counts.as_slice()?.to_vec(),
        probabilities: None,
    };
    let threshold = Threshold::count(min_count)?;
    let kept = control.run(py, all.len(), |control| {
        require!(all.items.len() == all.counts.len(), "each itemset needs one count");
        let frequent = (0..all.len()).filter(|&at| threshold.is_met_by(all.counts[at]));
        control.admit(
            frequent.clone().count(),
            "itemsets",
            "raise min_support or min_count, lower max_len",
        )?;
        all.take(frequent, control)?.sorted(control)
    })?;
    Ok(itemsets_out(py, kept))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(keep_frequent, module)?)
}
