//! The files and folders whose new digests the user has accepted by name.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::catalog::Locator;

pub struct Accepted<'a> {
    given: &'a [PathBuf],
    absolute: HashSet<PathBuf>,
    locator: Locator,
}

impl<'a> Accepted<'a> {
    pub fn new(given: &'a [PathBuf], locator: Locator) -> Self {
        Self { given, absolute: given.iter().map(|name| locator.absolute(name)).collect(), locator }
    }

    pub fn covers(&self, name: &[u8]) -> bool {
        !self.given.is_empty()
            && self.locator.absolute_name(name).ancestors().any(|path| self.absolute.contains(path))
    }

    /// Those of the given names that cover none of these.
    pub fn idle<'n>(&self, names: impl Iterator<Item = &'n [u8]>) -> Vec<&'a PathBuf> {
        let idle = self.locator.above_none(self.absolute.clone(), names);
        self.given.iter().filter(|name| idle.contains(&self.locator.absolute(name))).collect()
    }
}
