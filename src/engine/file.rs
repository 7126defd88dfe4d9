//! One input from start to end, by the quickest way that its kind allows.

use std::fs::{File, Metadata};
use std::io::{self, Seek, SeekFrom};

use super::pieces::{self, Extent};
use super::state::State;
use super::{Function, Input, OnBytes, Sum, stream};
use crate::Threads;
use crate::sys::{self, Blocking, FileId};

/// What holds for all inputs.
#[derive(Clone, Default)]
pub struct Rules {
    pub mmap: bool,
    /// Files that this process writes, and so expects to change.
    pub outputs: Vec<FileId>,
    /// Why standard input may not be hashed, if it may not.
    pub stdin_reserved: Option<&'static str>,
    pub reserved_streams: Vec<(FileId, &'static str)>,
}

pub struct Hashed {
    pub sum: Sum,
    pub is_output: bool,
}

impl Rules {
    pub fn is_output(&self, id: Option<FileId>) -> bool {
        id.is_some_and(|id| self.outputs.contains(&id))
    }

    /// Opens the input, unless something else is reading the same stream. `None` is standard input.
    pub fn open(&self, input: &Input) -> io::Result<Option<File>> {
        let reason = self.stdin_reserved.filter(|_| input.names_stdin()).or_else(|| {
            // Looked up by name, as opening a FIFO whose writer has left would never return.
            let id =
                || if input.is_stdin() { FileId::of(sys::stdin()) } else { FileId::at(input.found_at()) };
            self.reserved_streams
                .iter()
                .find(|(reserved, _)| Some(*reserved) == id())
                .map(|&(_, reason)| reason)
        });
        match reason {
            Some(reason) => Err(io::Error::other(reason)),
            None if input.is_stdin() => Ok(None),
            None => File::open(input.found_at()).map(Some),
        }
    }

    /// Hashes an input. Without `threads`, all the work is the calling thread's.
    pub fn hash(
        &self,
        function: &Function,
        input: &Input,
        threads: Option<&Threads>,
        on_bytes: OnBytes<'_>,
    ) -> io::Result<Hashed> {
        let opened = self.open(input)?;
        let file = opened.as_ref().unwrap_or_else(|| sys::stdin());
        // Windows has no metadata for devices such as NUL.
        let before = file.metadata().ok();
        let is_output = before
            .as_ref()
            .is_some_and(|before| before.is_file() && self.is_output(FileId::with_metadata(file, before)));
        let watched = before.as_ref().filter(|before| before.is_file() && !is_output);
        let unchanged = || match watched {
            Some(before) => sys::expect_unchanged(file, before),
            None => Ok(()),
        };

        let mut state = function.start();
        if let Some(threads) = threads
            && let Some(extent) = before.as_ref().and_then(|before| large_extent(file, before))
        {
            if self.hash_extent(&mut state, &extent, threads, on_bytes).is_none() {
                // The size was a lie, or a read failed. Plain reads find the true end or the true error.
                unchanged()?;
                state = function.start();
                { file }.seek(SeekFrom::Start(extent.start))?;
                stream::hash(&mut state, Blocking(file), None, Some(threads), on_bytes)?;
            }
        } else {
            let likely_len = before.as_ref().filter(|before| before.is_file()).map(Metadata::len);
            if likely_len.is_none() {
                sys::widen_pipe(file);
            }
            stream::hash(&mut state, Blocking(file), likely_len, threads, on_bytes)?;
        }
        unchanged()?;
        Ok(Hashed { sum: function.finish(&state), is_output })
    }

    /// Hashes pieces where the algorithm has them, and then reads to the end of the file.
    fn hash_extent(
        &self,
        state: &mut State,
        extent: &Extent<'_>,
        threads: &Threads,
        on_bytes: OnBytes<'_>,
    ) -> Option<()> {
        sys::advise_sequential(extent.file);
        let done = pieces::hash(state, extent, threads, self.mmap, on_bytes)?;
        { extent.file }.seek(SeekFrom::Start(extent.start + done)).ok()?;
        let rest = stream::hash(state, Blocking(extent.file), None, Some(threads), on_bytes).ok()?;
        // Pieces were hashed as not being the last.
        (rest != 0).then_some(())
    }
}

/// What is left of a large file or a block device, going by its size.
fn large_extent<'a>(mut file: &'a File, metadata: &Metadata) -> Option<Extent<'a>> {
    let is_device = sys::is_block_device(metadata);
    if !(is_device || metadata.is_file() && metadata.len() >= pieces::MIN_FILE_LEN) {
        return None;
    }
    let start = file.stream_position().ok()?;
    let end = if is_device { file.seek(SeekFrom::End(0)).ok()? } else { metadata.len() };
    Some(Extent { file, start, len: end.saturating_sub(start) })
}
