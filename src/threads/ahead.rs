//! Making the items of a long iterator on another thread, while the calling thread uses them in their order.

use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use super::Threads;

const CHUNK_LEN: usize = 256;
const CHUNK_BYTES: usize = 64 << 10;
/// A chunk that takes this long has waited for a disk. Running ahead would make its head seek between two readers.
const SLOW_CHUNK: Duration = Duration::from_millis(10);

/// How far ahead the other thread gets.
#[derive(Clone, Copy, PartialEq)]
pub enum Lead {
    /// It starts once there prove to be many items.
    Short,
    /// It starts at once, for a caller that has other work to do first.
    Long,
}

impl Lead {
    fn chunks(self) -> usize {
        match self {
            Self::Short => 4,
            Self::Long => 96,
        }
    }
}

impl Threads {
    /// Lends `consume` the same items. `weigh` gives the bytes that one holds, which bounds the memory.
    /// They must not come from a pipe, as the other thread could not be stopped while it waits for that.
    pub(crate) fn run_ahead<T: Send, R>(
        &self,
        lead: Lead,
        items: impl Iterator<Item = T> + Send,
        weigh: fn(&T) -> usize,
        consume: impl FnOnce(&mut dyn Iterator<Item = T>) -> R,
    ) -> R {
        let items = Mutex::new(items.fuse());
        let make_chunk = || Chunk::of(&mut *items.lock().unwrap_or_else(PoisonError::into_inner), weigh);
        thread::scope(|scope| {
            let helper_if =
                |is_wanted| (is_wanted && self.count() > 1).then(|| start_helper(scope, lead, &make_chunk));
            let mut from_helper = helper_if(lead == Lead::Long);
            let next_chunk = || {
                if let Some(items) = from_helper.as_ref().and_then(|chunks| chunks.recv().ok()) {
                    return Some(items);
                }
                let Chunk { items, is_worth_a_helper } = make_chunk();
                from_helper = helper_if(is_worth_a_helper);
                Some(items).filter(|items| !items.is_empty())
            };
            consume(&mut std::iter::from_fn(next_chunk).flatten())
        })
    }
}

struct Chunk<T> {
    items: Vec<T>,
    /// It filled up quickly, with items that are not too heavy to queue.
    is_worth_a_helper: bool,
}

impl<T> Chunk<T> {
    fn of(source: &mut impl Iterator<Item = T>, weigh: fn(&T) -> usize) -> Self {
        let (mut items, mut bytes, start) = (Vec::with_capacity(CHUNK_LEN), 0, Instant::now());
        for item in source {
            bytes += weigh(&item);
            items.push(item);
            if items.len().is_multiple_of(16) && start.elapsed() > SLOW_CHUNK {
                break;
            }
            if items.len() == CHUNK_LEN || bytes >= CHUNK_BYTES {
                return Self { items, is_worth_a_helper: bytes < 2 * CHUNK_BYTES };
            }
        }
        Self { items, is_worth_a_helper: false }
    }
}

/// The channel closes when the helper stops, or cannot start. The calling thread then makes the next chunk.
fn start_helper<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    lead: Lead,
    make_chunk: &'scope (impl Fn() -> Chunk<T> + Sync),
) -> Receiver<Vec<T>> {
    let (sender, chunks) = sync_channel(lead.chunks());
    let _ = thread::Builder::new().spawn_scoped(scope, move || {
        loop {
            let Chunk { items, is_worth_a_helper } = make_chunk();
            if sender.send(items).is_err() || !is_worth_a_helper {
                return;
            }
        }
    });
    chunks
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;

    #[test]
    fn the_items_keep_their_order_whoever_makes_them() {
        let caller = thread::current().id();
        for (threads, len) in [(1, 5000), (2, 0), (2, CHUNK_LEN), (2, 4 * CHUNK_LEN), (2, 50_000)] {
            let make = |number: usize| {
                if number % 9000 == 8999 {
                    thread::sleep(SLOW_CHUNK);
                }
                (number, thread::current().id())
            };
            let weigh = |&(number, _): &(usize, _)| if number % 7000 == 6999 { 1 << 20 } else { 0 };
            let items = Threads::new(threads)
                .run_ahead(Lead::Short, (0..len).map(make), weigh, |items| Vec::from_iter(items));
            assert!(items.iter().map(|item| item.0).eq(0..len));
            let has_helper = items.iter().any(|item| item.1 != caller);
            assert!(if threads == 1 { !has_helper } else { has_helper || len < 50_000 }, "{threads}, {len}");
        }
    }

    #[test]
    fn a_consumer_that_stops_early_stops_the_helper() {
        let made = AtomicUsize::new(0);
        let endless = std::iter::repeat_with(|| made.fetch_add(1, Relaxed));
        assert_eq!(
            Threads::new(2).run_ahead(Lead::Long, endless, |_| 0, |items| items.nth(1000)),
            Some(1000)
        );
        assert!(made.into_inner() <= 1000 + (Lead::Long.chunks() + 2) * CHUNK_LEN);
    }
}
