//! Arrays that a worker makes without the GIL, and that become numpy's without a copy.

use std::convert::Infallible;

use numpy::{Element, IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::arrays::item_lists_out;
use crate::{ItemId, Lists};

pub struct Column<T>(pub Vec<T>);

impl<'py, T: Element> IntoPyObject<'py> for Column<T> {
    type Target = PyArray1<T>;
    type Output = Bound<'py, PyArray1<T>>;
    type Error = Infallible;

    fn into_pyobject(self, py: Python<'py>) -> Result<Self::Output, Infallible> {
        Ok(self.0.into_pyarray(py))
    }
}

/// Lists of items, which become their offsets and their ids.
pub struct ItemColumns(pub Lists<ItemId>);

impl<'py> IntoPyObject<'py> for ItemColumns {
    type Target = PyTuple;
    type Output = Bound<'py, PyTuple>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        item_lists_out(py, self.0).into_pyobject(py)
    }
}
