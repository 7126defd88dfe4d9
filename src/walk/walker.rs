//! Going down through folders.

use std::io;
use std::path::{Path, PathBuf};

use super::exclusions::Exclusions;
use super::listing::{self, Entry, Listing};
use crate::sys::{FileId, Kind};

#[derive(Debug, Clone, Default)]
pub struct Walker {
    /// Whether symbolic links are followed.
    pub follow: bool,
    pub exclusions: Exclusions,
}

pub enum Found {
    File(PathBuf),
    Link(PathBuf),
    /// A FIFO, a device or a socket.
    Special,
    Failed(PathBuf, io::Error),
}

impl Walker {
    /// The walk holds the entries of each folder that it is in, and no descriptor between steps.
    pub fn walk(&self, root: &Path) -> Walk<'_> {
        let mut walk = Walk { walker: self, levels: Vec::new() };
        walk.enter(root.into());
        walk
    }
}

pub struct Walk<'a> {
    walker: &'a Walker,
    levels: Vec<Level>,
}

struct Level {
    folder: PathBuf,
    /// Known only where links are followed, as only they can make a loop.
    id: Option<FileId>,
    entries: std::vec::IntoIter<Entry>,
    failure: Option<io::Error>,
}

impl Walk<'_> {
    fn enter(&mut self, folder: PathBuf) {
        let id = self.walker.follow.then(|| FileId::at(&folder)).flatten();
        let Listing { entries, failure } = if id.is_some() && self.levels.iter().any(|level| level.id == id) {
            Listing { entries: Vec::new(), failure: Some(io::Error::other("a loop of symbolic links")) }
        } else {
            listing::list(&folder, self.walker.follow)
        };
        self.levels.push(Level { folder, id, entries: entries.into_iter(), failure });
    }
}

impl Iterator for Walk<'_> {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        loop {
            let level = self.levels.last_mut()?;
            if let Some(error) = level.failure.take() {
                return Some(Found::Failed(level.folder.clone(), error));
            }
            let Some(Entry { name, kind }) = level.entries.next() else {
                self.levels.pop();
                continue;
            };
            let path = level.folder.join(name);
            if self.walker.exclusions.exclude(&path) {
                continue;
            }
            match kind {
                Ok(Kind::Folder) => self.enter(path),
                Ok(Kind::File) => return Some(Found::File(path)),
                Ok(Kind::Link) => return Some(Found::Link(path)),
                Ok(_) => return Some(Found::Special),
                Err(error) => return Some(Found::Failed(path, error)),
            }
        }
    }
}
