//! The entries of one folder, sorted.

use std::cmp::Ordering;
use std::ffi::OsString;
use std::fs::DirEntry;
use std::io;
use std::path::Path;

use rayon::prelude::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};

use crate::storage::{Medium, disk_order};
use crate::sys::{Kind, Stat, disk};
use crate::threads::Threads;

const MOST_ENTRIES_AHEAD: usize = 1024;

pub struct Listing {
    pub entries: Vec<Entry>,
    /// Why some entries, or all, are lacking.
    pub failure: Option<io::Error>,
}

pub struct Entry {
    pub name: OsString,
    pub kind: io::Result<Kind>,
    pub inode: u64,
    /// Of a folder that was listed ahead of its turn.
    pub listing: Option<Box<Listing>>,
    is_known_empty: bool,
}

/// With `follow`, a link has the kind of what it leads to.
pub fn list(folder: &Path, follow: bool) -> Listing {
    list_at_most(folder, follow, usize::MAX)
}

/// Lists several folders at once, or in the order of their disk. Large ones are left for their turn.
pub fn list_ahead(
    folders: &[&Path],
    inodes: &[u64],
    follow: bool,
    threads: &Threads,
    are_cold: bool,
) -> Vec<Option<Listing>> {
    let list = |folder: &&Path| {
        Some(list_at_most(folder, follow, MOST_ENTRIES_AHEAD + 1))
            .filter(|listing| listing.entries.len() <= MOST_ENTRIES_AHEAD && listing.failure.is_none())
    };
    let pool = match folders.first().filter(|_| are_cold).map(|folder| Medium::of_folder(folder)) {
        None => threads.pool(),
        Some(Medium::Remote | Medium::Solid) => threads.waiters(),
        Some(_) => None,
    };
    if let Some(pool) = pool {
        return pool.install(|| folders.par_iter().with_max_len(1).map(list).collect());
    }
    let mut listings: Vec<_> = folders.iter().map(|_| None).collect();
    for index in disk_order::order_folders(folders, inodes) {
        listings[index] = list(&folders[index]);
    }
    listings
}

fn list_at_most(folder: &Path, follow: bool, most: usize) -> Listing {
    let mut entries = Vec::new();
    let mut read = || {
        for entry in folder.read_dir()?.take(most) {
            let entry = entry?;
            entries.push(Entry {
                kind: kind_of(&entry, follow),
                name: entry.file_name(),
                inode: disk::inode_of(&entry),
                listing: None,
                is_known_empty: false,
            });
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

/// An empty folder stands for itself, with no slash after it, and so comes before `NAME.txt`.
pub fn sort_empty_folders(folder: &Path, entries: &mut [Entry]) {
    for index in 1..entries.len() {
        let (before, entry) = (&entries[index - 1].name, &entries[index]);
        entries[index].is_known_empty = matches!(entry.kind, Ok(Kind::Folder))
            && before.as_encoded_bytes().starts_with(entry.name.as_encoded_bytes())
            && folder.join(&entry.name).read_dir().is_ok_and(|mut inside| inside.next().is_none());
    }
    entries.sort_by(as_whole_paths);
}

/// Orders entries as the paths of the files in them sort: `a.b` comes before `a/x`.
fn as_whole_paths(left: &Entry, right: &Entry) -> Ordering {
    let shared = left.name.len().min(right.name.len());
    let next_byte = |entry: &Entry| {
        let slash = (matches!(entry.kind, Ok(Kind::Folder)) && !entry.is_known_empty).then_some(b'/');
        entry.name.as_encoded_bytes().get(shared).copied().or(slash)
    };
    let start = left.name.as_encoded_bytes()[..shared].cmp(&right.name.as_encoded_bytes()[..shared]);
    start.then_with(|| next_byte(left).cmp(&next_byte(right)))
}
