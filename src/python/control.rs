//! Runs a call without the GIL, while the calling thread looks out for Ctrl-C and reports progress.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, mpsc};

use pyo3::prelude::*;

use crate::control::WATCH_INTERVAL;
use crate::{Control, DEFAULT_LIMIT, Progress, Threshold};

#[pyclass(name = "Control", module = "ufmine._core", frozen)]
pub struct PyControl {
    control: Arc<Control>,
    report: Option<Py<PyAny>>,
}

#[pymethods]
impl PyControl {
    #[new]
    fn new(threads: usize, limit: Option<usize>, report: Option<Py<PyAny>>) -> Self {
        Self { control: Arc::new(Control::default().with_threads(threads).with_limit(limit)), report }
    }
}

impl PyControl {
    /// Runs `work` on an input of `size` entries. An exception from a signal handler cancels it.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        size: usize,
        work: impl FnOnce(&Control) -> crate::Result<T> + Send,
    ) -> PyResult<T> {
        self.watched(py, |watch| self.control.supervise(size, || work(&self.control), watch))
    }

    /// Like `run`, for work that owns its input. If that is slow to stop, as when it frees gigabytes, the exception
    /// is raised without waiting for it.
    pub fn run_owned<T: Send + 'static>(
        &self,
        py: Python<'_>,
        size: usize,
        work: impl FnOnce(&Control) -> crate::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        self.watched(py, |watch| {
            let (control, (sender, receiver)) = (Arc::clone(&self.control), mpsc::sync_channel(1));
            let pool = control.pool(size)?;
            pool.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| work(&control))))));
            loop {
                if let Ok(outcome) = receiver.recv_timeout(WATCH_INTERVAL) {
                    return outcome.unwrap_or_else(|panic| resume_unwind(panic));
                }
                self.control.check()?;
                watch();
            }
        })
    }

    /// Calls `wait` without the GIL, and gives it the function to call now and then.
    fn watched<T: Send>(
        &self,
        py: Python<'_>,
        wait: impl FnOnce(&mut dyn FnMut()) -> crate::Result<T> + Send,
    ) -> PyResult<T> {
        let mut raised = None;
        let outcome = py.detach(|| {
            wait(&mut || {
                if raised.is_none() {
                    raised = Python::attach(|py| self.watch(py)).inspect_err(|_| self.control.cancel()).err();
                }
            })
        });
        raised.map_or_else(|| Ok(outcome?), Err)
    }

    fn watch(&self, py: Python<'_>) -> PyResult<()> {
        py.check_signals()?;
        if let Some(report) = &self.report {
            let Progress { stage, done, total } = self.control.progress();
            report.call1(py, (stage, done, total))?;
        }
        Ok(())
    }
}

/// Checks a fraction of the transactions, and returns it as a count.
#[pyfunction]
fn count_of_support(min_support: f64, transactions: usize) -> PyResult<f64> {
    Ok(Threshold::support(min_support, transactions)?.value())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("DEFAULT_LIMIT", DEFAULT_LIMIT)?;
    module.add_function(wrap_pyfunction!(count_of_support, module)?)?;
    module.add_class::<PyControl>()
}
