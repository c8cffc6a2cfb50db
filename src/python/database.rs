//! The stored transactions, which know their items only by number.

use bytemuck::cast_slice;
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, ToPyArray};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arrays::{Array, items_in, mapped, offsets_in, offsets_out};
use super::errors::choice;
use crate::{Database, Duplicates, Error, ItemId};

pyo3::create_exception!(
    ufmine._core,
    BadEntry,
    PyValueError,
    "Its args are a row, an item and the value at fault, or None for a repeat. Python puts it into words."
);

#[pyclass(name = "Database", module = "ufmine._core", frozen)]
pub struct PyDatabase(pub Database);

pub fn duplicates_in(duplicates: &str) -> PyResult<Duplicates> {
    let choices = [("max", Duplicates::Max), ("noisy-or", Duplicates::NoisyOr), ("error", Duplicates::Error)];
    choice("duplicates", duplicates, &choices)
}

/// An error as an exception, with `place` to say what the user calls a row and an item.
pub fn located<Item>(error: Error, place: impl FnOnce(usize, ItemId) -> (usize, Item)) -> PyErr
where
    Item: for<'py> IntoPyObject<'py> + Send + Sync + 'static,
{
    let ((row, item), value) = match error {
        Error::Probability { row, item, value } => (place(row, item), Some(value)),
        Error::Repeated { row, item } => (place(row, item), None),
        _ => return error.into(),
    };
    BadEntry::new_err((row, item, value))
}

fn stored(database: crate::Result<Database>) -> PyResult<PyDatabase> {
    database.map(PyDatabase).map_err(|error| located(error, |row, item| (row, item.0)))
}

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
        let duplicates = duplicates_in(duplicates)?;
        let (offsets, items, probabilities) = (
            offsets_in(&offsets)?,
            items_in(&item_ids)?,
            mapped(probabilities.py(), probabilities.as_slice()?, |&p| p)?,
        );
        stored(py.detach(|| Database::from_csr(offsets, items, probabilities, item_count, duplicates)))
    }

    /// Reads the arrays in place and without the GIL, so nothing may change them meanwhile.
    #[staticmethod]
    fn from_entries(
        py: Python<'_>,
        rows: PyReadonlyArray1<'_, u32>,
        item_ids: PyReadonlyArray1<'_, u32>,
        probabilities: PyReadonlyArray1<'_, f64>,
        shape: (usize, usize),
        duplicates: &str,
    ) -> PyResult<Self> {
        let (items, duplicates) = (cast_slice(item_ids.as_slice()?), duplicates_in(duplicates)?);
        let (rows, probabilities) = (rows.as_slice()?, probabilities.as_slice()?);
        stored(py.detach(|| Database::from_entries(rows, items, probabilities, shape, duplicates)))
    }

    /// From a dense matrix, some rows at a time. Zero and NaN mean absent.
    #[staticmethod]
    fn from_blocks(py: Python<'_>, blocks: &Bound<'_, PyAny>, shape: (usize, usize)) -> PyResult<Self> {
        let (row_count, item_count) = shape;
        let (mut offsets, mut items, mut probabilities) = (vec![0], Vec::new(), Vec::new());
        let (mut row_items, mut row_values) = (vec![ItemId(0); item_count], vec![0.0; item_count]);
        for block in blocks.try_iter()? {
            for row in block?.extract::<PyReadonlyArray2<'_, f64>>()?.as_array().rows() {
                // Every cell is written and only some are kept, as a branch here could not be predicted.
                let mut kept = 0;
                for (item, &value) in (0..item_count as u32).zip(row) {
                    (row_items[kept], row_values[kept]) = (ItemId(item), value);
                    kept += usize::from(value.abs() > 0.0);
                }
                items.extend_from_slice(&row_items[..kept]);
                probabilities.extend_from_slice(&row_values[..kept]);
                offsets.push(items.len());
            }
            // Room for the rest at the density so far spares the copies of growing. It is only a guess.
            let expected = items.len() as f64 / (offsets.len() - 1) as f64 * row_count as f64;
            if expected as usize > items.capacity() {
                let more = (expected * 1.05) as usize - items.len();
                _ = (items.try_reserve(more), probabilities.try_reserve(more));
            }
        }
        stored(py.detach(|| Database::from_csr(offsets, items, probabilities, item_count, Duplicates::Max)))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    #[getter]
    fn entry_count(&self) -> usize {
        self.0.entry_count()
    }

    fn item_counts<'py>(&self, py: Python<'py>) -> Array<'py, f64> {
        self.0.item_stats().iter().map(|stats| stats.count).collect::<Vec<_>>().into_pyarray(py)
    }

    fn to_csr<'py>(&self, py: Python<'py>) -> (Array<'py, i64>, Array<'py, u32>, Array<'py, f64>) {
        // Row by row, since asking for all at once would leave certain data holding a 1 for each entry.
        let (items, mut probabilities) = (self.0.items(), Vec::with_capacity(self.0.entry_count()));
        self.0.rows().for_each(|row| probabilities.extend_from_slice(row.probabilities));
        let ids = cast_slice::<_, u32>(items.values()).to_pyarray(py);
        (offsets_out(py, items.offsets().to_vec()), ids, probabilities.into_pyarray(py))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("BadEntry", module.py().get_type::<BadEntry>())?;
    module.add("MAX_ROWS", Database::MAX_ROWS)?;
    module.add("MAX_ITEMS", Database::MAX_ITEMS)?;
    module.add_class::<PyDatabase>()
}
