//! The index and the history that stand beside a list that is kept up to date.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::index::MAGIC;
use crate::sys::{Access, FileId, Folder, Kind};

/// What each part of a history starts with. A date follows.
pub const HISTORY_COMMENT: &str = "# replaced or dropped by b3sum on ";

pub fn side_paths(list: &Path) -> [PathBuf; 2] {
    [".index", ".history"].map(|suffix| {
        let mut path = list.to_owned();
        path.as_mut_os_string().push(suffix);
        path
    })
}

/// Those that exist. A file that only has such a name is an ordinary one.
pub fn side_files(folder: &Folder, list: &Path) -> impl Iterator<Item = FileId> {
    let is_ours = move |(path, own_start): (PathBuf, &[u8])| {
        let (stat, mut start) = (folder.stat(&path).ok().filter(|stat| stat.kind == Kind::File)?, Vec::new());
        folder
            .open(&path, Access::ReadAtOnce)
            .ok()?
            .take(own_start.len() as u64)
            .read_to_end(&mut start)
            .ok()?;
        // A run that was killed may have left it empty.
        stat.id.filter(|_| own_start.starts_with(&start))
    };
    side_paths(list).into_iter().zip([MAGIC, HISTORY_COMMENT.as_bytes()]).filter_map(is_ours)
}
