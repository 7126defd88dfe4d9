//! A request on its way through the queue.

use std::path::Path;

use super::file::FileHasher;
use super::request::{Hashed, OnBytes, Request};
use crate::storage::{Opener, ReadError};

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
    /// Likely to be on a disk that seeks, or behind a network.
    Cold,
    Done(Result<Hashed, ReadError>),
}

impl Job {
    /// The path, if it may be looked at ahead of the job's turn.
    pub fn path(&self) -> Option<&Path> {
        // Each thread has its own files there.
        let is_of_this_thread = |path: &Path| path.has_root() && path.starts_with("/proc/thread-self");
        self.request
            .input
            .as_path()
            .filter(|path| !self.request.input.names_stdin() && !is_of_this_thread(path))
    }

    /// Hashes it now if it is a regular file under `most` bytes, and else leaves it for its turn.
    pub fn hash_early(&mut self, hasher: &FileHasher, opener: &Opener, most: u64, on_bytes: OnBytes<'_>) {
        self.stage = Stage::AtItsTurn;
        if self.path().is_some()
            && let Ok(source) = self.request.open(|input| opener.open_regular(input))
            && source.stat().len < most
        {
            self.stage = Stage::Done(hasher.answer(&self.request, source, on_bytes));
        }
    }
}
