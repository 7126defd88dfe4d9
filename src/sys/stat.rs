//! What the system knows of a file, and whether that has changed.

use std::fs::File;
use std::io;

use super::file_id::FileId;

impl FileId {
    pub fn of(file: &File) -> Option<Self> {
        Stat::of(file).ok()?.id
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    #[cfg_attr(windows, allow(dead_code))]
    BlockDevice,
    Pipe,
    Other,
}

/// Seconds and nanoseconds since 1970.
pub type Time = (i64, u32);

#[derive(Debug, Clone, Copy)]
pub struct Stat {
    pub kind: Kind,
    /// Of a block device, it is known only once that is open.
    pub len: u64,
    /// The room that it takes on a disk. Files with made-up sizes, as in `/proc`, take none.
    pub stored_len: u64,
    /// Windows has none for pipes and devices.
    pub id: Option<FileId>,
    /// Tells roughly where on its disk the file is, but not which file it is.
    pub inode: u64,
    /// By its owner. Windows has no such thing.
    pub is_executable: bool,
    /// How many names it has.
    pub links: u64,
    pub modified: Time,
    /// A writer cannot put this one back. Windows does not tell it.
    pub status_changed: Time,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    None,
    /// A rename, a new hard link or a new mode; or else a write whose time was put back.
    Status,
    Content,
}

impl Stat {
    /// Or else it is compressed.
    pub fn has_holes(&self) -> bool {
        self.stored_len < self.len
    }

    /// Whether the bytes stay where they are, so that they can be read in any order, and again.
    pub fn is_seekable(&self) -> bool {
        matches!(self.kind, Kind::File | Kind::BlockDevice)
    }

    pub fn change_since(&self, before: &Self) -> Change {
        if (self.len, self.modified) != (before.len, before.modified) {
            Change::Content
        } else if self.status_changed != before.status_changed {
            Change::Status
        } else {
            Change::None
        }
    }

    /// Like [`Self::of`], but past the cache that a network or FUSE mount keeps of the answer.
    pub fn fresh(file: &File) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{AtFlags, StatxFlags, statx};
            // This refills the cache. Old kernels refuse it, and the cached answer is then the best.
            let _ =
                statx(file, c"", AtFlags::EMPTY_PATH | AtFlags::STATX_FORCE_SYNC, StatxFlags::BASIC_STATS);
        }
        Self::of(file)
    }
}

#[cfg(unix)]
impl Stat {
    pub fn of(file: &File) -> io::Result<Self> {
        let mut stat = Self::from_system(&rustix::fs::fstat(file)?);
        if stat.kind == Kind::BlockDevice {
            stat.len = device_len(file)?;
        }
        #[cfg(target_os = "macos")]
        if stat.kind == Kind::File {
            super::fat::identify(&mut stat.id, || Ok(file));
        }
        Ok(stat)
    }

    #[allow(clippy::unnecessary_cast, reason = "the types depend on the system and the processor")]
    pub(super) fn from_system(stat: &rustix::fs::Stat) -> Self {
        use rustix::fs::FileType;
        let kind = match FileType::from_raw_mode(stat.st_mode) {
            FileType::RegularFile => Kind::File,
            FileType::Directory => Kind::Folder,
            FileType::Symlink => Kind::Link,
            FileType::BlockDevice => Kind::BlockDevice,
            FileType::Fifo => Kind::Pipe,
            _ => Kind::Other,
        };
        let id = match kind {
            Kind::BlockDevice => FileId::of_block_device(stat.st_rdev as u64),
            _ => FileId { device: stat.st_dev as u64, number: stat.st_ino as u64 },
        };
        Self {
            kind,
            len: stat.st_size as u64,
            stored_len: (stat.st_blocks as u64).saturating_mul(512),
            id: Some(id),
            inode: stat.st_ino as u64,
            is_executable: stat.st_mode & 0o100 != 0,
            links: stat.st_nlink as u64,
            modified: (stat.st_mtime as i64, stat.st_mtime_nsec as u32),
            status_changed: (stat.st_ctime as i64, stat.st_ctime_nsec as u32),
        }
    }
}

#[cfg(all(unix, not(target_os = "macos")))]
fn device_len(mut file: &File) -> io::Result<u64> {
    use std::io::{Seek, SeekFrom};
    let here = file.stream_position()?;
    let len = file.seek(SeekFrom::End(0))?;
    // It may have shrunk, and cannot seek past its end.
    file.seek(SeekFrom::Start(here.min(len)))?;
    Ok(len)
}

/// Here, seeking to the end of a disk gives 0.
#[cfg(target_os = "macos")]
fn device_len(file: &File) -> io::Result<u64> {
    const DKIOCGETBLOCKSIZE: libc::c_ulong = 0x4004_6418;
    const DKIOCGETBLOCKCOUNT: libc::c_ulong = 0x4008_6419;
    let descriptor = std::os::fd::AsRawFd::as_raw_fd(file);
    let (mut block_len, mut blocks) = (0u32, 0u64);
    // SAFETY: each request writes one number, of the size that is part of its code.
    let failed = unsafe {
        libc::ioctl(descriptor, DKIOCGETBLOCKSIZE, &raw mut block_len) != 0
            || libc::ioctl(descriptor, DKIOCGETBLOCKCOUNT, &raw mut blocks) != 0
    };
    if failed { Err(io::Error::last_os_error()) } else { Ok(blocks * u64::from(block_len)) }
}

#[cfg(windows)]
impl Stat {
    pub fn of(file: &File) -> io::Result<Self> {
        use std::os::windows::fs::MetadataExt;
        const TICKS_A_SECOND: u64 = 10_000_000;
        const SECONDS_FROM_1601_TO_1970: i64 = 11_644_473_600;

        let stream = |kind| Self {
            kind,
            len: 0,
            stored_len: 0,
            id: None,
            inode: 0,
            is_executable: false,
            links: 1,
            modified: (0, 0),
            status_changed: (0, 0),
        };
        // A pipe passes `Metadata::is_file`, and its size is the bytes that wait in it.
        let handle_type = winapi_util::file::typ(file)?;
        if handle_type.is_pipe() {
            return Ok(stream(Kind::Pipe));
        }
        // A whole disk has no metadata.
        let Some(metadata) = file.metadata().ok().filter(|_| handle_type.is_disk()) else {
            return Ok(stream(Kind::Other));
        };
        let kind = if metadata.is_symlink() {
            Kind::Link
        } else if metadata.is_dir() {
            Kind::Folder
        } else {
            Kind::File
        };
        let information = winapi_util::file::information(file).ok().filter(|known| known.file_index() != 0);
        let ticks = metadata.last_write_time();
        let seconds = (ticks / TICKS_A_SECOND) as i64 - SECONDS_FROM_1601_TO_1970;
        Ok(Self {
            len: metadata.len(),
            stored_len: metadata.len(),
            id: information
                .as_ref()
                .map(|known| FileId { device: known.volume_serial_number(), number: known.file_index() }),
            inode: information.as_ref().map_or(0, |known| known.file_index()),
            links: information.as_ref().map_or(1, |known| known.number_of_links()),
            modified: (seconds, (ticks % TICKS_A_SECOND * 100) as u32),
            ..stream(kind)
        })
    }
}
