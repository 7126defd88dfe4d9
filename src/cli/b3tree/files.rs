//! Open files whose errors carry their names.

use std::cell::RefCell;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use crate::sys::{self, Blocking};

use crate::cli::console::Console;

pub struct Named<'a> {
    pub name: String,
    pub file: Arc<File>,
    /// From when it was opened. Windows has none for devices.
    metadata: Option<Metadata>,
    /// The console that shows how much has been read, and that amount.
    progress: Option<(&'a RefCell<Console>, u64)>,
}

impl<'a> Named<'a> {
    pub fn new(name: impl Into<String>, file: impl Into<Arc<File>>) -> Self {
        let file = file.into();
        let named = Self { name: name.into(), metadata: file.metadata().ok(), file, progress: None };
        if !named.can_seek() {
            sys::widen_pipe(&named.file);
        }
        named
    }

    /// An unlinked file in `folder`, or in the usual place.
    pub fn temporary(folder: Option<&Path>) -> io::Result<Self> {
        let folder = folder.map_or_else(std::env::temp_dir, Path::to_owned);
        let name = format!("a temporary file under {}", folder.display());
        tempfile::tempfile_in(folder)
            .map_err(|error| with_name(&name, &error))
            .map(|file| Self::new(name, file))
    }

    pub fn show_progress_on(&mut self, console: &'a RefCell<Console>) {
        self.progress = Some((console, 0));
    }

    pub fn is_regular(&self) -> bool {
        self.metadata.as_ref().is_some_and(Metadata::is_file)
    }

    pub fn is_pipe(&self) -> bool {
        self.metadata.as_ref().is_some_and(sys::is_pipe)
    }

    pub fn can_seek(&self) -> bool {
        self.is_regular() || self.metadata.as_ref().is_some_and(sys::is_block_device)
    }

    /// The bytes from here to the end, going by the size.
    pub fn remaining(&mut self) -> Option<u64> {
        let here = self.stream_position().ok()?;
        let end = self.seek(SeekFrom::End(0)).ok()?;
        self.seek(SeekFrom::Start(here)).ok().map(|_| end.saturating_sub(here))
    }

    pub fn expect_unchanged(&self) -> io::Result<()> {
        let before = self.metadata.as_ref().filter(|before| before.is_file());
        self.named(before.map_or(Ok(()), |before| sys::expect_unchanged(&self.file, before)))
    }

    pub fn named<T>(&self, result: io::Result<T>) -> io::Result<T> {
        result.map_err(|error| with_name(&self.name, &error))
    }
}

pub fn with_name(name: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{name}: {error}"))
}

impl Read for Named<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.named(Blocking(&self.file).read(buffer))?;
        if let Some((console, done)) = &mut self.progress {
            *done += len as u64;
            console.borrow_mut().waiting(*done);
        }
        Ok(len)
    }
}

impl Write for Named<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.named(Blocking(&self.file).write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Named<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        // Some streams accept a seek and do nothing.
        self.named(if self.can_seek() {
            (&*self.file).seek(to)
        } else {
            Err(io::ErrorKind::NotSeekable.into())
        })
    }
}
