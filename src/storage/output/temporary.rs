//! A file that is being built. Neither a failure nor a signal that can be caught leaves it behind.

use std::fs::{File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};

use super::place::Place;
use crate::sys::{self, Access, Kind};

const DRAFT_PREFIX: &str = ".b3sum-draft-";

/// The temporary files that have a name. A fatal signal waits while this is locked.
static NAMED: Mutex<Vec<Place>> = Mutex::new(Vec::new());

fn named() -> MutexGuard<'static, Vec<Place>> {
    NAMED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remove_all() -> MutexGuard<'static, Vec<Place>> {
    let named = named();
    for place in named.iter() {
        let _ = place.folder.remove(&place.name);
    }
    named
}

pub struct Temporary {
    pub file: Arc<File>,
    place: Place,
    /// On Linux it goes without for as long as it can, so that even a kill leaves nothing.
    has_name: bool,
}

impl Temporary {
    pub fn create(near: &Place, mode: u16) -> io::Result<Self> {
        let place = near.beside(draft_name());
        if let Some(file) = sys::written::create_unnamed(&place.folder, mode) {
            return Ok(Self { file: Arc::new(file), place, has_name: false });
        }
        let file = give_name(&place, || place.folder.open(&place.name, Access::Create(mode)))?;
        mark_in_use(&file);
        Ok(Self { file: Arc::new(file), place, has_name: true })
    }

    pub fn place_beside(&self, name: impl Into<PathBuf>) -> Place {
        self.place.beside(name)
    }

    /// Gives it a name in its own folder, and fails if another file has that.
    pub fn take_free_name(self, name: &Path) -> io::Result<()> {
        if !self.has_name {
            return sys::written::link_unnamed(&self.file, &self.place.folder, name);
        }
        let Place { folder, name: own, .. } = &self.place;
        // Dropping it takes its own name away. A file system without links leaves a moment for a race, though not among our threads.
        let _alone = hold_signals();
        match folder.link(own, name) {
            Err(_) if folder.stat_without_following(name).is_err() => folder.rename(own, name),
            Err(_) => Err(io::ErrorKind::AlreadyExists.into()),
            linked => linked,
        }
    }

    /// Runs `hand_over`, which no signal interrupts. The file is its business from then on.
    pub fn finish<T>(mut self, hand_over: impl FnOnce(&File, &Place) -> io::Result<T>) -> io::Result<T> {
        let Self { file, place, .. } = &self;
        if !self.has_name {
            mark_in_use(file);
            give_name(place, || sys::written::link_unnamed(file, &place.folder, &place.name))?;
        }
        let mut named = named();
        named.retain(|other| other.name != place.name);
        self.has_name = false;
        hand_over(&self.file, &self.place)
    }
}

/// It keeps [`remove_drafts`] away. On Windows a lock would keep our own other handles out too.
fn mark_in_use(draft: &File) {
    if cfg!(unix) {
        let _ = draft.try_lock_shared();
    }
}

pub fn draft_name() -> String {
    format!("{DRAFT_PREFIX}{:016x}", RandomState::new().hash_one(()))
}

/// Whether the last part of a path is a name that [`draft_name`] makes.
pub fn is_draft(path: &[u8]) -> bool {
    let Some((start, digits)) = path.split_last_chunk::<16>() else { return false };
    let folder = start.strip_suffix(DRAFT_PREFIX.as_bytes());
    matches!(folder, Some([] | [.., b'/' | b'\\'])) && digits.iter().all(u8::is_ascii_hexdigit)
}

/// Removes the drafts beside a place that no run has open, as far as it may.
pub fn remove_drafts(place: &Place) {
    let folder = &place.folder;
    let names = folder.names_in(Path::new("")).into_iter().flatten();
    for name in names.filter(|name| is_draft(name.as_os_str().as_encoded_bytes())) {
        let is_in_use = || {
            folder
                .open(&name, Access::ReadAtOnce)
                .is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
        };
        let _ = match folder.stat_without_following(&name).map(|stat| stat.kind) {
            Ok(Kind::File) if !is_in_use() => folder.remove(&name),
            Ok(Kind::Folder) => std::fs::remove_dir(place.beside(name).shown()),
            _ => Ok(()),
        };
    }
}

/// A fatal signal waits until this is dropped, and so does any other thread that gives a draft a name.
pub fn hold_signals() -> MutexGuard<'static, Vec<Place>> {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| sys::process::before_fatal_signal(remove_all));
    named()
}

fn give_name<T>(place: &Place, create: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let mut named = hold_signals();
    let created = create()?;
    named.push(place.clone());
    Ok(created)
}

impl Drop for Temporary {
    fn drop(&mut self) {
        if self.has_name {
            let _ = self.place.folder.remove(&self.place.name);
            named().retain(|other| other.name != self.place.name);
        }
    }
}
