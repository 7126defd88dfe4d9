//! The three files of a list that is kept up to date, and the order in which they are written.
//!
//! Work is added to the index as it is done. To finish, the history gets the old lines, then the list
//! is replaced, and then the index. Each is on the disk before the next is touched, so that after a
//! crash at any point, every digest is in the list or its history, and the index tells no lie.

use std::fs::{File, TryLockError};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail, ensure};

use crate::storage::Source;
use crate::storage::output::{Place, replace};
use crate::sys::written::sync;
use crate::sys::{Access, Change, FileId, Kind, ReadAt, Stat};
use crate::upkeep::index::{self, Header, Item};
use crate::upkeep::{HISTORY_COMMENT, side_paths};

const SAVE_INTERVAL: Duration = Duration::from_secs(2);

pub struct Files {
    list: Place,
    index: Place,
    history: Place,
    /// How the list stood when it was read or last written.
    list_stat: Option<Stat>,
    /// The history is never replaced, so the lock is on that. A dry run makes none if there is none.
    locked_history: Option<File>,
    pub is_dry_run: bool,
    journal: Option<Journal>,
}

/// The end of the index, where work is saved.
struct Journal {
    header: Header,
    /// How much of the index was there, and sound, before this run's work.
    start: u64,
    file: Option<File>,
    unsaved: index::Writer,
    saved_at: Instant,
    failure: Option<io::Error>,
}

impl Files {
    pub fn lock(list: &Path, is_dry_run: bool) -> Result<Self> {
        let place = |path: &Path| {
            let place =
                Place::of(path)?.filter(|place| place.stat().map_or(true, |old| old.kind == Kind::File));
            place.with_context(|| {
                format!("{} is no regular file, so it cannot be replaced by a rename", path.display())
            })
        };
        let [index, history] = side_paths(list);
        let (list, index, history) = (place(list)?, place(&index)?, place(&history)?);
        let locked_history = lock(&history, is_dry_run)?;
        Ok(Self { list, index, history, list_stat: None, locked_history, is_dry_run, journal: None })
    }

    pub fn open_list(&mut self) -> Result<Option<Source>> {
        let source = open_if_there(&self.list)?.map(Source::new).transpose()?;
        self.list_stat = source.as_ref().map(|source| *source.stat());
        Ok(source)
    }

    pub fn open_index(&self) -> Result<Option<index::Reader<File>>> {
        let Some(file) = open_if_there(&self.index)? else { return Ok(None) };
        index::Reader::open(file).with_context(|| shown(&self.index))
    }

    pub fn side_files(&self) -> Vec<FileId> {
        [&self.index, &self.history].iter().filter_map(|place| place.stat().ok()?.id).collect()
    }

    /// Work will be saved after the first `start` bytes of the index.
    pub fn start_journal(&mut self, header: Header, start: u64) {
        let journal = Journal {
            header,
            start,
            file: None,
            unsaved: Default::default(),
            saved_at: Instant::now(),
            failure: None,
        };
        self.journal = (!self.is_dry_run).then_some(journal);
    }

    pub fn save(&mut self, reading: Item<'_>) {
        if let Some(journal) = &mut self.journal {
            journal.unsaved.add(reading);
        }
        self.save_if_due();
    }

    /// A failure is kept for [`Self::expect_work_saved`].
    pub fn save_if_due(&mut self) {
        let Some(journal) = self.journal.as_mut().filter(|journal| journal.failure.is_none()) else { return };
        let is_due = journal.saved_at.elapsed() > SAVE_INTERVAL;
        if is_due || journal.unsaved.is_full() {
            journal.failure = journal.write(&self.index, is_due).err();
        }
    }

    pub fn expect_work_saved(&mut self) -> io::Result<()> {
        let failure = self.journal.as_mut().and_then(|journal| journal.failure.take());
        failure.map_or(Ok(()), |error| Err(io::Error::other(format!("{}: {error}", shown(&self.index)))))
    }

    /// Takes this run's work out of the index again.
    pub fn discard_work(&mut self) {
        if let Some(Journal { file: Some(file), start, .. }) = self.journal.take() {
            let _ = if start == 0 { self.index.folder.remove(&self.index.name) } else { file.set_len(start) };
        }
    }

