//! The holes of a sparse file. Reading one fills the page cache with zeros, and on tmpfs, mapping
//! one allocates it for good.

use std::fs::File;
use std::ops::Range;

use crate::sys::disk::{self, Extent};
use crate::sys::{Kind, Stat};

/// Compressed files take less room than their length too, so only the system can tell.
pub fn has_holes(file: &File, stat: &Stat) -> bool {
    stat.kind == Kind::File
        && stat.has_holes()
        && !matches!(disk::extent_at(file, 0), Extent::DataUntil(end) if end >= stat.len)
}

#[derive(Debug, Default)]
pub struct HoleFinder {
    /// Finding the end of a long run of data takes long, so the last is remembered. A hole is not:
    /// the file may be cut short, and zeros would then be hashed for nothing.
    data: Range<u64>,
}

impl HoleFinder {
    /// The parts of `range` that are holes, in order.
    pub fn holes_in(&mut self, file: &File, range: Range<u64>) -> Vec<Range<u64>> {
        let (mut holes, mut offset) = (Vec::new(), range.start);
        while offset < range.end {
            if self.data.contains(&offset) {
                offset = self.data.end;
                continue;
            }
            match disk::extent_at(file, offset) {
                Extent::DataUntil(end) => self.data = offset..end,
                Extent::HoleUntil(end) => {
                    holes.push(offset..end.min(range.end));
                    offset = end;
                }
            }
        }
        holes
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Hole,
    Data,
}

/// Cuts `range` into holes and data, in order.
pub fn parts(holes: &[Range<u64>], mut range: Range<u64>) -> impl Iterator<Item = (Part, Range<u64>)> {
    std::iter::from_fn(move || {
        let (part, end) = match holes.get(holes.partition_point(|hole| hole.end <= range.start)) {
            _ if range.is_empty() => return None,
            Some(hole) if hole.start <= range.start => (Part::Hole, hole.end),
            Some(hole) => (Part::Data, hole.start),
            None => (Part::Data, range.end),
        };
        let start = std::mem::replace(&mut range.start, end.min(range.end));
        Some((part, start..range.start))
    })
}
