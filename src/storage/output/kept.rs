//! The names under which a file is kept when a restore replaces it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::sys;

const ENDING: &str = ".damaged";

/// What follows the file's name, after so many earlier ones.
pub fn suffix(number: u64) -> String {
    if number == 0 { ENDING.into() } else { format!("{ENDING}.{number}") }
}

/// Where a file was last kept.
pub fn last_of(path: &Path) -> Option<PathBuf> {
    let kept = |number| PathBuf::from(OsString::from_iter([path.as_os_str(), suffix(number).as_ref()]));
    (0..).map(kept).take_while(|kept| kept.is_file()).last()
}

/// Whether it has such a name, and the file that it is named after is there.
pub fn is_kept(name: &[u8]) -> bool {
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let unnumbered = if digits == 0 { Some(name) } else { name[..name.len() - digits].strip_suffix(b".") };
    let original =
        unnumbered.and_then(|name| sys::path_from_bytes(name.strip_suffix(ENDING.as_bytes())?.into()));
    original.is_some_and(|original| original.is_file())
}
