//! U-Apriori, its options and its statistics.

use pyo3::prelude::*;

use super::control::PyControl;
use super::database::PyDatabase;
use super::errors::choice;
use super::mine::{ItemsetColumns, PyQuery, itemset_columns};
use crate::apriori::{Decremental, GrowFrom, Pass, PatchUp, Statistics, TrimBelow, Trimming, UApriori};

/// The attributes of `ufmine.UApriori`.
#[derive(FromPyObject)]
struct PyUApriori {
    trimming: Option<String>,
    trim_below: Option<PyTrimBelow>,
    grow_from: String,
    patch_up: String,
    decremental: Option<String>,
    candidate_filter: bool,
}

#[derive(FromPyObject)]
enum PyTrimBelow {
    Probability(f64),
    Rule(String),
}

const STATISTICS: &[(&str, Statistics)] = &[("global", Statistics::Global), ("local", Statistics::Local)];
const RULES: &[(&str, TrimBelow)] = &[("knee", TrimBelow::Knee), ("crossing", TrimBelow::Crossing)];
const GROW_FROM: &[(&str, GrowFrom)] =
    &[("potential", GrowFrom::Potential), ("frequent", GrowFrom::Frequent)];
const PATCH_UP: &[(&str, PatchUp)] = &[("one-pass", PatchUp::OnePass), ("multi-pass", PatchUp::MultiPass)];
const DECREMENTAL: &[(&str, Decremental)] = &[
    ("counters", Decremental::Counters),
    ("by-item", Decremental::ByItem),
    ("hash-tree", Decremental::HashTree),
];

impl TryFrom<PyUApriori> for UApriori {
    type Error = PyErr;

    fn try_from(options: PyUApriori) -> PyResult<Self> {
        let below = match options.trim_below {
            None => TrimBelow::SafeKnee,
            Some(PyTrimBelow::Probability(below)) => TrimBelow::Probability(below),
            Some(PyTrimBelow::Rule(rule)) => choice("trim_below", &rule, RULES)?,
        };
        let grow_from = choice("grow_from", &options.grow_from, GROW_FROM)?;
        let patch_up = choice("patch_up", &options.patch_up, PATCH_UP)?;
        let statistics = options.trimming.map(|name| choice("trimming", &name, STATISTICS)).transpose()?;
        Ok(Self {
            trimming: statistics.map(|statistics| Trimming { statistics, below, grow_from, patch_up }),
            decremental: options
                .decremental
                .map(|name| choice("decremental", &name, DECREMENTAL))
                .transpose()?,
            candidate_filter: options.candidate_filter,
        })
    }
}

/// The keywords of `ufmine.apriori.Pass`.
#[derive(IntoPyObject)]
struct PyPass {
    level: usize,
    candidates: u64,
    frequent: u64,
    potentially_frequent: u64,
    pruned_by_filter: u64,
    pruned_by_decremental: u64,
    pruned_by_trimming: u64,
    increments: u64,
    entries_read: u64,
    seconds: f64,
    pruned_along_scan: Vec<u64>,
}

fn passes_out(passes: &[Pass]) -> Vec<PyPass> {
    let convert = |pass: &Pass| PyPass {
        level: pass.level,
        candidates: pass.candidates,
        frequent: pass.frequent,
        potentially_frequent: pass.potentially_frequent,
        pruned_by_filter: pass.pruned_by_filter,
        pruned_by_decremental: pass.pruned_by_decremental(),
        pruned_by_trimming: pass.pruned_by_trimming,
        increments: pass.increments,
        entries_read: pass.entries_read,
        seconds: pass.time.as_secs_f64(),
        pruned_along_scan: pass.pruned_along_scan.to_vec(),
    };
    passes.iter().map(convert).collect()
}

/// The itemsets, the levels, and the passes of patch-up.
#[pyfunction]
fn u_apriori(
    py: Python<'_>,
    database: Py<PyDatabase>,
    query: PyQuery,
    options: PyUApriori,
    control: &PyControl,
) -> PyResult<(ItemsetColumns, Vec<PyPass>, Vec<PyPass>)> {
    let (size, query, miner) =
        (database.get().0.entry_count(), query.try_into()?, UApriori::try_from(options)?);
    let (found, stats) =
        control.run_owned(py, size, move |control| miner.mine(&database.get().0, &query, control))?;
    Ok((itemset_columns(found), passes_out(&stats.levels), passes_out(&stats.patch_up)))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(u_apriori, module)?)
}
