//! Going through one large or sparse file from front to back, in the way that suits its device.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;

use super::holes::{self, HoleFinder, Part};
use super::medium::{Medium, SAMPLES};
use super::uncached::Uncached;
use crate::sys::cache::{self, Peek};
use crate::sys::disk::{self, Extent};
use crate::sys::{ReadAt, Stat};

/// Threads work on distant parts of a stretch. Where the order matters it is therefore short, and
/// it is asked for, with as much again after it, before any is read.
const COLD_STRETCH_LEN: u64 = 32 << 20;
/// Plain reads start with short stretches, as the reader may want only a little.
const FIRST_STRETCH_LEN: u64 = 256 << 10;
/// Measuring a device takes a few seeks, which a shorter file would not repay.
const WORTH_MEASURING_LEN: u64 = 32 << 20;

/// A part of a file, made ready to be read in any order.
#[derive(Debug, Default)]
pub struct Stretch {
    pub range: Range<u64>,
    pub holes: Vec<Range<u64>>,
    pub is_cached: bool,
    pub may_map: bool,
}

pub struct Scan {
    /// Nothing from here on is wanted.
    pub end: u64,
    stretch: Stretch,
    holes: Option<HoleFinder>,
    /// Known once some of the file has proved not to be cached.
    medium: Option<Medium>,
    hinted_to: u64,
    uncached: Option<Uncached>,
}

impl Scan {
    pub fn new(file: &File, stat: &Stat, end: u64, uncached: Option<Uncached>) -> Self {
        let holes = holes::has_holes(file, stat).then(HoleFinder::default);
        // The system's own read-ahead would run on into the holes.
        cache::set_read_ahead(file, holes.is_none());
        Self { end, stretch: Stretch::default(), holes, medium: None, hinted_to: 0, uncached }
    }

    pub fn is_uncached(&self) -> bool {
        self.uncached.is_some()
    }

    pub fn may_need_seeks(&self) -> bool {
        matches!(self.medium, Some(Medium::Spinning | Medium::Unmeasured))
    }

    pub fn is_sparse(&self) -> bool {
        self.holes.is_some()
    }

    /// The file may have changed, and is to be read again.
    pub fn forget(&mut self, file: &File, stat: &Stat) -> io::Result<()> {
        *self = Self::new(file, stat, self.end, self.uncached.take());
        self.uncached.as_mut().map_or(Ok(()), Uncached::forget)
    }

    /// Prepares the start of `wanted`: all of it if that is quick, and else a multiple of `unit`.
    pub fn prepare(
        &mut self,
        file: &File,
        stat: &Stat,
        wanted: Range<u64>,
        unit: u64,
        will_map: bool,
    ) -> Stretch {
        if self.medium.is_none()
            && !self.is_uncached()
            && (self.is_sparse() || !is_cached(file, stat, &wanted))
        {
            self.medium = Some(self.find_medium(file, stat, wanted.start));
        }
        // A fault in a mapping reads huge pages, at a tenth of the cost of a hint. Only a solid disk
        // is quick enough for that to matter, and does not mind the order.
        let needs_hints = |medium| medium != Medium::Memory && !(medium == Medium::Solid && will_map);
        let mut range = wanted;
        if self.medium.is_some_and(needs_hints) {
            let len = self.hole_len_at(file, range.start).max(COLD_STRETCH_LEN);
            range.end = range.end.min(range.start + unit.max(len / unit * unit));
            let ahead = COLD_STRETCH_LEN.min(4 * (range.end - range.start));
            self.hint(file, range.start..stat.len.min(self.end).min(range.end + ahead));
        }
        Stretch {
            holes: self.holes_in(file, range.clone()),
            range,
            is_cached: self.medium.is_none(),
            may_map: will_map,
        }
    }

    fn find_medium(&self, file: &File, stat: &Stat, from: u64) -> Medium {
        let rest = stat.len.min(self.end).saturating_sub(from);
        match Medium::of(file, stat) {
            Medium::Unmeasured if rest >= WORTH_MEASURING_LEN && !self.is_sparse() => Medium::measure(
                stat,
                (1..=SAMPLES).rev().map(|part| (file, from + rest / SAMPLES * part - 1)),
            ),
            medium => medium,
        }
    }

    fn hole_len_at(&self, file: &File, offset: u64) -> u64 {
        match self.is_sparse().then(|| disk::extent_at(file, offset)) {
            Some(Extent::HoleUntil(end)) => end - offset,
            _ => 0,
        }
    }

    fn holes_in(&mut self, file: &File, range: Range<u64>) -> Vec<Range<u64>> {
        self.holes.as_mut().map(|finder| finder.holes_in(file, range)).unwrap_or_default()
    }

    fn hint(&mut self, file: &File, range: Range<u64>) {
        let start =
            if (range.start..=range.end).contains(&self.hinted_to) { self.hinted_to } else { range.start };
        for (part, range) in holes::parts(&self.holes_in(file, start..range.end), start..range.end) {
            if part == Part::Data {
                cache::hint(file, range);
            }
        }
        self.hinted_to = range.end;
    }

    /// Prepares a stretch for plain reads from `start` on, unless the last one will do.
    fn reach(&mut self, file: &File, stat: &Stat, start: u64) {
        let (last, likely_end) = (self.stretch.range.clone(), stat.len.min(self.end));
        if !last.contains(&start) && start < likely_end {
            let len = if start == last.end { 2 * (last.end - last.start) } else { 0 };
            let end = likely_end.min(start + len.clamp(FIRST_STRETCH_LEN, COLD_STRETCH_LEN / 4));
            self.stretch = self.prepare(file, stat, start..end, 1, false);
        }
    }

    /// Whether reading `range` is only a copy from the cache, which any thread can make at any time.
    pub fn is_at_hand(&mut self, file: &File, stat: &Stat, range: Range<u64>) -> bool {
        self.reach(file, stat, range.start);
        !self.is_uncached() && self.stretch.is_cached && range.end <= self.stretch.range.end
    }

    pub fn read(&mut self, file: &File, stat: &Stat, start: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.reach(file, stat, start);
        // Past the size that it had, only a read can tell where the file ends.
        let limit = if start < stat.len.min(self.end) { self.stretch.range.end } else { u64::MAX };
        let wanted = start..limit.min(start.saturating_add(buffer.len() as u64));
        let Some((part, range)) = holes::parts(&self.stretch.holes, wanted).next() else { return Ok(0) };
        let buffer = &mut buffer[..(range.end - start) as usize];
        Ok(match (part, &mut self.uncached) {
            (Part::Hole, _) => {
                buffer.fill(0);
                buffer.len()
            }
            (Part::Data, Some(uncached)) => uncached.read_at(file, start, buffer)?,
            (Part::Data, None) => ReadAt { file, offset: start }.read(buffer)?,
        })
    }
}

/// Judges by three bytes. Asking about one has it read, so the first, which is wanted next, goes first.
fn is_cached(file: &File, stat: &Stat, range: &Range<u64>) -> bool {
    [range.start, range.start.midpoint(range.end), range.end - 1].into_iter().all(|offset| match cache::peek(
        file,
        &mut [0],
        offset,
    ) {
        Peek::Cached(_) => true,
        Peek::Cold => false,
        Peek::Unknown => Medium::of(file, stat) == Medium::Memory,
    })
}
