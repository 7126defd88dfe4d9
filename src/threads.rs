//! Threads that start only when there is work for them, and are done without if they cannot.

use std::num::NonZero;
use std::sync::{Arc, OnceLock};
use std::thread::available_parallelism;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::sys;

/// Descriptors left for the standard handles, a list, an output and a folder being walked.
const RESERVED_DESCRIPTORS: u64 = 10;
/// The C library reserves up to 128 MiB for a thread's heap. Under a limit, that starves the rest.
const ADDRESS_SPACE_PER_THREAD: u64 = 192 << 20;

/// A limit on the threads that work at once. Clones share their threads.
#[derive(Debug, Clone, Default)]
pub struct Threads(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    requested: Option<NonZero<usize>>,
    pool: OnceLock<Option<ThreadPool>>,
}

impl Threads {
    /// At most `count` threads; more than is useful are not started. Zero, like the default,
    /// means `RAYON_NUM_THREADS` if that is set, and otherwise one for each core.
    pub fn new(count: usize) -> Self {
        Self(Arc::new(Shared { requested: NonZero::new(count), pool: OnceLock::new() }))
    }

    /// Runs `here` on the calling thread and `elsewhere` on another, or else one after the other.
    pub fn join<A, B: Send>(&self, here: impl FnOnce() -> A, elsewhere: impl FnOnce() -> B + Send) -> (A, B) {
        let Some(pool) = self.pool() else { return (here(), elsewhere()) };
        let mut second = None;
        let first = pool.in_place_scope(|scope| {
            scope.spawn(|_| second = Some(elsewhere()));
            here()
        });
        (first, second.expect("a scope waits for what it spawned"))
    }

    /// Runs `here` on the calling thread, and `elsewhere` once for each of the other threads.
    pub(crate) fn all(&self, here: impl FnOnce(), elsewhere: impl Fn() + Sync) {
        let Some(pool) = self.pool() else { return here() };
        pool.in_place_scope(|scope| {
            for _ in 1..pool.current_num_threads() {
                scope.spawn(|_| elsewhere());
            }
            here();
        });
    }

    /// How many threads work at once. Asking starts them.
    pub(crate) fn count(&self) -> usize {
        self.pool().map_or(1, ThreadPool::current_num_threads)
    }

    pub(crate) fn started(&self) -> bool {
        self.0.pool.get().is_some()
    }

    pub(crate) fn pool(&self) -> Option<&ThreadPool> {
        let start = || match self.useful_count() {
            0 | 1 => None,
            count => ThreadPoolBuilder::new().num_threads(count).build().ok(),
        };
        self.0.pool.get_or_init(start).as_ref()
    }

    fn useful_count(&self) -> usize {
        let cores = available_parallelism().map_or(1, NonZero::get);
        let from_environment = || std::env::var("RAYON_NUM_THREADS").ok()?.parse().ok();
        let wanted = self.0.requested.or_else(from_environment).map_or(cores, NonZero::get);
        // Threads beyond the cores only hide a slow file system's latency; each holds a file and a folder open.
        let descriptors =
            sys::open_file_limit().map_or(u64::MAX, |limit| limit.saturating_sub(RESERVED_DESCRIPTORS) / 2);
        let memory = sys::address_space_limit().map_or(u64::MAX, |limit| limit / ADDRESS_SPACE_PER_THREAD);
        (wanted.min(cores.max(32)) as u64).min(descriptors).min(memory) as usize
    }
}
