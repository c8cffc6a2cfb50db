//! Refuses an explosion before any split is tried.
//!
//! If an antecedent may pass, so may each of its supersets within the pattern. So one small antecedent can prove
//! that there are too many rules to try, or too many subsets to count for them.

use super::subsets::STRIDE;
use super::{ADVICE, Element, Redundant, RuleQuery};
use crate::combinations::largest_set;
use crate::{Error, Lists};

/// The subsets that are counted may hold this many labels for each rule that there is room for.
const LABELS_PER_RULE: usize = 3;
/// All subsets of a pattern up to this long fit in the least room that there is.
const SHORT_PATTERN: usize = 20;

/// The most rules to hold or to try on the way. A low limit on the result does not lower it.
#[derive(Clone, Copy)]
pub struct Room(pub usize);

impl Room {
    /// The most labels in the subsets that are counted.
    pub fn labels(self) -> usize {
        self.0.saturating_mul(LABELS_PER_RULE)
    }

    pub fn too_many_labels(self) -> Error {
        Error::Limit {
            limit: self.labels(),
            what: "items in the subsets to count for these rules",
            advice: ADVICE,
        }
    }
}

/// An antecedent of a pattern, and the refusal that is due if it may pass.
pub struct Probe<L> {
    pub pattern: usize,
    pub antecedent: Vec<L>,
    pub refusal: Error,
}

/// The probes of some of the patterns that are long enough to have one.
pub fn probes<L: Element>(patterns: &Lists<L>, query: &RuleQuery, room: Room) -> Vec<Probe<L>> {
    let longest = query.longest_consequent();
    let all_pass = query.min_lift == 0.0 && query.redundant == Redundant::Keep;
    let what = if all_pass { "rules" } else { "rules to try" };
    // Consequents drawn from this many labels are too many.
    let for_rules = largest_set(longest, room.0) + 1;
    let labels = room.labels().saturating_add(patterns.values().len());
    let probe = |(pattern, all): (usize, &[L])| {
        let (moved, refusal) = if all.len() > for_rules {
            (for_rules, Error::Limit { limit: room.0, what, advice: ADVICE })
        } else {
            let shortest_antecedent = all.len().checked_sub(longest).filter(|&len| len > 0)?;
            (largest_set(longest, labels / shortest_antecedent) + 1, room.too_many_labels())
        };
        (moved < all.len()).then(|| Probe { pattern, antecedent: all[moved..].to_vec(), refusal })
    };
    let is_long = |(_, all): &(usize, &[L])| all.len() > SHORT_PATTERN;
    patterns.iter().enumerate().filter(is_long).filter_map(probe).take(STRIDE).collect()
}
