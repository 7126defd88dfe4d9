//! Large files side by side, for the hashes that cannot split one: each lane reads its own file, a piece at a time.
//!
//! The files wait in one queue. A worker takes its share of them, moves them on for a moment, and puts back those
//! that have not ended. So a thread that runs out of files soon gets some of another's.

#[cfg(all(test, feature = "other-algorithms"))]
mod tests;

use std::collections::VecDeque;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::file::{Begun, FileHasher};
use super::job::{Job, Stage};
use super::request::OnBytes;
use crate::function::Hashers;
use crate::storage::{Opener, Source};
use crate::sys::{Buffer, fill};
use crate::threads::{Threads, limits};

/// A piece of every file in a group stays in the second-level cache.
const PIECES_LEN: usize = 512 << 10;
const LONGEST_PIECE_LEN: usize = 64 << 10;
/// Pieces lie this much further apart, or the same place in each would want the same set of the first-level cache.
const STAGGER: usize = 192;
/// A group goes back to the queue after this many pieces of each file.
const PIECES_IN_A_STINT: usize = 8;
/// A file that is read past the cache has a buffer of its own.
const MOST_UNCACHED_LANES: usize = 16;
/// A run that is cut short loses the work on the files that it has begun, so a group holds no more than this.
const LONGEST_GROUP_LEN: u64 = 16 << 30;

/// A file on its way through the lanes.
struct Lane {
    job: Job,
    /// Its size when it was queued.
    len: u64,
    /// Once it is open.
    reading: Option<(Source, io::Result<Begun>)>,
    /// Its device would have to seek between the lanes.
    wants_to_be_alone: bool,
}

#[derive(Default)]
struct Queue {
    /// Those that have been begun come first.
    waiting: VecDeque<Lane>,
    /// These two also count the files that workers hold.
    files: usize,
    bytes: u64,
    workers: usize,
    most_workers: usize,
}

pub struct Lanes {
    queue: Mutex<Queue>,
    /// For a file that is left alone.
    hasher: FileHasher,
    opener: Opener,
}

impl Lanes {
    pub fn new(mmap: bool, opener: Opener) -> Self {
        Self { queue: Mutex::default(), hasher: FileHasher { threads: Threads::new(1), mmap }, opener }
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues files, each with its size, for at most so many workers.
    pub fn add(&self, files: Vec<(Job, u64)>, most_workers: usize) {
        let mut queue = self.queue();
        queue.most_workers = most_workers;
        for (job, len) in files {
            queue.files += 1;
            queue.bytes = queue.bytes.saturating_add(len);
            queue.waiting.push_back(Lane { job, len, reading: None, wants_to_be_alone: false });
        }
    }

    /// Whether there is work and room for one more worker, who must then [`Self::work`].
    pub fn hire(&self) -> bool {
        let mut queue = self.queue();
        let is_wanted = !queue.waiting.is_empty() && queue.workers < queue.most_workers;
        queue.workers += usize::from(is_wanted);
        is_wanted
    }

    /// Works until nothing waits, or until `hand_back` returns false. That is given each job as it
    /// ends. `share_out` is called when files are left that another worker could take.
    pub fn work(&self, on_bytes: OnBytes<'_>, share_out: impl Fn(), mut hand_back: impl FnMut(Job) -> bool) {
        let mut buffer = Buffer::new(PIECES_LEN + PIECES_LEN / 64);
        let workers = self.queue().most_workers;
        let descriptors = limits().files_for_each(workers, workers);
        // A file that is read past the cache has two handles.
        let most_open = if self.opener.bypasses_cache {
            (descriptors / 2).clamp(1, MOST_UNCACHED_LANES)
        } else {
            descriptors
        };
        let mut is_wanted = true;
        loop {
            let mut queue = self.queue();
            if !is_wanted || queue.waiting.is_empty() {
                queue.workers -= 1;
                return;
            }
            let mut group = queue.take_group(most_open);
            drop(queue);
            share_out();
            group.iter_mut().for_each(|lane| lane.open(&self.opener));
            if group.len() > 1 {
                advance(&mut group, &mut buffer, on_bytes);
                let going: Vec<_> = group.extract_if(.., |lane| lane.is_going()).collect();
                let mut queue = self.queue();
                going.into_iter().rev().for_each(|lane| queue.waiting.push_front(lane));
            }
            for Lane { mut job, len, reading, .. } in group {
                job.stage = reading.map_or(Stage::AtItsTurn, |(source, begun)| {
                    Stage::Done(self.hasher.answer_after(&job.request, source, Some(begun), on_bytes))
                });
                self.queue().forget(len);
                is_wanted &= hand_back(job);
            }
        }
    }
}

impl Queue {
    /// The oldest files, as many as are one worker's share. A group of one is for the fastest code for one file.
    fn take_group(&mut self, most_open: usize) -> Vec<Lane> {
        let lanes = self.waiting[0].job.request.functions.lanes();
        let share = self.files.div_ceil(self.most_workers).min(lanes).min(most_open).min(self.waiting.len());
        let wants_to_be_alone = |lane: &Lane| lane.wants_to_be_alone || self.would_straggle(lane.len);
        // Older files never wait for such a one, which the next worker finds at the front.
        let share = self.waiting.range(..share).position(wants_to_be_alone).unwrap_or(share);
        let mut room = LONGEST_GROUP_LEN;
        let fitting =
            self.waiting.range(..share).map_while(|lane| room.checked_sub(lane.len).map(|left| room = left));
        self.waiting.drain(..fitting.count().max(1)).collect()
    }

