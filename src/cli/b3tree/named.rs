//! Open files whose errors carry their names.

use std::cell::RefCell;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use crate::cli::console::Console;
use crate::storage::output::OutputFile;
use crate::storage::{
    BadSector, Eviction, LaterRead, ReadError, ReadLater, Source, is_bad_sector, read_consistently,
};
use crate::sys::written::sync;
use crate::sys::{Blocking, Kind, Traffic};

pub struct Named<'a> {
    pub name: String,
    pub source: Source,
    /// Whether a flush waits for the device.
    pub is_durable: bool,
    written: Traffic,
    eviction: Option<Eviction>,
    /// The console that shows how much has been read, and that amount.
    progress: Option<(&'a RefCell<Console>, u64)>,
}

impl<'a> Named<'a> {
    pub fn new(name: impl Into<String>, source: Source) -> Self {
        Self {
            name: name.into(),
            source,
            is_durable: false,
            written: Traffic::default(),
            eviction: None,
            progress: None,
        }
    }

    /// For a file that is written too, and so cannot be read directly.
    pub fn keep_out_of_cache(&mut self) -> io::Result<()> {
        let eviction = self.source.file().try_clone().and_then(|file| Eviction::start(file.into()));
        self.eviction = Some(self.named(eviction)?);
        Ok(())
    }

    pub fn writing_to(name: &str, output: &OutputFile) -> io::Result<Self> {
        let source =
            output.file().try_clone().and_then(Source::new).map_err(|error| with_name(name, &error))?;
        Ok(Self::new(name, source))
    }

    /// An unlinked file in `folder` if that can hold one, or else in the usual place.
    pub fn temporary(folder: Option<PathBuf>) -> io::Result<Self> {
        let create = |folder: PathBuf| {
            let name = format!("a temporary file under {}", folder.display());
            let source = tempfile::tempfile_in(folder).and_then(Source::new);
            Ok(Self::new(&name, source.map_err(|error| with_name(&name, &error))?))
        };
        folder.and_then(|folder| create(folder).ok()).map_or_else(|| create(std::env::temp_dir()), Ok)
    }

    pub fn show_progress_on(&mut self, console: &'a RefCell<Console>) {
        self.progress = Some((console, 0));
    }

    fn count_read(&mut self, len: usize) {
        if let Some((console, done)) = &mut self.progress {
            *done += len as u64;
            console.borrow_mut().waiting(*done);
        }
    }

    pub fn is_regular(&self) -> bool {
        self.source.stat().kind == Kind::File
    }

    pub fn can_seek(&self) -> bool {
        self.source.stat().is_seekable()
    }

    /// Files that lie about their size are small, so a small size is not relied on.
    pub fn trusted_len(&self) -> Option<u64> {
        self.source.likely_len().filter(|&len| len > 64 << 10)
    }

    /// See [`read_consistently`].
    pub fn read_consistently<T>(&mut self, read: impl FnMut(&mut Self) -> io::Result<T>) -> io::Result<T> {
        read_consistently(self, read).map_err(|error| match error {
            ReadError::Changed => self.changed(),
            // It has the name of whichever file it came from.
            other => other.into(),
        })
    }

    pub fn changed(&self) -> io::Error {
        with_name(&self.name, &ReadError::Changed.into())
    }

    pub fn named<T>(&self, result: io::Result<T>) -> io::Result<T> {
        result.map_err(|error| with_name(&self.name, &error))
    }
}

pub fn with_name(name: &str, error: &io::Error) -> io::Error {
    let message = format!("{name}: {error}");
    if is_bad_sector(error) {
        io::Error::other(BadSector(message))
    } else {
        io::Error::new(error.kind(), message)
    }
}

impl AsMut<Source> for Named<'_> {
    fn as_mut(&mut self) -> &mut Source {
        &mut self.source
    }
}

impl Read for Named<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.source.read(buffer);
        let len = self.named(read)?;
        self.count_read(len);
        Ok(len)
    }
}

impl ReadLater for Named<'_> {
    fn read_later(&mut self, len: usize) -> Option<LaterRead> {
        let (mut read, name) = (self.source.read_later(len)?, self.name.clone());
        self.count_read(len);
        Some(Box::new(move |skipped, buffer| read(skipped, buffer).map_err(|error| with_name(&name, &error))))
    }
}

impl Write for Named<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.named(Blocking(self.source.file()).write(bytes))?;
        self.written.count(self.source.file(), len);
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.is_durable { self.named(sync(self.source.file())) } else { Ok(()) }
    }
}

impl Seek for Named<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let sought = self.source.seek(to);
        self.named(sought)
    }
}
