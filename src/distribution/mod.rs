//! How sure a count is.
//!
//! An itemset's *support* is the number of transactions that really hold it. It differs between the possible
//! worlds, and its mean is the itemset's count. Each transaction is a trial with its own chance, so the support
//! follows a Poisson binomial distribution.
//!
//! Invariant: every probability is within 1e-12 of the truth.

mod bounds;
mod convolution;
mod moments;
mod spectrum;

use std::sync::OnceLock;

use rayon::prelude::*;

use self::bounds::{bernstein_reach, hoeffding_exponent, least_mean};
use self::convolution::{FEW_TRIALS, Masses};
use self::moments::Moments;
use self::spectrum::{NEGLIGIBLE, Spectrum};
use crate::copying::{collect, collect_lists};
use crate::counting::{map_chances, work_size};
use crate::error::require;
use crate::{Control, Database, ItemId, Itemsets, Lists, Result, Threshold};

const PRECISION: f64 = 1e-12;
/// What a distribution drops from its ends.
const NEGLIGIBLE_MASS: f64 = 1e-40;

/// The probability that the support of an itemset is 0, 1, and so on up to the number of transactions.
/// Probabilities under 1e-30 may come out as 0.
///
/// ```
/// use ufmine::{Control, Database, ItemId};
///
/// let fever = ItemId(0);
/// let patients = Database::from_rows([[(fever, 0.5)], [(fever, 0.25)]])?;
/// assert_eq!(ufmine::support_distribution(&patients, &[fever], &Control::default())?, [0.375, 0.5, 0.125]);
/// # Ok::<(), ufmine::Error>(())
/// ```
pub fn support_distribution(database: &Database, itemset: &[ItemId], control: &Control) -> Result<Vec<f64>> {
    control.in_pool(database.entry_count(), || {
        let (itemsets, found) = (Lists::from_iter([itemset.iter().copied()]), OnceLock::new());
        map_chances(database, &itemsets, "distribution", control, |chances| {
            Masses::of(chances, NEGLIGIBLE_MASS, control).map(|masses| drop(found.set(masses)))
        })?;
        let Masses { first, masses } = found.into_inner().expect("each itemset is mapped");
        let mut distribution = vec![0.0; database.len() + 1];
        distribution[first..first + masses.len()].copy_from_slice(&masses);
        Ok(distribution)
    })
}

/// How much the support of an itemset varies between the possible worlds.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Spread {
    /// Its standard deviation.
    pub std: f64,
    /// The lower end of the interval: the quantile at `(1 - level) / 2`.
    pub low: usize,
    /// The upper end of the interval: the quantile at `(1 + level) / 2`.
    pub high: usize,
}

/// For each itemset, the standard deviation of its support, and the central interval that holds the support
/// with a probability of at least `level`.
pub fn spreads(
    database: &Database,
    itemsets: &Lists<ItemId>,
    level: f64,
    control: &Control,
) -> Result<Vec<Spread>> {
    require!(
        level > 0.0 && level < 1.0,
        "the level of intervals must be above 0 and below 1, such as 0.95, not {level}"
    );
    let outside = (1.0 - level) / 2.0;
    let spread = |chances: &[f64]| {
        let moments = Moments::of(chances);
        let (mean, reach) = (moments.above(0.0), bernstein_reach(moments.variance, -outside.ln()));
        let tails = Tails::new(chances, moments, reach + 2.0, control)?;
        // The least support that is passed with at most this probability.
        let quantile = |passed: f64| {
            let (mut low, mut high) = ((mean - reach) as usize, (mean + reach).ceil() as usize);
            while low < high {
                let middle = low.midpoint(high);
                if tails.at_least(middle + 1) <= passed + PRECISION {
                    high = middle
                } else {
                    low = middle + 1
                }
            }
            low
        };
        Ok(Spread { std: moments.variance.sqrt(), low: quantile(1.0 - outside), high: quantile(outside) })
    };
    control.in_pool(work_size(database, itemsets), || {
        map_chances(database, itemsets, "intervals", control, spread)
    })
}

/// The upper tails of a support, by whichever method is quicker.
enum Tails {
    Listed(Masses),
    Inverted(Spectrum),
}

