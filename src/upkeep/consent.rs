//! What the user allows to leave the list.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::catalog::{Claim, Locator};
use crate::walk::Exclusions;

pub struct Consent<'a> {
    /// The digest of any file that looks edited. Like `prune`, it is a blanket flag, and stops at a disaster.
    pub edits: bool,
    /// The entries of files that are gone.
    pub prune: bool,
    /// The digests of the files that look edited, and that one of these matches.
    edit_globs: Exclusions,
    /// Those of these files, and of the files in these folders, whatever has become of them.
    names: &'a [PathBuf],
    absolute_names: HashSet<PathBuf>,
    locator: Locator,
}

impl<'a> Consent<'a> {
    pub fn new(
        edits: bool,
        edit_globs: Exclusions,
        prune: bool,
        names: &'a [PathBuf],
        locator: Locator,
    ) -> Self {
        let absolute_names = names.iter().map(|name| locator.absolute(name)).collect();
        Self { edits, prune, edit_globs, names, absolute_names, locator }
    }

    pub(super) fn names(&self, claim: &Claim) -> bool {
        !self.names.is_empty()
            && self
                .locator
                .absolute_name(claim.name())
                .ancestors()
                .any(|path| self.absolute_names.contains(path))
    }

    /// Whether the file is of a kind that is meant to change.
    pub(super) fn expects_edits_of(&self, claim: &Claim) -> bool {
        !self.edit_globs.is_empty() && self.edit_globs.exclude(&claim.path())
    }

    /// Whether it has been named or matched, so that the limit on the blanket flags is not about it.
    pub(super) fn singles_out(&self, claim: &Claim) -> bool {
        self.names(claim) || self.expects_edits_of(claim)
    }

    /// Those of the given names that cover none of these.
    pub(super) fn idle<'n>(&self, names: impl Iterator<Item = &'n [u8]>) -> Vec<PathBuf> {
        let idle = self.locator.above_none(self.absolute_names.clone(), names);
        self.names.iter().filter(|name| idle.contains(&self.locator.absolute(name))).cloned().collect()
    }
}
