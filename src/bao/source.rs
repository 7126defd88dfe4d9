//! Reading and writing at offsets, over streams that may not be able to seek.

use std::cell::RefCell;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use super::fault::Fault;
use super::layout::{HEADER_LEN, Kind, MAX_CONTENT_LEN, Subtree};
use crate::storage::{LaterRead, ReadLater, is_bad_sector, salvage};
use crate::sys::fill;

/// A stream, and how far it is from where it stood at first.
pub struct Cursor<S> {
    stream: S,
    position: u64,
    seek: Option<fn(&mut S, SeekFrom) -> io::Result<u64>>,
    read_later: Option<fn(&mut S, usize) -> Option<LaterRead>>,
}

impl<S> Cursor<S> {
    pub fn new(stream: S) -> Self {
        Self { stream, position: 0, seek: None, read_later: None }
    }

    pub fn can_seek(&self) -> bool {
        self.seek.is_some()
    }

    pub fn into_inner(self) -> S {
        self.stream
    }

    fn seek_to(&mut self, offset: u64) -> io::Result<()> {
        if offset != self.position {
            let seek = self.seek.ok_or(io::ErrorKind::NotSeekable)?;
            seek(&mut self.stream, SeekFrom::Current(offset as i64 - self.position as i64))?;
            self.position = offset;
        }
        Ok(())
    }
}

impl<S: Seek> Cursor<S> {
    pub fn seekable(stream: S) -> Self {
        Self { seek: Some(S::seek), ..Self::new(stream) }
    }

    pub fn allow_seeking(&mut self) {
        self.seek = Some(S::seek);
    }

    pub fn len(&mut self) -> io::Result<u64> {
        let here = self.stream.stream_position()?;
        let end = self.stream.seek(SeekFrom::End(0))?;
        self.stream.seek(SeekFrom::Start(here))?;
        Ok((end + self.position).saturating_sub(here))
    }
}

impl<S: ReadLater> Cursor<S> {
    /// Lets the threads that hash do the reading too, where the stream allows.
    pub fn share_reads(&mut self) {
        self.read_later = Some(S::read_later);
    }

    pub fn shared(stream: S) -> Self {
        Self { read_later: Some(S::read_later), ..Self::new(stream) }
    }
}

impl<S: Read> Read for Cursor<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.stream.read(buffer)?;
        self.position += len as u64;
        Ok(len)
    }
}

impl<S: Read> Cursor<S> {
    /// Reads as much of `buffer` as there is at `offset`. What cannot seek forward, reads forward.
    pub fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        match self.seek_to(offset) {
            _ if buffer.is_empty() => return Ok(0),
            Err(error) if error.kind() == io::ErrorKind::NotSeekable && offset > self.position => {
                let distance = offset - self.position;
                if io::copy(&mut self.take(distance), &mut io::sink())? < distance {
                    return Ok(0);
                }
            }
            // Only a false length leads past what a file system can hold.
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => return Ok(0),
            result => result?,
        }
        fill(self, buffer)
    }

    /// Like [`Self::read_at`], but may leave the read in `later`, to be done before `buffer` is used.
    pub fn read_now_or_later(
        &mut self,
        offset: u64,
        buffer: &mut [u8],
        later: &mut Option<LaterRead>,
    ) -> io::Result<usize> {
        let read_later = self.read_later.filter(|_| offset == self.position && !buffer.is_empty());
        *later = read_later.and_then(|read_later| read_later(&mut self.stream, buffer.len()));
        if later.is_none() {
            return self.read_at(offset, buffer);
        }
        self.position += buffer.len() as u64;
        Ok(buffer.len())
    }

    /// Reads now or, if there is a `later`, perhaps then. With `unreadable`, a stream that can seek goes on past
    /// its bad sectors, as [`salvage`] does.
    pub fn read_past_damage(
        &mut self,
        offset: u64,
        buffer: &mut [u8],
        later: Option<&mut Option<LaterRead>>,
        unreadable: Option<&mut Vec<Range<usize>>>,
    ) -> io::Result<usize> {
        let read = match later {
            Some(later) => self.read_now_or_later(offset, buffer, later),
            None => self.read_at(offset, buffer),
        };
        match (read, unreadable) {
            (Err(error), Some(unreadable)) if is_bad_sector(&error) && self.can_seek() => {
                salvage(offset, buffer, unreadable, |offset, part| self.read_at(offset, part))
            }
            (read, _) => read,
        }
    }

    /// Reads a tree's header.
    pub fn content_len(&mut self) -> io::Result<u64> {
        let mut header = [0; HEADER_LEN as usize];
        let read = self.read_at(0, &mut header)?;
        match u64::from_le_bytes(header) {
            _ if read < header.len() => {
                Err(Fault::TreeCutShort { tree_offset: read as u64, offset: 0 }.into())
            }
            len if len > MAX_CONTENT_LEN => Err(Fault::Length(len).into()),
            len => Ok(len),
        }
    }

    /// Reads to the end, and returns how many bytes there are from `offset` on.
    pub fn count_from(&mut self, offset: u64) -> io::Result<u64> {
        if self.read_at(offset, &mut [0])? == 0 { Ok(0) } else { Ok(1 + io::copy(self, &mut io::sink())?) }
    }
}

impl<S: Write> Cursor<S> {
    pub fn write_at(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        if !bytes.is_empty() {
            self.seek_to(offset)?;
            self.stream.write_all(bytes)?;
            self.position += bytes.len() as u64;
        }
        Ok(())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// One reader's place in a stream that others read too.
pub struct Bookmark<'a, S> {
    pub stream: &'a RefCell<S>,
    pub offset: u64,
}

impl<S: Read + Seek> Read for Bookmark<'_, S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut stream = self.stream.borrow_mut();
        stream.seek(SeekFrom::Start(self.offset))?;
        let len = stream.read(buffer)?;
        self.offset += len as u64;
        Ok(len)
    }
}

impl<S: Seek> Seek for Bookmark<'_, S> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let mut stream = self.stream.borrow_mut();
        stream.seek(SeekFrom::Start(self.offset))?;
        self.offset = stream.seek(to)?;
        Ok(self.offset)
    }
}

/// A tree to be read, and its content.
pub struct Source<T, C> {
    pub tree: Cursor<T>,
    /// `None` if the content is in with the tree.
    pub content: Option<Cursor<C>>,
    /// A slice has only the nodes that are needed, one after another.
    pub is_slice: bool,
    /// Whether what cannot be read is only damage, in a stream that can seek.
    pub passes_bad_sectors: bool,
}

impl<T: Read, C: Read> Source<T, C> {
    pub fn kind(&self) -> Kind {
        if self.content.is_some() { Kind::Outboard } else { Kind::Combined }
    }

    /// Where the subtree is in the tree's stream, given that it is the next to be read.
    pub fn offset(&self, subtree: Subtree) -> u64 {
        if self.is_slice { self.tree.position } else { subtree.offset(self.kind()) }
    }

    pub fn tree_position(&self) -> u64 {
        self.tree.position
    }
}
