//! A stretch of a file, as bytes that many threads can borrow at once.

use std::cell::RefCell;
use std::fs::File;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Instant;

use super::holes::{self, Part};
use super::scan::Stretch;
use crate::sys::mapping::Window;
use crate::sys::{Buffer, ReadAt, fill};
use crate::threads::Splittable;

/// Stays in the second-level cache between the copy and the hashing.
const READ_LEN: usize = 128 << 10;
/// Dropping mapped pages interrupts every other thread, so it waits until each has had this much.
const RESIDENT_LEN: u64 = 8 << 20;
/// One huge page.
const LONGEST_LOAN: u64 = 2 << 20;
/// A shorter stretch is over before a race between mapping and reading would be.
const WORTH_A_RACE_LEN: u64 = 32 << 20;

/// Memory that was never written is one page over and over, so this stays in the first-level cache.
static ZEROS: LazyLock<Vec<u8>> = LazyLock::new(|| vec![0; 512 << 10]);

pub struct View<'a> {
    file: &'a File,
    stretch: Stretch,
    window: Option<Window>,
    race: &'a Race,
    threads: u64,
    /// The bytes that have been lent since pages were last dropped.
    resident: AtomicU64,
}

impl<'a> View<'a> {
    pub fn new(file: &'a File, stretch: Stretch, race: &'a Race, threads: u64) -> Self {
        let len = usize::try_from(stretch.range.end - stretch.range.start).ok().filter(|_| stretch.may_map);
        Self {
            file,
            window: len.and_then(|len| Window::map(file, stretch.range.start, len)),
            stretch,
            race,
            threads,
            resident: 0.into(),
        }
    }

    fn lend_once(&self, range: Range<u64>, borrow: &mut dyn FnMut(&[u8])) -> Option<()> {
        let Some(window) = &self.window else { return self.lend_copied(range, borrow) };
        let (len, pages) = (range.end - range.start, range.start as usize..range.end as usize);
        let mut lend = |way| {
            let Way::Mapping = way else { return self.lend_copied(range.clone(), borrow) };
            let is_whole = window.read(pages.clone(), &mut *borrow);
            if self.threads == 1 {
                window.release(pages.clone());
            } else if self.resident.fetch_add(len, Relaxed) + len >= self.threads * RESIDENT_LEN {
                self.resident.store(0, Relaxed);
                window.release(0..self.len() as usize);
            }
            is_whole.then_some(())
        };
        // From a disk, mapping wins, and reads between the faults would upset read-ahead.
        if self.stretch.is_cached && self.len() >= WORTH_A_RACE_LEN {
            self.race.run(len, lend)
        } else {
            lend(Way::Mapping)
        }
    }

    fn lend_copied(&self, range: Range<u64>, borrow: &mut dyn FnMut(&[u8])) -> Option<()> {
        thread_local!(static BUFFER: RefCell<Buffer> = RefCell::new(Buffer::new(READ_LEN)));
        let (mut offset, end) =
            (self.stretch.range.start + range.start, self.stretch.range.start + range.end);
        while offset < end {
            let zeros = offset..end.min(offset + ZEROS.len() as u64);
            if holes::parts(&self.stretch.holes, zeros.clone()).next() == Some((Part::Hole, zeros.clone())) {
                borrow(&ZEROS[..(zeros.end - offset) as usize]);
                offset = zeros.end;
                continue;
            }
            let len = (end - offset).min(READ_LEN as u64);
            BUFFER.with_borrow_mut(|buffer| {
                let buffer = &mut buffer[..len as usize];
                self.copy(offset, buffer).map(|()| borrow(buffer))
            })?;
            offset += len;
        }
        Some(())
    }

    fn copy(&self, offset: u64, buffer: &mut [u8]) -> Option<()> {
        for (part, range) in holes::parts(&self.stretch.holes, offset..offset + buffer.len() as u64) {
            let room = &mut buffer[(range.start - offset) as usize..(range.end - offset) as usize];
            match part {
                Part::Hole => room.fill(0),
                Part::Data => {
                    _ = fill(ReadAt { file: self.file, offset: range.start }, room)
                        .ok()
                        .filter(|&len| len == room.len())?
                }
            }
        }
        Some(())
    }
}

impl Splittable for View<'_> {
    fn len(&self) -> u64 {
        self.stretch.range.end - self.stretch.range.start
    }

    fn lend(&self, range: Range<u64>, borrow: &mut dyn FnMut(&[u8])) -> Option<()> {
        for start in range.clone().step_by(LONGEST_LOAN as usize) {
            self.lend_once(start..range.end.min(start + LONGEST_LOAN), borrow)?;
        }
        Some(())
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Way {
    Mapping,
    Reading,
}

/// Finds the quicker way into the page cache by trying both. Mapping wins where the cache holds
/// the file in large pieces, and reading where it is in single pages, as after small writes. One
/// file may have both, so the race never ends.
#[derive(Default)]
pub struct Race(Mutex<Paces>);

impl Race {
    fn run<T>(&self, len: u64, lend: impl FnOnce(Way) -> T) -> T {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (way, start) = (lock().quicker(), Instant::now());
        let result = lend(way);
        lock().record(way, start.elapsed().as_secs_f64() / len.max(1) as f64);
        result
    }
}

/// For each way that has been tried, its recent seconds a byte.
#[derive(Default)]
struct Paces([Option<f64>; 2]);

impl Paces {
    fn quicker(&self) -> Way {
        if self.0[Way::Reading as usize] < self.0[Way::Mapping as usize] {
            Way::Reading
        } else {
            Way::Mapping
        }
    }

    fn record(&mut self, way: Way, pace: f64) {
        // The other way slowly gains the benefit of the doubt, and one interrupt spoils neither.
        self.0.iter_mut().flatten().for_each(|known| *known *= 0.996);
        let known = &mut self.0[way as usize];
        *known = Some(known.map_or(pace, |known| pace.min(1.25 * known)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_way_follows_the_cache_through_a_file() {
        let mut paces = Paces::default();
        for (mapping, quicker) in [(3.0, Way::Mapping), (11.0, Way::Reading), (3.0, Way::Mapping)] {
            let mut right = 0;
            for loan in 0..1000 {
                let (way, interrupt) = (paces.quicker(), if loan % 50 == 7 { 100.0 } else { 0.0 });
                paces.record(way, if way == Way::Mapping { mapping } else { 5.0 } + interrupt);
                right += u32::from(way == quicker);
            }
            assert!(right > 850, "{right} of 1000 by {quicker:?}");
        }
    }
}
