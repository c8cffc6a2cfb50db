//! How high confidence and lift reach, for a caller whose thresholds let no rule through.

use rayon::prelude::*;

use super::subsets::{Next, Subsets, Walker};
use super::{Element, Supports};
use crate::combinations;
use crate::{Control, Result};

/// The most splits that are worth a look for the sake of a hint.
const MOST_SPLITS: usize = 20_000_000;

/// The highest measures among all rules, whatever the thresholds. They may be those of different rules.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Peaks {
    /// The highest confidence.
    pub confidence: f64,
    /// The highest lift that was seen.
    pub lift: f64,
    /// Whether every rule was seen. If not, one with a long consequent may have a higher lift.
    pub is_exact: bool,
}

/// The peaks of the first `patterns` sets, whose splits with a consequent of one label must all be known. The
/// highest confidence is among those.
pub fn peaks<L: Element>(
    subsets: &Subsets<L>,
    patterns: usize,
    longest: usize,
    control: &Control,
) -> Result<Option<Peaks>> {
    // Lift is the same in both directions, so the shorter side will do as the consequent.
    let needed = |len: usize| longest.min(len / 2);
    let splits = |pattern: &[L]| combinations::subsets(pattern.len(), 1..=needed(pattern.len()));
    let mut splits = subsets.sets.iter().take(patterns).map(splits);
    let is_affordable = splits.try_fold(MOST_SPLITS, usize::checked_sub).is_some();
    let nothing = Peaks { confidence: 0.0, lift: 0.0, is_exact: is_affordable };
    let higher = |a: Peaks, b: Peaks| Peaks {
        confidence: a.confidence.max(b.confidence),
        lift: a.lift.max(b.lift),
        is_exact: a.is_exact && b.is_exact,
    };
    let of_pattern = |walker: &mut Walker, at: usize| {
        let (pattern, both, mut peaks) = (&subsets.sets[at], subsets.supports[at], nothing);
        walker.walk(pattern, if is_affordable { needed(pattern.len()) } else { 1 }, control, |sides| {
            let Some((antecedent, consequent)) =
                subsets.get(sides.antecedent).zip(subsets.get(sides.consequent))
            else {
                peaks.is_exact = false;
                return Ok(Next::Prune);
            };
            let supports = Supports { antecedent: antecedent.support, consequent: consequent.support, both };
            peaks = higher(
                peaks,
                Peaks { confidence: supports.confidence(), lift: supports.lift(), is_exact: true },
            );
            Ok(Next::Extend)
        })?;
        Ok(peaks)
    };
    let each = (0..patterns).into_par_iter().map_init(Walker::default, of_pattern);
    let peaks = each.try_reduce(|| nothing, |a, b| Ok(higher(a, b)))?;
    Ok(Some(peaks).filter(|peaks| peaks.confidence > 0.0))
}
