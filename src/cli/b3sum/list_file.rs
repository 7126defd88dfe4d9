//! A sum list or a list of names, read from a file or a pipe.

use std::fs::File;
use std::io::{self, Read};

use crate::sumlist::{Item, Reader};
use crate::sys::{self, Blocking};

pub enum Event {
    Item(u64, Item),
    /// The next read would wait, so finish and show what is queued first.
    Stalled,
    /// Nothing follows this.
    Failed(io::Error),
}

pub struct ListFile {
    file: Option<File>,
    pub reader: Reader,
    buffer: Vec<u8>,
    stalled: bool,
}

impl ListFile {
    pub fn new(file: File, reader: Reader) -> Self {
        Self { file: Some(file), reader, buffer: vec![0; 64 << 10], stalled: false }
    }
}

impl Iterator for ListFile {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        loop {
            if let Some((line, item)) = self.reader.next_item() {
                if let Item::Broken(_) = item {
                    self.file = None;
                }
                return Some(Event::Item(line, item));
            }
            let file = self.file.as_ref()?;
            self.stalled = !self.stalled && !sys::has_input_soon(file);
            if self.stalled {
                return Some(Event::Stalled);
            }
            match Blocking(file).read(&mut self.buffer) {
                Ok(len @ 1..) => self.reader.feed(&self.buffer[..len]),
                Ok(0) => {
                    self.file = None;
                    self.reader.finish();
                }
                Err(error) => {
                    self.file = None;
                    return Some(Event::Failed(error));
                }
            }
        }
    }
}
