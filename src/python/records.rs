//! Walks Python's lists, sets and dicts of items. Plain integers and strings cost no call into Python code.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyByteArray, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use pyo3::{ffi, intern};

use super::errors::InputError;
use crate::ItemId;
use crate::input::{Name, NamedRows, probability};

type Object<'py> = Bound<'py, PyAny>;

const ROWS_BETWEEN_SIGNAL_CHECKS: usize = 1024;
const SEEN_OBJECTS: usize = 1024;

/// The rows, and the objects that their [`Name::Other`] names stand for.
pub fn walk<'py>(records: &Object<'py>) -> PyResult<(NamedRows, Bound<'py, PyList>)> {
    let py = records.py();
    let mut walker = Walker {
        rows: NamedRows::default(),
        others: PyDict::new(py),
        seen: Seen(Box::new([const { None }; SEEN_OBJECTS])),
    };
    for (row, record) in records.try_iter()?.enumerate() {
        if row % ROWS_BETWEEN_SIGNAL_CHECKS == 0 {
            py.check_signals()?;
        }
        walker.record(&record?)?;
        walker.rows.end_row(row);
    }
    Ok((walker.rows, walker.others.keys()))
}

struct Walker<'py> {
    rows: NamedRows,
    /// The ids of the names that are neither integers nor strings.
    others: Bound<'py, PyDict>,
    seen: Seen<'py>,
}

/// The ids of some of the first objects, by their address. Small integers and most strings are the very same
/// object from row to row. It holds on to them, so that no other object can take their addresses.
struct Seen<'py>(Box<[Option<(Object<'py>, ItemId)>; SEEN_OBJECTS]>);

impl<'py> Seen<'py> {
    #[inline(always)]
    fn slot(name: &Object<'py>) -> usize {
        name.as_ptr().addr() / 32 % SEEN_OBJECTS
    }

    #[inline(always)]
    fn id_of(&self, name: &Object<'py>) -> Option<ItemId> {
        self.0[Self::slot(name)].as_ref().filter(|(seen, _)| seen.is(name)).map(|&(_, item)| item)
    }

    #[inline(always)]
    fn offer(&mut self, name: &Object<'py>, item: ItemId) {
        self.0[Self::slot(name)].get_or_insert_with(|| (name.clone(), item));
    }
}

impl<'py> Walker<'py> {
    fn record(&mut self, record: &Object<'py>) -> PyResult<()> {
        if let Ok(list) = record.cast_exact::<PyList>() {
            return self.list(list);
        }
        if let Ok(dict) = record.cast_exact::<PyDict>() {
            // A copy, since a name's own methods could change the dict while it is being walked.
            return dict.copy()?.iter().try_for_each(|(name, value)| self.pair(&name, &value));
        }
        let is_text = record.is_instance_of::<PyString>()
            || record.is_instance_of::<PyBytes>()
            || record.is_instance_of::<PyByteArray>();
        let is_mapping =
            !record.is_instance_of::<PyTuple>() && record.hasattr(intern!(record.py(), "keys"))?;
        match record.try_iter() {
            Ok(_) if is_mapping => record.call_method0("items")?.try_iter()?.try_for_each(|pair| {
                let (name, value) = pair?.extract()?;
                self.pair(&name, &value)
            }),
            Ok(mut entries) if !is_text => entries.try_for_each(|entry| self.entry(&entry?)),
            _ => Err(self.fault(format!("expected a list, set or dict of items, not {}", shown(record)))),
        }
    }

    fn list(&mut self, list: &Bound<'py, PyList>) -> PyResult<()> {
        for index in 0..list.len() {
            // SAFETY: `PyList_GetItem` checks the index, and its borrowed reference lasts until Python code
            // runs. `plain_name` runs none, and the other branch first takes a reference of its own.
            let entry = unsafe {
                Borrowed::from_ptr_or_err(list.py(), ffi::PyList_GetItem(list.as_ptr(), index as isize))?
            };
            match self
                .seen
                .id_of(&entry)
                .or_else(|| self.plain_name(&entry).inspect(|&item| self.seen.offer(&entry, item)))
            {
                Some(item) => self.rows.push_certain(item),
                None => self.entry(&entry.to_owned())?,
            }
        }
        Ok(())
    }

    /// An item, or an item with its probability.
    fn entry(&mut self, entry: &Object<'py>) -> PyResult<()> {
        if (entry.is_exact_instance_of::<PyList>() || entry.is_instance_of::<PyTuple>()) && entry.len()? == 2
        {
            let value = entry.get_item(1)?;
            let is_part_of_name = value.extract::<&str>().is_ok_and(|text| probability(text).is_none());
            if !is_part_of_name {
                return self.pair(&entry.get_item(0)?, &value);
            }
        }
        let item = self.name(entry)?;
        self.rows.push_certain(item);
        Ok(())
    }

    fn pair(&mut self, name: &Object<'py>, value: &Object<'py>) -> PyResult<()> {
        let item = self.name(name)?;
        let Ok(probability) = value.extract() else {
            return Err(self.fault(format!("item {} has {} for a probability", shown(name), shown(value))));
        };
        self.rows.push(item, probability);
        Ok(())
    }

    #[inline(always)]
    fn plain_name(&mut self, name: &Object<'py>) -> Option<ItemId> {
        if name.is_exact_instance_of::<PyInt>() {
            let mut overflow = 0;
            // SAFETY: `name` is a live `int`, for which this call cannot raise.
            let value = unsafe { ffi::PyLong_AsLongLongAndOverflow(name.as_ptr(), &mut overflow) };
            return (overflow == 0).then(|| self.rows.vocabulary.integer(value));
        }
        Some(self.rows.vocabulary.text(name.cast_exact::<PyString>().ok()?.to_str().ok()?))
    }

    fn name(&mut self, name: &Object<'py>) -> PyResult<ItemId> {
        self.plain_name(name).map_or_else(|| self.unusual_name(name), Ok)
    }

    #[cold]
    fn unusual_name(&mut self, name: &Object<'py>) -> PyResult<ItemId> {
        if let Ok(text) = name.cast::<PyString>() {
            let text = text.to_str().map_err(|_| self.fault(format!("{} is not valid text", shown(name))))?;
            return Ok(self.rows.vocabulary.text(text));
        }
        let is_truth = name.is_instance_of::<PyBool>();
        if !is_truth && let Ok(value) = name.extract() {
            return Ok(self.rows.vocabulary.integer(value));
        }
        let is_fraction = name.is_instance_of::<PyFloat>()
            || (!name.is_instance_of::<PyInt>() && name.extract::<f64>().is_ok());
        if is_truth || is_fraction {
            let advice =
                "give (item, probability) pairs, or use Database.from_wide for rows of probabilities";
            return Err(self.fault(format!("{} is not an item's name: {advice}", shown(name))));
        }
        match self.others.get_item(name) {
            Ok(Some(id)) => Ok(ItemId(id.extract()?)),
            Ok(None) if !name.is_none() => {
                let label = name.str()?.to_string_lossy().into_owned();
                let item = self.rows.vocabulary.add(Name::Other { label, index: self.others.len() });
                self.others.set_item(name, item.0)?;
                Ok(item)
            }
            _ => Err(self.fault(format!("{} is not an item's name", shown(name)))),
        }
    }

    fn fault(&self, message: String) -> PyErr {
        InputError::new_err(format!("row {}: {message}", self.rows.origins.len()))
    }
}

fn shown(object: &Object<'_>) -> String {
    format!("{object:?}").chars().take(60).collect()
}
