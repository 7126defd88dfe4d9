//! Putting many names in the order in which a disk's head will meet them.
//!
//! Finding a file's place takes its inode, and finding that takes its folder, and each is a seek if
//! they are met by name. So folders are read in the disk's order, which gives the numbers of the
//! inodes; those are read in their order, which gives the places of the files.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::path::Path;

use super::folder_cache::FolderCache;
use super::holes::has_holes;
use super::medium::device_of;
use crate::sys::{self, Access, Kind, Stat, cache, disk};

/// A folder is read again for each set of names, so a huge one is read only in part.
const MOST_ENTRIES_READ: usize = 64 << 10;

/// A regular file or a folder.
#[derive(Debug, Clone, Copy)]
pub struct Located {
    /// Of its path, among those given.
    pub index: usize,
    pub stat: Stat,
    /// To sort by: its device, where it starts, and its inode, which is all that some systems tell.
    pub place: (u64, Option<u64>, u64),
}

/// Looks the paths up with few seeks. Any that is not of this kind is left out.
pub fn locate(paths: &[&Path], kind: Kind) -> Vec<Located> {
    locate_by(&inodes_of(paths), paths, kind)
}

fn locate_by(inodes: &[u64], paths: &[&Path], kind: Kind) -> Vec<Located> {
    let (mut folders, mut located) = (FolderCache::default(), Vec::with_capacity(paths.len()));
    for index in in_order_of(inodes) {
        let (folder, name) = folders.place(paths[index]);
        let Some(stat) = folder.stat(name).ok().filter(|stat| stat.kind == kind) else { continue };
        let file = disk::TELLS_PLACES.then(|| folder.open(name, Access::ReadAtOnce).ok()).flatten();
        let place = (device_of(&stat), file.as_ref().and_then(disk::place_of), stat.inode);
        located.push(Located { index, stat, place });
    }
    located
}

/// Brings the inodes into the cache with few seeks.
pub fn look_up(paths: &[&Path]) {
    for index in in_order_of(&inodes_of(paths)) {
        let _ = Stat::at(paths[index]);
    }
}

fn in_order_of(inodes: &[u64]) -> Vec<usize> {
    let mut indices = Vec::from_iter(0..inodes.len());
    indices.sort_by_key(|&index| inodes[index]);
    indices
}

/// The indices of the paths that are folders, in the order of the disk. `inodes` has the number of each.
pub fn order_folders(paths: &[&Path], inodes: &[u64]) -> Vec<usize> {
    let mut located = locate_by(inodes, paths, Kind::Folder);
    located.sort_by_key(|folder| folder.place);
    located.into_iter().map(|folder| folder.index).collect()
}

/// From the listings of the folders. It is 0 where those do not tell.
fn inodes_of(paths: &[&Path]) -> Vec<u64> {
    let mut inodes = vec![0; paths.len()];
    if paths.len() < 2 {
        return inodes;
    }
    let mut wanted: BTreeMap<&OsStr, HashMap<&OsStr, usize>> = BTreeMap::new();
    for (index, path) in paths.iter().enumerate() {
        if let Some((folder, name)) = sys::split_folder(path) {
            wanted.entry(folder.as_os_str()).or_default().insert(name.as_os_str(), index);
        }
    }
    // Without its last slash, each folder is a name in the one above.
    let folders: Vec<&Path> = wanted
        .keys()
        .map(|&path| if path.is_empty() { Path::new(".") } else { Path::new(path).components().as_path() })
        .collect();
    let names: Vec<_> = wanted.into_values().collect();
    for folder in order_folders(&folders, &inodes_of(&folders)) {
        let entries =
            folders[folder].read_dir().into_iter().flatten().map_while(Result::ok).take(MOST_ENTRIES_READ);
        let found = entries
            .filter_map(|entry| Some((*names[folder].get(&*entry.file_name())?, disk::inode_of(&entry))));
        for (index, inode) in found.take(names[folder].len()) {
            inodes[index] = inode;
        }
    }
    inodes
}

/// Has the start of a file that was located read into the cache, unless it has holes.
pub fn hint(folders: &mut FolderCache, path: &Path, stat: &Stat, most: u64) {
    let (folder, name) = folders.place(path);
    if cache::TAKES_HINTS
        && let Ok(file) = folder.open(name, Access::ReadAtOnce)
        && !has_holes(&file, stat)
    {
        cache::set_read_ahead(&file, true);
        cache::hint(&file, 0..stat.len.min(most));
    }
}
