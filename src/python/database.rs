//! The stored transactions, which know their items only by number.

use numpy::{PyReadonlyArray1, ToPyArray};
use pyo3::prelude::*;

use super::arrays::{Array, item_lists_out, items_in, offsets_in};
use super::errors::choice;
use crate::{Database, Duplicates};

#[pyclass(name = "Database", module = "ufmine._core", frozen)]
pub struct PyDatabase(pub Database);

const DUPLICATES: &[(&str, Duplicates)] =
    &[("max", Duplicates::Max), ("noisy-or", Duplicates::NoisyOr), ("error", Duplicates::Error)];

#[pymethods]
impl PyDatabase {
    #[new]
    fn new(
        py: Python<'_>,
        offsets: PyReadonlyArray1<'_, i64>,
        item_ids: PyReadonlyArray1<'_, u32>,
        probabilities: PyReadonlyArray1<'_, f64>,
        item_count: usize,
        duplicates: &str,
    ) -> PyResult<Self> {
        let duplicates = choice("duplicates", duplicates, DUPLICATES)?;
        let (offsets, items, probabilities) =
            (offsets_in(&offsets)?, items_in(&item_ids)?, probabilities.as_slice()?.to_vec());
        Ok(Self(py.detach(|| Database::from_csr(offsets, items, probabilities, item_count, duplicates))?))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    #[getter]
    fn entry_count(&self) -> usize {
        self.0.entry_count()
    }

    fn to_csr<'py>(&self, py: Python<'py>) -> (Array<'py, i64>, Array<'py, u32>, Array<'py, f64>) {
        let (offsets, items) = item_lists_out(py, self.0.items().clone());
        (offsets, items, self.0.probabilities().to_pyarray(py))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyDatabase>()
}
