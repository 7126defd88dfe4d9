//! Counting the files that a search has met, and that none of its lists names.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use crate::catalog::{Claim, Locator, spelling};
use crate::sys;

/// Each name takes 8 bytes. Past this many, the count is given up, so that memory stays bounded.
const MOST_NAMES: usize = 2 << 20;

#[derive(Default)]
pub struct Coverage {
    locator: Locator,
    hasher: RandomState,
    /// Names are known by their hashes.
    listed: Vec<u64>,
    files: Vec<u64>,
    /// A listed folder covers the files in it, which their hashes do not show.
    has_listed_folder: bool,
}

impl Coverage {
    pub fn new(locator: Locator) -> Self {
        Self { locator, ..Self::default() }
    }

    pub fn add_entry(&mut self, claim: &Claim) {
        self.has_listed_folder |= claim.is_of_folder();
        self.listed.extend(self.hash(claim.name(), claim.is_escaped()));
    }

    pub fn add_file(&mut self, file: &Path) {
        self.files.extend(self.hash(&sys::path_to_bytes(file), true));
    }

    fn is_full(&self) -> bool {
        self.listed.len() + self.files.len() >= MOST_NAMES
    }

    fn hash(&self, name: &[u8], is_escaped: bool) -> Option<u64> {
        (!self.is_full())
            .then(|| self.hasher.hash_one(self.locator.key_of_name(&spelling::plainest(name, is_escaped))))
    }

    /// `None` if that cannot be told.
    pub fn unlisted(mut self) -> Option<u64> {
        self.listed.sort_unstable();
        let unlisted = self.files.iter().filter(|file| self.listed.binary_search(file).is_err());
        (!self.is_full() && !self.has_listed_folder).then(|| unlisted.count() as u64)
    }
}
