//! An output that appears under its name only when it is complete.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use super::place::Place;
use super::temporary::Temporary;
use crate::storage::input::is_dash;
use crate::sys::rights::copy_attributes;
use crate::sys::written::{confirm, sync};
use crate::sys::{self, Access, FileId, Folder, Kind, ReadAt, Stat};

const USUAL_MODE: u16 = 0o666;
const PRIVATE_MODE: u16 = 0o600;

pub enum OutputFile {
    /// A device, a FIFO or an open descriptor.
    Direct(Arc<File>),
    Staged {
        temporary: Temporary,
        target: Place,
    },
}

pub fn is_stdout(path: &Path) -> bool {
    is_dash(path) || FileId::at(path).is_some_and(|id| FileId::of(sys::stdout()) == Some(id))
}

impl OutputFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        let direct = |access| Ok(Self::Direct(Arc::new(Folder::default().open(path, access)?)));
        if is_stdout(path) {
            return Ok(Self::Direct(Arc::new(sys::stdout().try_clone()?)));
        }
        let kind = Stat::at(path).map(|old| old.kind);
        if kind.as_ref().is_ok_and(|&kind| kind != Kind::File) {
            return direct(Access::Write);
        }
        // Whoever holds a descriptor would go on writing to a file that we had replaced.
        let Some(target) = Place::of(path)? else { return direct(Access::Append) };
        Ok(Self::Staged { temporary: stage(&target)?, target })
    }

    pub fn file(&self) -> &Arc<File> {
        match self {
            Self::Direct(file) => file,
            Self::Staged { temporary, .. } => &temporary.file,
        }
    }

    /// Whether this is a new regular file of our own, which can be read, and written in any order.
    pub fn is_staged(&self) -> bool {
        self.target().is_some()
    }

    fn target(&self) -> Option<&Place> {
        match self {
            Self::Direct(_) => None,
            Self::Staged { target, .. } => Some(target),
        }
    }

    /// The folder that it is to be in, by a path that may no longer work.
    pub fn folder(&self) -> Option<std::path::PathBuf> {
        self.target().map(|target| target.beside(".").shown())
    }

    /// Gives the file its name. Dropping it instead leaves no trace.
    pub fn commit(self) -> io::Result<()> {
        match self {
            Self::Direct(file) => confirm(&file),
            Self::Staged { temporary, target } => put_in_place(temporary, &target, Fallback::CopyIn),
        }
    }
}

/// Replaces a file by a rename, which has reached the device when this returns. Where no rename can
/// work, the error is of the kind `Unsupported`.
pub fn replace(target: &Place, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let temporary = stage(target)?;
    let mut out = io::BufWriter::with_capacity(64 << 10, &*temporary.file);
    write(&mut out).and_then(|()| out.flush()).and_then(|()| sync(&temporary.file))?;
    drop(out);
    put_in_place(temporary, target, Fallback::GiveUp)?;
    target.folder.sync()
}

/// Starts the file that is to take the target's place.
fn stage(target: &Place) -> io::Result<Temporary> {
    // Renaming would get round the old file's own protection, so it is opened as `>` would.
    let old = match target.folder.open(&target.name, Access::Write) {
        Ok(old) => Some(old),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let Some(old) = old else {
        return Temporary::create(target, USUAL_MODE);
    };
    let temporary = match Temporary::create(target, PRIVATE_MODE) {
        Ok(temporary) => {
            copy_attributes(&old, &temporary.file);
            temporary
        }
        Err(error) if is_refusal(&error) => {
            let elsewhere =
                Place::for_temporary_files().and_then(|place| Temporary::create(&place, PRIVATE_MODE));
            let explain =
                |error| format!("cannot build the file in its own folder, nor under TMPDIR: {error}");
            elsewhere.map_err(|error| io::Error::other(explain(error)))?
        }
        Err(error) => return Err(error),
    };
    Ok(temporary)
}

/// What to do with a finished file that cannot be renamed into place.
#[derive(Clone, Copy, PartialEq)]
pub enum Fallback {
    CopyIn,
    /// The old file must stay as it is, under its other names too.
    GiveUp,
}

pub fn put_in_place(temporary: Temporary, target: &Place, fallback: Fallback) -> io::Result<()> {
    // Waiting for the disk is worth it only where a crash could cost the old content.
    if target.stat().is_ok() { sync(&temporary.file) } else { confirm(&temporary.file) }?;
    temporary.finish(|file, place| {
        let is_beside = Arc::ptr_eq(&place.folder, &target.folder);
        match is_beside.then(|| place.folder.rename(&place.name, &target.name)) {
            Some(Ok(())) => Ok(()),
            Some(Err(error)) if !is_refusal(&error) => place.folder.remove(&place.name).and(Err(error)),
            _ if fallback == Fallback::GiveUp => {
                let why = "it cannot be replaced by a rename, and writing into it could destroy an input";
                place.folder.remove(&place.name).and(Err(io::Error::new(ErrorKind::Unsupported, why)))
            }
            _ => match copy_in(file, target) {
                Ok(()) => place.folder.remove(&place.name),
                Err(error) => {
                    // Under a draft's name, the next run would remove it.
                    let kept = place.beside(place.name.to_string_lossy().replace("draft-", ""));
                    let kept = place.folder.rename(&place.name, &kept.name).map_or(place, |()| &kept).shown();
                    Err(io::Error::other(format!("{error}; the finished file is kept as {}", kept.display())))
                }
            },
        }
    })
}

/// Whether the folder or a mount forbids a new name, where writing to the old file may still work.
fn is_refusal(error: &io::Error) -> bool {
    use ErrorKind::{CrossesDevices, PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy | CrossesDevices)
}

fn copy_in(finished: &File, target: &Place) -> io::Result<()> {
    let mut old = target.folder.open(&target.name, Access::Overwrite)?;
    io::copy(&mut io::BufReader::with_capacity(256 << 10, ReadAt { file: finished, offset: 0 }), &mut old)?;
    sync(&old)
}
