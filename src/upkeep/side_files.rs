//! The index and the history that stand beside a list that is kept up to date.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};
use std::path::Path;

use super::index::{self, MAGIC};
use super::refusal::{Refusal, Stop};
use crate::storage::output::Place;
use crate::sys::rights::copy_attributes;
use crate::sys::{Access, FileId, Folder, Kind};

/// What each part of a history starts with. A date follows.
pub const HISTORY_COMMENT: &str = "# replaced or dropped by b3sum on ";

#[derive(Clone)]
pub struct SideFile {
    pub place: Place,
    list: Place,
    /// What it starts with, if we wrote it.
    start: &'static [u8],
}

impl SideFile {
    /// The index and the history.
    pub fn of(list: &Place) -> [Self; 2] {
        [(".index", MAGIC), (".history", HISTORY_COMMENT.as_bytes())].map(|(suffix, start)| Self {
            place: list.with_suffix(suffix),
            list: list.clone(),
            start,
        })
    }

    /// Opens it for reading, if there is one. A file that only has its name is refused.
    pub fn open(&self) -> Result<Option<File>, Stop> {
        let not_ours = || Err(Refusal::NotOurs(self.place.shown()).into());
        match self.place.stat() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Ok(stat) if stat.kind != Kind::File => return not_ours(),
            _ => {}
        }
        let mut start = Vec::new();
        let file = naming(&self.place, || {
            let mut file = self.place.folder.open(&self.place.name, Access::ReadAtOnce)?;
            (&file).take(self.start.len() as u64).read_to_end(&mut start)?;
            file.rewind().map(|()| file)
        })?;
        // A run that was killed may have left it short.
        if self.start.starts_with(&start) { Ok(Some(file)) } else { not_ours() }
    }

    /// The same for the index, of which a later version is refused too.
    pub fn open_index(&self) -> Result<Option<index::Reader<File>>, Stop> {
        let Some(file) = self.open()? else { return Ok(None) };
        let reader = naming(&self.place, || index::Reader::open(file))?;
        Ok(Some(reader.ok_or(Refusal::LaterVersion(self.place.shown()))?))
    }

    /// Opens it for writing, or makes it. It gets the list's owner and mode, as it tells as much as the list.
    pub fn amend(&self) -> io::Result<File> {
        let Place { folder, name, .. } = &self.place;
        let list = self.list.folder.open(&self.list.name, Access::ReadAtOnce).ok();
        let file = match folder.open(name, Access::Create(if list.is_some() { 0o600 } else { 0o666 })) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => folder.open(name, Access::Amend)?,
            created => created?,
        };
        if let Some(list) = list {
            copy_attributes(&list, &file);
            let_owner_write(&file)?;
        }
        Ok(file)
    }

    /// Of a file that we wrote.
    pub fn id(&self) -> Option<FileId> {
        FileId::of(&self.open().ok()??)
    }
}

/// A list that is kept read-only can still be scrubbed.
fn let_owner_write(file: &File) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        permissions.set_mode(permissions.mode() | 0o200);
    }
    #[cfg(windows)]
    permissions.set_readonly(false);
    // It may be someone else's.
    let _ = file.set_permissions(permissions);
    Ok(())
}

/// Does something to a file, and puts its name in the error.
pub fn naming<T>(place: &Place, act: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    act().map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", place.shown().display())))
}

/// Those that a list has.
pub fn side_files(folder: &Folder, list: &Path) -> impl Iterator<Item = FileId> + use<> {
    let list = Place::within(folder, list).ok().flatten();
    list.into_iter().flat_map(|list| SideFile::of(&list)).filter_map(|file| file.id())
}
