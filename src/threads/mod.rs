//! Threads that start only when there is work for them, and are done without if they cannot.

pub(crate) mod ahead;
pub(crate) mod sharing;

use std::num::NonZero;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::thread::available_parallelism;

use rayon::{ThreadPool, ThreadPoolBuilder};

use self::sharing::Limits;
use crate::sys;

/// Enough requests at once to hide a network's round trip.
const WAITERS: usize = 64;

/// A limit on the threads that work at once. Clones share their threads.
#[derive(Debug, Clone, Default)]
pub struct Threads(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    requested: Option<NonZero<usize>>,
    count: OnceLock<usize>,
    pool: OnceLock<Option<ThreadPool>>,
    small_pool: OnceLock<Option<ThreadPool>>,
    file_pool: OnceLock<Option<ThreadPool>>,
    crowd: OnceLock<Option<ThreadPool>>,
    waiters: OnceLock<Option<ThreadPool>>,
}

impl Threads {
    /// At most `count` threads; more than is useful are not started. Zero, like the default,
    /// means `RAYON_NUM_THREADS` if that is set, and otherwise one for each core, and more that
    /// mostly wait, while files come from a device or a network.
    pub fn new(count: usize) -> Self {
        Self(Arc::new(Shared { requested: NonZero::new(count), ..Shared::default() }))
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

    /// How many threads work at once, if they can be started.
    pub(crate) fn count(&self) -> usize {
        // Counting the cores reads several files.
        let cores = || if self.is_one() { 1 } else { available_parallelism().map_or(1, NonZero::get) };
        *self.0.count.get_or_init(|| self.allowed(cores()))
    }

    pub(crate) fn is_one(&self) -> bool {
        self.0.requested == Some(NonZero::<usize>::MIN)
    }

    /// Whether any work so far has been worth threads.
    pub(crate) fn are_in_use(&self) -> bool {
        self.0.count.get().is_some()
    }

    /// The threads that share one task, and its open files.
    pub(crate) fn pool(&self) -> Option<&ThreadPool> {
        self.0.pool.get_or_init(|| start(self.count(), || {})).as_ref()
    }

    /// The threads that share a file of this size. Where it is of use to only a few, the rest are not started.
    pub(crate) fn pool_for(&self, len: u64) -> Option<&ThreadPool> {
        let useful = sharing::threads_for_one_file(len, self.count());
        if useful == self.count() || self.0.pool.get().is_some() {
            return self.pool();
        }
        let small_pool = self.0.small_pool.get_or_init(|| start(useful, || {})).as_ref();
        small_pool.filter(|pool| pool.current_num_threads() >= useful).or_else(|| self.pool())
    }

    /// The threads that are each given names, and open those files themselves. No open file may be passed to or from one.
    pub(crate) fn file_pool(&self) -> Option<&ThreadPool> {
        if sys::address_space_limit().is_some() {
            return self.pool();
        }
        self.0.file_pool.get_or_init(|| start(self.count(), sys::make_table_private)).as_ref()
    }

    /// Threads that hash and wait for a solid disk by turns, and so need only part of a core each.
    pub(crate) fn crowd(&self) -> Option<&ThreadPool> {
        if sys::address_space_limit().is_some() {
            return self.pool();
        }
        self.0.crowd.get_or_init(|| start(self.allowed(3 * self.count()), || {})).as_ref()
    }

    /// The threads that wait for a network.
    pub(crate) fn waiters(&self) -> Option<&ThreadPool> {
        self.0.waiters.get_or_init(|| start(self.allowed(WAITERS), || {})).as_ref()
    }

    fn allowed(&self, usual_count: usize) -> usize {
        let from_environment = || std::env::var("RAYON_NUM_THREADS").ok()?.parse().ok();
        let wanted = self.0.requested.or_else(from_environment).map_or(usual_count, NonZero::get);
        wanted.min(usual_count.max(32)).min(limits().most_threads()).max(1)
    }
}

fn start(count: usize, prepare_thread: fn()) -> Option<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(count).start_handler(move |_| prepare_thread());
    (count > 1).then(|| builder.build().ok())?
}

pub(crate) fn limits() -> Limits {
    Limits {
        open_files: sys::open_file_limit().and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX),
        address_space: sys::address_space_limit().unwrap_or(u64::MAX),
    }
}

/// Input of which several threads can each borrow a part.
pub(crate) trait Splittable: Sync {
    fn len(&self) -> u64;

    /// Shows `borrow` the bytes of `range`, in order. `None` if some could not be had.
    fn lend(&self, range: Range<u64>, borrow: &mut dyn FnMut(&[u8])) -> Option<()>;

    /// How much one thread of the current pool should take at a time: enough shares that all finish
    /// together, and at most a huge page. It is a power of two.
    fn share_len(&self) -> u64 {
        (self.len() / (16 * rayon::current_num_threads() as u64))
            .next_power_of_two()
            .clamp(128 << 10, 2 << 20)
    }
}

pub(crate) struct InMemory<'a>(pub &'a [u8]);

impl Splittable for InMemory<'_> {
    fn len(&self) -> u64 {
        self.0.len() as u64
    }

    fn lend(&self, range: Range<u64>, borrow: &mut dyn FnMut(&[u8])) -> Option<()> {
        self.0.get(range.start as usize..range.end as usize).map(borrow)
    }
}

/// A range of some larger input.
pub(crate) struct Section<'a, S>(pub &'a S, pub Range<u64>);

impl<S: Splittable> Splittable for Section<'_, S> {
    fn len(&self) -> u64 {
        self.1.end - self.1.start
    }

    fn lend(&self, range: Range<u64>, borrow: &mut dyn FnMut(&[u8])) -> Option<()> {
        self.0.lend(self.1.start + range.start..self.1.start + range.end, borrow)
    }
}

/// A hasher that a file can be fed to, by one thread or by several.
pub(crate) trait Absorb: Send {
    fn update(&mut self, input: &[u8]);

    /// The input for [`Self::update_split`] must be a multiple of this, and unless it is 1, more
    /// must follow. `None` for a hasher that is one chain.
    fn split_unit(&self) -> Option<u64>;

    /// Adds input on all the threads of the current pool. `None` if some could not be had.
    fn update_split(&mut self, input: &impl Splittable) -> Option<()>;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_starts_only_the_threads_that_it_has_use_for() {
        let threads = Threads::new(16);
        let started_for = |len: u64| threads.pool_for(len << 20).map(ThreadPool::current_num_threads);
        assert_eq!([3, 2, 4, 2].map(started_for), [6, 6, 16, 16].map(Some));
    }
}
