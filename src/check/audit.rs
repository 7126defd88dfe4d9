//! An audit: what is in a folder that the lists do not know, and where the missing files went.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use super::absent::Absent;
use super::claim::Claim;
use super::locator::Locator;
use super::spelling;
use crate::sys::{self, FileId};

pub struct Audit {
    pub(super) folder: PathBuf,
    absolute_folder: PathBuf,
    locator: Locator,
    /// The files that answer for an entry. One that was found by respelling has a mark for that name.
    present: BTreeMap<Box<[u8]>, Option<u64>>,
    marks: RandomState,
    /// The folders that an entry answers for as a whole, by their absolute paths.
    listed_folders: HashSet<PathBuf>,
    /// Entries without a file, which may yet be found under another spelling.
    misspelt: Vec<Claim>,
    /// The other entries without a file.
    pub(super) absent: Absent,
    /// The lists and our output, which are not new.
    own_files: HashSet<FileId>,
}

impl Audit {
    /// Fails if the folder cannot be listed.
    pub fn new(folder: &Path, locator: Locator, own_files: impl Iterator<Item = FileId>) -> io::Result<Self> {
        folder.read_dir()?;
        Ok(Self {
            folder: folder.into(),
            absolute_folder: locator.absolute(folder),
            present: BTreeMap::new(),
            marks: RandomState::new(),
            listed_folders: HashSet::new(),
            misspelt: Vec::new(),
            absent: Absent::new(locator.clone()),
            locator,
            own_files: own_files.collect(),
        })
    }

    pub(super) fn add_own_file(&mut self, id: Option<FileId>) {
        self.own_files.extend(id);
    }

    pub(super) fn covers(&self, path: &Path) -> bool {
        self.locator.absolute(path).starts_with(&self.absolute_folder)
    }

    /// Whether the audited folder is this one, or under it.
    pub(super) fn is_within(&self, folder: &Path) -> bool {
        self.absolute_folder.starts_with(self.locator.absolute(folder))
    }

    pub(super) fn add_present(&mut self, path: &Path) {
        self.present.entry(self.locator.key(path)).or_insert(None);
    }

    pub(super) fn add_listed_folder(&mut self, folder: &Path) {
        self.listed_folders.insert(self.locator.absolute(folder));
    }

    pub(super) fn is_in_listed_folder(&self, path: &Path) -> bool {
        !self.listed_folders.is_empty()
            && self.locator.absolute(path).ancestors().any(|folder| self.listed_folders.contains(folder))
    }

    pub(super) fn add_absent(&mut self, claim: Claim, may_respell: bool) {
        if may_respell && spelling::has_others(&claim.name) {
            self.misspelt.push(claim);
        } else {
            self.absent.add(claim);
        }
    }

    /// To be called once every name has been tried as written, which has the first right to a file.
    pub(super) fn take_misspelt(&mut self) -> Vec<Claim> {
        std::mem::take(&mut self.misspelt)
    }

    /// The file under another spelling, unless that answers for another name.
    pub(super) fn respell(&mut self, claim: &Claim) -> Option<PathBuf> {
        let written = sys::path_from_bytes(claim.name.clone())?;
        let found = spelling::finder(claim.is_escaped)(&written)?;
        let mark = Some(self.marks.hash_one(self.locator.key(&written)));
        (*self.present.entry(self.locator.key(&found)).or_insert(mark) == mark).then_some(found)
    }

    pub(super) fn is_unlisted(&self, file: &Path) -> bool {
        !self.present.contains_key(&self.locator.key(file))
            && FileId::at(file).is_none_or(|id| !self.own_files.contains(&id))
    }

    /// Whether an entry was checked through this link, be it the file's own name or a folder's.
    pub(super) fn was_followed(&self, link: &Path) -> bool {
        let key = self.locator.key(link);
        let as_folder: Box<[u8]> = [&key[..], b"/"].concat().into();
        self.present.contains_key(&key)
            || self
                .present
                .range(as_folder.clone()..)
                .next()
                .is_some_and(|(name, _)| name.starts_with(&as_folder))
    }
}
