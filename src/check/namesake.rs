//! The file beside a sidecar. `-c dir/f.b3` opens `./f`, though it is nearly always meant for `dir/f`.

use std::path::{Path, PathBuf};

use crate::sumlist::algorithm_of_list;
use crate::sys::FileId;

/// The file that a list is named after, if it is not the one that `listed` opens, and yet has that name.
pub fn beside(list: &Path, listed: &Path) -> Option<PathBuf> {
    let name = listed.strip_prefix(".").unwrap_or(listed).as_os_str();
    let ending = list.file_name()?.as_encoded_bytes().strip_prefix(name.as_encoded_bytes())?;
    if !ending.starts_with(b".") || algorithm_of_list(list).is_none() || !is_one_ending(&ending[1..]) {
        return None;
    }
    let namesake = list.with_file_name(name);
    (namesake.is_file() && FileId::at(&namesake) != FileId::at(listed)).then_some(namesake)
}

/// Such as `b3` or `sha256.txt`, but not `tar.b3`, which is another file's.
fn is_one_ending(ending: &[u8]) -> bool {
    let ending = ending.to_ascii_lowercase();
    !ending.strip_suffix(b".txt").or(ending.strip_suffix(b".asc")).unwrap_or(&ending).contains(&b'.')
}
