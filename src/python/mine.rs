//! The itemset miner and its options.

use bytemuck::cast_vec;
use pyo3::prelude::*;

use super::columns::{Column, ItemColumns};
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
pub type ItemsetColumns = (ItemColumns, Column<f64>, Option<Column<f64>>);

pub fn itemset_columns(found: Itemsets) -> ItemsetColumns {
    (ItemColumns(found.items), Column(found.counts), found.probabilities.map(Column))
}

#[pyfunction]
fn mine(
    py: Python<'_>,
    database: Py<PyDatabase>,
    query: PyQuery,
    control: &PyControl,
) -> PyResult<ItemsetColumns> {
    let (size, query) = (database.get().0.entry_count(), query.try_into()?);
    let found =
        control.run_owned(py, size, move |control| crate::mine(&database.get().0, &query, control))?;
    Ok(itemset_columns(found))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(mine, module)?)
}
