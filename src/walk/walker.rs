//! Going down through folders.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::exclusions::Exclusions;
use super::filter::Filter;
use super::gitignore::{self, Rules, is_ignored};
use super::listing::{self, Entry, Listing};
use crate::sys::{FileId, Kind};
use crate::threads::Threads;
use crate::threads::ahead::Lead;

/// A cached folder is listed in less time than this, and this much more for each entry.
const QUICK_LISTING: Duration = Duration::from_micros(250);
const QUICK_ENTRY: Duration = Duration::from_micros(2);
/// Among many that are listed ahead, each cached one adds less than this.
const QUICK_FOLDER: Duration = Duration::from_micros(25);
/// Listing is a twentieth of the work on cached files, so one thread that lists can feed only so many.
const THREADS_FOR_ONE_WALK: usize = 12;
/// Fewer cached folders are listed sooner than threads are woken.
const FEWEST_CACHED_FOLDERS_AHEAD: usize = 8;
const MOST_FOLDERS_AHEAD: usize = 64;
/// No more folders are listed ahead while this many entries wait.
const MOST_ENTRIES_AHEAD: usize = 64 << 10;

#[derive(Debug, Clone, Default)]
pub struct Walker {
    /// Whether symbolic links are followed.
    pub follow: bool,
    pub exclusions: Exclusions,
    pub obeys_gitignore: bool,
    pub threads: Threads,
}

pub enum Found {
    File(PathBuf),
    Link(PathBuf),
    /// A FIFO, a device or a socket.
    Special(PathBuf),
    /// Only for a manifest.
    EmptyFolder(PathBuf),
    Failed(PathBuf, io::Error),
}

impl Found {
    pub fn path_len(&self) -> usize {
        let (Self::File(path)
        | Self::Link(path)
        | Self::Special(path)
        | Self::EmptyFolder(path)
        | Self::Failed(path, _)) = self;
        path.as_os_str().len()
    }
}

impl Walker {
    /// The walk holds the entries of each folder that it is in, and no descriptor between steps.
    pub fn walk(&self, root: &Path) -> Walk<'_> {
        self.start(root, Purpose::List)
    }

    /// Finds empty folders too, and matches exclusions against paths from `root`.
    pub fn walk_for_manifest(&self, root: &Path) -> Walk<'_> {
        self.start(root, Purpose::Manifest)
    }

    /// Matches exclusions against paths from `root`, which are the names that the other side has.
    pub fn walk_for_comparison(&self, root: &Path) -> Walk<'_> {
        self.start(root, Purpose::Comparison)
    }

    fn start(&self, root: &Path, purpose: Purpose) -> Walk<'_> {
        let mut walk = Walk {
            walker: self,
            purpose,
            root: root.into(),
            levels: Vec::new(),
            was_slow: false,
            entries_ahead: 0,
        };
        walk.enter(root.into(), None);
        walk
    }

    /// Whether the manifest of `root` would have a file at this path below it.
    pub fn is_in_manifest(&self, root: &Path, inside: &Path) -> bool {
        !inside.ancestors().any(|path| self.exclusions.exclude(path))
            && !Filter::new(Exclusions::default(), self.obeys_gitignore, root).leaves_out(inside)
    }

    /// Tells what a walk of `root` would leave out.
    pub fn filter(&self, root: &Path) -> Filter {
        Filter::new(self.exclusions.clone(), self.obeys_gitignore, root)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    List,
    Manifest,
    Comparison,
}

impl Purpose {
    fn excludes(self, exclusions: &Exclusions, root: &Path, path: &Path) -> bool {
        let from_root = || path.strip_prefix(root).unwrap_or(path);
        match self {
            _ if exclusions.is_empty() => false,
            Self::List => exclusions.exclude(path),
            Self::Manifest | Self::Comparison => exclusions.exclude(from_root()),
        }
    }
}

pub struct Walk<'a> {
    walker: &'a Walker,
    purpose: Purpose,
    root: PathBuf,
    levels: Vec<Level>,
    /// Whether the last listing had to wait for a device.
    was_slow: bool,
    entries_ahead: usize,
}

struct Level {
    folder: PathBuf,
    /// Known only where links are followed, as only they can make a loop.
    id: Option<FileId>,
    rules: Rules,
    entries: std::vec::IntoIter<Entry>,
    failure: Option<io::Error>,
    /// How many of the entries that are left have been considered for listing ahead.
    looked_ahead: usize,
}

