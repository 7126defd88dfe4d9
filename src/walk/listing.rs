//! The entries of one folder, sorted.

use std::cmp::Ordering;
use std::ffi::OsString;
use std::fs::DirEntry;
use std::io;
use std::path::Path;

use crate::sys::{Kind, Stat};

pub struct Listing {
    pub entries: Vec<Entry>,
    /// Why some entries, or all, are lacking.
    pub failure: Option<io::Error>,
}

pub struct Entry {
    pub name: OsString,
    pub kind: io::Result<Kind>,
}

/// With `follow`, a link has the kind of what it leads to.
pub fn list(folder: &Path, follow: bool) -> Listing {
    let mut entries = Vec::new();
    let mut read = || {
        for entry in folder.read_dir()? {
            let entry = entry?;
            entries.push(Entry { kind: kind_of(&entry, follow), name: entry.file_name() });
        }
        Ok(())
    };
    let failure = read().err();
    entries.sort_unstable_by(as_whole_paths);
    Listing { entries, failure }
}

fn kind_of(entry: &DirEntry, follow: bool) -> io::Result<Kind> {
    Ok(match entry.file_type()? {
        kind if kind.is_file() => Kind::File,
        kind if kind.is_dir() => Kind::Folder,
        kind if kind.is_symlink() && follow => Stat::at(&entry.path())?.kind,
        kind if kind.is_symlink() => Kind::Link,
        _ => Kind::Other,
    })
}

/// Orders entries as the paths of the files in them sort: `a.b` comes before `a/x`.
fn as_whole_paths(left: &Entry, right: &Entry) -> Ordering {
    let shared = left.name.len().min(right.name.len());
    let next_byte = |entry: &Entry| {
        let slash = matches!(entry.kind, Ok(Kind::Folder)).then_some(b'/');
        entry.name.as_encoded_bytes().get(shared).copied().or(slash)
    };
    let start = left.name.as_encoded_bytes()[..shared].cmp(&right.name.as_encoded_bytes()[..shared]);
    start.then_with(|| next_byte(left).cmp(&next_byte(right)))
}
