//! A run of names on one thread: small files are read into one buffer and hashed in one call.

use std::cell::RefCell;
use std::io::Read;
use std::ops::Range;

use super::request::{Hashed, Request};
use crate::storage::{FolderCache, ReadError, is_no_such_name};
use crate::sys::{Access, Buffer, Change, Kind, Stat, fill};

const MAX_SMALL_FILE: u64 = 256 << 10;
/// The buffer is hashed at this size, while it is still in the second-level cache.
const BATCH_LEN: usize = 192 << 10;
/// With a lane for each file, a longer batch keeps them fuller, until it leaves the cache.
const WIDE_BATCH_LEN: usize = 448 << 10;

/// A request on its way through the queue.
pub struct Job {
    /// Its place among all the requests.
    pub number: u64,
    pub request: Request,
    pub stage: Stage,
}

pub enum Stage {
    /// To be done when all before it is: a stream, which must not be read early, or anything
    /// that went wrong, so that one path makes every error.
    AtItsTurn,
    /// A regular file of this size, which deserves threads of its own.
    Large(u64),
    Done(Result<Hashed, ReadError>),
}

/// Hashes the small regular files among the jobs, and returns the bytes that took.
pub fn run(jobs: &mut [Job]) -> u64 {
    thread_local! {
        /// Only the pages that are used take memory.
        static BUFFER: RefCell<Buffer> =
            RefCell::new(Buffer::new(WIDE_BATCH_LEN + MAX_SMALL_FILE as usize + 1));
    }
    BUFFER.with_borrow_mut(|buffer| {
        let mut batch = Batch { buffer, folders: FolderCache::default(), files: Vec::new() };
        let mut hashed = 0;
        for index in 0..jobs.len() {
            if !batch.has_room_for(jobs, index) {
                hashed += batch.hash(jobs);
            }
            batch.read(&mut jobs[index], index);
        }
        hashed + batch.hash(jobs)
    })
}

struct Batch<'a> {
    buffer: &'a mut Buffer,
    folders: FolderCache,
    /// Read, and not yet hashed. They all have the same functions.
    files: Vec<SmallFile>,
}

struct SmallFile {
    job: usize,
    content: Range<usize>,
    stat: Stat,
}

impl Batch<'_> {
    fn filled(&self) -> usize {
        self.files.last().map_or(0, |file| file.content.end.next_multiple_of(64))
    }

    fn has_room_for(&self, jobs: &[Job], index: usize) -> bool {
        let Some(first) = self.files.first() else { return true };
        let functions = &jobs[index].request.functions;
        let limit = if functions.has_lane_per_input() { WIDE_BATCH_LEN } else { BATCH_LEN };
        self.filled() < limit && functions.is_clone_of(&jobs[first.job].request.functions)
    }

    /// Whatever is not plainly a small file that stayed the same is left for its turn.
    fn read(&mut self, job: &mut Job, index: usize) -> Option<()> {
        let start = self.filled();
        let path = job.request.operand.path().filter(|_| !job.request.operand.names_stdin())?;
        let (folder, name) = self.folders.place(path);
        // Opening a FIFO or a device has effects, so the kind is found out first.
        let before = match folder.stat(name) {
            Ok(stat) if stat.kind == Kind::File => stat,
            Err(error) if is_no_such_name(&error) => {
                return if job.request.try_respelling() { self.read(job, index) } else { None };
            }
            _ => return None,
        };
        if before.len > MAX_SMALL_FILE {
            job.stage = Stage::Large(before.len);
            return None;
        }
        let content = start..start + before.len as usize;
        let mut file = folder.open(name, Access::ReadAtOnce).ok()?;
        // Asking for a byte more shows where the file really ends. A stored file has ended if a
        // read stops short just there; any other is read until there is nothing.
        let room = &mut self.buffer[content.start..=content.end];
        let mut len = file.read(room).ok()?;
        if len != content.len() || before.stored_len == 0 {
            len += fill(&file, &mut room[len..]).ok()?;
        }
        let stat = Stat::of(&file).ok()?;
        let is_whole =
            len == content.len() && stat.id == before.id && stat.change_since(&before) == Change::None;
        is_whole.then(|| self.files.push(SmallFile { job: index, content, stat }))
    }

    fn hash(&mut self, jobs: &mut [Job]) -> u64 {
        let Some(first) = self.files.first() else { return 0 };
        let contents: Vec<&[u8]> = self.files.iter().map(|file| &self.buffer[file.content.clone()]).collect();
        let all_sums = jobs[first.job].request.functions.hash_many(&contents);
        let mut hashed = 0;
        for (SmallFile { job, stat, .. }, sums) in self.files.drain(..).zip(all_sums) {
            hashed += stat.len;
            jobs[job].stage = Stage::Done(Ok(Hashed { sums, stat, is_empty: stat.len == 0 }));
        }
        hashed
    }
}
