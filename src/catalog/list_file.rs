//! A sum list or a list of names, read from a file or a pipe.

use std::io::{self, Read};
use std::path::Path;

use super::rules::Rules;
use crate::hashes::blake3::Hasher;
use crate::storage::{Input, Opener, ReadError, Role, Source};
use crate::sumlist::{Item, Reader};
use crate::sys::{self, Change, Folder, Kind};

pub enum Event {
    Item(u64, Item),
    /// The next read would wait, so finish and show what is queued first.
    Stalled,
    /// Nothing follows this.
    Failed(ReadError),
}

pub struct ListFile {
    /// It is read from one of these two. Both are `None` once nothing more is to be read.
    source: Option<Source>,
    held: Option<Box<dyn Read + Send>>,
    pub reader: Reader,
    buffer: Vec<u8>,
    /// All that was read, in case it must be compared with a second reading.
    seen: Box<Hasher>,
    has_stalled: bool,
}

impl ListFile {
    pub fn new(source: Source, reader: Reader) -> Self {
        Self { source: Some(source), ..Self::empty(reader) }
    }

    fn empty(reader: Reader) -> Self {
        Self {
            source: None,
            held: None,
            reader,
            buffer: vec![0; 64 << 10],
            seen: Box::default(),
            has_stalled: false,
        }
    }

    /// A list that has already been read, and that nobody else can change.
    pub fn held(bytes: Box<dyn Read + Send>, reader: Reader) -> Self {
        Self { held: Some(bytes), ..Self::empty(reader) }
    }

    /// The list at `input`, if it is a regular file and so can be read without disturbing anyone.
    pub fn again(folder: &Folder, input: &Input, reader: Reader) -> Option<Self> {
        input.stat(folder).ok().filter(|stat| stat.kind == Kind::File && !input.names_stdin())?;
        Some(Self::new(Opener::default().claim(folder, input, Role::List).ok()?, reader))
    }

    /// Whether a read can wait for someone else.
    pub fn may_stall(&self) -> bool {
        self.source.as_ref().is_some_and(|source| !source.stat().is_seekable())
    }

    pub fn items(self) -> impl Iterator<Item = Item> {
        self.filter_map(|event| if let Event::Item(_, item) = event { Some(item) } else { None })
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
                    (self.source, self.held) = (None, None);
                }
                return Some(Event::Item(line, item));
            }
            if let Some(mut held) = self.held.take() {
                match held.read(&mut self.buffer) {
                    Ok(0) => self.reader.finish(),
                    Ok(len) => {
                        self.reader.feed(&self.buffer[..len]);
                        self.held = Some(held);
                    }
                    Err(error) => return Some(Event::Failed(error.into())),
                }
                continue;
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

/// Whether the start of a file has a line that is an entry, and could not be prose.
pub fn holds_entries(file: &Path, start: &[u8]) -> bool {
    let mut reader = Rules::default().reader_for(&Input::path(file));
    reader.feed(start);
    reader.finish();
    std::iter::from_fn(|| reader.next_item()).any(|(_, item)| match item {
        Item::Entry(entry) => entry.tagged || entry.digest.len() >= 16,
        other => matches!(other, Item::Foreign { .. }),
    })
}
