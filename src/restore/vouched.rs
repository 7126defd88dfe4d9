//! The files that are right by some entry, under whatever name. No other entry may replace them.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::{Component, Path};

use crate::catalog::spelling;
use crate::sys::{FileId, Folder, Stat};

#[derive(Default)]
pub struct Vouched {
    keys: RandomState,
    /// Each is known by its id, and by its folded name, as some drivers give each spelling an id of its own.
    files: HashSet<u64>,
    /// Files are read ahead of their turn, so a verdict on one of these may be out of date.
    replaced_ids: HashSet<FileId>,
    restored_names: HashSet<u64>,
}

impl Vouched {
    pub fn add(&mut self, path: &Path, stat: &Stat) {
        self.files.extend([self.key(path, stat), self.name_key(path)]);
    }

    pub fn add_restored(&mut self, path: &Path, stat: &Stat, replaced: Option<FileId>) {
        self.add(path, stat);
        self.replaced_ids.extend(replaced);
        self.restored_names.insert(self.name_key(path));
    }

    pub fn has(&self, path: &Path, stat: &Stat) -> bool {
        self.files.contains(&self.key(path, stat))
            || self.files.contains(&self.name_key(path)) && is_only_spelling(path)
    }

    /// Whether a restore may have come after a reading that found the file so.
    pub fn may_have_replaced(&self, path: &Path, stat: Option<&Stat>) -> bool {
        stat.and_then(|stat| stat.id).is_some_and(|id| self.replaced_ids.contains(&id))
            || !self.restored_names.is_empty() && self.restored_names.contains(&self.name_key(path))
            || stat.is_none() && Stat::at(path).is_ok_and(|now| self.has(path, &now))
    }

    /// Hard links are different files here, as each can be restored on its own.
    fn key(&self, path: &Path, stat: &Stat) -> u64 {
        match stat.id.filter(|_| stat.links == 1) {
            Some(id) => self.keys.hash_one(id),
            None => self.keys.hash_one((
                path.parent().and_then(|folder| FileId::at(&Path::new(".").join(folder))),
                path.file_name(),
            )),
        }
    }

    /// Equal for all the spellings of a name.
    pub fn name_key(&self, path: &Path) -> u64 {
        let mut hasher = self.keys.build_hasher();
        for part in path.components().filter(|part| *part != Component::CurDir) {
            std::hash::Hash::hash(&folded(part.as_ref()), &mut hasher);
        }
        std::hash::Hasher::finish(&hasher)
    }
}

/// The same for all the names that some disk takes for one.
fn folded(name: &Path) -> Vec<u8> {
    let name = spelling::plainest(name.as_os_str().as_encoded_bytes(), true);
    String::from_utf8(name).map_or_else(|error| error.into_bytes(), |text| text.to_uppercase().into())
}

/// Whether no folder on the way has two names that fold alike, so that every spelling that opens a file opens this one.
fn is_only_spelling(path: &Path) -> bool {
    path.ancestors().filter_map(|path| path.parent().zip(path.file_name())).all(|(folder, name)| {
        let (names, own) = (Folder::default().names_in(folder).unwrap_or_default(), folded(name.as_ref()));
        names.iter().filter(|other| folded(other) == own).count() < 2
    })
}
