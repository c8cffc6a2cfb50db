//! Records and lines of text on their way into a database.

use std::mem::take;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::arrays::{Array, ItemListsIn, item_lists_in, offsets_out};
use super::control::PyControl;
use super::database::{PyDatabase, duplicates_in, located};
use super::errors::{InputError, choice};
use super::records::walk;
use crate::input::{self, Format, Name, NamedRows};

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

pub fn text_in(data: &[u8]) -> PyResult<&str> {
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

/// An order of the items that every list follows, if there is one.
#[pyfunction]
fn common_order(
    py: Python<'_>,
    columns: Vec<ItemListsIn<'_>>,
    item_count: usize,
) -> PyResult<Option<Vec<usize>>> {
    let columns = columns.iter().map(item_lists_in).collect::<PyResult<Vec<_>>>()?;
    Ok(py.detach(|| input::common_order(&columns, item_count)))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(from_records, module)?)?;
    module.add_function(wrap_pyfunction!(common_order, module)?)?;
    module.add_function(wrap_pyfunction!(from_lines, module)?)?;
    module.add_function(wrap_pyfunction!(natural_order, module)?)
}
