//! The regular files under a folder, in the order of a sorted `find`.

use std::cmp::Ordering;
use std::io;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use walkdir::{DirEntry, WalkDir};

#[derive(Clone)]
pub struct Walker {
    follow: bool,
    excluded: Vec<Pattern>,
}

pub enum Found {
    File(PathBuf),
    /// A symbolic link or a special file.
    PassedOver,
    Failed(PathBuf, io::Error),
}

impl Walker {
    pub fn new(follow: bool, globs: &[String]) -> Result<Self, String> {
        let pattern = |glob: &String| {
            // The crate would take these as plain text, and exclude nothing without a word.
            let parsed = match glob.replace("[{]", "").replace("[\\]", "") {
                bare if bare.contains(['{', '\\']) || bare.contains("[:") => {
                    Err("only *, **, ? and [...] are special; write [{] for a brace")
                }
                _ => Pattern::new(&glob.trim_end_matches('/').replace("[^", "[!")).map_err(|error| error.msg),
            };
            parsed.map_err(|why| format!("--exclude '{glob}': {why}"))
        };
        Ok(Self { follow, excluded: globs.iter().map(pattern).collect::<Result<_, _>>()? })
    }

    pub fn excludes(&self, path: &Path) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        // `.` and `..` have no name of their own to match.
        path.file_name().is_some()
            && self.excluded.iter().any(|pattern| {
                let forms = [Some(path), path.strip_prefix(".").ok(), path.file_name().map(Path::new)];
                forms.into_iter().flatten().any(|form| pattern.matches_with(&form.to_string_lossy(), options))
            })
    }

    /// Holds the entries of one folder for each level in memory, and no descriptor between steps.
    pub fn walk<'a>(&'a self, root: &'a Path) -> impl Iterator<Item = Found> + 'a {
        let follow = self.follow;
        let entries = WalkDir::new(root)
            .min_depth(1)
            .follow_links(follow)
            .sort_by(move |a, b| by_whole_path(a, b, follow));
        let entries = entries.into_iter().filter_entry(|entry| !self.excludes(entry.path()));
        entries.filter_map(move |entry| match entry {
            Ok(entry) if entry.file_type().is_dir() => None,
            Ok(entry) if entry.file_type().is_file() => Some(Found::File(entry.into_path())),
            Ok(_) => Some(Found::PassedOver),
            Err(error) if error.depth() > 0 && error.path().is_some_and(|path| self.excludes(path)) => None,
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                Some(Found::Failed(
                    path,
                    error.into_io_error().unwrap_or_else(|| io::Error::other("a loop of symbolic links")),
                ))
            }
        })
    }
}

/// Orders a folder's entries as the paths of the files in them sort: `a.b` comes before `a/x`.
fn by_whole_path(a: &DirEntry, b: &DirEntry, follow: bool) -> Ordering {
    let (left, right) = (a.path().as_os_str().as_encoded_bytes(), b.path().as_os_str().as_encoded_bytes());
    let shared = left.len().min(right.len());
    let is_folder = |entry: &DirEntry| {
        entry.file_type().is_dir() || follow && entry.path_is_symlink() && entry.path().is_dir()
    };
    let next = |path: &[u8], entry| path.get(shared).copied().or_else(|| is_folder(entry).then_some(b'/'));
    left[..shared].cmp(&right[..shared]).then_with(|| next(left, a).cmp(&next(right, b)))
}

/// The note that closes a walk, if it passed over anything.
pub fn passed_over_note(count: u64) -> Option<String> {
    let what = if count == 1 { "symbolic link or special file" } else { "symbolic links or special files" };
    (count != 0).then(|| format!("note: passed over {count} {what}"))
}
