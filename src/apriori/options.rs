//! Which savings U-Apriori uses.

/// The level-wise miner. Its default is the plain algorithm, with no saving.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct UApriori {
    /// Mine a database without the unlikely entries, and then patch up the counts.
    pub trimming: Option<Trimming>,
    /// Drop candidates during a scan, once the rest of it cannot make them frequent.
    pub decremental: Option<Decremental>,
    /// Drop candidates before a scan, by their subsets' counts and their items' highest probabilities.
    pub candidate_filter: bool,
}

/// How to trim.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Trimming {
    /// What the pruning module knows of the trimmed entries.
    pub statistics: Statistics,
    /// Which entries are trimmed.
    pub below: TrimBelow,
    /// Which itemsets of the trimmed database make the next candidates.
    pub grow_from: GrowFrom,
    /// How the true counts are found.
    pub patch_up: PatchUp,
}

/// Over what the sums and maxima of each item's kept and trimmed entries are taken.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Statistics {
    /// The whole database.
    Global,
    /// Each of [`BLOCKS`](super::BLOCKS) blocks of transactions too, for tighter bounds.
    #[default]
    Local,
}

/// The trimming threshold: entries with a lower probability are trimmed.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum TrimBelow {
    /// For each item its knee, but lower where that would trim so much that the error bound could prune nothing.
    #[default]
    SafeKnee,
    /// For each item, the knee of its cumulative support curve: its mean probability, and at most 0.5.
    Knee,
    /// For each item, the probability at which that curve crosses the support threshold.
    Crossing,
    /// The same for all items.
    Probability(f64),
}

/// Which itemsets of the trimmed database make the next candidates.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum GrowFrom {
    /// The frequent and the potentially frequent ones.
    #[default]
    Potential,
    /// The frequent ones alone. Patch-up then makes further passes for the supersets that were skipped.
    Frequent,
}

/// How patch-up reads the original database.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum PatchUp {
    /// Once, for the itemsets of all lengths.
    #[default]
    OnePass,
    /// Once for each length, leaving out the supersets of itemsets that proved infrequent.
    MultiPass,
}

/// Where the decremental counters are kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decremental {
    /// One for each item of each candidate.
    Counters,
    /// One for each item.
    ByItem,
    /// One for each bucket of the tree's nodes.
    HashTree,
}
