//! Noticing that a folder has lost all its files, as when its disk is not mounted.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::catalog::Locator;

/// The first of the folders that has names of `missing` under it, and none of `found`.
pub fn first_emptied<'f, 'n>(
    folders: &'f [PathBuf],
    locator: &Locator,
    missing: impl Iterator<Item = &'n [u8]>,
    found: impl Iterator<Item = &'n [u8]>,
) -> Option<&'f PathBuf> {
    let all: HashSet<PathBuf> = folders.iter().map(|folder| locator.absolute(folder)).collect();
    let with_losses = &all - &locator.above_none(all.clone(), missing);
    let emptied = locator.above_none(with_losses, found);
    folders.iter().find(|folder| emptied.contains(&locator.absolute(folder)))
}
