//! The cells of tables: a look at delimited text, and columns of Arrow strings as numbers or as labels.

use std::mem::take;

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use super::arrays::Array;
use super::control::PyControl;
use super::errors::InputError;
use super::input::text_in;
use crate::input::{Labels, Records, braced_members, cell_value, counted_itemset};

/// The offsets and the bytes of each chunk of a column. Arrow's buffers never change, so they are read in place.
type Chunks<'py> = Vec<(PyReadonlyArray1<'py, i32>, PyReadonlyArray1<'py, u8>)>;
/// A code for each label, and the offsets and the bytes of the distinct ones.
type Labelled<'py> = (Array<'py, i32>, Array<'py, i64>, Array<'py, u8>);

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

/// Each cell's position among the distinct cells, and those. With `trim`, a cell of nothing but spaces is -1.
#[pyfunction]
fn cell_labels<'py>(py: Python<'py>, chunks: Chunks<'py>, trim: bool) -> PyResult<Labelled<'py>> {
    let mut labels = Labels::default();
    let codes = map_cells(py, &chunks, |cell| match if trim { trimmed(cell) } else { cell } {
        "" if trim => -1,
        label => labels.code(label) as i32,
    })?;
    Ok(labelled(py, codes, &labels))
}

/// The same for integers within `bounds`, which index a table.
#[pyfunction]
fn integer_labels<'py>(
    py: Python<'py>,
    chunks: Vec<PyReadonlyArray1<'py, i64>>,
    bounds: (i64, i64),
) -> PyResult<(Array<'py, i32>, Array<'py, i64>)> {
    let chunks = chunks.iter().map(|chunk| Ok(chunk.as_slice()?)).collect::<PyResult<Vec<_>>>()?;
    let (codes, distinct) = py.detach(|| {
        let mut known = vec![-1; bounds.1.abs_diff(bounds.0) as usize + 1];
        let mut codes = Vec::with_capacity(chunks.iter().map(|chunk| chunk.len()).sum());
        let mut distinct = Vec::new();
        for chunk in chunks {
            codes.extend(chunk.iter().map(|&value| {
                let code = &mut known[value.abs_diff(bounds.0) as usize];
                if *code < 0 {
                    *code = distinct.len() as i32;
                    distinct.push(value);
                }
                *code
            }));
        }
        (codes, distinct)
    });
    Ok((codes.into_pyarray(py), distinct.into_pyarray(py)))
}

/// Where the members of each cell such as `{a, b}` end, and all members as trimmed labels.
#[pyfunction]
fn member_labels<'py>(py: Python<'py>, chunks: Chunks<'py>) -> PyResult<(Array<'py, i64>, Labelled<'py>)> {
    let (mut labels, mut codes) = (Labels::default(), Vec::new());
    let ends = map_cells(py, &chunks, |cell| {
        braced_members(cell, |member| codes.push(labels.code(trimmed(member)) as i32));
        codes.len() as i64
    })?;
    Ok((ends.into_pyarray(py), labelled(py, codes, &labels)))
}

/// The same for the lines of SPMF's output, with their counts. A line that is neither that nor blank has NaN.
#[pyfunction]
fn counted_itemsets<'py>(
    py: Python<'py>,
    data: &[u8],
    control: &PyControl,
) -> PyResult<(Array<'py, i64>, Labelled<'py>, Array<'py, f64>)> {
    let text = text_in(data)?;
    let (mut labels, mut codes, mut ends, mut counts) = (Labels::default(), vec![], vec![], vec![]);
    control.run(py, text.len() / 64, |control| {
        for line in text.lines().filter(|line| !line.trim_ascii().is_empty()) {
            control.check()?;
            counts.push(counted_itemset(line).map_or(f64::NAN, |(items, count)| {
                items.for_each(|item| codes.push(labels.code(item) as i32));
                count
            }));
            ends.push(codes.len() as i64);
        }
        Ok(())
    })?;
    Ok((ends.into_pyarray(py), labelled(py, codes, &labels), counts.into_pyarray(py)))
}

/// `str::trim` without decoding characters where the ends are plainly no spaces.
#[inline(always)]
fn trimmed(text: &str) -> &str {
    let text = text.strip_prefix(' ').unwrap_or(text);
    let is_plain = |end: Option<&u8>| end.is_some_and(u8::is_ascii_graphic);
    if is_plain(text.as_bytes().first()) && is_plain(text.as_bytes().last()) { text } else { text.trim() }
}

fn labelled<'py>(py: Python<'py>, codes: Vec<i32>, labels: &Labels<'_>) -> Labelled<'py> {
    let (mut offsets, mut text) = (vec![0], Vec::new());
    for label in labels.distinct() {
        text.extend_from_slice(label.as_bytes());
        offsets.push(text.len() as i64);
    }
    (codes.into_pyarray(py), offsets.into_pyarray(py), text.into_pyarray(py))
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
    module.add_function(wrap_pyfunction!(integer_labels, module)?)?;
    module.add_function(wrap_pyfunction!(member_labels, module)?)?;
    module.add_function(wrap_pyfunction!(counted_itemsets, module)?)?;
    module.add_function(wrap_pyfunction!(cell_labels, module)?)
}
