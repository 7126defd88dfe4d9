//! The rules of one `.gitignore` file.

use std::io;
use std::path::Path;

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};

use crate::sys;

pub const FILE_NAME: &str = ".gitignore";

#[derive(Debug, Default)]
pub struct Rules(Vec<Pattern>);

impl Rules {
    /// As git does, this follows no link to find them.
    pub fn in_folder(folder: &Path) -> io::Result<Self> {
        let path = folder.join(FILE_NAME);
        if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
            return Ok(Self::default());
        }
        let mut text = std::fs::read(path)?;
        // Git does this too, so that a last line may end in a bare carriage return.
        text.push(b'\n');
        Ok(Self(gix_ignore::parse(&text, false).map(|(pattern, ..)| pattern).collect()))
    }

    /// What the last rule that matches says of a path, which is relative to their folder.
    pub fn ignore(&self, path: &Path, is_folder: bool) -> Option<bool> {
        let path = sys::path_to_bytes(path);
        let base_name = memchr::memrchr(b'/', &path).map(|slash| slash + 1);
        let matches = |pattern: &&Pattern| {
            let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            pattern.matches_repo_relative_path(
                path[..].into(),
                base_name,
                Some(is_folder),
                Case::Sensitive,
                mode,
            )
        };
        self.0.iter().rev().find(matches).map(|pattern| !pattern.is_negative())
    }
}

/// `folders` are those above the path, the outermost first, each with its rules.
pub fn is_ignored<'a>(
    folders: impl DoubleEndedIterator<Item = (&'a Path, &'a Rules)>,
    path: &Path,
    is_folder: bool,
) -> bool {
    let mut with_rules = folders.rev().filter(|(_, rules)| !rules.0.is_empty());
    path.file_name().is_some_and(|name| name == ".git")
        || with_rules.find_map(|(folder, rules)| rules.ignore(path.strip_prefix(folder).ok()?, is_folder))
            == Some(true)
}
