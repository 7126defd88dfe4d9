//! Noticing that a folder has lost all its files, as when its disk is not mounted.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::catalog::{Locator, Top};

/// The first of the folders that has names of `missing` under it, and none of `found`.
pub fn first_emptied<'f, 'n>(
    tops: &'f [Top],
    locator: &Locator,
    missing: impl Iterator<Item = &'n [u8]>,
    found: impl Iterator<Item = &'n [u8]>,
) -> Option<&'f PathBuf> {
    let all: HashSet<PathBuf> = tops.iter().map(|top| locator.absolute(&top.path)).collect();
    let with_losses = &all - &locator.above_none(all.clone(), missing);
    let emptied = locator.above_none(with_losses, found);
    tops.iter().map(|top| &top.path).find(|folder| emptied.contains(&locator.absolute(folder)))
}

/// A folder above some of the missing `files` that is gone, and one of `tops` that has what was in it.
pub fn renamed_folder(tops: &[Top], files: impl Iterator<Item = PathBuf>) -> Option<(PathBuf, PathBuf)> {
    const MOST_SOUGHT: usize = 16;
    files.take(MOST_SOUGHT).find_map(|file| {
        let old =
            file.ancestors().skip(1).filter(|above| above.file_name().is_some() && !above.exists()).last()?;
        let new = tops
            .iter()
            .map(|top| &top.path)
            .find(|folder| file.strip_prefix(old).is_ok_and(|rest| folder.join(rest).is_file()))?;
        Some((old.into(), new.clone()))
    })
}
