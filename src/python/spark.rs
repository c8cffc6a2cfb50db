//! What the driver of `ufmine.spark` needs between its passes.

use bytemuck::cast_vec;
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use super::arrays::{Array, ItemListsIn, item_lists_in, items_in};
use super::control::PyControl;
use super::mine::{ItemsetColumns, itemset_columns};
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
) -> PyResult<ItemsetColumns> {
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
    Ok(itemset_columns(kept))
}

#[pyfunction]
fn apriori_gen<'py>(
    py: Python<'py>,
    item_count: u32,
    levels: Vec<PyReadonlyArray1<'py, u32>>,
    control: &PyControl,
) -> PyResult<Array<'py, u32>> {
    let levels = levels.iter().map(items_in).collect::<PyResult<Vec<_>>>()?;
    // It uses one thread, whatever its size.
    let candidates =
        control.run(py, 0, |control| crate::apriori::apriori_gen(item_count, &levels, control))?;
    Ok(cast_vec::<_, u32>(candidates).into_pyarray(py))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(apriori_gen, module)?)?;
    module.add_function(wrap_pyfunction!(keep_frequent, module)?)
}
