//! Flat arrays to and from numpy. Input is copied, so that Python cannot change it while Rust runs.

use bytemuck::{cast_slice, cast_vec};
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

pub fn offsets_in(offsets: &PyReadonlyArray1<'_, i64>) -> PyResult<Vec<usize>> {
    let unsigned = |&offset: &i64| {
        usize::try_from(offset)
            .map_err(|_| crate::Error::Input(format!("offset {offset} is negative")).into())
    };
    offsets.as_slice()?.iter().map(unsigned).collect()
}

pub fn items_in(items: &PyReadonlyArray1<'_, u32>) -> PyResult<Vec<ItemId>> {
    Ok(cast_slice(items.as_slice()?).to_vec())
}

pub fn item_lists_out(py: Python<'_>, lists: Lists<ItemId>) -> ItemListsOut<'_> {
    let (offsets, items) = lists.into_parts();
    (offsets_out(py, offsets), cast_vec::<_, u32>(items).into_pyarray(py))
}

pub fn item_lists_in((offsets, items): &ItemListsIn<'_>) -> PyResult<Lists<ItemId>> {
    Ok(Lists::try_from_parts(offsets_in(offsets)?, items_in(items)?)?)
}
