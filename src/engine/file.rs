//! One open input from start to end, by the quickest way that its kind allows.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use super::request::{Hashed, OnBytes, Request};
use super::stream;
use crate::function::{FunctionSet, Hashers};
use crate::storage::{Race, ReadError, Source, View, read_consistently};
use crate::sys::{Change, address_space_limit};
use crate::threads::{Absorb, Splittable, Threads};

/// Below this, mapping a file costs more than it saves.
const WORTH_MAPPING_LEN: u64 = 1 << 20;
/// Below this, so does starting threads.
const WORTH_THREADS_LEN: u64 = 2 << 20;
/// Threads wait for each other at the end of a stretch, so it is long.
const STRETCH_LEN_PER_THREAD: u64 = 256 << 20;
/// Where addresses are scarce, a large mapping could leave too little room for memory.
const SCARCE_STRETCH_LEN: u64 = 32 << 20;
/// The result of each unit is held until the end of its stretch.
const MOST_UNITS: u64 = 512;

/// Hashers that have had the first `len` bytes of a source, or all of it.
pub struct Begun {
    pub hashers: Hashers,
    pub len: u64,
    pub is_whole: bool,
}

#[derive(Debug, Clone, Default)]
pub struct FileHasher {
    pub threads: Threads,
    /// Whether large files may be mapped.
    pub mmap: bool,
}

impl FileHasher {
    pub fn hash(
        &self,
        mut source: Source,
        functions: &FunctionSet,
        on_bytes: OnBytes<'_>,
    ) -> Result<Hashed, ReadError> {
        let (hashers, len) = self.absorb(&mut source, &|| functions.start(), on_bytes)?;
        Ok(hashed(&hashers, &source, len))
    }

    pub fn answer(
        &self,
        request: &Request,
        source: Source,
        on_bytes: OnBytes<'_>,
    ) -> Result<Hashed, ReadError> {
        self.answer_after(request, source, None, on_bytes)
    }

    /// The same, where the source may have been read in part, or have failed.
    pub(super) fn answer_after(
        &self,
        request: &Request,
        mut source: Source,
        mut begun: Option<io::Result<Begun>>,
        on_bytes: OnBytes<'_>,
    ) -> Result<Hashed, ReadError> {
        let mut was_read = false;
        request.answer(source.stat().is_seekable(), |functions| {
            if std::mem::replace(&mut was_read, true) {
                source.start_afresh()?;
            }
            let start = &|| functions.start();
            let (hashers, len) =
                read_consistently(&mut source, |source| match begun.take().transpose()? {
                    Some(Begun { hashers, len, is_whole: true }) => Ok((hashers, len)),
                    Some(Begun { hashers, len, .. }) => {
                        self.read_through(source, (hashers, len), start, on_bytes)
                    }
                    None => self.read_through(source, (start(), 0), start, on_bytes),
                })?;
            Ok(hashed(&hashers, &source, len))
        })
    }

    /// Returns a hasher from `start` that has had all of the source, and how many bytes that was.
    pub(crate) fn absorb<A: Absorb>(
        &self,
        source: &mut Source,
        start: &dyn Fn() -> A,
        on_bytes: OnBytes<'_>,
    ) -> Result<(A, u64), ReadError> {
        read_consistently(source, |source| self.read_through(source, (start(), 0), start, on_bytes))
    }

    /// Like [`Self::hash`], and writes exactly the bytes that are hashed to `copy`. It does not
    /// look for a change: unless the digest is an expected one, call [`Source::expect_unchanged`] next.
    pub fn hash_and_copy(
        &self,
        source: &mut Source,
        functions: &FunctionSet,
        copy: impl Write + Send,
        on_bytes: OnBytes<'_>,
    ) -> io::Result<Hashed> {
        let mut hashers = functions.start();
        let likely_len = source.likely_len();
        let len = stream::hash(&mut hashers, Tee(&mut *source, copy), likely_len, &self.threads, on_bytes)?;
        Ok(hashed(&hashers, source, len))
    }

    /// Goes on with hashers that have had the first `done` bytes.
    fn read_through<A: Absorb>(
        &self,
        source: &mut Source,
        (mut hashers, mut done): (A, u64),
        start: &dyn Fn() -> A,
        on_bytes: OnBytes<'_>,
    ) -> io::Result<(A, u64)> {
        let likely_len = source.likely_len();
        // A function that is one chain is better served by a second thread that reads for it.
        let suits_stretches = self.threads.is_one() || hashers.split_unit().is_some();
        if let Some(len) = likely_len.filter(|&len| suits_stretches && len >= done + WORTH_MAPPING_LEN) {
            if let Some(len) = self.read_in_stretches(source, done..len, &mut hashers, on_bytes) {
                return Ok((hashers, len));
            }
            // The size was a lie, or a read failed. Plain reads find the true end or the true error.
            source.expect_unchanged()?;
            source.restart()?;
            (hashers, done) = (start(), 0);
        }
        let len = stream::hash(&mut hashers, &mut *source, likely_len, &self.threads, on_bytes)?;
        Ok((hashers, done + len))
    }

    /// Returns the true length. `None` leaves the hashers spoilt.
    fn read_in_stretches(
        &self,
        source: &mut Source,
        Range { start: done, end: len }: Range<u64>,
        hashers: &mut impl Absorb,
        on_bytes: OnBytes<'_>,
    ) -> Option<u64> {
        let pool = if len < WORTH_THREADS_LEN { None } else { self.threads.pool_for(len) };
        let stretch_len = match pool {
            _ if usize::BITS < 64 || address_space_limit().is_some() => SCARCE_STRETCH_LEN,
            Some(pool) => STRETCH_LEN_PER_THREAD * pool.current_num_threads() as u64,
            None => STRETCH_LEN_PER_THREAD,
        };
        // A function that splits only in whole units takes them not to be the input's last bytes.
        let unit = pool.and_then(|_| hashers.split_unit()).unwrap_or(1);
        let stretch_len = if unit == 1 { stretch_len } else { stretch_len.min(MOST_UNITS * unit) };
        let split_len = if unit == 1 { len } else { (len - 1) / unit * unit };
        let (mut offset, end, race) = (source.start() + done, source.start() + split_len, Race::default());
        while offset < end {
            let wanted = offset..end.min(offset + unit.max(stretch_len / unit * unit));
            let Some(stretch) = source.prepare(wanted, unit, self.mmap) else { break };
            let view = View::new(
                source.file(),
                stretch,
                &race,
                pool.map_or(1, |pool| pool.current_num_threads() as u64),
            );
            match pool {
                Some(pool) => pool.install(|| hashers.update_split(&view))?,
                None => view.lend(0..view.len(), &mut |bytes| hashers.update(bytes))?,
            }
            offset += view.len();
            on_bytes(view.len());
            // There is no use in going on through a file that has changed.
            if offset < end && source.change().ok()? == Change::Content {
                return None;
            }
        }
        source.seek(SeekFrom::Start(offset)).ok()?;
        let done = offset - source.start();
        let rest = stream::hash(hashers, source, Some(len - done), &self.threads, on_bytes).ok()?;
        (rest != 0 || unit == 1).then_some(done + rest)
    }
}

fn hashed(hashers: &Hashers, source: &Source, len: u64) -> Hashed {
    Hashed::new(hashers.finish(), *source.stat(), len == 0)
}

struct Tee<R, W>(R, W);

impl<R: Read, W: Write> Read for Tee<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.0.read(buffer)?;
        self.1.write_all(&buffer[..len])?;
        Ok(len)
    }
}
