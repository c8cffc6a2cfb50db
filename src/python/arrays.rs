//! Flat arrays to and from numpy. Input is copied, so that Python cannot change it while Rust runs.

use bytemuck::cast_vec;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::{ItemId, Lists};

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;
/// The offsets and the item ids of lists of items, on their way to Python.
pub type ItemListsOut<'py> = (Array<'py, i64>, Array<'py, u32>);
/// The same, on their way from Python.
pub type ItemListsIn<'py> = (PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, u32>);

pub fn offsets_out(py: Python<'_>, offsets: Vec<usize>) -> Array<'_, i64> {
    offsets.into_iter().map(|offset| offset as i64).collect::<Vec<_>>().into_pyarray(py)
}

/// Maps a whole array. That takes a second for the largest results, so it looks out for Ctrl-C.
pub fn mapped<From, To>(py: Python<'_>, values: &[From], map: impl Fn(&From) -> To) -> PyResult<Vec<To>> {
    let mut all = Vec::with_capacity(values.len());
    for chunk in values.chunks(1 << 18) {
        py.check_signals()?;
        all.extend(chunk.iter().map(&map));
    }
    Ok(all)
}

pub fn offsets_in(offsets: &PyReadonlyArray1<'_, i64>) -> PyResult<Vec<usize>> {
    if let Some(offset) = offsets.as_slice()?.iter().find(|&&offset| offset < 0) {
        return Err(crate::Error::Input(format!("offset {offset} is negative")).into());
    }
    mapped(offsets.py(), offsets.as_slice()?, |&offset| offset as usize)
}

pub fn items_in(items: &PyReadonlyArray1<'_, u32>) -> PyResult<Vec<ItemId>> {
    mapped(items.py(), items.as_slice()?, |&item| ItemId(item))
}

pub fn item_lists_out(py: Python<'_>, lists: Lists<ItemId>) -> ItemListsOut<'_> {
    let (offsets, items) = lists.into_parts();
    (offsets_out(py, offsets), cast_vec::<_, u32>(items).into_pyarray(py))
}

pub fn item_lists_in((offsets, items): &ItemListsIn<'_>) -> PyResult<Lists<ItemId>> {
    Ok(Lists::try_from_parts(offsets_in(offsets)?, items_in(items)?)?)
}
