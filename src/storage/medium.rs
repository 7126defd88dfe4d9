//! What kind of device a file is on, found out once for each.
//!
//! A disk's own word is no use: virtual ones say that they spin, whatever is behind them.

use std::borrow::Borrow;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::sys::cache::{self, Peek};
use crate::sys::disk::{self, Mount};
use crate::sys::{Access, Buffer, Folder, Kind, ReadAt, Stat};

/// How many places to offer to [`Medium::measure`].
pub const SAMPLES: u64 = 8;
/// No head moves, and no platter turns, in less.
const SHORTEST_SEEK: Duration = Duration::from_millis(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Memory,
    /// Any order is as good as another, if enough is asked for at once.
    Solid,
    /// There is one head, which should move one way.
    Spinning,
    /// Each request takes long, and many can wait at once.
    Remote,
    /// Solid or spinning. It is treated as spinning, which harms neither much.
    Unmeasured,
}

fn known() -> MutexGuard<'static, Vec<(u64, Medium)>> {
    static KNOWN: Mutex<Vec<(u64, Medium)>> = Mutex::new(Vec::new());
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn device_of(stat: &Stat) -> u64 {
    stat.id.map_or(0, |id| id.device)
}

impl Medium {
    /// What is known so far, with no call to the system.
    pub fn known(stat: &Stat) -> Option<Self> {
        known().iter().find(|(device, _)| *device == device_of(stat)).map(|&(_, medium)| medium)
    }

    pub fn of(file: &File, stat: &Stat) -> Self {
        Self::known(stat).unwrap_or_else(|| {
            let medium = match disk::mount_of(file, device_of(stat)) {
                // The mount of a disk's node says nothing of the disk.
                _ if stat.kind == Kind::BlockDevice => Self::Unmeasured,
                Mount::Local => Self::Unmeasured,
                Mount::Memory => Self::Memory,
                Mount::Network => Self::Remote,
            };
            medium.remember(stat)
        })
    }

    pub fn of_folder(path: &Path) -> Self {
        let medium = |folder: File| Some(Self::of(&folder, &Stat::of(&folder).ok()?));
        Folder::default()
            .open(&Path::new(".").join(path), Access::ReadAtOnce)
            .ok()
            .and_then(medium)
            .unwrap_or(Self::Unmeasured)
    }

    /// Times a read at each place in turn, until that tells. The places should be far apart on the
    /// device of `stat`, and go backwards, as a disk reads on by itself.
    pub fn measure(stat: &Stat, places: impl Iterator<Item = (impl Borrow<File>, u64)>) -> Self {
        Self::of_times(stat, places.filter_map(|(file, offset)| time_cold_read(file.borrow(), offset)))
    }

    fn of_times(stat: &Stat, times: impl Iterator<Item = Duration>) -> Self {
        let (mut quick, mut slow) = (0, 0);
        for time in times {
            if time < SHORTEST_SEEK {
                quick += 1
            } else {
                slow += 1
            }
            // A solid disk may stumble too, but then hardly twice at the start.
            if slow >= quick + 2 {
                return Self::Spinning.remember(stat);
            }
            if quick >= slow + 4 {
                return Self::Solid.remember(stat);
            }
        }
        Self::Unmeasured
    }

    /// The medium under files of which the first, at least, is cold, or is to be read past the cache.
    pub fn of_cold_files(paths: &[&Path], bypasses_cache: bool) -> Self {
        let open = |path: &&Path| {
            let stat = Stat::at(path).ok().filter(|stat| stat.kind == Kind::File)?;
            Some((Folder::default().open(path, Access::ReadAtOnce).ok()?, stat))
        };
        let Some((file, stat)) = paths.first().and_then(open) else { return Self::Unmeasured };
        let medium = Self::of(&file, &stat);
        let step = paths.len() / (2 * SAMPLES as usize);
        if medium != Self::Unmeasured || step == 0 {
            return medium;
        }
        let others = paths.iter().rev().step_by(step).filter_map(open);
        let others =
            others.filter(|(_, other)| device_of(other) == device_of(&stat) && other.stored_len >= other.len);
        let time = |(file, stat)| {
            if bypasses_cache { time_direct_read(&file, &stat) } else { time_cold_read(&file, 0) }
        };
        Self::of_times(&stat, others.filter_map(time))
    }

    pub fn remember(self, stat: &Stat) -> Self {
        let mut known = known();
        known.retain(|(device, _)| *device != device_of(stat));
        known.push((device_of(stat), self));
        self
    }
}

fn time_cold_read(file: &File, offset: u64) -> Option<Duration> {
    let start = Instant::now();
    (cache::peek(file, &mut [0], offset) == Peek::Cold && ReadAt { file, offset }.read(&mut [0]).is_ok())
        .then(|| start.elapsed())
}

/// Leaves nothing in the cache.
fn time_direct_read(file: &File, stat: &Stat) -> Option<Duration> {
    let file = &cache::reopen_direct(file).filter(|direct| cache::honours_direct_reads(direct, stat))?;
    let (mut page, start) = (Buffer::of_pages(4096), Instant::now());
    matches!(ReadAt { file, offset: 0 }.read(&mut page), Ok(1..)).then(|| start.elapsed())
}
