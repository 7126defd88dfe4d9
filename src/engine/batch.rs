//! A run of names on one thread: small files are read into one buffer and hashed in one call.

use std::cell::RefCell;
use std::ops::Range;

use super::job::{Job, Stage};
use super::request::Hashed;
use crate::storage::{LONGEST_SMALL_FILE, Medium, Skip, SmallFile, SmallFiles, Wanted};
use crate::sys::{Buffer, Stat};
use crate::threads::limits;

/// The buffer is hashed at this size, while it is still in the second-level cache.
const BATCH_LEN: usize = 192 << 10;
/// With a lane for each file, a longer batch keeps them fuller, until it leaves the cache.
const WIDE_BATCH_LEN: usize = 896 << 10;

/// Hashes the small regular files among the jobs, and returns the bytes that took. At the first
/// file that needs a slow device, the rest are left untouched, to be read in a better way.
pub fn run(jobs: &mut [Job], wanted: Wanted) -> u64 {
    thread_local! {
        /// Only the pages that are used take memory.
        static BUFFER: RefCell<Buffer> =
            RefCell::new(Buffer::new(WIDE_BATCH_LEN + LONGEST_SMALL_FILE as usize + 1));
    }
    BUFFER.with_borrow_mut(|buffer| {
        let mut batch = Batch { jobs, buffer, reader: SmallFiles::new(), files: Vec::new(), hashed: 0 };
        match batch.read_in_turn(wanted) {
            None => {}
            Some((index, Medium::Solid)) if wanted == Wanted::Cached => batch.read_with_hints(index),
            Some((index, _)) => {
                for job in &mut batch.jobs[index..] {
                    job.stage = Stage::Cold;
                }
            }
        }
        batch.hash();
        batch.hashed
    })
}

struct Batch<'a> {
    jobs: &'a mut [Job],
    buffer: &'a mut Buffer,
    reader: SmallFiles,
    /// Read, and not yet hashed. They all have the same functions.
    files: Vec<Content>,
    hashed: u64,
}

struct Content {
    job: usize,
    start: usize,
    stat: Stat,
}

impl Content {
    fn range(&self) -> Range<usize> {
        self.start..self.start + self.stat.len as usize
    }
}

impl Batch<'_> {
    /// Stops at a cold file, and returns its job and its medium.
    fn read_in_turn(&mut self, wanted: Wanted) -> Option<(usize, Medium)> {
        for index in 0..self.jobs.len() {
            if self.read_settled(index).is_none()
                && let Err(Skip::Cold(medium)) =
                    self.open(index, wanted).and_then(|file| self.read(index, file, wanted))
            {
                return Some((index, medium));
            }
        }
        None
    }

    /// Asks for as many files as may be open before it reads any. The system takes them more cheaply
    /// in a burst than one by one.
    fn read_with_hints(&mut self, first: usize) {
        let threads = rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads());
        // Half are left for the large files.
        let (burst_len, end) =
            (limits().files_for_each(2 * threads, threads).min(self.jobs.len()), self.jobs.len());
        for start in (first..end).step_by(burst_len) {
            let mut files = Vec::new();
            for index in start..end.min(start + burst_len) {
                if let Ok(file) = self.open(index, Wanted::All) {
                    file.hint();
                    files.push((index, file));
                }
            }
            for (index, file) in files {
                let _ = self.read(index, file, Wanted::All);
            }
        }
    }

    /// Whatever is skipped here or in the next has been given the stage that says what to do.
    fn open(&mut self, index: usize, wanted: Wanted) -> Result<SmallFile, Skip> {
        let job = &mut self.jobs[index];
        job.stage = Stage::AtItsTurn;
        match self.reader.open(job.path().ok_or(Skip::Other)?, wanted) {
            Err(Skip::NoSuchName) if job.request.try_respelling() => self.open(index, wanted),
            Err(Skip::Large(len)) => {
                job.stage = Stage::Large(len);
                Err(Skip::Large(len))
            }
            opened => opened,
        }
    }

    fn read(&mut self, index: usize, file: SmallFile, wanted: Wanted) -> Result<(), Skip> {
        let start = self.make_room(index);
        let stat = self.reader.read(file, &mut self.buffer[start..], wanted)?;
        self.files.push(Content { job: index, start, stat });
        Ok(())
    }

    fn read_settled(&mut self, index: usize) -> Option<()> {
        let (start, job) = (self.make_room(index), &self.jobs[index]);
        let stat =
            self.reader.read_settled(job.path()?, job.request.was_regular, &mut self.buffer[start..])?;
        self.files.push(Content { job: index, start, stat });
        Some(())
    }

    /// Returns where in the buffer the job's file goes.
    fn make_room(&mut self, index: usize) -> usize {
        if !self.has_room_for(index) {
            self.hash();
        }
        self.filled()
    }

    fn filled(&self) -> usize {
        self.files.last().map_or(0, |file| file.range().end.next_multiple_of(64))
    }

    fn has_room_for(&self, index: usize) -> bool {
        let Some(first) = self.files.first() else { return true };
        let functions = &self.jobs[index].request.functions;
        let limit = if functions.lanes() > 1 { WIDE_BATCH_LEN } else { BATCH_LEN };
        self.filled() < limit && functions.is_clone_of(&self.jobs[first.job].request.functions)
    }

    fn hash(&mut self) {
        let Some(first) = self.files.first() else { return };
        let contents: Vec<&[u8]> = self.files.iter().map(|file| &self.buffer[file.range()]).collect();
        let all_sums = self.jobs[first.job].request.functions.hash_many(&contents);
        for (file, sums) in self.files.drain(..).zip(all_sums) {
            let Content { job, stat, .. } = file;
            let (job, mut hashed) = (&mut self.jobs[job], Hashed::new(sums, stat, stat.len == 0));
            if let Some(functions) = job.request.functions_to_try_after(&hashed) {
                hashed.second_sums = functions.hash_many(&[&self.buffer[file.range()]]).remove(0);
            }
            self.hashed += stat.len;
            job.stage = Stage::Done(Ok(hashed));
        }
    }
}
