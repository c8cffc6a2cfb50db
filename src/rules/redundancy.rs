//! Drops each rule that a more general one makes redundant.
//!
//! The rules of one consequent are taken from the shortest antecedent to the longest. Each is compared only with
//! those that were kept: whatever made another redundant is more general still, and at least as confident.

use foldhash::HashMap;
use rayon::prelude::*;

use super::subsets::key_of_label;
use super::{Element, Rules};
use crate::sorting::sort_by;
use crate::{Control, Result, Threshold};

/// A rule's place in the order of comparison.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    consequent: u32,
    antecedent_len: u32,
    rule: usize,
}

/// A rule that was kept.
struct General<'a, L> {
    /// A bit for each label of the antecedent, which settles most tests for a subset.
    signature: u64,
    confidence: f64,
    antecedent: &'a [L],
}

pub fn drop_redundant<L: Element>(rules: &mut Rules<L>, control: &Control) -> Result<()> {
    control.begin("redundant rules", rules.len());
    let turn = |rule: usize| Turn {
        consequent: rules.splits[rule].consequent,
        antecedent_len: rules.sides(rule)[0].len() as u32,
        rule,
    };
    let mut turns: Vec<Turn> = (0..rules.len()).into_par_iter().map(turn).collect();
    sort_by(&mut turns, &Turn::cmp, control)?;
    let groups = turns.par_chunk_by(|a, b| a.consequent == b.consequent);
    let kept: Vec<Vec<usize>> =
        groups.map(|group| keep_general(rules, group, control)).collect::<Result<_>>()?;
    let mut is_kept = vec![false; rules.len()];
    kept.into_iter().flatten().for_each(|rule| is_kept[rule] = true);
    let mut is_kept = is_kept.into_iter();
    rules.splits.retain(|_| is_kept.next() == Some(true));
    Ok(())
}

/// The rules of one consequent that are not redundant.
fn keep_general<L: Element>(rules: &Rules<L>, group: &[Turn], control: &Control) -> Result<Vec<usize>> {
    // Each kept rule is filed under one label of its antecedent: the one with the fewest so far.
    let mut filed = HashMap::<L, Vec<General<'_, L>>>::default();
    let mut kept = Vec::new();
    for &Turn { rule, .. } in group {
        control.check()?;
        let (antecedent, confidence) = (rules.sides(rule)[0], rules.supports(rule).confidence());
        let signature = antecedent.iter().fold(0u64, |bits, &label| bits | 1 << (key_of_label(label).0 % 64));
        let is_more_general = |other: &General<'_, L>| {
            other.signature & !signature == 0
                && Threshold::at(confidence).is_met_by(other.confidence)
                && other.antecedent.len() < antecedent.len()
                && other.antecedent.iter().all(|label| antecedent.contains(label))
        };
        if !antecedent.iter().filter_map(|label| filed.get(label)).flatten().any(is_more_general) {
            let label = antecedent.iter().min_by_key(|label| filed.get(label).map_or(0, Vec::len));
            let label = *label.expect("an antecedent is never empty");
            filed.entry(label).or_default().push(General { signature, confidence, antecedent });
            kept.push(rule);
        }
    }
    control.advance(group.len()).map(|()| kept)
}
