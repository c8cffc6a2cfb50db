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
    database: &PyDatabase,
    itemsets: ItemListsIn<'py>,
    control: &PyControl,
) -> PyResult<Array<'py, f64>> {
    let (database, itemsets) = (&database.0, &item_lists_in(&itemsets)?);
    let counts = control
        .run(py, work_size(database, itemsets), |control| crate::count(database, itemsets, control))?;
    Ok(counts.into_pyarray(py))
}

#[pyfunction]
fn support_distribution<'py>(
    py: Python<'py>,
    database: &PyDatabase,
    itemset: Vec<u32>,
    control: &PyControl,
) -> PyResult<Array<'py, f64>> {
    let (database, itemset) = (&database.0, cast_slice(&itemset));
    let distribution = control
        .run(py, database.entry_count(), |control| crate::support_distribution(database, itemset, control))?;
    Ok(distribution.into_pyarray(py))
}

/// The standard deviations, and the lower and upper ends of the intervals.
#[pyfunction]
fn spreads<'py>(
    py: Python<'py>,
    database: &PyDatabase,
    itemsets: ItemListsIn<'py>,
    level: f64,
    control: &PyControl,
) -> PyResult<(Array<'py, f64>, Array<'py, i64>, Array<'py, i64>)> {
    let (database, itemsets) = (&database.0, &item_lists_in(&itemsets)?);
    let spreads = control.run(py, work_size(database, itemsets), |control| {
        crate::spreads(database, itemsets, level, control)
    })?;
    let (stds, lows, highs): (Vec<_>, Vec<_>, Vec<_>) =
        spreads.iter().map(|spread| (spread.std, spread.low as i64, spread.high as i64)).collect();
    Ok((stds.into_pyarray(py), lows.into_pyarray(py), highs.into_pyarray(py)))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(count, module)?)?;
    module.add_function(wrap_pyfunction!(support_distribution, module)?)?;
    module.add_function(wrap_pyfunction!(spreads, module)?)
}