    /// One lane is slower than a thread to itself, which matters for a file that would be the last to end.
    fn would_straggle(&self, len: u64) -> bool {
        let mean_of_others = self.bytes.saturating_sub(len) / (self.files as u64 - 1).max(1);
        len / 2 > mean_of_others && len > self.bytes / (2 * self.most_workers as u64)
    }

    fn forget(&mut self, len: u64) {
        self.files -= 1;
        self.bytes = self.bytes.saturating_sub(len);
    }
}

impl Lane {
    /// A file that cannot be opened is left for its turn, which makes the error.
    fn open(&mut self, opener: &Opener) {
        if self.reading.is_none() {
            let begun = Begun { hashers: self.job.request.functions.start(), len: 0, is_whole: false };
            self.reading = self
                .job
                .request
                .open(|input| opener.open_regular(input))
                .ok()
                .map(|source| (source, Ok(begun)));
        }
    }

    /// A file that has outgrown its size leaves the lanes, as it might never end.
    fn is_going(&self) -> bool {
        matches!(&self.reading, Some((_, Ok(begun))) if !begun.is_whole && begun.len <= self.len)
    }

    /// Reads the next piece, which the hashers must then be given.
    fn read<'a>(&'a mut self, room: &'a mut [u8]) -> Option<(&'a mut Hashers, &'a [u8])> {
        let (source, begun) = self.reading.as_mut()?;
        let len = fill(&mut *source, room).map_err(|error| *begun = Err(error)).ok()?;
        self.wants_to_be_alone = source.may_need_seeks();
        let begun = begun.as_mut().ok()?;
        (begun.len, begun.is_whole) = (begun.len + len as u64, len < room.len());
        Some((&mut begun.hashers, &room[..len]))
    }
}

/// Moves all the files on, until one of them should leave the group, or the stint is over.
fn advance(group: &mut [Lane], buffer: &mut [u8], on_bytes: OnBytes<'_>) {
    let piece_len = (PIECES_LEN / group.len().next_power_of_two()).min(LONGEST_PIECE_LEN);
    for _ in 0..PIECES_IN_A_STINT {
        let rooms = buffer.chunks_mut(piece_len + STAGGER).map(|room| &mut room[..piece_len]);
        let pieces: Vec<_> = group.iter_mut().zip(rooms).filter_map(|(lane, room)| lane.read(room)).collect();
        let len: usize = pieces.iter().map(|(_, piece)| piece.len()).sum();
        Hashers::update_together(pieces);
        on_bytes(len as u64);
        if group.iter().any(|lane| !lane.is_going() || lane.wants_to_be_alone) {
            return;
        }
    }
}
