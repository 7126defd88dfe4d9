//! Small files, each read whole in a few system calls, and telling those that are not in the cache.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use super::error::is_no_such_name;
use super::folder_cache::FolderCache;
use super::holes::has_holes;
use super::medium::{Medium, device_of};
use crate::sys::cache::{self, Peek};
use crate::sys::{Access, Change, Closer, Kind, ReadAt, Stat, fill};

pub const LONGEST_SMALL_FILE: u64 = 256 << 10;
/// Where the system cannot say what is cached, a read that takes this long was not.
const SLOW_READ: Duration = Duration::from_millis(2);
/// A write gives a file a later time than this long ago, even on FAT, whose clock ticks every two seconds.
const SETTLED_AGE: Duration = Duration::from_secs(3);
/// The short way is wasted on a file that it does not suit, so it is tried only after so many in a row that it would have suited.
const SETTLED_IN_A_ROW: usize = 3;

/// Which files to read now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    All,
    Cached,
    /// Every file counts as cold.
    None,
}

/// A regular file that is open, and not yet read.
pub struct SmallFile {
    file: File,
    stat: Stat,
}

/// Why a name was not read.
pub enum Skip {
    /// A regular file of this size that is too large for the buffer, or has holes.
    Large(u64),
    /// Reading it would wait for this medium.
    Cold(Medium),
    NoSuchName,
    /// It is no regular file, or something went wrong.
    Other,
}

impl SmallFile {
    pub fn hint(&self) {
        cache::hint(&self.file, 0..self.stat.len);
    }
}

pub struct SmallFiles {
    folders: FolderCache,
    closer: Closer,
    /// A file whose times are before this second has not been written since reading began.
    settled_before: i64,
    /// The device of the last file, if it is local, and how many settled files in a row have come from its cache.
    streak: Option<(u64, usize)>,
    /// The last device that could not say what is cached.
    silent: Option<(u64, Medium)>,
}

impl SmallFiles {
    pub fn new() -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let (folders, closer, streak, silent) = Default::default();
        Self {
            folders,
            closer,
            settled_before: now.saturating_sub(SETTLED_AGE).as_secs() as i64,
            streak,
            silent,
        }
    }

    /// The short way to [`Self::open`] and [`Self::read`] a file that is cached. Its one stat comes last, and shows
    /// by its age that nothing changed during the read. `None` leaves the file to those two.
    pub fn read_settled(&mut self, path: &Path, was_regular: bool, buffer: &mut [u8]) -> Option<Stat> {
        let (device, count) = self.streak.take_if(|(_, count)| *count >= SETTLED_IN_A_ROW)?;
        let (folder, name) = self.folders.place(path);
        let file = folder.open_regular_unseen(name, was_regular)?;
        let Peek::Cached(len) = cache::peek(&file, &mut buffer[..=LONGEST_SMALL_FILE as usize], 0) else {
            return None;
        };
        let stat = Stat::of(&file).ok()?;
        self.closer.close(file);
        let is_whole = stat.kind == Kind::File && stat.len == len as u64 && stat.len <= LONGEST_SMALL_FILE;
        // A size that is made up, as in `/proc`, takes no room.
        let is_stored = stat.stored_len != 0 || len == 0;
        (is_whole && is_stored && device_of(&stat) == device && self.is_settled(&stat)).then(|| {
            self.streak = Some((device, count));
            stat
        })
    }

    fn is_settled(&self, stat: &Stat) -> bool {
        stat.modified.0.max(stat.status_changed.0) < self.settled_before
    }

    pub fn open(&mut self, path: &Path, wanted: Wanted) -> Result<SmallFile, Skip> {
        let (folder, name) = self.folders.place(path);
        // Opening a FIFO or a device has effects, so the kind is found out first.
        let stat = match folder.stat(name) {
            Ok(stat) if stat.kind == Kind::File => stat,
            Err(error) if is_no_such_name(&error) => return Err(Skip::NoSuchName),
            _ => return Err(Skip::Other),
        };
        let is_large = stat.len > LONGEST_SMALL_FILE;
        self.streak.take_if(|_| is_large);
        if is_large
            && (wanted == Wanted::All
                || wanted == Wanted::Cached && Medium::known(&stat) == Some(Medium::Solid))
        {
            return Err(Skip::Large(stat.len));
        }
        let file = folder.open(name, Access::ReadAtOnce).map_err(|_| Skip::Other)?;
        if wanted == Wanted::None {
            return Err(Skip::Cold(Medium::of(&file, &stat)));
        }
        if has_holes(&file, &stat) {
            return Err(Skip::Large(stat.len));
        }
        if is_large {
            // The start of a photo or a film is often cached when the rest is not.
            self.read_if_cached(&file, &stat, &mut [0], stat.len / 2)?;
            return Err(Skip::Large(stat.len));
        }
        Ok(SmallFile { file, stat })
    }

    /// Reads it into a buffer that is longer than [`LONGEST_SMALL_FILE`], and returns how it stood all the while.
    pub fn read(
        &mut self,
        SmallFile { file, stat }: SmallFile,
        buffer: &mut [u8],
        wanted: Wanted,
    ) -> Result<Stat, Skip> {
        // Asking for a byte more shows where the file really ends.
        let room = &mut buffer[..=stat.len as usize];
        let len = match wanted {
            Wanted::All => ReadAt { file: &file, offset: 0 }.read(room).unwrap_or(0),
            _ => self.read_if_cached(&file, &stat, room, 0)?,
        };
        let stat = finish(&file, &stat, room, len).ok_or(Skip::Other)?;
        if wanted == Wanted::Cached {
            self.count_in_streak(&file, &stat);
        }
        self.closer.close(file);
        Ok(stat)
    }

    fn count_in_streak(&mut self, file: &File, stat: &Stat) {
        let device = device_of(stat);
        self.streak = match self.streak {
            _ if !self.is_settled(stat) || self.silent.is_some() => None,
            Some((last, count)) if last == device => Some((device, count + 1)),
            // A server has a clock of its own, and a mount's cache of its times may be stale.
            _ => (Medium::of(file, stat) != Medium::Remote).then_some((device, 1)),
        };
    }

    /// An error counts as nothing read, and comes again with the next read.
    fn read_if_cached(
        &mut self,
        file: &File,
        stat: &Stat,
        buffer: &mut [u8],
        offset: u64,
    ) -> Result<usize, Skip> {
        let device = device_of(stat);
        let medium = match self.silent {
            Some((silent, medium)) if silent == device => medium,
            _ => match cache::peek(file, buffer, offset) {
                Peek::Cached(len) => return Ok(len),
                Peek::Cold => return Err(Skip::Cold(Medium::of(file, stat))),
                Peek::Unknown => self.silent.insert((device, Medium::of(file, stat))).1,
            },
        };
        if medium == Medium::Remote {
            return Err(Skip::Cold(medium));
        }
        let start = Instant::now();
        let len = ReadAt { file, offset }.read(buffer).unwrap_or(0);
        if medium == Medium::Memory || start.elapsed() < SLOW_READ {
            Ok(len)
        } else {
            Err(Skip::Cold(medium))
        }
    }
}

/// A stored file has ended if a read stops short just at its size. Any other is read until there is nothing.
fn finish(file: &File, before: &Stat, room: &mut [u8], mut len: usize) -> Option<Stat> {
    if len as u64 != before.len || before.stored_len == 0 {
        len += fill(ReadAt { file, offset: len as u64 }, &mut room[len..]).ok()?;
    }
    let after = Stat::of(file).ok()?;
    (len as u64 == before.len && after.id == before.id && after.change_since(before) == Change::None)
        .then_some(after)
}
