//! Rules as columns. Missing subsets are counted by a Python function, which runs on the calling thread.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use rayon::prelude::*;

use super::arrays::{ItemListsIn, item_lists_in};
use super::columns::{Column, ItemColumns};
use super::control::PyControl;
use super::errors::choice;
use super::ranges::{LabelColumns, LabelListsIn, label_columns, label_lists_in};
use crate::copying::{collect, collect_lists};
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
type RuleColumns<Sides> = (Sides, Sides, Vec<(&'static str, Column<f64>)>, Option<(f64, f64, bool)>);

/// The patterns' counts, the number of transactions, and a function that counts other patterns.
#[derive(FromPyObject)]
struct Counts<'py>(PyReadonlyArray1<'py, f64>, usize, Bound<'py, PyAny>);

#[pyfunction]
fn rules<'py>(
    itemsets: ItemListsIn<'py>,
    counts: Counts<'py>,
    query: PyRuleQuery,
    control: &PyControl,
) -> PyResult<RuleColumns<ItemColumns>> {
    generate(item_lists_in(&itemsets)?, counts, query, control, |lists, _| Ok(ItemColumns(lists)))
}

#[pyfunction]
fn range_rules<'py>(
    patterns: LabelListsIn<'py>,
    counts: Counts<'py>,
    query: PyRuleQuery,
    control: &PyControl,
) -> PyResult<RuleColumns<LabelColumns>> {
    generate(label_lists_in(&patterns)?, counts, query, control, label_columns)
}

fn generate<'py, L: Element + 'static, Sides: IntoPyObject<'py> + Send + 'static>(
    patterns: Lists<L>,
    Counts(counts, transactions, count): Counts<'py>,
    PyRuleQuery { min_confidence, min_lift, max_consequent_len, redundant }: PyRuleQuery,
    control: &PyControl,
    columns: fn(Lists<L>, &Control) -> Result<Sides>,
) -> PyResult<RuleColumns<Sides>> {
    let redundant = choice("redundant", &redundant, REDUNDANT)?;
    let query = RuleQuery { min_confidence, min_lift, max_consequent_len, redundant };
    let (py, counts) = (count.py(), counts.as_slice()?.to_vec());
    // A few long patterns may have millions of rules.
    let size = patterns.iter().take(1 << 16).map(|pattern| 1 << pattern.len().min(20)).sum::<usize>() / 4;
    let advance = move |mut search: RuleSearch<L>, control: &Control| {
        let missing = search.advance(control)?.map(|subsets| columns(subsets, control)).transpose()?;
        Ok((search, missing))
    };
    let (mut search, mut missing) = control.run_owned(py, size, move |control| {
        advance(RuleSearch::new(patterns, &counts, transactions, &query, control)?, control)
    })?;
    while let Some(subsets) = missing {
        let counts = count.call1((subsets,))?.extract::<PyReadonlyArray1<'py, f64>>()?.as_slice()?.to_vec();
        (search, missing) = control.run_owned(py, size, move |control| {
            search.learn(&counts)?;
            advance(search, control)
        })?;
    }
    control.run_owned(py, size, move |control| {
        let rules = search.finish(control)?;
        let side = |side: usize| {
            columns(collect_lists((0..rules.len()).map(|rule| rules.sides(rule)[side]), control)?, control)
        };
        let (antecedents, consequents) = rayon::join(|| side(0), || side(1));
        let peaks = rules.peaks.map(|peaks| (peaks.confidence, peaks.lift, peaks.is_exact));
        Ok((antecedents?, consequents?, measures(&rules, control)?, peaks))
    })
}

fn measures<L: Element>(rules: &Rules<L>, control: &Control) -> Result<Vec<(&'static str, Column<f64>)>> {
    fn column<L: Element>(
        rules: &Rules<L>,
        control: &Control,
        measure: impl Fn(Supports) -> f64,
    ) -> Result<Column<f64>> {
        let values = collect((0..rules.len()).map(|rule| measure(rules.supports(rule))), control)?;
        control.advance(1).map(|()| Column(values))
    }
    let columns: [(_, &(dyn Fn() -> _ + Sync)); _] = [
        ("antecedent support", &|| column(rules, control, |supports| supports.antecedent)),
        ("consequent support", &|| column(rules, control, |supports| supports.consequent)),
        ("support", &|| column(rules, control, |supports| supports.both)),
        ("confidence", &|| column(rules, control, Supports::confidence)),
        ("lift", &|| column(rules, control, Supports::lift)),
        ("leverage", &|| column(rules, control, Supports::leverage)),
        ("conviction", &|| column(rules, control, Supports::conviction)),
        ("zhangs_metric", &|| column(rules, control, Supports::zhangs_metric)),
        ("jaccard", &|| column(rules, control, Supports::jaccard)),
        ("certainty", &|| column(rules, control, Supports::certainty)),
        ("kulczynski", &|| column(rules, control, Supports::kulczynski)),
    ];
    control.begin("measures", columns.len());
    columns.par_iter().map(|(name, column)| Ok((*name, column()?))).collect()
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(rules, module)?)?;
    module.add_function(wrap_pyfunction!(range_rules, module)?)
}
