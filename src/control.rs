//! What every miner shares: its threads, cancellation, progress, and the limit on a result's size.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

/// The most patterns or rules in a result, unless the caller says otherwise.
pub const DEFAULT_LIMIT: usize = 20_000_000;
/// The most whatever the caller says, as tables of patterns are indexed by 32 bits.
pub(crate) const MOST_ROWS: usize = u32::MAX as usize;

/// Below this many entries, starting a thread for each core costs more than it saves.
const SMALL_INPUT: usize = 4096;
pub(crate) const WATCH_INTERVAL: Duration = Duration::from_millis(50);
/// Searches recurse once for each item of a pattern. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 16 << 20;

/// How far a call has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// What is being done.
    pub stage: &'static str,
    /// The steps of this stage that are done.
    pub done: u64,
    /// The steps of this stage, or 0 if that is not known.
    pub total: u64,
}

/// Settings and shared state for a call. Another thread may cancel it or read its progress.
#[derive(Debug)]
pub struct Control {
    threads: Option<NonZeroUsize>,
    limit: Option<usize>,
    cancelled: AtomicBool,
    stage: Mutex<(&'static str, u64)>,
    done: AtomicU64,
}

impl Default for Control {
    /// All cores, and [`DEFAULT_LIMIT`].
    fn default() -> Self {
        Self {
            threads: None,
            limit: Some(DEFAULT_LIMIT),
            cancelled: AtomicBool::new(false),
            stage: Mutex::new(("", 0)),
            done: AtomicU64::new(0),
        }
    }
}

impl Control {
    /// Uses this many threads; 0 means one for each core. A call made from inside a rayon pool uses that pool.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: NonZeroUsize::new(threads), ..self }
    }

    /// Refuses results with more rows than this; `None` allows all that 32 bits can number.
    pub fn with_limit(self, limit: Option<usize>) -> Self {
        Self { limit, ..self }
    }

    /// The most rows that a result may have.
    pub fn limit(&self) -> usize {
        self.limit.map_or(MOST_ROWS, |limit| limit.min(MOST_ROWS))
    }

    /// Whether the limit is one that a result could really pass.
    pub(crate) fn is_limited(&self) -> bool {
        self.limit() < MOST_ROWS
    }

    /// Makes the call end soon with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// How far the call has come.
    pub fn progress(&self) -> Progress {
        let (stage, total) = *self.stage.lock().unwrap_or_else(PoisonError::into_inner);
        Progress { stage, done: self.done.load(Relaxed), total }
    }

    /// Runs `work` on worker threads, while this thread calls `watch` every 50 ms. `size` is the number of
    /// entries in the input.
    pub fn supervise<T: Send>(
        &self,
        size: usize,
        work: impl FnOnce() -> Result<T> + Send,
        mut watch: impl FnMut(),
    ) -> Result<T> {
        let (sender, receiver) = mpsc::sync_channel(1);
        let outcome = self.pool(size)?.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work())));
            loop {
                match receiver.recv_timeout(WATCH_INTERVAL) {
                    Err(mpsc::RecvTimeoutError::Timeout) => watch(),
                    outcome => break outcome,
                }
            }
        });
        outcome.expect("the scope passes on a panic of the work")
    }

    /// Runs `work` where it may use rayon. Each call has its own pool, as the global one hangs after a fork.
    pub(crate) fn in_pool<T: Send>(&self, size: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        if rayon::current_thread_index().is_some() { work() } else { self.pool(size)?.install(work) }
    }

    pub(crate) fn pool(&self, size: usize) -> Result<ThreadPool> {
        let threads = self.threads.map_or(usize::from(size < SMALL_INPUT), NonZeroUsize::get);
        let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        builder.build().map_err(|error| Error::Threads(error.to_string()))
    }

    /// Fails once the call is cancelled. Workers call this every few milliseconds at least.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Fails if `rows` of `what` are past the limit. `advice` names the options that give fewer.
    pub(crate) fn admit(&self, rows: usize, what: &'static str, advice: &'static str) -> Result<()> {
        let limit = self.limit();
        if rows > limit { Err(Error::Limit { limit, what, advice }) } else { Ok(()) }
    }

    /// The most that may be held on the way to a result. A low limit on the result does not bind it.
    pub(crate) fn interim_limit(&self) -> usize {
        self.limit().max(DEFAULT_LIMIT)
    }

    /// Like `admit`, for the interim limit.
    pub(crate) fn admit_interim(&self, rows: usize, what: &'static str, advice: &'static str) -> Result<()> {
        let limit = self.interim_limit();
        if rows > limit { Err(Error::Limit { limit, what, advice }) } else { Ok(()) }
    }

    /// Starts a stage of `total` steps; 0 if that is not known.
    pub(crate) fn begin(&self, stage: &'static str, total: usize) {
        *self.stage.lock().unwrap_or_else(PoisonError::into_inner) = (stage, total as u64);
        self.done.store(0, Relaxed);
    }

    /// Notes that `steps` of the stage are done, and checks for cancellation.
    pub(crate) fn advance(&self, steps: usize) -> Result<()> {
        self.done.fetch_add(steps as u64, Relaxed);
        self.check()
    }
}
