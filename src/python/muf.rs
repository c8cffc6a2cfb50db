//! UF-Evolve, and the mUF-tree one shuffle at a time.

use pyo3::prelude::*;

use super::arrays::{ItemListsIn, item_lists_in};
use super::control::PyControl;
use super::database::PyDatabase;
use super::errors::choice;
use super::ranges::{PatternColumns, pattern_columns};
use crate::muf::{self, Comparison, MufTree, NodeNumber, PatternQuery, ShuffleKind, Shuffler, Step};
use crate::{Label, RangeLimits, Threshold};

const SHUFFLES: &[(&str, ShuffleKind)] =
    &[("best-pair", ShuffleKind::BestPair), ("every-pair", ShuffleKind::EveryPair)];

/// `max_width`, `ignore_below` and `shuffle`.
type TreeOptions = (f64, f64, String);
/// `min_count`, `min_len` and `max_len`.
type QueryOptions = (f64, Option<usize>, Option<usize>);
/// The item and the two ends of its range.
type LabelOut = (u32, f64, f64);
/// The common ancestor path, the two paths, the common items, the case, and whether the pair is eligible.
type ComparisonOut = ([Vec<u32>; 3], Vec<u32>, u32, bool);
/// The pair, the steps, and the labels that records gained.
type ShuffleOut = (ComparisonOut, Vec<(&'static str, Vec<u32>)>, Vec<(LabelOut, Vec<u32>)>);
/// The number, the parent, the label, the frequency, and the records that end at the node.
type NodeOut = (u32, Option<u32>, LabelOut, u32, Vec<u32>);

fn tree_options((max_width, ignore_below, shuffle): TreeOptions) -> PyResult<(RangeLimits, ShuffleKind)> {
    Ok((RangeLimits::new(max_width, ignore_below)?, choice("shuffle", &shuffle, SHUFFLES)?))
}

fn pattern_query((min_count, min_len, max_len): QueryOptions) -> PyResult<PatternQuery> {
    Ok(PatternQuery { threshold: Threshold::count(min_count)?, min_len: min_len.unwrap_or(1), max_len })
}

fn label_out(Label { item, range }: Label) -> LabelOut {
    (item.0, range.lower.probability(), range.upper.probability())
}

fn numbers_out(nodes: &[NodeNumber]) -> Vec<u32> {
    nodes.iter().map(|node| node.0).collect()
}

fn comparison_out(pair: &Comparison) -> ComparisonOut {
    let paths = [&pair.common_ancestor_path, &pair.first, &pair.second].map(|path| numbers_out(path));
    (paths, pair.common_items.iter().map(|item| item.0).collect(), pair.case as u32, pair.eligible)
}

fn step_out(step: Step) -> (&'static str, Vec<u32>) {
    match step {
        Step::Split { node, rest } => ("split", numbers_out(&[node, rest])),
        Step::Raise { node, over } => ("raise", numbers_out(&[node, over])),
        Step::Merge { first, second, into } => ("merge", numbers_out(&[first, second, into])),
    }
}

#[pyfunction]
fn uf_evolve(
    py: Python<'_>,
    database: Py<PyDatabase>,
    tree: TreeOptions,
    query: QueryOptions,
    control: &PyControl,
) -> PyResult<(PatternColumns, [usize; 5])> {
    let (query, (limits, kind)) = (pattern_query(query)?, tree_options(tree)?);
    control.run_owned(py, database.get().0.entry_count(), move |control| {
        let (found, stats) = muf::uf_evolve(&database.get().0, &query, limits, kind, control)?;
        let stats = [stats.shuffles, stats.iterations, stats.splits, stats.initial_nodes, stats.final_nodes];
        Ok((pattern_columns(found, control)?, stats))
    })
}

#[pyclass(name = "MufTree", module = "ufmine._core")]
struct PyMufTree {
    database: Py<PyDatabase>,
    shuffler: Shuffler,
}

#[pymethods]
impl PyMufTree {
    #[new]
    fn new(
        py: Python<'_>,
        database: Py<PyDatabase>,
        written: Option<ItemListsIn<'_>>,
        options: TreeOptions,
        control: &PyControl,
    ) -> PyResult<Self> {
        let (records, (limits, kind)) = (database.clone_ref(py), tree_options(options)?);
        let written = written.as_ref().map(item_lists_in).transpose()?;
        let shuffler = control.run_owned(py, 0, move |control| {
            let records = &records.get().0;
            let written = written.as_ref().unwrap_or(records.items());
            Ok(Shuffler::new(MufTree::construct_as_written(records, written, limits, control)?, kind))
        })?;
        Ok(Self { database, shuffler })
    }

    fn __len__(&self) -> usize {
        self.shuffler.tree().len()
    }

    #[getter]
    fn iteration(&self) -> u32 {
        self.shuffler.iteration()
    }

    fn nodes(&self) -> Vec<NodeOut> {
        let nodes = self.shuffler.tree().nodes();
        let parent = |node: &muf::NodeView| node.parent.map(|parent| parent.0);
        nodes
            .map(|node| (node.number.0, parent(&node), label_out(node.label), node.frequency, node.records))
            .collect()
    }

    fn header_table(&self) -> Vec<(LabelOut, u32, Vec<u32>)> {
        let table = self.shuffler.tree().header_table();
        table.iter().map(|entry| (label_out(entry.label), entry.support, numbers_out(&entry.nodes))).collect()
    }

    fn compare(&self, one: u32, other: u32) -> PyResult<ComparisonOut> {
        Ok(comparison_out(&self.shuffler.tree().compare(NodeNumber(one), NodeNumber(other))?))
    }

    fn shuffle(&mut self, py: Python<'_>, control: &PyControl) -> PyResult<Option<ShuffleOut>> {
        let mut steps = Vec::new();
        let shuffler = &mut self.shuffler;
        let done =
            control.run(py, 0, |control| shuffler.shuffle(control, |_, step| steps.push(step_out(step))))?;
        Ok(done.map(|done| {
            let relabelled = done.relabelled.into_iter().map(|(label, records)| (label_out(label), records));
            (comparison_out(&done.pair), steps, relabelled.collect())
        }))
    }

    fn mine(&self, py: Python<'_>, query: QueryOptions, control: &PyControl) -> PyResult<PatternColumns> {
        let (database, query, shuffler) = (&self.database.get().0, pattern_query(query)?, &self.shuffler);
        control.run(py, database.entry_count(), |control| {
            pattern_columns(shuffler.mine(database, &query, control)?, control)
        })
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(uf_evolve, module)?)?;
    module.add_class::<PyMufTree>()
}
