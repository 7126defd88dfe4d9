//! Two files that are one in part: a loop device and its backing file, or a partition and its disk.

use crate::sys::FileId;

/// More devices than this on top of each other are not followed.
const MOST_LAYERS: usize = 8;

/// A file, and then each that it is a part of.
pub struct Footprint(Vec<FileId>);

impl Footprint {
    pub fn of(id: Option<FileId>) -> Self {
        Self(std::iter::successors(id, |&id| beneath(id)).take(MOST_LAYERS).collect())
    }

    /// Whether writing to one could change the other. Two partitions of a disk are apart.
    pub fn overlaps(&self, other: Option<FileId>) -> bool {
        let Some((own, other)) = self.0.first().zip(other) else { return false };
        self.0.contains(&other) || Self::of(beneath(other)).0.contains(own)
    }
}

#[cfg(target_os = "linux")]
fn beneath(id: FileId) -> Option<FileId> {
    use rustix::fs::{major, makedev, minor};
    if id != FileId::of_block_device(id.device) {
        return None;
    }
    let facts = std::path::PathBuf::from(format!("/sys/dev/block/{}:{}", major(id.device), minor(id.device)));
    if facts.join("partition").exists() {
        let disk = std::fs::read_to_string(facts.join("../dev")).ok()?;
        let (major, minor) = disk.trim_end().split_once(':')?;
        return Some(FileId::of_block_device(makedev(major.parse().ok()?, minor.parse().ok()?)));
    }
    let mut backing_file = std::fs::read(facts.join("loop/backing_file")).ok()?;
    backing_file.pop_if(|last| *last == b'\n');
    FileId::at(&crate::sys::path_from_bytes(backing_file)?)
}

#[cfg(not(target_os = "linux"))]
fn beneath(_: FileId) -> Option<FileId> {
    None
}
