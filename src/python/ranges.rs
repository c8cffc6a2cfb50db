//! Range patterns to and from numpy, their recount, and the complete range miner.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::arrays::{ItemListsIn, item_lists_in};
use super::columns::{Column, ItemColumns};
use super::control::PyControl;
use super::database::PyDatabase;
use super::errors::choice;
use crate::copying::collect;
use crate::{
    Control, Error, Evolution, KeepRanges, Label, Lists, Range, RangeLimits, RangePatterns, RangeQuery,
    Result, Threshold,
};

/// The items of lists of labels, and the lower and upper ends of their ranges, on their way to Python.
pub type LabelColumns = (ItemColumns, Column<f64>, Column<f64>);
/// The same, on their way from Python.
pub type LabelListsIn<'py> = (ItemListsIn<'py>, PyReadonlyArray1<'py, f64>, PyReadonlyArray1<'py, f64>);
/// The labels, the counts, UF-Evolve's tree counts and iterations, and the number of ignored entries.
pub type PatternColumns = (LabelColumns, Column<i64>, Option<(Column<i64>, Column<i64>)>, usize);

pub fn label_columns(lists: Lists<Label>, control: &Control) -> Result<LabelColumns> {
    let (offsets, labels) = lists.into_parts();
    let items = Lists::from_parts(offsets, collect(labels.iter().map(|label| label.item), control)?);
    let (lower, upper) = rayon::join(
        || collect(labels.iter().map(|label| label.range.lower.probability()), control),
        || collect(labels.iter().map(|label| label.range.upper.probability()), control),
    );
    Ok((ItemColumns(items), Column(lower?), Column(upper?)))
}

pub fn label_lists_in((items, lower, upper): &LabelListsIn<'_>) -> PyResult<Lists<Label>> {
    let (offsets, items) = item_lists_in(items)?.into_parts();
    let (py, lower, upper) = (lower.py(), lower.as_slice()?, upper.as_slice()?);
    if lower.len() != items.len() || upper.len() != items.len() {
        return Err(Error::Input("each item of a pattern needs one lower and one upper end".into()).into());
    }
    let mut labels = Vec::with_capacity(items.len());
    for (at, &item) in items.iter().enumerate() {
        if at.is_multiple_of(1 << 18) {
            py.check_signals()?;
        }
        labels.push(Label { item, range: Range::new(lower[at], upper[at])? });
    }
    Ok(Lists::from_parts(offsets, labels))
}

fn count_column(counts: Vec<u32>) -> Column<i64> {
    Column(counts.into_iter().map(i64::from).collect())
}

pub fn pattern_columns(found: RangePatterns, control: &Control) -> Result<PatternColumns> {
    let evolution = |of: Evolution| (count_column(of.tree_counts), count_column(of.iterations));
    Ok((
        label_columns(found.labels, control)?,
        count_column(found.counts),
        found.evolution.map(evolution),
        found.ignored,
    ))
}

#[pyfunction]
fn count_ranges(
    py: Python<'_>,
    database: Py<PyDatabase>,
    patterns: LabelListsIn<'_>,
    control: &PyControl,
) -> PyResult<Column<i64>> {
    let patterns = label_lists_in(&patterns)?;
    let size = database.get().0.entry_count() + patterns.values().len();
    control.run_owned(py, size, move |control| {
        crate::count_ranges(&database.get().0, &patterns, control).map(count_column)
    })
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
fn mine_ranges(
    py: Python<'_>,
    database: Py<PyDatabase>,
    query: PyRangeQuery,
    control: &PyControl,
) -> PyResult<PatternColumns> {
    let query = RangeQuery {
        threshold: Threshold::count(query.min_count)?,
        limits: RangeLimits::new(query.max_width, query.ignore_below)?,
        step: query.step,
        keep: choice("keep", &query.keep, &[("best", KeepRanges::Best), ("all", KeepRanges::All)])?,
        min_len: query.min_len,
        max_len: query.max_len,
    };
    control.run_owned(py, database.get().0.entry_count(), move |control| {
        pattern_columns(crate::mine_ranges(&database.get().0, &query, control)?, control)
    })
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(mine_ranges, module)?)?;
    module.add_function(wrap_pyfunction!(count_ranges, module)?)
}
