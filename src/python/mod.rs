//! The module `ufmine._core`: bindings only. Its types are in `python/ufmine/_core.pyi`.

mod apriori;
mod arrays;
mod cells;
mod columns;
mod control;
mod counting;
mod database;
mod errors;
mod input;
mod mine;
mod muf;
mod ranges;
mod records;
mod results;
mod rules;
mod spark;

use pyo3::prelude::*;

/// Miners allocate much and on many threads, and this allocator asks the system for huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    cells::register(module)?;
    apriori::register(module)?;
    control::register(module)?;
    counting::register(module)?;
    database::register(module)?;
    input::register(module)?;
    mine::register(module)?;
    muf::register(module)?;
    ranges::register(module)?;
    results::register(module)?;
    rules::register(module)?;
    spark::register(module)?;
    Ok(())
}