impl Tails {
    /// The tails that start at most `distance` from the mean.
    fn new(chances: &[f64], moments: Moments, distance: f64, control: &Control) -> Result<Self> {
        Ok(if chances.len() <= FEW_TRIALS {
            Self::Listed(Masses::of(chances, NEGLIGIBLE_MASS, control)?)
        } else {
            Self::Inverted(Spectrum::new(chances, moments, distance))
        })
    }

    fn at_least(&self, k: usize) -> f64 {
        match self {
            Self::Listed(masses) => masses.at_least(k),
            Self::Inverted(spectrum) => spectrum.at_least(k),
        }
    }
}

/// The least computed probability that counts as `min_probability`, so that no tie is lost to rounding.
fn least_probability(min_probability: f64) -> f64 {
    min_probability - PRECISION.min(min_probability * 1e-9)
}

/// No itemset with a count under this reaches `threshold` with `min_probability`.
pub(crate) fn least_expected_count(threshold: Threshold, min_probability: f64) -> Threshold {
    let k = threshold.whole().clamp(1, Database::MAX_ROWS + 1);
    Threshold::at(least_mean(k as f64, least_probability(min_probability)))
}

/// The itemsets that reach `threshold` with at least `min_probability`, in the same order and with their
/// probabilities. Call it inside a pool.
pub(crate) fn keep_probable(
    database: &Database,
    mut found: Itemsets,
    threshold: Threshold,
    min_probability: f64,
    control: &Control,
) -> Result<Itemsets> {
    let (k, least) = (threshold.whole().max(1), least_probability(min_probability));
    let settled: Vec<Option<f64>> = (0..found.len())
        .into_par_iter()
        .map(|at| control.check().ok().and_then(|()| settle_by_count(database, found.get(at), k, least)))
        .collect();
    control.check()?;
    let open = found.items.iter().zip(&settled).filter(|(_, settled)| settled.is_none());
    let open = collect_lists(open.map(|(items, _)| items), control)?;
    let computed = map_chances(database, &open, "probabilities", control, |chances| {
        probability_of_reaching(chances, k, least, control)
    })?;
    let mut computed = computed.into_iter();
    let probabilities = settled.iter().filter_map(|known| known.or_else(|| computed.next()));
    found.probabilities = Some(collect(probabilities, control)?);
    found.filter(|found, at| found.probabilities.as_ref().is_some_and(|all| all[at] >= least), control)
}

/// Without a look at the rows: 1 if an itemset is all but sure to reach `k`, and 0 if its chance is under `least`.
fn settle_by_count(
    database: &Database,
    (items, count): (&[ItemId], f64),
    k: usize,
    least: f64,
) -> Option<f64> {
    let stats = items.iter().map(|item| database.item_stats()[item.index()]);
    let (k, trials) = (k as f64, stats.clone().map(|item| f64::from(item.rows)).reduce(f64::min)?);
    if trials < k || stats.clone().all(|item| item.uncertain_rows == 0) {
        return Some(f64::from(trials >= k && count.round() >= k));
    }
    // The count is a rounded sum, so each bound takes the end of its margin that is safe.
    let (low, high) = (count * (1.0 - 1e-9), count * (1.0 + 1e-9));
    if low > k - 1.0 && hoeffding_exponent(low, trials, k - 1.0) > NEGLIGIBLE {
        return Some(1.0);
    }
    (high < k && hoeffding_exponent(high, trials, k) > -least.ln()).then_some(0.0)
}

/// The probability that trials have `k` successes or more. It is on the right side of `least`, however small.
fn probability_of_reaching(chances: &[f64], k: usize, least: f64, control: &Control) -> Result<f64> {
    let moments = Moments::of(chances);
    let distance = moments.above(k as f64 - 0.5);
    let probability = if distance.abs() > bernstein_reach(moments.variance, NEGLIGIBLE) {
        f64::from(distance > 0.0)
    } else {
        Tails::new(chances, moments, distance.abs(), control)?.at_least(k)
    };
    if least < 1e-3 && (probability - least).abs() < PRECISION {
        let negligible = (least * 1e-24).max(f64::MIN_POSITIVE);
        return Ok(Masses::of(chances, negligible, control)?.at_least(k));
    }
    Ok(probability)
}