impl Walk<'_> {
    /// Shows `take` all that it finds, until that fails. A long walk goes on meanwhile, on another thread.
    pub fn visit<E>(self, take: impl FnMut(Found) -> Result<(), E>) -> Result<(), E> {
        self.walker
            .threads
            .run_ahead(Lead::Short, self, Found::path_len, |mut all| (&mut all).try_for_each(take))
    }

    fn enter(&mut self, folder: PathBuf, ready: Option<Box<Listing>>) {
        let id = self.walker.follow.then(|| FileId::at(&folder)).flatten();
        let Listing { mut entries, mut failure } =
            if id.is_some() && self.levels.iter().any(|level| level.id == id) {
                Listing { entries: Vec::new(), failure: Some(io::Error::other("a loop of symbolic links")) }
            } else {
                ready.map_or_else(|| self.list(&folder), |listing| *listing)
            };
        if self.purpose == Purpose::Manifest {
            listing::sort_empty_folders(&folder, &mut entries);
        }
        let mut rules = Rules::default();
        let may_have_rules =
            || failure.is_some() || entries.iter().any(|entry| entry.name == gitignore::FILE_NAME);
        if self.walker.obeys_gitignore && may_have_rules() {
            match Rules::in_folder(&folder) {
                Ok(read) => rules = read,
                Err(error) => {
                    // Any entry may be one that the rules keep out of lists.
                    entries.clear();
                    failure.get_or_insert_with(|| {
                        io::Error::other(format!("{}: {error}", gitignore::FILE_NAME))
                    });
                }
            }
        }
        self.levels.push(Level { folder, id, rules, entries: entries.into_iter(), failure, looked_ahead: 0 });
    }

    fn leaves_out(&self, path: &Path, is_folder: bool) -> bool {
        let above = self.levels.iter().map(|level| (level.folder.as_path(), &level.rules));
        self.purpose.excludes(&self.walker.exclusions, &self.root, path)
            || self.walker.obeys_gitignore && is_ignored(above, path, is_folder)
    }

    fn list(&mut self, folder: &Path) -> Listing {
        let start = Instant::now();
        let listing = listing::list(folder, self.walker.follow);
        self.was_slow = start.elapsed() > QUICK_LISTING + QUICK_ENTRY * listing.entries.len() as u32;
        listing
    }

    /// If a folder is next, and its device is slow or many threads wait, lists it together with those that follow it.
    fn look_ahead(&mut self) {
        let Some(level) = self.levels.last_mut().filter(|level| level.looked_ahead == 0) else { return };
        let (is_folder, entries) =
            (|entry: &Entry| matches!(entry.kind, Ok(Kind::Folder)), level.entries.as_mut_slice());
        let threads = &self.walker.threads;
        let feeds_many = threads.are_in_use() && threads.count() > THREADS_FOR_ONE_WALK;
        if !(self.was_slow || feeds_many)
            || self.entries_ahead > MOST_ENTRIES_AHEAD
            || !entries.first().is_some_and(is_folder)
        {
            return;
        }
        let mut folders = Vec::new();
        for entry in entries {
            level.looked_ahead += 1;
            let path = is_folder(entry).then(|| level.folder.join(&entry.name));
            let path = path.filter(|path| !self.purpose.excludes(&self.walker.exclusions, &self.root, path));
            folders.extend(path.map(|path| (path, entry)));
            if folders.len() == MOST_FOLDERS_AHEAD {
                break;
            }
        }
        if folders.len() < if self.was_slow { 2 } else { FEWEST_CACHED_FOLDERS_AHEAD } {
            return;
        }
        let (start, paths) = (Instant::now(), Vec::from_iter(folders.iter().map(|(path, _)| path.as_path())));
        let inodes = Vec::from_iter(folders.iter().map(|(_, entry)| entry.inode));
        let listings = listing::list_ahead(&paths, &inodes, self.walker.follow, threads, self.was_slow);
        let entry_count: usize = listings.iter().flatten().map(|listing| listing.entries.len()).sum();
        self.was_slow = start.elapsed()
            > 4 * QUICK_LISTING + QUICK_FOLDER * paths.len() as u32 + QUICK_ENTRY * entry_count as u32;
        self.entries_ahead += entry_count;
        for ((_, entry), listing) in folders.into_iter().zip(listings) {
            entry.listing = listing.map(Box::new);
        }
    }
}

impl Iterator for Walk<'_> {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        loop {
            self.look_ahead();
            let level = self.levels.last_mut()?;
            if let Some(error) = level.failure.take() {
                return Some(Found::Failed(level.folder.clone(), error));
            }
            let Some(Entry { name, kind, listing, .. }) = level.entries.next() else {
                self.levels.pop();
                continue;
            };
            level.looked_ahead = level.looked_ahead.saturating_sub(1);
            let path = level.folder.join(name);
            self.entries_ahead -= listing.as_ref().map_or(0, |listing| listing.entries.len());
            if self.leaves_out(&path, matches!(kind, Ok(Kind::Folder))) {
                continue;
            }
            match kind {
                Ok(Kind::Folder) => {
                    self.enter(path, listing);
                    let is_empty = |level: &mut Level| {
                        self.purpose == Purpose::Manifest
                            && level.entries.len() == 0
                            && level.failure.is_none()
                    };
                    if let Some(level) = self.levels.pop_if(is_empty) {
                        return Some(Found::EmptyFolder(level.folder));
                    }
                }
                Ok(Kind::File) => return Some(Found::File(path)),
                Ok(Kind::Link) => return Some(Found::Link(path)),
                Ok(_) => return Some(Found::Special(path)),
                Err(error) => return Some(Found::Failed(path, error)),
            }
        }
    }
}
