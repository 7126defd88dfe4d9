//! Hashing a range as the subtrees that it is made of.
//!
//! From the range's start, each subtree is as large as its offset allows, so they grow. The one in
//! which the range ends is not complete, and falls into smaller ones unless the file ends there too.

use super::ranges::{RangeError, check_range, longest_subtree_at};
use super::record::Record;
use crate::hashes::blake3::{ChainingValue, Hasher, Mode};
use crate::kernel::Backend;
use crate::threads::{Absorb, InMemory, Section, Splittable};

/// Hashes one range of a file, as it arrives in pieces.
#[derive(Clone)]
pub struct PartHasher {
    mode: Mode,
    start: u64,
    file_len: u64,
    complete: Vec<ChainingValue>,
    /// The subtree that follows those, and where it starts.
    open: Hasher,
    open_start: u64,
    has_overrun: bool,
}

impl PartHasher {
    /// A hasher for the bytes from `start` on, of a file of `file_len` bytes.
    pub fn new(start: u64, file_len: u64) -> Result<Self, RangeError> {
        Self::on_backend(start, file_len, Backend::best())
    }

    pub(crate) fn on_backend(start: u64, file_len: u64, backend: Backend) -> Result<Self, RangeError> {
        check_range(&(start..start), file_len)?;
        let mode = Mode::plain().with_backend(backend);
        let open = Hasher::for_subtree(mode.clone(), start);
        Ok(Self { mode, start, file_len, complete: Vec::new(), open, open_start: start, has_overrun: false })
    }

    /// Adds input. More than the file has left is an error, which [`Self::finalize`] returns.
    pub fn update(&mut self, mut input: &[u8]) -> &mut Self {
        while let len @ 1.. = self.make_room(input.len() as u64) {
            let taken;
            (taken, input) = input.split_at(len as usize);
            self.open.update(taken);
        }
        self
    }

    /// The same, on all the threads of rayon's current pool.
    pub fn update_rayon(&mut self, input: &[u8]) -> &mut Self {
        self.update_split(&InMemory(input)).expect("a slice has all its bytes");
        self
    }

    /// The record of the input so far, which must end at a whole chunk or at the end of the file.
    pub fn finalize(&self) -> Result<Record, RangeError> {
        let Self { start, file_len, .. } = *self;
        if self.has_overrun {
            return Err(RangeError::RunsPastEnd(file_len));
        }
        let range = start..self.position();
        check_range(&range, file_len)?;
        let mut values = self.complete.clone();
        match (start == 0, range.end == file_len) {
            (true, true) => values.push(self.open.finalize().into()),
            (false, true) => values.push(self.open.chaining_value()),
            (_, false) => values.extend(self.open.clone().into_complete_subtrees()),
        }
        Ok(Record { range, file_len, time: None, values: values.into() })
    }

    fn position(&self) -> u64 {
        self.open_start + self.open.count()
    }

    /// Returns how many of `len` more bytes belong in the open subtree, which may be a new one.
    fn make_room(&mut self, len: u64) -> u64 {
        self.has_overrun |= len > self.file_len - self.position();
        if self.has_overrun || len == 0 {
            return 0;
        }
        if self.open.count() == longest_subtree_at(self.open_start) {
            self.complete.push(self.open.chaining_value());
            self.open_start = self.position();
            self.open = Hasher::for_subtree(self.mode.clone(), self.open_start);
        }
        len.min(longest_subtree_at(self.open_start) - self.open.count())
    }
}

impl Absorb for PartHasher {
    fn update(&mut self, input: &[u8]) {
        Self::update(self, input);
    }

    fn split_unit(&self) -> Option<u64> {
        Some(1)
    }

    fn update_split(&mut self, input: &impl Splittable) -> Option<()> {
        let mut done = 0;
        while let len @ 1.. = self.make_room(input.len() - done) {
            self.open.update_split(&Section(input, done..done + len))?;
            done += len;
        }
        Some(())
    }
}

hasher_traits!(PartHasher);
