//! What each pass over the transactions did. All but the times are the same for any number of threads.

use std::time::Duration;

/// The transactions are cut into this many blocks. Local statistics are kept for each, and decremental
/// counters are checked after each.
pub const BLOCKS: usize = 20;

/// The passes of a run.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Stats {
    /// A pass for each length. The first also makes the database that the others scan.
    pub levels: Vec<Pass>,
    /// With trimming, the passes over the original database that follow.
    pub patch_up: Vec<Pass>,
}

/// One pass.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Pass {
    /// The length of its candidates, or of the longest.
    pub level: usize,
    /// The candidates, before any is pruned.
    pub candidates: u64,
    /// Those that it showed to be frequent.
    pub frequent: u64,
    /// Those that are infrequent in the trimmed database, but that the error bound cannot rule out.
    pub potentially_frequent: u64,
    /// Those that candidate filtering dropped before the scan.
    pub pruned_by_filter: u64,
    /// Those that decremental pruning dropped after each block of the scan.
    pub pruned_along_scan: [u64; BLOCKS],
    /// Those that trimming's pruning module dropped after the scan.
    pub pruned_by_trimming: u64,
    /// The times that a transaction added to a candidate's count.
    pub increments: u64,
    /// The entries of the database that it scanned.
    pub entries_read: u64,
    /// How long it took, from making its candidates to judging them.
    pub time: Duration,
}

impl Pass {
    /// The candidates that decremental pruning dropped.
    pub fn pruned_by_decremental(&self) -> u64 {
        self.pruned_along_scan.iter().sum()
    }
}

impl Stats {
    /// All passes, in the order in which they ran.
    pub fn passes(&self) -> impl Iterator<Item = &Pass> {
        self.levels.iter().chain(&self.patch_up)
    }
}
