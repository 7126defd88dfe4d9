//! Opening inputs, so that no stream is read for two purposes.

use std::fs::File;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::error::{ReadError, Role};
use super::input::Input;
use super::source::Source;
use crate::sys::{self, Access, FileId, Folder, Kind};

/// Opens inputs, and remembers what else the process reads and writes. Clones share what they know.
#[derive(Debug, Clone, Default)]
pub struct Opener {
    in_use: Arc<Mutex<InUse>>,
    /// Whether content is read from its device, and not from the page cache.
    pub bypasses_cache: bool,
    /// Dozens of files are open at once, so each may take only a little memory.
    is_one_of_many: bool,
    /// No regular file is opened after this.
    deadline: Option<Instant>,
}

#[derive(Debug, Default)]
struct InUse {
    stdin: Option<Role>,
    streams: Vec<(FileId, Role)>,
    outputs: Vec<FileId>,
}

impl Opener {
    pub fn new(bypasses_cache: bool) -> Self {
        Self { bypasses_cache, ..Self::default() }
    }

    pub fn bypassing_cache(&self) -> Self {
        Self { bypasses_cache: true, ..self.clone() }
    }

    pub fn until(&self, deadline: Option<Instant>) -> Self {
        Self { deadline, ..self.clone() }
    }

    pub fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub fn for_many_at_once(&self) -> Self {
        Self { is_one_of_many: true, ..self.clone() }
    }

    /// Readies a source whose content is to be hashed.
    pub fn for_content(&self, mut source: Source) -> Result<Source, ReadError> {
        source.start_scan(self.bypasses_cache, self.is_one_of_many)?;
        Ok(source)
    }

    fn in_use(&self) -> MutexGuard<'_, InUse> {
        self.in_use.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Declares a file that this process writes. It may change while it is read.
    pub fn mark_output(&self, file: &File) {
        self.mark_output_id(FileId::of(file));
    }

    pub fn mark_output_id(&self, id: Option<FileId>) {
        self.in_use().outputs.extend(id);
    }

    pub fn is_output(&self, id: Option<FileId>) -> bool {
        id.is_some_and(|id| self.in_use().outputs.contains(&id))
    }

    /// Opens an input to be hashed.
    pub fn open(&self, input: &Input) -> Result<Source, ReadError> {
        self.for_content(self.open_from(&Folder::default(), input)?)
    }

    /// Opens what should be a regular file, and neither opens nor waits for a FIFO or a device.
    pub fn open_regular(&self, input: &Input) -> Result<Source, ReadError> {
        let Input::Path(path) = input else { return self.open(input) };
        if self.is_out_of_time() {
            return Err(ReadError::OutOfTime);
        }
        let here = Folder::default();
        // A folder gets the system's own error, at the first read.
        let is_harmless = |kind| matches!(kind, Kind::File | Kind::Folder);
        if !is_harmless(here.stat(path).map_err(ReadError::Open)?.kind) {
            return Err(ReadError::NotRegular);
        }
        let file = match here.open(path, Access::ReadAtOnce) {
            // A file server holds a lease on it, and will give that up.
            Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => here.open(path, Access::Read),
            opened => opened,
        };
        let source = self.source(file.map_err(ReadError::Open)?)?;
        if is_harmless(source.stat().kind) { self.for_content(source) } else { Err(ReadError::NotRegular) }
    }

    /// Opens an input for another purpose. If it is a stream, nothing else may then read it.
    pub fn claim(&self, from: &Folder, input: &Input, role: Role) -> Result<Source, ReadError> {
        let source = self.open_from(from, input)?;
        let mut in_use = self.in_use();
        if input.names_stdin() {
            in_use.stdin = Some(role);
        }
        if std::io::Seek::stream_position(&mut source.file()).is_err() {
            in_use.streams.extend(source.stat().id.map(|id| (id, role)));
        }
        Ok(source)
    }

    fn open_from(&self, from: &Folder, input: &Input) -> Result<Source, ReadError> {
        if let Some(role) = self.role_of(from, input) {
            return Err(ReadError::InUse(role));
        }
        let file = match input {
            Input::Stdin => sys::stdin().try_clone(),
            Input::Path(path) => from.open(path, Access::Read),
        };
        self.source(file.map_err(ReadError::Open)?)
    }

    fn role_of(&self, from: &Folder, input: &Input) -> Option<Role> {
        let in_use = self.in_use();
        if in_use.stdin.is_some() && input.names_stdin() {
            return in_use.stdin;
        }
        if in_use.streams.is_empty() {
            return None;
        }
        let streams = in_use.streams.clone();
        drop(in_use);
        // Looked up by name, as opening a FIFO whose writer has left would never return.
        let id = input.stat(from).ok()?.id?;
        streams.into_iter().find(|&(stream, _)| stream == id).map(|(_, role)| role)
    }

    fn source(&self, file: File) -> Result<Source, ReadError> {
        let mut source = Source::new(file)?;
        if self.is_output(source.stat().id) {
            source.mark_as_output();
        }
        Ok(source)
    }
}
