//! The rules of one `.gitignore` file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use gix_glob::wildmatch;

use super::glob_index::GlobIndex;
use crate::storage::is_no_such_name;
use crate::sys;

pub const FILE_NAME: &str = ".gitignore";
const LONGEST_FILE: u64 = 16 << 20;

/// Each rule is numbered by its line, as the last one that matches decides.
#[derive(Default)]
pub struct Rules {
    /// Those without a slash, which match at any depth.
    of_base_names: GlobIndex<Rule>,
    of_paths: GlobIndex<Rule>,
}

#[derive(Clone, Copy)]
struct Rule {
    line: u32,
    ignores: bool,
    is_only_for_folders: bool,
}

impl Rule {
    /// The line's glob, and what a match means.
    fn parse(line: u32, text: &[u8]) -> Option<(&[u8], Self)> {
        let text = text.strip_suffix(b"\r").unwrap_or(text);
        let text = without_trailing_spaces(&text[..memchr::memchr(0, text).unwrap_or(text.len())]);
        if matches!(text, [] | [b'#', ..]) {
            return None;
        }
        let (ignores, glob) = text.strip_prefix(b"!").map_or((true, text), |rest| (false, rest));
        let (is_only_for_folders, glob) = glob.strip_suffix(b"/").map_or((false, glob), |rest| (true, rest));
        Some((glob, Self { line, ignores, is_only_for_folders }))
    }
}

impl Rules {
    /// As git does, this follows no link to find them.
    pub fn in_folder(folder: &Path) -> io::Result<Self> {
        let path = folder.join(FILE_NAME);
        let len = match path.symlink_metadata() {
            Ok(metadata) if metadata.is_file() => metadata.len(),
            Err(error) if !is_no_such_name(&error) => return Err(error),
            _ => return Ok(Self::default()),
        };
        let mut text = Vec::new();
        if len <= LONGEST_FILE {
            File::open(path)?.take(LONGEST_FILE + 1).read_to_end(&mut text)?;
        }
        if len.max(text.len() as u64) > LONGEST_FILE {
            return Err(io::Error::other("it is over 16 MiB"));
        }
        Ok(Self::parse(&text))
    }

    fn parse(text: &[u8]) -> Self {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let rules = || {
            (0..).zip(text.split(|&byte| byte == b'\n')).filter_map(|(line, text)| Rule::parse(line, text))
        };
        let of_base_names = rules().filter(|(glob, _)| !glob.contains(&b'/'));
        let of_paths = rules().filter(|(glob, _)| glob.contains(&b'/'));
        Self {
            of_base_names: GlobIndex::new(of_base_names),
            of_paths: GlobIndex::new(
                of_paths.map(|(glob, rule)| (glob.strip_prefix(b"/").unwrap_or(glob), rule)),
            ),
        }
    }

    fn is_empty(&self) -> bool {
        self.of_base_names.is_empty() && self.of_paths.is_empty()
    }

    /// What the last rule that matches says of a path, which is relative to their folder.
    fn ignore(&self, path: &Path, is_folder: bool) -> Option<bool> {
        let path = sys::path_to_bytes(path);
        let base_name = &path[memchr::memrchr(b'/', &path).map_or(0, |slash| slash + 1)..];
        let mut last: Option<Rule> = None;
        for (index, name) in [(&self.of_base_names, base_name), (&self.of_paths, &path[..])] {
            for (glob, rule) in index.candidates(name) {
                if last.is_none_or(|last| last.line < rule.line)
                    && (is_folder || !rule.is_only_for_folders)
                    && wildmatch(glob.into(), name.into(), wildmatch::Mode::NO_MATCH_SLASH_LITERAL)
                {
                    last = Some(*rule);
                }
            }
        }
        last.map(|rule| rule.ignores)
    }
}

/// A space that a backslash escapes stays. So does a tab.
fn without_trailing_spaces(line: &[u8]) -> &[u8] {
    let len = line.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1);
    let backslashes = line[..len].iter().rev().take_while(|&&byte| byte == b'\\').count();
    &line[..line.len().min(len + backslashes % 2)]
}

/// `folders` are those above the path, the outermost first, each with its rules.
pub fn is_ignored<'a>(
    folders: impl DoubleEndedIterator<Item = (&'a Path, &'a Rules)>,
    path: &Path,
    is_folder: bool,
) -> bool {
    let mut with_rules = folders.rev().filter(|(_, rules)| !rules.is_empty());
    path.file_name().is_some_and(|name| name == ".git")
        || with_rules.find_map(|(folder, rules)| rules.ignore(path.strip_prefix(folder).ok()?, is_folder))
            == Some(true)
}
