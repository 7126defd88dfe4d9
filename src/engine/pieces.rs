//! One large file on all threads: each takes the next piece, so a disk is read front to back.

use std::fs::File;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use super::request::OnBytes;
use crate::Threads;
use crate::function::State;
use crate::sys::mapping::Window;
use crate::sys::{Buffer, ReadAt, address_space_limit, fill};

/// Below this, starting threads or mapping costs more than it saves.
pub const MIN_FILE_LEN: u64 = 2 << 20;
const MIN_PIECE_LEN: u64 = 256 << 10;
/// One huge page. It is also the most that one thread keeps resident of a mapping.
const MAX_PIECE_LEN: u64 = 2 << 20;
/// Threads wait for each other at the end of a window, so it holds many pieces for each.
const PIECES_PER_THREAD: u64 = 128;
const SCARCE_WINDOW_LEN: u64 = 32 << 20;
/// Stays in the second-level cache between the copy and the hashing.
const READ_LEN: usize = 128 << 10;

/// The part of a file that is to be hashed.
pub struct Extent<'a> {
    pub file: &'a File,
    pub start: u64,
    pub len: u64,
}

/// Hashes whole pieces from the start of the extent, always leaving its last byte, and returns
/// their length. Returns `None`, with `state` spoilt, if some part could not be read.
pub fn hash(
    state: &mut State,
    extent: &Extent<'_>,
    threads: &Threads,
    mmap: bool,
    on_bytes: OnBytes<'_>,
) -> Option<u64> {
    if extent.len < MIN_FILE_LEN || state.piece_len(MIN_PIECE_LEN).is_none() {
        return Some(0);
    }
    let thread_count = threads.count() as u64;
    let wanted = (extent.len / (16 * thread_count)).next_power_of_two().clamp(MIN_PIECE_LEN, MAX_PIECE_LEN);
    let piece_len = state.piece_len(wanted)?;
    let mmap = mmap && piece_len <= MAX_PIECE_LEN;
    let mut window_pieces = PIECES_PER_THREAD * thread_count;
    // A large mapping could leave too little room for memory.
    if mmap && (usize::BITS < 64 || address_space_limit().is_some()) {
        window_pieces = window_pieces.min(SCARCE_WINDOW_LEN / piece_len);
    }

    let mut done = 0;
    while let count @ 1.. = window_pieces.min((extent.len - 1 - done) / piece_len) {
        let map = |len| Window::map(extent.file, extent.start + done, len);
        let batch = Batch {
            state,
            extent,
            window: usize::try_from(count * piece_len).ok().filter(|_| mmap).and_then(map),
            offset: done,
            wanted,
            piece_len,
            next: AtomicUsize::new(0),
            unreported: AtomicU64::new(0),
            results: (0..count).map(|_| OnceLock::new()).collect(),
        };
        let mut report = || on_bytes(batch.unreported.swap(0, Relaxed));
        threads.all(|| batch.work(&mut report), || batch.work(&mut || {}));
        report();
        for piece in { batch }.results {
            state.join(piece.get()?);
        }
        done += count * piece_len;
    }
    Some(done)
}

/// The pieces of one window.
struct Batch<'a> {
    state: &'a State,
    extent: &'a Extent<'a>,
    window: Option<Window>,
    /// Of the first piece, from the start of the extent.
    offset: u64,
    wanted: u64,
    piece_len: u64,
    next: AtomicUsize,
    unreported: AtomicU64,
    results: Vec<OnceLock<State>>,
}

impl Batch<'_> {
    fn work(&self, after_piece: &mut dyn FnMut()) {
        let is_cached = self.window.as_ref().is_some_and(Window::seems_cached);
        let (mut buffer, mut race) = (Buffer::default(), Race::default());
        loop {
            let index = self.next.fetch_add(1, Relaxed);
            let Some(result) = self.results.get(index) else { return };
            let start = index as u64 * self.piece_len;
            let feed = |piece: &mut State| match &self.window {
                // From a disk, mapping wins, and reads between the faults would upset read-ahead.
                Some(window) if !is_cached => self.feed_mapped(piece, window, start),
                Some(window) => race.run(|way| match way {
                    Way::Mapping => self.feed_mapped(piece, window, start),
                    Way::Reading => self.feed_by_reads(piece, &mut buffer, start),
                }),
                None => self.feed_by_reads(piece, &mut buffer, start),
            };
            let Some(piece) = self.state.hash_piece(self.offset + start, self.wanted, feed) else {
                return self.next.store(self.results.len(), Relaxed);
            };
            result.get_or_init(|| piece);
            self.unreported.fetch_add(self.piece_len, Relaxed);
            after_piece();
        }
    }

    fn feed_mapped(&self, piece: &mut State, window: &Window, start: u64) -> Option<()> {
        window
            .read(start as usize..(start + self.piece_len) as usize, |bytes| piece.update(bytes))
            .then_some(())
    }

    fn feed_by_reads(&self, piece: &mut State, buffer: &mut Buffer, start: u64) -> Option<()> {
        buffer.resize(READ_LEN);
        let mut reader = ReadAt { file: self.extent.file, offset: self.extent.start + self.offset + start };
        for done in (0..self.piece_len).step_by(READ_LEN) {
            let buffer = &mut buffer[..(self.piece_len - done).min(READ_LEN as u64) as usize];
            fill(&mut reader, buffer).ok().filter(|&len| len == buffer.len())?;
            piece.update(buffer);
        }
        Some(())
    }
}

#[derive(Clone, Copy)]
enum Way {
    Mapping,
    Reading,
}

/// Finds the quicker way into the page cache by trying both. Mapping wins where the cache holds
/// the file in large pieces, and reading where it is in single pages, as after small writes.
#[derive(Default)]
struct Race {
    pieces: usize,
    best: [Option<Duration>; 2],
}

impl Race {
    const TRIALS: [Way; 4] = [Way::Mapping, Way::Reading, Way::Mapping, Way::Reading];

    fn run<T>(&mut self, feed: impl FnOnce(Way) -> T) -> T {
        let Some(&way) = Self::TRIALS.get(self.pieces) else {
            let [mapping, reading] = self.best;
            return feed(if reading < mapping { Way::Reading } else { Way::Mapping });
        };
        let start = Instant::now();
        let result = feed(way);
        let (time, best) = (start.elapsed(), &mut self.best[way as usize]);
        *best = Some(best.map_or(time, |best| best.min(time)));
        self.pieces += 1;
        result
    }
}
