//! The counts of given itemsets, and how sure they are.

use bytemuck::cast_slice;
use numpy::IntoPyArray;
use pyo3::prelude::*;

use super::arrays::{Array, ItemListsIn, item_lists_in};
use super::control::PyControl;
use super::database::PyDatabase;
use crate::counting::work_size;

#[pyfunction]
fn count<'py>(
    py: Python<'py>,
    database: Py<PyDatabase>,
    itemsets: ItemListsIn<'py>,
    control: &PyControl,
) -> PyResult<Array<'py, f64>> {
    let itemsets = item_lists_in(&itemsets)?;
    let size = work_size(&database.get().0, &itemsets);
    let counts =
        control.run_owned(py, size, move |control| crate::count(&database.get().0, &itemsets, control))?;
    Ok(counts.into_pyarray(py))
}

#[pyfunction]
fn support_distribution<'py>(
    py: Python<'py>,
    database: Py<PyDatabase>,
    itemset: Vec<u32>,
    control: &PyControl,
) -> PyResult<Array<'py, f64>> {
    let distribution = control.run_owned(py, database.get().0.entry_count(), move |control| {
        crate::support_distribution(&database.get().0, cast_slice(&itemset), control)
    })?;
    Ok(distribution.into_pyarray(py))
}

/// The standard deviations, and the lower and upper ends of the intervals.
#[pyfunction]
fn spreads<'py>(
    py: Python<'py>,
    database: Py<PyDatabase>,
    itemsets: ItemListsIn<'py>,
    level: f64,
    control: &PyControl,
) -> PyResult<(Array<'py, f64>, Array<'py, i64>, Array<'py, i64>)> {
    let itemsets = item_lists_in(&itemsets)?;
    let size = work_size(&database.get().0, &itemsets);
    let (stds, lows, highs): (Vec<_>, Vec<_>, Vec<_>) = control.run_owned(py, size, move |control| {
        let spreads = crate::spreads(&database.get().0, &itemsets, level, control)?;
        Ok(spreads.iter().map(|spread| (spread.std, spread.low as i64, spread.high as i64)).collect())
    })?;
    Ok((stds.into_pyarray(py), lows.into_pyarray(py), highs.into_pyarray(py)))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(count, module)?)?;
    module.add_function(wrap_pyfunction!(support_distribution, module)?)?;
    module.add_function(wrap_pyfunction!(spreads, module)?)
}
