//! Where a name leads once its links are followed, so that a link is written through and not replaced.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::sys::{self, Folder, Stat};

/// More links than this in a row are a loop.
const MOST_LINKS: usize = 40;

/// A name in a folder that is held open. No file need have it yet.
#[derive(Debug, Clone)]
pub struct Place {
    pub folder: Arc<Folder>,
    pub name: PathBuf,
    /// The folder's path, for messages only.
    shown_folder: PathBuf,
}

impl Place {
    /// `None` if the path is an open descriptor's, or can only be a folder's.
    pub fn of(path: &Path) -> io::Result<Option<Self>> {
        Self::within(&Folder::default(), path)
    }

    /// The place of the link itself, if the path is a link's.
    pub fn of_link(path: &Path) -> Option<Self> {
        let (folder, name) = sys::split_folder(path).filter(|_| path.is_symlink())?;
        let held = Folder::default().hold(folder).ok()?;
        Some(Self { folder: Arc::new(held), name: name.into(), shown_folder: folder.into() })
    }

    /// Like [`Self::of`], for a path that is taken from `start`.
    pub fn within(start: &Folder, path: &Path) -> io::Result<Option<Self>> {
        let mut last: Option<Self> = None;
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let Some((folder, name)) = sys::split_folder(&path) else { break };
            let (from, shown) =
                last.as_ref().map_or((start, Path::new("")), |last| (&last.folder, &last.shown_folder));
            let place = Self {
                folder: Arc::new(from.hold(folder)?),
                name: name.into(),
                shown_folder: shown.join(folder),
            };
            if sys::written::is_descriptor(&place.folder, name) {
                break;
            }
            match place.folder.read_link(name) {
                Ok(target) => (path, last) = (target, Some(place)),
                Err(_) => return Ok(Some(place)),
            }
        }
        Ok(None)
    }

    /// The folder for temporary files, with no name in it yet.
    pub fn for_temporary_files() -> io::Result<Self> {
        let path = std::env::temp_dir();
        Ok(Self::in_folder(Folder::default().hold(&path)?, &path))
    }

    /// A folder that is already held, with no name in it yet.
    pub fn in_folder(folder: Folder, shown: &Path) -> Self {
        Self { folder: Arc::new(folder), name: PathBuf::new(), shown_folder: shown.into() }
    }

    pub fn beside(&self, name: impl Into<PathBuf>) -> Self {
        Self { name: name.into(), ..self.clone() }
    }

    pub fn with_suffix(&self, suffix: &str) -> Self {
        let mut name = self.name.clone();
        name.as_mut_os_string().push(suffix);
        self.beside(name)
    }

    pub fn shown(&self) -> PathBuf {
        self.shown_folder.join(&self.name)
    }

    /// Of what has the name now.
    pub fn stat(&self) -> io::Result<Stat> {
        self.folder.stat_without_following(&self.name)
    }

    /// Two hard links to one file are different places.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let folder_id = |place: &Self| place.folder.stat(Path::new(".")).ok()?.id;
        self.name == other.name && folder_id(self) == folder_id(other)
    }
}
