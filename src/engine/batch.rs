//! A run of names on one thread: small files are read into one buffer and hashed in one call.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::ops::Range;

use super::file::{Hashed, Rules};
use super::{Function, Input};
use crate::sys::{fill, has_changed};

const MAX_SMALL_FILE: u64 = 256 << 10;
/// The buffer is hashed at this size, while it is still in the second-level cache.
const BATCH_LEN: usize = 192 << 10;
/// With a lane for each file, a batch must be several times its longest file to keep them full.
const WIDE_BATCH_LEN: usize = 2 << 20;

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
        static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    }
    BUFFER.with_borrow_mut(|buffer| {
        let mut batch = Batch {
            requests,
            buffer,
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
    buffer: &'a mut Vec<u8>,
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

impl Batch<'_> {
    fn filled(&self) -> usize {
        self.files.last().map_or(0, |file| file.content.end.next_multiple_of(64))
    }

    fn read(&mut self, rules: &Rules, input: &Input) -> Option<Stage> {
        if input.names_stdin() {
            return None;
        }
        // Opening a FIFO or a device has effects, so the kind is found out first.
        let path = input.found_at();
        let before = path.metadata().ok().filter(|before| before.is_file())?;
        if before.len() > MAX_SMALL_FILE {
            return Some(Stage::Large(before.len()));
        }
        let content = self.filled()..self.filled() + before.len() as usize;
        if self.buffer.len() <= content.end {
            self.buffer.resize(content.end + 1, 0);
        }
        let file = File::open(path).ok()?;
        // The extra byte lets the reads go on until the end of the file shows itself.
        let len = fill(&file, &mut self.buffer[content.start..=content.end]).ok()?;
        let after =
            file.metadata().ok().filter(|after| len == content.len() && !has_changed(&before, after))?;
        self.files.push(SmallFile {
            index: self.stages.len(),
            content,
            is_output: rules.is_output(&file, &after),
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
