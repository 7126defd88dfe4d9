//! Telling a copy that has lost its times from edits, by the folder as a whole.
//!
//! If no listed file under a folder has kept its time, and at least half have kept their digests, nobody has edited
//! them all. Reading them gives them new records, so the first half of that is remembered until all have been read.

use std::collections::{HashMap, HashSet};

use super::index::Item;
use super::lines::Kept;
use super::record::{Health, Nanoseconds};
use crate::catalog::Locator;

#[derive(Clone, Copy)]
struct Loss {
    /// When it was seen. An entry whose record is older has not been found whole since.
    at: Nanoseconds,
    files: u64,
    /// Of those files, once they are [counted](LostTimes::count_differing).
    differing: u64,
}

/// The folders under which no listed file had kept its time, by their keys.
#[derive(Default)]
pub struct LostTimes {
    folders: HashMap<Box<[u8]>, Loss>,
    locator: Locator,
}

impl LostTimes {
    pub fn new(locator: Locator) -> Self {
        Self { locator, ..Self::default() }
    }

    pub fn remember(&mut self, folder: &[u8], at: Nanoseconds, files: u64) {
        self.folders.insert(folder.into(), Loss { at, files, differing: 0 });
    }

    /// Takes the entries that have a file: those whose times are new, and the rest.
    pub fn find<'a>(
        &mut self,
        retimed: impl Iterator<Item = &'a Kept>,
        others: impl Iterator<Item = &'a Kept>,
        now: Nanoseconds,
    ) {
        let mut counts = HashMap::<Box<[u8]>, u64>::new();
        for entry in retimed {
            folders_of(&self.locator.key_of_name(entry.name()))
                .for_each(|folder| *counts.entry(folder.into()).or_default() += 1);
        }
        // One file alone cannot both differ and have kept its digest.
        counts.retain(|_, count| *count > 1);
        for entry in others {
            if counts.is_empty() {
                break;
            }
            folders_of(&self.locator.key_of_name(entry.name())).for_each(|folder| _ = counts.remove(folder));
        }
        counts.iter().for_each(|(folder, &files)| self.remember(folder, now, files));
    }

    /// The folders above the entry whose times were lost since it was last found whole.
    fn over(&self, entry: &Kept) -> Vec<Box<[u8]>> {
        if self.folders.is_empty() {
            return Vec::new();
        }
        let is_open = |loss: &Loss| {
            entry.record.is_none_or(|own| own.read_at < loss.at || own.health == Health::Failed)
        };
        folders_of(&self.locator.key_of_name(entry.name()))
            .filter(|&folder| self.folders.get(folder).is_some_and(is_open))
            .map(Box::from)
            .collect()
    }

    /// Whether the entry's time shows nothing until the rest of its folder has been read.
    pub fn may_cover(&self, entry: &Kept) -> bool {
        !self.over(entry).is_empty()
    }

    /// Call it with the entries that have a file, once all have been read.
    pub fn count_differing<'a>(&mut self, entries: impl Iterator<Item = &'a Kept>) {
        self.folders.values_mut().for_each(|loss| loss.differing = 0);
        for entry in entries {
            for folder in self.over(entry) {
                self.folders.entry(folder).and_modify(|loss| loss.differing += 1);
            }
        }
    }

    pub fn covers(&self, entry: &Kept) -> bool {
        self.over(entry)
            .iter()
            .map(|folder| self.folders[folder])
            .any(|loss| 2 * loss.differing <= loss.files)
    }

    /// Forgets the folders that have none of these entries, which are still to be decided. Returns whether there were any.
    pub fn keep_for<'a>(&mut self, open: impl Iterator<Item = &'a Kept>) -> bool {
        let needed: HashSet<_> = open.flat_map(|entry| self.over(entry)).collect();
        self.folders.extract_if(|folder, _| !needed.contains(folder)).count() != 0
    }

    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        self.folders.iter().map(|(folder, loss)| Item::TimesLost { folder, at: loss.at, files: loss.files })
    }
}

/// All the folders above a key, the top one being empty.
fn folders_of(key: &[u8]) -> impl Iterator<Item = &[u8]> {
    memchr::memrchr_iter(b'/', key).filter(|&slash| slash != 0).chain([0]).map(|slash| &key[..slash])
}
