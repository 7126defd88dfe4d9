//! Small files, each read whole in a few system calls, and telling those that are not in the cache.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use super::error::is_no_such_name;
use super::folder_cache::FolderCache;
use super::holes::has_holes;
use super::medium::{Medium, device_of};
use crate::sys::cache::{self, Peek};
use crate::sys::{Access, Change, Kind, ReadAt, Stat, fill};

pub const LONGEST_SMALL_FILE: u64 = 256 << 10;
/// Where the system cannot say what is cached, a read that takes this long was not.
const SLOW_READ: Duration = Duration::from_millis(2);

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

#[derive(Default)]
pub struct SmallFiles {
    folders: FolderCache,
    /// The last device that could not say what is cached.
    silent: Option<(u64, Medium)>,
}

impl SmallFiles {
    pub fn open(&mut self, path: &Path, wanted: Wanted) -> Result<SmallFile, Skip> {
        let (folder, name) = self.folders.place(path);
        // Opening a FIFO or a device has effects, so the kind is found out first.
        let stat = match folder.stat(name) {
            Ok(stat) if stat.kind == Kind::File => stat,
            Err(error) if is_no_such_name(&error) => return Err(Skip::NoSuchName),
            _ => return Err(Skip::Other),
        };
        let is_large = stat.len > LONGEST_SMALL_FILE;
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
        finish(&file, &stat, room, len).ok_or(Skip::Other)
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
