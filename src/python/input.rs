//! Records, lines of text and cells on their way into a database.

use std::mem::take;

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::arrays::{Array, offsets_out};
use super::control::PyControl;
use super::database::{PyDatabase, duplicates_in, located};
use super::errors::{InputError, choice};
use super::records::walk;
use crate::input::{self, Format, Name, NamedRows, Records, cell_value};

type Named<'py> = (PyDatabase, Bound<'py, PyList>);

#[pyfunction]
fn from_records<'py>(records: &Bound<'py, PyAny>, duplicates: &str) -> PyResult<Named<'py>> {
    let (rows, others) = walk(records)?;
    finish(rows, &others, duplicates)
}

#[pyfunction]
fn from_lines<'py>(
    py: Python<'py>,
    data: &[u8],
    layout: &str,
    separator: char,
    ignored: Vec<String>,
    duplicates: &str,
    control: &PyControl,
) -> PyResult<Named<'py>> {
    let formats = [
        ("fimi", &Format::Fimi),
        ("spmf", &Format::Spmf),
        ("pami", &Format::Pami { tabs: separator == '\t' }),
        ("baskets", &Format::Baskets { separator }),
        ("jsonl", &Format::JsonLines { ignored }),
    ];
    let (text, format) = (text_in(data)?, choice("layout", layout, &formats)?);
    let rows = control.run(py, text.len() / 64, |control| input::parse(text, format, control))?;
    finish(rows, &PyList::empty(py), duplicates)
}

fn text_in(data: &[u8]) -> PyResult<&str> {
    str::from_utf8(data).map_err(|fault| InputError::new_err(fault.to_string()))
}

fn finish<'py>(mut rows: NamedRows, others: &Bound<'py, PyList>, duplicates: &str) -> PyResult<Named<'py>> {
    let (py, duplicates, origins) = (others.py(), duplicates_in(duplicates)?, take(&mut rows.origins));
    let (database, names) = py.detach(|| {
        let (rows, names) = rows.number_items();
        (rows.into_database(duplicates), names)
    });
    let objects = names.into_iter().map(|name| match name {
        Name::Integer(value) => value.into_bound_py_any(py),
        Name::Text(text) => text.into_bound_py_any(py),
        Name::Other { index, .. } => others.get_item(index),
    });
    let names = objects.collect::<PyResult<Vec<_>>>()?;
    let locate = |error| located(error, |row, item| (origins[row], names[item.index()].clone().unbind()));
    Ok((PyDatabase(database.map_err(locate)?), PyList::new(py, names)?))
}

/// The positions of integers and texts in their natural order.
#[pyfunction]
fn natural_order<'py>(names: &Bound<'py, PyList>) -> PyResult<Array<'py, i64>> {
    let name = |name: Bound<'_, PyAny>| match name.cast::<PyString>() {
        Ok(text) => Ok(Name::Text(text.to_string())),
        Err(_) => {
            let other = |_| Ok(Name::Other { label: name.str()?.to_string(), index: 0 });
            name.extract().map(Name::Integer).or_else(other)
        }
    };
    let order = input::natural_order(&names.iter().map(name).collect::<PyResult<Vec<_>>>()?);
    Ok(offsets_out(names.py(), order))
}

/// The first records of a text, each with its line and the offset just past it.
#[pyfunction]
fn first_records(data: &[u8], separator: char, most: usize) -> PyResult<Vec<(usize, usize, Vec<String>)>> {
    let mut records = Records::new(text_in(data)?, separator)?;
    let mut found = Vec::new();
    let mut cells = Vec::new();
    // A fault may only mean that the text was cut short, or that this is the wrong separator.
    while found.len() < most
        && let Ok(Some(line)) = records.next_record(|cell| cells.push(cell.to_owned()))
    {
        found.push((line, data.len() - records.rest().len(), take(&mut cells)));
    }
    Ok(found)
}

/// The line of each record of a text, and its number of cells.
#[pyfunction]
fn record_shapes<'py>(
    py: Python<'py>,
    data: &[u8],
    separator: char,
) -> PyResult<(Array<'py, i64>, Array<'py, i64>)> {
    let mut records = Records::new(text_in(data)?, separator)?;
    let (mut lines, mut widths, mut width) = (Vec::new(), Vec::new(), 0);
    while let Some(line) = records.next_record(|_| width += 1)? {
        lines.push(line as i64);
        widths.push(take(&mut width));
    }
    Ok((lines.into_pyarray(py), widths.into_pyarray(py)))
}

/// The number in a cell: NaN if it is empty, and `None` if it holds other text.
#[pyfunction(name = "cell_value")]
fn one_cell_value(cell: &str) -> Option<f64> {
    cell_value(cell)
}

/// Fills `values` from the buffers of an Arrow string array. Text that is no number becomes minus infinity.
#[pyfunction]
fn cell_values(
    py: Python<'_>,
    offsets: PyReadonlyArray1<'_, i32>,
    data: PyReadonlyArray1<'_, u8>,
    mut values: PyReadwriteArray1<'_, f64>,
) -> PyResult<()> {
    // Arrow's buffers never change, and the caller has not shared `values` yet.
    let (offsets, data, values) = (offsets.as_slice()?, data.as_slice()?, values.as_slice_mut()?);
    let filled = py.detach(|| {
        let first = *offsets.first()? as usize;
        let text = str::from_utf8(data.get(first..*offsets.last()? as usize)?).ok()?;
        for (ends, value) in offsets.windows(2).zip(values) {
            let cell =
                text.get((ends[0] as usize).checked_sub(first)?..(ends[1] as usize).checked_sub(first)?)?;
            *value = cell_value(cell).unwrap_or(f64::NEG_INFINITY);
        }
        Some(())
    });
    filled.ok_or_else(|| InputError::new_err("a column of text is not valid UTF-8"))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(from_records, module)?)?;
    module.add_function(wrap_pyfunction!(from_lines, module)?)?;
    module.add_function(wrap_pyfunction!(natural_order, module)?)?;
    module.add_function(wrap_pyfunction!(first_records, module)?)?;
    module.add_function(wrap_pyfunction!(record_shapes, module)?)?;
    module.add_function(wrap_pyfunction!(one_cell_value, module)?)?;
    module.add_function(wrap_pyfunction!(cell_values, module)?)
}
