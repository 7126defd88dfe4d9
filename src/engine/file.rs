//! One open input from start to end, by the quickest way that its kind allows.

use std::io::{self, Read, Seek, SeekFrom, Write};

use super::pieces::{self, Extent};
use super::request::{Hashed, OnBytes};
use super::stream;
use crate::Threads;
use crate::function::{FunctionSet, Hashers};
use crate::storage::{ReadError, Source, read_consistently};
use crate::sys;

#[derive(Debug, Clone, Default)]
pub struct FileHasher {
    pub threads: Threads,
    /// Whether large files may be mapped.
    pub mmap: bool,
}

impl FileHasher {
    /// The same, but all the work is the calling thread's.
    pub(super) fn on_one_thread(&self) -> Self {
        Self { threads: Threads::new(1), ..*self }
    }

    pub fn hash(
        &self,
        mut source: Source,
        functions: &FunctionSet,
        on_bytes: OnBytes<'_>,
    ) -> Result<Hashed, ReadError> {
        read_consistently(&mut source, |source| self.read_through(source, functions, on_bytes))
    }

    /// Like [`Self::hash`], and writes exactly the bytes that are hashed to `copy`.
    pub fn hash_and_copy(
        &self,
        source: &mut Source,
        functions: &FunctionSet,
        copy: impl Write + Send,
        on_bytes: OnBytes<'_>,
    ) -> io::Result<Hashed> {
        let mut hashers = functions.start();
        let len = stream::hash(&mut hashers, Tee(&mut *source, copy), None, &self.threads, on_bytes)?;
        Ok(hashed(&hashers, source, len))
    }

    fn read_through(
        &self,
        source: &mut Source,
        functions: &FunctionSet,
        on_bytes: OnBytes<'_>,
    ) -> io::Result<Hashed> {
        let likely_len = source.likely_len();
        if let Some(len @ pieces::MIN_FILE_LEN..) = likely_len {
            let mut hashers = functions.start();
            if self.read_in_pieces(source, len, &mut hashers, on_bytes).is_some() {
                return Ok(hashed(&hashers, source, len));
            }
            // The size was a lie, or a read failed. Plain reads find the true end or the true error.
            source.expect_unchanged()?;
            source.restart()?;
        }
        let mut hashers = functions.start();
        let len = stream::hash(&mut hashers, &mut *source, likely_len, &self.threads, on_bytes)?;
        Ok(hashed(&hashers, source, len))
    }

    /// Hashes pieces where the algorithm has them, and then reads to the end of the file.
    fn read_in_pieces(
        &self,
        source: &mut Source,
        len: u64,
        hashers: &mut Hashers<'_>,
        on_bytes: OnBytes<'_>,
    ) -> Option<()> {
        let extent = Extent { file: source.file(), start: source.start(), len };
        sys::advise_sequential(extent.file);
        let done = match &mut hashers.states[..] {
            [state] => pieces::hash(state, &extent, &self.threads, self.mmap, on_bytes)?,
            _ => 0,
        };
        source.seek(SeekFrom::Start(source.start() + done)).ok()?;
        let rest = stream::hash(hashers, source, None, &self.threads, on_bytes).ok()?;
        // Pieces were hashed as not being the last.
        (rest != 0).then_some(())
    }
}

fn hashed(hashers: &Hashers<'_>, source: &Source, len: u64) -> Hashed {
    Hashed { sums: hashers.finish(), stat: *source.stat(), is_empty: len == 0 }
}

struct Tee<R, W>(R, W);

impl<R: Read, W: Write> Read for Tee<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.0.read(buffer)?;
        self.1.write_all(&buffer[..len])?;
        Ok(len)
    }
}
