//! The three files of a list that is kept up to date, and the lock on them.

use std::fs::{File, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::index::{Header, Item};
use super::journal::Journal;
use super::refusal::{Refusal, Stop};
use super::scope::Scope;
use super::side_files::{HISTORY_COMMENT, SideFile, naming};
use crate::storage::Source;
use crate::storage::output::{Place, replace};
use crate::sys::written::sync;
use crate::sys::{Access, Change, FileId, Kind, ReadAt, Stat};
use crate::threads::Threads;

/// In a dry run, all that would write does nothing.
pub struct Files {
    list: Place,
    /// The real path of its folder.
    pub home: PathBuf,
    index: SideFile,
    history: SideFile,
    /// How the list stood when it was read or last written.
    list_stat: Option<Stat>,
    /// The history is never replaced, so the lock is on that. A dry run makes none if there is none.
    locked_history: Option<File>,
    is_dry_run: bool,
    journal: Option<Journal>,
    pub has_replaced_list: bool,
}

impl Files {
    pub fn lock(path: &Path, is_dry_run: bool) -> Result<Self, Stop> {
        let is_regular = |place: &Place| place.stat().map_or(true, |old| old.kind == Kind::File);
        let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
        let list = Place::of(path).map_err(named)?.filter(is_regular).ok_or(Refusal::NoRegularFile)?;
        let [index, history] = SideFile::of(&list);
        let locked_history = lock(&history, is_dry_run)?;
        let mut files = Self {
            home: Path::new(".").join(list.beside("").shown()).canonicalize().map_err(named)?,
            list,
            index,
            history,
            list_stat: None,
            locked_history,
            is_dry_run,
            journal: None,
            has_replaced_list: false,
        };
        if let Some(link) = Place::of_link(path) {
            files.fetch_from_beside(&link)?;
        }
        Ok(files)
    }

    /// An index of version 1 and its history may stand beside a link to the list.
    fn fetch_from_beside(&mut self, link: &Place) -> Result<(), Stop> {
        let [index, history] = SideFile::of(link);
        let index = Some(index).filter(|index| index.id().is_some() && self.index.place.stat().is_err());
        if self.is_dry_run {
            self.index = index.unwrap_or(self.index.clone());
            return Ok(());
        }
        let move_into = |old: SideFile, mut new: &File| {
            let Ok(Some(mut content)) = old.open() else { return Ok(()) };
            naming(&old.place, || {
                new.seek(SeekFrom::End(0))?;
                io::copy(&mut content, &mut new)?;
                sync(new)?;
                self.list.folder.sync()?;
                old.place.folder.remove(&old.place.name)
            })
        };
        if let Some(index) = index {
            move_into(index, &naming(&self.index.place, || self.index.amend())?)?;
        }
        Ok(self.locked_history.as_ref().map_or(Ok(()), |new| move_into(history, new))?)
    }

    pub(super) fn open_list(&mut self) -> io::Result<Option<Source>> {
        let source =
            naming(&self.list, || match self.list.folder.open(&self.list.name, Access::ReadAtOnce) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
                opened => Ok(Some(Source::new(opened?)?)),
            })?;
        self.list_stat = source.as_ref().map(|source| *source.stat());
        Ok(source)
    }

    pub(super) fn index(&self) -> &SideFile {
        &self.index
    }

    pub fn has_list(&self) -> bool {
        self.list.stat().is_ok()
    }

    /// What the index says that the list is kept for.
    pub fn scope(&self, threads: &Threads) -> Result<Scope, Stop> {
        Scope::remembered(&self.index, threads)
    }

    pub fn index_path(&self) -> PathBuf {
        self.index.place.shown()
    }

    pub fn side_files(&self) -> Vec<FileId> {
        [&self.index, &self.history].iter().filter_map(|file| file.place.stat().ok()?.id).collect()
    }

    /// Work will be saved after the first `start` bytes of the index.
    pub(super) fn start_journal(&mut self, header: Header, start: u64) {
        if self.is_dry_run {
            return;
        }
        // The list may have a new owner or mode. If this fails, so will the first write, and say why.
        if start != 0 {
            let _ = self.index.amend();
        }
        self.journal = Some(Journal::new(self.index.clone(), header, start));
    }

    pub(super) fn save(&mut self, item: Item<'_>) {
        self.journal.iter_mut().for_each(|journal| journal.add(item));
    }

    /// A failure is kept for [`Self::expect_work_saved`].
    pub(super) fn save_at_once(&mut self, item: Item<'_>) {
        self.journal.iter_mut().for_each(|journal| journal.add_at_once(item));
    }

    pub(super) fn save_scope(&mut self, scope: &Scope) {
        self.journal.iter_mut().for_each(|journal| journal.add_scope(scope));
    }

    pub(super) fn save_if_due(&mut self) {
        self.journal.iter_mut().for_each(Journal::save_if_due);
    }

    pub(super) fn save_now(&mut self) -> io::Result<()> {
        self.journal.as_mut().map_or(Ok(()), Journal::write)
    }

    pub(super) fn expect_work_saved(&mut self) -> io::Result<()> {
        self.journal.as_mut().map_or(Ok(()), Journal::expect_saved)
    }

    pub(super) fn discard_work(&mut self) {
        self.journal.take().into_iter().for_each(Journal::discard);
    }

    pub(super) fn add_history(
        &self,
        line_end: u8,
        lines: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(mut file) = self.locked_history.as_ref().filter(|_| !self.is_dry_run) else { return Ok(()) };
        naming(&self.history.place, || {
            // A crash may have left half a line, or half of the words by which the file is known.
            if file.seek(SeekFrom::End(0))? < HISTORY_COMMENT.len() as u64 {
                file.set_len(0)?;
            }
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
            self.list.folder.sync()
        })
    }

    pub(super) fn replace_list(
        &mut self,
        lines: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(journal) = &mut self.journal else { return Ok(()) };
        // The new list's digests must have their records, or they would all be read again.
        journal.sync()?;
        let is_untouched = match (self.list.stat().ok(), &self.list_stat) {
            (Some(now), Some(before)) => now.id == before.id && now.change_since(before) != Change::Content,
            (now, before) => now.is_none() && before.is_none(),
        };
        let replaced = naming(&self.list, || match is_untouched {
            true => replace(&self.list, lines),
            false => Err(io::Error::other("someone else changed it meanwhile, so it was left as it is")),
        });
        if replaced.as_ref().is_err_and(|error| error.kind() == ErrorKind::Unsupported) {
            self.discard_work();
        }
        self.list_stat = self.list.stat().ok();
        self.has_replaced_list |= replaced.is_ok();
        replaced
    }

    pub(super) fn replace_index(
        &mut self,
        items: impl FnOnce(&Header, &mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(journal) = &mut self.journal else { return Ok(()) };
        journal.write()?;
        let (header, place) = (journal.header.clone(), &self.index.place);
        self.journal = None;
        let len = naming(place, || {
            // The new file takes its owner and mode from the old.
            self.index.amend()?;
            replace(place, |out| items(&header, out))?;
            Ok(place.stat()?.len)
        })?;
        self.journal = Some(Journal::new(self.index.clone(), header, len));
        Ok(())
    }
}

impl Drop for Files {
    fn drop(&mut self) {
        let _ = self.save_now();
        let history = &self.history.place;
        if !self.is_dry_run && history.stat().is_ok_and(|history| history.len == 0) {
            let _ = history.folder.remove(&history.name);
        }
    }
}

fn lock(history: &SideFile, is_dry_run: bool) -> Result<Option<File>, Stop> {
    loop {
        let file = match history.open()? {
            None if is_dry_run => return Ok(None),
            Some(file) if is_dry_run => file,
            _ => naming(&history.place, || history.amend())?,
        };
        match if is_dry_run { file.try_lock_shared() } else { file.try_lock() } {
            Err(TryLockError::WouldBlock) => return Err(Refusal::AnotherIsRunning.into()),
            locked => naming(&history.place, || Ok(locked?))?,
        }
        // The run before ours may have removed it, as it was empty.
        if history.place.stat().ok().and_then(|now| now.id) == FileId::of(&file) {
            return Ok(Some(file));
        }
    }
}
