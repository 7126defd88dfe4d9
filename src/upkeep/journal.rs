//! The end of the index, where work is saved as it is done.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::time::{Duration, Instant};

use super::index::{self, Header, Item};
use super::scope::Scope;
use super::side_files::{SideFile, naming};
use crate::sys::written::sync;

const SAVE_INTERVAL: Duration = Duration::from_secs(2);

pub struct Journal {
    index: SideFile,
    pub header: Header,
    /// How much of the index was there, and sound, before this run's work.
    start: u64,
    /// Once it is open, with the header that it had, which may be of an earlier version.
    file: Option<(File, Vec<u8>)>,
    unsaved: index::Writer,
    synced_at: Instant,
    failure: Option<io::Error>,
}

impl Journal {
    pub fn new(index: SideFile, header: Header, start: u64) -> Self {
        Self {
            index,
            header,
            start,
            file: None,
            unsaved: Default::default(),
            synced_at: Instant::now(),
            failure: None,
        }
    }

    pub fn add(&mut self, item: Item<'_>) {
        self.unsaved.add(item);
        self.save_if_due();
    }

    pub fn add_at_once(&mut self, item: Item<'_>) {
        self.unsaved.add(item);
        self.failure = self.failure.take().or_else(|| self.write().err());
    }

    pub fn add_scope(&mut self, scope: &Scope) {
        scope.write(|item| self.unsaved.add(item));
    }

    /// A failure is kept for [`Self::expect_saved`].
    pub fn save_if_due(&mut self) {
        let is_due = self.synced_at.elapsed() > SAVE_INTERVAL;
        if self.failure.is_none() && (is_due || self.unsaved.is_full()) {
            self.failure = if is_due { self.sync() } else { self.write() }.err();
        }
    }

    pub fn expect_saved(&mut self) -> io::Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Makes the work so far outlast a kill.
    pub fn write(&mut self) -> io::Result<()> {
        if self.unsaved.is_empty() {
            return Ok(());
        }
        naming(&self.index.place.clone(), || {
            let (file, _) = match &mut self.file {
                Some(open) => open,
                none => none.insert(open(&self.index, &self.header, self.start)?),
            };
            file.write_all(&self.unsaved.take_block())
        })
    }

    /// Makes it outlast a crash.
    pub fn sync(&mut self) -> io::Result<()> {
        self.write()?;
        self.synced_at = Instant::now();
        naming(&self.index.place, || self.file.as_ref().map_or(Ok(()), |(file, _)| sync(file)))
    }

    /// Takes this run's work out of the index again.
    pub fn discard(self) {
        let Some((mut file, old_header)) = self.file else { return };
        let _ = match self.start {
            0 => self.index.place.folder.remove(&self.index.place.name),
            start => {
                file.set_len(start).and_then(|()| file.rewind()).and_then(|()| file.write_all(&old_header))
            }
        };
    }
}

fn open(index: &SideFile, header: &Header, start: u64) -> io::Result<(File, Vec<u8>)> {
    let (mut file, header, mut old_header) = (index.amend()?, header.to_bytes(), Vec::new());
    file.set_len(start)?;
    (&file).take(header.len() as u64).read_to_end(&mut old_header)?;
    if old_header != header {
        file.rewind()?;
        file.write_all(&header)?;
    }
    file.seek(SeekFrom::End(0))?;
    Ok((file, old_header))
}
