//! A run of names on one thread: small files are read into one buffer and hashed in one call.

use std::cell::RefCell;
use std::io::{self, Read};
use std::ops::Range;

use super::file::{Hashed, Rules};
use super::{Function, Input};
use crate::sys::{Buffer, Facts, Nearby, fill};

const MAX_SMALL_FILE: u64 = 256 << 10;
/// The buffer is hashed at this size, while it is still in the second-level cache.
const BATCH_LEN: usize = 192 << 10;
/// With a lane for each file, a longer batch keeps them fuller, until it leaves the cache.
const WIDE_BATCH_LEN: usize = 448 << 10;

pub struct Request {
    pub input: Input,
    pub function: Function,
}

/// How far a request has come.
pub enum Stage {
    Done(io::Result<Hashed>),
    /// A regular file of this size, which deserves threads of its own.
    Large(u64),
    /// On a thread of its own.
    Running,
    /// To be done when all before it is: a stream, which must not be read early, or anything
    /// that went wrong, so that one path makes every error.
    AtItsTurn,
}

/// Hashes the small regular files among the requests. Also returns the bytes that took.
pub fn run(rules: &Rules, requests: &[Request]) -> (Vec<Stage>, u64) {
    thread_local! {
        /// Only the pages that are used take memory.
        static BUFFER: RefCell<Buffer> =
            RefCell::new(Buffer::new(WIDE_BATCH_LEN + MAX_SMALL_FILE as usize + 1));
    }
    BUFFER.with_borrow_mut(|buffer| {
        let mut batch = Batch {
            requests,
            buffer,
            nearby: Nearby::default(),
            files: Vec::new(),
            stages: Vec::with_capacity(requests.len()),
            hashed: 0,
        };

        for request in requests {
            let limit = if request.function.has_lane_per_input() { WIDE_BATCH_LEN } else { BATCH_LEN };
            let same_function = batch
                .files
                .first()
                .is_none_or(|first| requests[first.index].function.is_clone_of(&request.function));
            if batch.filled() >= limit || !same_function {
                batch.hash();
            }
            let stage = batch.read(rules, &request.input).unwrap_or(Stage::AtItsTurn);
            batch.stages.push(stage);
        }
        batch.hash();
        (batch.stages, batch.hashed)
    })
}

struct Batch<'a> {
    requests: &'a [Request],
    buffer: &'a mut Buffer,
    nearby: Nearby<'a>,
    /// Read, and not yet hashed. They all have one function.
    files: Vec<SmallFile>,
    stages: Vec<Stage>,
    hashed: u64,
}

struct SmallFile {
    index: usize,
    content: Range<usize>,
    is_output: bool,
}

impl<'a> Batch<'a> {
    fn filled(&self) -> usize {
        self.files.last().map_or(0, |file| file.content.end.next_multiple_of(64))
    }

    fn read(&mut self, rules: &Rules, input: &'a Input) -> Option<Stage> {
        if input.names_stdin() {
            return None;
        }
        // Opening a FIFO or a device has effects, so the kind is found out first.
        let before = self.nearby.look_at(input.found_at())?;
        if before.len > MAX_SMALL_FILE {
            return Some(Stage::Large(before.len));
        }
        let content = self.filled()..self.filled() + before.len as usize;
        let mut file = self.nearby.open()?;
        // Asking for a byte more shows where the file really ends. A stored file has ended if a
        // read stops short just there; any other is read until there is nothing.
        let room = &mut self.buffer[content.start..=content.end];
        let mut len = file.read(room).ok()?;
        if len != content.len() || !before.is_stored {
            len += fill(&file, &mut room[len..]).ok()?;
        }
        let after =
            Facts::of(&file).filter(|after| len == content.len() && after.is_unchanged_since(&before))?;
        self.files.push(SmallFile {
            index: self.stages.len(),
            content,
            is_output: rules.is_output(after.id),
        });
        Some(Stage::Running)
    }

    fn hash(&mut self) {
        let Some(first) = self.files.first() else { return };
        let contents: Vec<&[u8]> = self.files.iter().map(|file| &self.buffer[file.content.clone()]).collect();
        let sums = self.requests[first.index].function.hash_many(&contents);
        for (file, sum) in self.files.drain(..).zip(sums) {
            self.hashed += file.content.len() as u64;
            self.stages[file.index] = Stage::Done(Ok(Hashed { sum, is_output: file.is_output }));
        }
    }
}