    pub fn add_history(
        &self,
        line_end: u8,
        lines: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let Some(mut file) = self.locked_history.as_ref() else { return Ok(()) };
        let write = || {
            // A crash may have left half a line.
            let (len, mut last) = (file.seek(SeekFrom::End(0))?, [line_end]);
            if len != 0 {
                ReadAt { file, offset: len - 1 }.read_exact(&mut last)?;
            }
            let mut out = BufWriter::new(file);
            if last != [line_end] {
                out.write_all(&[line_end])?;
            }
            let date = humantime::format_rfc3339_seconds(SystemTime::now());
            out.write_all(&[format!("{HISTORY_COMMENT}{date}").as_bytes(), &[line_end]].concat())?;
            lines(&mut out)?;
            out.flush()?;
            sync(file)?;
            self.history.folder.sync()
        };
        write().with_context(|| shown(&self.history))
    }

    pub fn replace_list(&mut self, lines: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        // The new list's digests must have their records, or they would all be read again.
        if let Some(journal) = &mut self.journal {
            journal.write(&self.index, true).with_context(|| shown(&self.index))?;
        }
        let is_untouched = match (self.list.stat().ok(), &self.list_stat) {
            (Some(now), Some(before)) => now.id == before.id && now.change_since(before) != Change::Content,
            (now, before) => now.is_none() && before.is_none(),
        };
        ensure!(
            is_untouched,
            "{}: someone else changed it meanwhile, so it was left as it is",
            shown(&self.list)
        );
        if let Err(error) = replace(&self.list, lines) {
            if error.kind() == io::ErrorKind::Unsupported {
                self.discard_work();
            }
            return Err(error).with_context(|| shown(&self.list));
        }
        self.list_stat = self.list.stat().ok();
        Ok(())
    }

    pub fn replace_index(
        &mut self,
        items: impl FnOnce(&Header, &mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let Some(Journal { header, .. }) = self.journal.take() else { return Ok(()) };
        replace(&self.index, |out| items(&header, out)).with_context(|| shown(&self.index))?;
        self.start_journal(header, self.index.stat()?.len);
        Ok(())
    }
}

impl Journal {
    fn write(&mut self, index: &Place, must_last: bool) -> io::Result<()> {
        if !self.unsaved.is_empty() {
            let file = match &mut self.file {
                Some(file) => file,
                none => {
                    let file = none.insert(index.folder.open(&index.name, Access::Amend)?);
                    file.set_len(self.start)?;
                    file.seek(SeekFrom::End(0))?;
                    if self.start == 0 {
                        file.write_all(&self.header.to_bytes())?;
                    }
                    file
                }
            };
            file.write_all(&self.unsaved.take_block())?;
        }
        if must_last {
            self.saved_at = Instant::now();
            self.file.as_ref().map_or(Ok(()), sync)?;
        }
        Ok(())
    }
}

impl Drop for Files {
    fn drop(&mut self) {
        if let Some(journal) = &mut self.journal {
            let _ = journal.write(&self.index, false);
        }
        if !self.is_dry_run && self.history.stat().is_ok_and(|history| history.len == 0) {
            let _ = self.history.folder.remove(&self.history.name);
        }
    }
}

fn lock(history: &Place, is_dry_run: bool) -> Result<Option<File>> {
    loop {
        let file = if is_dry_run {
            open_if_there(history)?
        } else {
            Some(history.folder.open(&history.name, Access::Amend).with_context(|| shown(history))?)
        };
        let Some(file) = file else { return Ok(None) };
        match if is_dry_run { file.try_lock_shared() } else { file.try_lock() } {
            Err(TryLockError::WouldBlock) => bail!("another update of this list is running"),
            locked => locked.with_context(|| format!("cannot lock {}", shown(history)))?,
        }
        // The run before ours may have removed it, as it was empty.
        if history.stat().ok().and_then(|now| now.id) == FileId::of(&file) {
            return Ok(Some(file));
        }
    }
}

fn open_if_there(place: &Place) -> Result<Option<File>> {
    match place.folder.open(&place.name, Access::ReadAtOnce) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some).with_context(|| shown(place)),
    }
}

fn shown(place: &Place) -> String {
    place.shown().display().to_string()
}
