//! The itemset miner and its options.

use bytemuck::cast_vec;
use numpy::IntoPyArray;
use pyo3::prelude::*;

use super::arrays::{Array, ItemListsOut, item_lists_out};
use super::control::PyControl;
use super::database::PyDatabase;
use super::errors::choice;
use crate::{Itemsets, Keep, Query, Threshold};

/// The attributes of `ufmine.mining.Query`.
#[derive(FromPyObject)]
pub struct PyQuery {
    min_count: Option<f64>,
    top_k: Option<usize>,
    min_len: Option<usize>,
    max_len: Option<usize>,
    include: Vec<u32>,
    exclude: Vec<u32>,
    exclusive: Vec<Vec<u32>>,
    keep: String,
    min_probability: Option<f64>,
}

const KEEP: &[(&str, Keep)] = &[("all", Keep::All), ("closed", Keep::Closed), ("maximal", Keep::Maximal)];

impl TryFrom<PyQuery> for Query {
    type Error = PyErr;

    fn try_from(query: PyQuery) -> PyResult<Self> {
        Ok(Self {
            threshold: query.min_count.map(Threshold::count).transpose()?,
            top_k: query.top_k,
            min_len: query.min_len,
            max_len: query.max_len,
            include: cast_vec(query.include),
            exclude: cast_vec(query.exclude),
            exclusive: query.exclusive.into_iter().map(cast_vec).collect(),
            keep: choice("keep", &query.keep, KEEP)?,
            min_probability: query.min_probability,
        })
    }
}

/// The items, the counts, and the probabilities if they were asked for.
pub type ItemsetsOut<'py> = (ItemListsOut<'py>, Array<'py, f64>, Option<Array<'py, f64>>);

pub fn itemsets_out(py: Python<'_>, found: Itemsets) -> ItemsetsOut<'_> {
    let probabilities = found.probabilities.map(|values| values.into_pyarray(py));
    (item_lists_out(py, found.items), found.counts.into_pyarray(py), probabilities)
}

#[pyfunction]
fn mine<'py>(
    py: Python<'py>,
    database: &PyDatabase,
    query: PyQuery,
    control: &PyControl,
) -> PyResult<ItemsetsOut<'py>> {
    let (database, query) = (&database.0, query.try_into()?);
    let found = control.run(py, database.entry_count(), |control| crate::mine(database, &query, control))?;
    Ok(itemsets_out(py, found))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(mine, module)?)
}
