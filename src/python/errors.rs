//! The crate's errors as Python's exceptions.

use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError};
use pyo3::prelude::*;

use crate::Error;

pyo3::import_exception!(ufmine.errors, InputError);
pyo3::import_exception!(ufmine.errors, LimitError);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::Limit { .. } => LimitError::new_err(message),
            Error::Cancelled => PyKeyboardInterrupt::new_err(()),
            Error::Threads(_) => PyOSError::new_err(message),
            _ => InputError::new_err(message),
        }
    }
}

/// The value that the text of a `Literal` option stands for.
pub fn choice<T: Copy>(option: &str, given: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let found = choices.iter().find(|(name, _)| *name == given);
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<String> = choices.iter().map(|(name, _)| format!("{name:?}")).collect();
        InputError::new_err(format!("{option} must be one of {}, not {given:?}", names.join(", ")))
    })
}
