//! The cells of tables: a look at delimited text, and columns of Arrow strings as numbers or as labels.

use std::mem::take;

use foldhash::HashMap;
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use super::arrays::Array;
use super::errors::InputError;
use super::input::text_in;
use crate::input::{Records, cell_value};

/// The offsets and the bytes of each chunk of a column. Arrow's buffers never change, so they are read in place.
type Chunks<'py> = Vec<(PyReadonlyArray1<'py, i32>, PyReadonlyArray1<'py, u8>)>;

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

/// Each cell's number. Text that is no number becomes minus infinity.
#[pyfunction]
fn cell_values<'py>(py: Python<'py>, chunks: Chunks<'py>) -> PyResult<Array<'py, f64>> {
    Ok(map_cells(py, &chunks, |cell| cell_value(cell).unwrap_or(f64::NEG_INFINITY))?.into_pyarray(py))
}

/// Each cell's position among the distinct trimmed cells, or -1 if it is empty; and where each of those first stands.
#[pyfunction]
fn cell_labels<'py>(py: Python<'py>, chunks: Chunks<'py>) -> PyResult<(Array<'py, i32>, Array<'py, i64>)> {
    let mut codes: HashMap<&str, i32> = [("", -1)].into_iter().collect();
    let (mut firsts, mut row, mut last) = (Vec::new(), 0, ("", -1));
    let labels = map_cells(py, &chunks, |cell| {
        // Ids come in runs. Items seldom do, and their last bytes show that sooner.
        if cell.as_bytes().last() != last.0.as_bytes().last() || cell != last.0 {
            let code = codes.get(cell).copied().unwrap_or_else(|| {
                *codes.entry(cell.trim()).or_insert_with(|| {
                    firsts.push(row);
                    firsts.len() as i32 - 1
                })
            });
            last = (cell, code);
        }
        row += 1;
        last.1
    })?;
    Ok((labels.into_pyarray(py), firsts.into_pyarray(py)))
}

fn map_cells<'a, T: Send>(
    py: Python<'_>,
    chunks: &'a Chunks<'_>,
    mut convert: impl FnMut(&'a str) -> T + Send,
) -> PyResult<Vec<T>> {
    let slices = chunks.iter().map(|(offsets, data)| Ok((offsets.as_slice()?, data.as_slice()?)));
    let chunks = slices.collect::<PyResult<Vec<_>>>()?;
    let converted = py.detach(|| {
        let mut converted = Vec::with_capacity(chunks.iter().map(|(offsets, _)| offsets.len()).sum());
        for (offsets, data) in chunks {
            let (&first, ends) = offsets.split_first()?;
            let text = str::from_utf8(data.get(first as usize..*offsets.last()? as usize)?).ok()?;
            let mut start = 0;
            for end in ends.iter().map(|end| end.wrapping_sub(first) as usize) {
                converted.push(convert(text.get(start..end)?));
                start = end;
            }
        }
        Some(converted)
    });
    converted.ok_or_else(|| InputError::new_err("a column of text is not valid UTF-8"))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(first_records, module)?)?;
    module.add_function(wrap_pyfunction!(record_shapes, module)?)?;
    module.add_function(wrap_pyfunction!(one_cell_value, module)?)?;
    module.add_function(wrap_pyfunction!(cell_values, module)?)?;
    module.add_function(wrap_pyfunction!(cell_labels, module)?)
}
