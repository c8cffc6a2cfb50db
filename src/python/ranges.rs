//! Range patterns to and from numpy, their recount, and the complete range miner.

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use super::arrays::{Array, ItemListsIn, ItemListsOut, item_lists_in, item_lists_out, mapped};
use super::control::PyControl;
use super::database::PyDatabase;
use super::errors::choice;
use crate::{Error, KeepRanges, Label, Lists, Range, RangeLimits, RangePatterns, RangeQuery, Threshold};

/// The items of lists of labels, and the lower and upper ends of their ranges, on their way to Python.
pub type LabelListsOut<'py> = (ItemListsOut<'py>, Array<'py, f64>, Array<'py, f64>);
/// The same, on their way from Python.
pub type LabelListsIn<'py> = (ItemListsIn<'py>, PyReadonlyArray1<'py, f64>, PyReadonlyArray1<'py, f64>);
/// The labels, the counts, UF-Evolve's tree counts and iterations, and the number of ignored entries.
pub type RangePatternsOut<'py> =
    (LabelListsOut<'py>, Array<'py, i64>, Option<(Array<'py, i64>, Array<'py, i64>)>, usize);

pub fn label_lists_out(py: Python<'_>, lists: Lists<Label>) -> PyResult<LabelListsOut<'_>> {
    let (offsets, labels) = lists.into_parts();
    let items = Lists::from_parts(offsets, mapped(py, &labels, |label| label.item)?);
    let lower = mapped(py, &labels, |label| label.range.lower.probability())?;
    let upper = mapped(py, &labels, |label| label.range.upper.probability())?;
    Ok((item_lists_out(py, items), lower.into_pyarray(py), upper.into_pyarray(py)))
}

pub fn label_lists_in((items, lower, upper): &LabelListsIn<'_>) -> PyResult<Lists<Label>> {
    let (offsets, items) = item_lists_in(items)?.into_parts();
    let (lower, upper) = (lower.as_slice()?, upper.as_slice()?);
    if lower.len() != items.len() || upper.len() != items.len() {
        return Err(Error::Input("each item of a pattern needs one lower and one upper end".into()).into());
    }
    let label = |at: usize| Ok(Label { item: items[at], range: Range::new(lower[at], upper[at])? });
    Ok(Lists::from_parts(offsets, (0..items.len()).map(label).collect::<crate::Result<_>>()?))
}

fn counts_out(py: Python<'_>, counts: Vec<u32>) -> Array<'_, i64> {
    counts.into_iter().map(i64::from).collect::<Vec<_>>().into_pyarray(py)
}

pub fn range_patterns_out(py: Python<'_>, found: RangePatterns) -> PyResult<RangePatternsOut<'_>> {
    let evolution = found.evolution.map(|of| (counts_out(py, of.tree_counts), counts_out(py, of.iterations)));
    Ok((label_lists_out(py, found.labels)?, counts_out(py, found.counts), evolution, found.ignored))
}

#[pyfunction]
fn count_ranges<'py>(
    py: Python<'py>,
    database: &PyDatabase,
    patterns: LabelListsIn<'py>,
    control: &PyControl,
) -> PyResult<Array<'py, i64>> {
    let (database, patterns) = (&database.0, label_lists_in(&patterns)?);
    let size = database.entry_count() + patterns.values().len();
    Ok(counts_out(py, control.run(py, size, |control| crate::count_ranges(database, &patterns, control))?))
}

/// The attributes of `ufmine.ranges.RangeQuery`.
#[derive(FromPyObject)]
struct PyRangeQuery {
    min_count: f64,
    max_width: f64,
    ignore_below: f64,
    step: Option<f64>,
    keep: String,
    min_len: Option<usize>,
    max_len: Option<usize>,
}

#[pyfunction]
fn mine_ranges<'py>(
    py: Python<'py>,
    database: &PyDatabase,
    query: PyRangeQuery,
    control: &PyControl,
) -> PyResult<RangePatternsOut<'py>> {
    let query = RangeQuery {
        threshold: Threshold::count(query.min_count)?,
        limits: RangeLimits::new(query.max_width, query.ignore_below)?,
        step: query.step,
        keep: choice("keep", &query.keep, &[("best", KeepRanges::Best), ("all", KeepRanges::All)])?,
        min_len: query.min_len,
        max_len: query.max_len,
    };
    let database = &database.0;
    let found =
        control.run(py, database.entry_count(), |control| crate::mine_ranges(database, &query, control))?;
    range_patterns_out(py, found)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(mine_ranges, module)?)?;
    module.add_function(wrap_pyfunction!(count_ranges, module)?)
}
