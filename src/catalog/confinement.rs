//! Keeping a check inside one folder. A name that leads out of a copy would check the original.

use std::path::{Component, Path, PathBuf};

use super::claim::Claim;
use super::locator::Locator;
use super::spelling;
use crate::sys;

pub struct Confinement {
    pub locator: Locator,
    /// Empty for the current one.
    pub folder: PathBuf,
}

impl Confinement {
    /// Whether the name leads out, as it is written or as it would be respelt.
    pub fn is_left_by(&self, claim: &Claim) -> bool {
        let written = claim.path();
        let tries_slashes =
            !claim.is_escaped() && claim.name().contains(&b'\\') && written.symlink_metadata().is_err();
        let respelt =
            tries_slashes.then(|| spelling::with_slashes(claim.name())).and_then(sys::path_from_bytes);
        !self.holds(&written) || respelt.is_some_and(|path| !self.holds(&path))
    }

    pub fn holds(&self, path: &Path) -> bool {
        path.strip_prefix(&self.folder).is_ok_and(only_descends) || self.locator.is_under(&self.folder, path)
    }
}

/// Whether a path has no root and no `..`.
pub fn only_descends(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}
