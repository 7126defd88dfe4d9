//! Reading content that is verified before it is released.

use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::ops::Range;

use super::checker::Checker;
use super::fault::Fault;
use super::options::Options;
use super::source::{Cursor, Source};
use crate::hashes::blake3::Hash;
use crate::storage::ReadLater;

/// Reads the content of an encoding, an outboard or a slice. No unverified byte comes out, and the
/// end is reported only once the last leaf has proved the length.
///
/// After an error, reads fail until the next seek. A slice cannot seek.
pub struct Decoder<T, C = io::Empty> {
    checker: Checker<T, C>,
    /// From the next byte to where reading stops.
    wanted: Range<u64>,
    /// The end of the verified part of the checker's current stretch.
    verified: u64,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    NotStarted,
    Reading,
    /// What is verified can still be read; this comes after it.
    Faulty(Fault),
    Broken(io::ErrorKind),
    Ended,
}

impl<T: Read> Decoder<T> {
    /// Decodes a combined encoding.
    pub fn new(encoding: T, hash: Hash, options: &Options) -> Self {
        Self::from_source(
            Source { tree: Cursor::new(encoding), content: None, is_slice: false, passes_bad_sectors: false },
            hash,
            0..u64::MAX,
            options,
        )
    }

    /// Decodes the slice that was made for this range. The range is clipped to the content.
    pub fn slice(slice: T, hash: Hash, range: Range<u64>, options: &Options) -> Self {
        Self::from_source(
            Source { tree: Cursor::new(slice), content: None, is_slice: true, passes_bad_sectors: false },
            hash,
            range,
            options,
        )
    }
}

impl<T: Read, C: Read> Decoder<T, C> {
    /// Verifies content against its outboard.
    pub fn outboard(content: C, tree: T, hash: Hash, options: &Options) -> Self {
        Self::from_source(
            Source {
                tree: Cursor::new(tree),
                content: Some(Cursor::new(content)),
                is_slice: false,
                passes_bad_sectors: false,
            },
            hash,
            0..u64::MAX,
            options,
        )
    }

    fn from_source(source: Source<T, C>, hash: Hash, wanted: Range<u64>, options: &Options) -> Self {
        Self { checker: Checker::new(source, hash, options), wanted, verified: 0, state: State::NotStarted }
    }

    /// See [`Cursor::share_reads`].
    pub(crate) fn sharing_reads(mut self) -> Self
    where
        T: ReadLater,
        C: ReadLater,
    {
        self.checker.source.tree.share_reads();
        self.checker.source.content.iter_mut().for_each(Cursor::share_reads);
        self
    }

    /// Verifies the next stretch.
    fn advance(&mut self) -> io::Result<State> {
        if let State::NotStarted = self.state {
            self.checker.start(self.wanted.clone())?;
        }
        let Some(checked) = self.checker.advance()? else { return self.expect_end().map(|()| State::Ended) };
        let first_fault = checked.faults.first();
        self.verified = first_fault.map_or(checked.subtree.range().end, |(range, _)| range.start);
        Ok(first_fault.map_or(State::Reading, |&(_, fault)| State::Faulty(fault)))
    }

    fn expect_end(&mut self) -> io::Result<()> {
        let len = self.checker.claimed_len()?;
        if self.checker.source.is_slice || self.verified == len {
            self.checker.expect_tree_to_end()?;
        }
        match &mut self.checker.source.content {
            Some(content) if self.verified == len => match content.read_at(len, &mut [0])? {
                0 => Ok(()),
                _ => Err(Fault::DataAfterEnd { offset: len }.into()),
            },
            _ => Ok(()),
        }
    }
}

impl<T: Read + Seek, C: Read + Seek> Decoder<T, C> {
    /// Goes to the start of `range`, and ends the output at its end or the content's. Nothing
    /// beyond it is read. A stream whose `seek` says `NotSeekable` is read forward instead.
    pub fn set_range(&mut self, range: Range<u64>) -> io::Result<()> {
        let source = &mut self.checker.source;
        if source.is_slice {
            return Err(io::ErrorKind::NotSeekable.into());
        }
        source.tree.allow_seeking();
        source.content.iter_mut().for_each(Cursor::allow_seeking);
        (self.wanted, self.verified, self.state) = (range, 0, State::NotStarted);
        Ok(())
    }
}

impl<T: Read, C: Read> BufRead for Decoder<T, C> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.wanted.start >= self.verified.min(self.wanted.end) {
            self.state = match self.state {
                State::Ended => return Ok(&[]),
                State::Faulty(fault) => return Err(fault.into()),
                State::Broken(kind) => return Err(io::Error::new(kind, "the decoder has already failed")),
                State::NotStarted | State::Reading => self.advance().inspect_err(|error| {
                    self.state = error
                        .get_ref()
                        .and_then(|inner| inner.downcast_ref())
                        .map_or(State::Broken(error.kind()), |&fault| State::Faulty(fault));
                })?,
            };
        }
        let checked = self.checker.current().expect("something is verified");
        let place = |offset: u64| (offset - checked.subtree.start) as usize;
        Ok(&checked.content[place(self.wanted.start)..place(self.verified.min(self.wanted.end))])
    }

    fn consume(&mut self, len: usize) {
        let available = self.verified.min(self.wanted.end).saturating_sub(self.wanted.start);
        self.wanted.start += available.min(len as u64);
    }
}

impl<T: Read, C: Read> Read for Decoder<T, C> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}

/// Seeking lifts the end that [`Decoder::set_range`] set. Seeking from the end verifies the length.
impl<T: Read + Seek, C: Read + Seek> Seek for Decoder<T, C> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let here = self.wanted.start;
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(distance) => here.checked_add_signed(distance),
            SeekFrom::End(distance) => {
                self.set_range(u64::MAX..u64::MAX)?;
                let verified = self.fill_buf().map(drop);
                self.set_range(here..u64::MAX)?;
                verified?;
                self.checker.claimed_len()?.checked_add_signed(distance)
            }
        };
        let position = position
            .ok_or_else(|| io::Error::new(io::ErrorKind::InvalidInput, "seek outside the content"))?;
        self.set_range(position..u64::MAX).map(|()| position)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        Ok(self.wanted.start)
    }
}

brief_debug!(Decoder<T, C>, decoder => position: decoder.wanted.start);
