//! Rules as columns. Missing subsets are counted by a Python function, which runs on the calling thread.

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use rayon::prelude::*;

use super::arrays::{Array, ItemListsIn, ItemListsOut, item_lists_in, item_lists_out};
use super::control::PyControl;
use super::errors::choice;
use super::ranges::{LabelListsIn, LabelListsOut, label_lists_in, label_lists_out};
use crate::rules::{Element, RuleSearch};
use crate::{Control, Lists, Redundant, Result, RuleQuery, Rules, Supports};

/// The attributes of `ufmine.results.patterns.RuleQuery`.
#[derive(FromPyObject)]
struct PyRuleQuery {
    min_confidence: f64,
    min_lift: f64,
    max_consequent_len: Option<usize>,
    redundant: String,
}

const REDUNDANT: &[(&str, Redundant)] = &[("keep", Redundant::Keep), ("drop", Redundant::Drop)];

/// The antecedents, the consequents, the measures by name, and the peaks if there is no rule.
type RulesOut<'py, Sides> = (Sides, Sides, Vec<(&'static str, Array<'py, f64>)>, Option<(f64, f64, bool)>);

/// The patterns' counts, the number of transactions, and a function that counts other patterns.
#[derive(FromPyObject)]
struct Counts<'py>(PyReadonlyArray1<'py, f64>, usize, Bound<'py, PyAny>);

#[pyfunction]
fn rules<'py>(
    itemsets: ItemListsIn<'py>,
    counts: Counts<'py>,
    query: PyRuleQuery,
    control: &PyControl,
) -> PyResult<RulesOut<'py, ItemListsOut<'py>>> {
    generate(item_lists_in(&itemsets)?, counts, query, control, |py, lists| Ok(item_lists_out(py, lists)))
}

#[pyfunction]
fn range_rules<'py>(
    patterns: LabelListsIn<'py>,
    counts: Counts<'py>,
    query: PyRuleQuery,
    control: &PyControl,
) -> PyResult<RulesOut<'py, LabelListsOut<'py>>> {
    generate(label_lists_in(&patterns)?, counts, query, control, label_lists_out)
}

fn generate<'py, L: Element, Sides: IntoPyObject<'py>>(
    patterns: Lists<L>,
    Counts(counts, transactions, count): Counts<'py>,
    PyRuleQuery { min_confidence, min_lift, max_consequent_len, redundant }: PyRuleQuery,
    control: &PyControl,
    lists_out: impl Fn(Python<'py>, Lists<L>) -> PyResult<Sides>,
) -> PyResult<RulesOut<'py, Sides>> {
    let redundant = choice("redundant", &redundant, REDUNDANT)?;
    let query = RuleQuery { min_confidence, min_lift, max_consequent_len, redundant };
    let (py, counts) = (count.py(), counts.as_slice()?.to_vec());
    // A few long patterns may have millions of rules.
    let size = patterns.iter().map(|pattern| 1 << pattern.len().min(20)).sum::<usize>() / 4;
    let (mut search, mut missing) = control.run(py, size, |control| {
        let mut search = RuleSearch::new(patterns, &counts, transactions, &query, control)?;
        search.advance(control).map(|missing| (search, missing))
    })?;
    while let Some(subsets) = missing {
        let counts = count
            .call1((lists_out(py, subsets)?,))?
            .extract::<PyReadonlyArray1<'py, f64>>()?
            .as_slice()?
            .to_vec();
        missing =
            control.run(py, size, |control| search.learn(&counts).and_then(|()| search.advance(control)))?;
    }
    let ((antecedents, consequents), measures, peaks) = control.run(py, size, |control| {
        let rules = search.finish(control)?;
        let sides = rayon::join(|| side(&rules, 0, control), || side(&rules, 1, control));
        Ok(((sides.0?, sides.1?), measures(&rules, control)?, rules.peaks))
    })?;
    Ok((
        lists_out(py, antecedents)?,
        lists_out(py, consequents)?,
        measures.into_iter().map(|(name, values)| (name, values.into_pyarray(py))).collect(),
        peaks.map(|peaks| (peaks.confidence, peaks.lift, peaks.is_exact)),
    ))
}

/// All antecedents, or all consequents.
fn side<L: Element>(rules: &Rules<L>, side: usize, control: &Control) -> Result<Lists<L>> {
    let mut offsets = Vec::with_capacity(rules.len() + 1);
    offsets.push(0);
    for rule in 0..rules.len() {
        control.check()?;
        offsets.push(offsets[rule] + rules.sides(rule)[side].len());
    }
    let mut labels = Vec::with_capacity(offsets[rules.len()]);
    for rule in 0..rules.len() {
        control.check()?;
        labels.extend_from_slice(rules.sides(rule)[side]);
    }
    Ok(Lists::from_parts(offsets, labels))
}

fn measures<L: Element>(rules: &Rules<L>, control: &Control) -> Result<Vec<(&'static str, Vec<f64>)>> {
    fn column<L: Element>(rules: &Rules<L>, measure: impl Fn(Supports) -> f64 + Sync) -> Vec<f64> {
        (0..rules.len())
            .into_par_iter()
            .with_min_len(4096)
            .map(|rule| measure(rules.supports(rule)))
            .collect()
    }
    let columns: [(_, &dyn Fn() -> Vec<f64>); _] = [
        ("antecedent support", &|| column(rules, |supports| supports.antecedent)),
        ("consequent support", &|| column(rules, |supports| supports.consequent)),
        ("support", &|| column(rules, |supports| supports.both)),
        ("confidence", &|| column(rules, Supports::confidence)),
        ("lift", &|| column(rules, Supports::lift)),
        ("leverage", &|| column(rules, Supports::leverage)),
        ("conviction", &|| column(rules, Supports::conviction)),
        ("zhangs_metric", &|| column(rules, Supports::zhangs_metric)),
        ("jaccard", &|| column(rules, Supports::jaccard)),
        ("certainty", &|| column(rules, Supports::certainty)),
        ("kulczynski", &|| column(rules, Supports::kulczynski)),
    ];
    control.begin("measures", columns.len());
    columns.iter().map(|(name, column)| control.advance(1).map(|()| (*name, column()))).collect()
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(rules, module)?)?;
    module.add_function(wrap_pyfunction!(range_rules, module)?)
}
