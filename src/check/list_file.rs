//! A sum list or a list of names, read from a file or a pipe.

use std::io::{self, Read};

use super::verdict::Unfit;
use crate::hashes::blake3::Hasher;
use crate::storage::{ReadError, Source};
use crate::sumlist::{Entry, Item, Problem, Reader};
use crate::sys::{self, Change};

pub enum Event {
    Item(u64, Item),
    /// The next read would wait, so finish and show what is queued first.
    Stalled,
    /// Nothing follows this.
    Failed(ReadError),
}

/// What stops a mode that needs every line of a list, as an update and a diff do.
#[derive(Debug)]
pub enum Flaw {
    Unreadable(ReadError),
    Malformed(u64, Problem),
    Unfit(u64, Unfit),
}

pub struct ListFile {
    /// `None` once nothing more is to be read.
    source: Option<Source>,
    pub reader: Reader,
    buffer: Vec<u8>,
    /// All that was read, in case it must be compared with a second reading.
    seen: Box<Hasher>,
    has_stalled: bool,
    is_signed: bool,
}

impl ListFile {
    pub fn new(source: Source, reader: Reader) -> Self {
        Self {
            source: Some(source),
            reader,
            buffer: vec![0; 64 << 10],
            seen: Box::default(),
            has_stalled: false,
            is_signed: false,
        }
    }

    /// The next entry and its line, for a mode that can pass over nothing.
    pub fn next_entry(&mut self) -> Result<Option<(u64, Entry)>, Flaw> {
        while let Some(event) = self.next() {
            match event {
                Event::Item(line, Item::Entry(entry)) => return Ok(Some((line, entry))),
                Event::Item(line, Item::Malformed(problem) | Item::Broken(problem)) => {
                    return Err(Flaw::Malformed(line, problem));
                }
                Event::Item(line, Item::Foreign { algorithm, .. }) => {
                    return Err(Flaw::Unfit(line, Unfit::Foreign(algorithm)));
                }
                Event::Item(_, Item::Signed) => self.is_signed = true,
                Event::Item(line, _) => return Err(Flaw::Malformed(line, Problem::NoName)),
                Event::Failed(error) => return Err(Flaw::Unreadable(error)),
                Event::Stalled => {}
            }
        }
        Ok(None)
    }

    /// Whether [`Self::next_entry`] has met the start of a signed part.
    pub fn is_signed(&self) -> bool {
        self.is_signed
    }

    /// Gives the reader more bytes, or the end.
    fn read_on(&mut self, mut source: Source) -> Result<(), ReadError> {
        let len = source.read(&mut self.buffer)?;
        if len == 0 {
            self.expect_unchanged(&mut source)?;
            self.reader.finish();
        } else {
            self.seen.update(&self.buffer[..len]);
            self.reader.feed(&self.buffer[..len]);
            self.source = Some(source);
        }
        Ok(())
    }

    /// A list that was cut while it was read would otherwise pass for a shorter one.
    fn expect_unchanged(&self, source: &mut Source) -> Result<(), ReadError> {
        match source.change()? {
            Change::None => Ok(()),
            Change::Content => Err(ReadError::Changed),
            Change::Status => {
                let mut again = Hasher::new();
                source.start_afresh()?;
                io::copy(source, &mut again)?;
                source.expect_unchanged()?;
                if again.finalize() == self.seen.finalize() { Ok(()) } else { Err(ReadError::Changed) }
            }
        }
    }
}

impl Iterator for ListFile {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        loop {
            if let Some((line, item)) = self.reader.next_item() {
                if let Item::Broken(_) = item {
                    self.source = None;
                }
                return Some(Event::Item(line, item));
            }
            let source = self.source.as_ref()?;
            self.has_stalled =
                !self.has_stalled && !source.stat().is_seekable() && !sys::has_input_soon(source.file());
            if self.has_stalled {
                return Some(Event::Stalled);
            }
            let source = self.source.take()?;
            if let Err(error) = self.read_on(source) {
                return Some(Event::Failed(error));
            }
        }
    }
}
