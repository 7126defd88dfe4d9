//! The page cache: asking what is in it, filling it ahead of time, and going round it.

use std::fs::File;
use std::io;
use std::ops::Range;

use super::stat::Stat;

/// What became of a read that may not wait for a device.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Peek {
    /// This much was there, which may be only the start of what was asked for.
    Cached(usize),
    /// The system has begun to read it.
    Cold,
    /// Many file systems cannot tell.
    Unknown,
}

pub fn peek(_file: &File, _buffer: &mut [u8], _offset: u64) -> Peek {
    #[cfg(target_os = "linux")]
    {
        use rustix::io::{Errno, ReadWriteFlags, preadv2};
        match preadv2(_file, &mut [io::IoSliceMut::new(_buffer)], _offset, ReadWriteFlags::NOWAIT) {
            Ok(len) => Peek::Cached(len),
            Err(Errno::AGAIN) => Peek::Cold,
            Err(_) => Peek::Unknown,
        }
    }
    #[cfg(not(target_os = "linux"))]
    Peek::Unknown
}

pub const TAKES_HINTS: bool = cfg!(any(target_os = "linux", target_os = "freebsd", target_os = "macos"));

/// Has these bytes read into the cache, and does not wait for them. Like all hints, it may fail.
/// For much of a file, call [`set_read_ahead`] first.
pub fn hint(_file: &File, range: Range<u64>) {
    // Linux cuts a hint down to the file's read-ahead. That is often half of this, until it is doubled.
    const LONGEST_HINT: u64 = 256 << 10;
    for start in range.clone().step_by(LONGEST_HINT as usize) {
        let _len = LONGEST_HINT.min(range.end - start);
        #[cfg(any(target_os = "linux", target_os = "freebsd"))]
        let _ = rustix::fs::fadvise(_file, start, _len.try_into().ok(), rustix::fs::Advice::WillNeed);
        #[cfg(target_os = "macos")]
        let _ = rustix::fs::fcntl_rdadvise(_file, start, _len);
    }
}

/// Doubles the file's read-ahead, and says whether the system is to use it by itself, or only for hints.
pub fn set_read_ahead(_file: &File, _is_wanted: bool) {
    #[cfg(any(target_os = "linux", target_os = "freebsd"))]
    {
        use rustix::fs::{Advice, fadvise};
        let _ = fadvise(_file, 0, None, Advice::Sequential);
        if !_is_wanted {
            let _ = fadvise(_file, 0, None, Advice::Random);
        }
    }
}

/// Opens the file again, for reads that go straight to the device. Their memory, offset and length
/// must be whole blocks. The system first sends the device what was written to that range.
pub fn reopen_direct(_file: &File) -> Option<File> {
    #[cfg(target_os = "linux")]
    {
        use std::os::unix::fs::OpenOptionsExt;
        File::options().read(true).custom_flags(libc::O_DIRECT).open(super::file::path_in_proc(_file)).ok()
    }
    #[cfg(windows)]
    {
        use std::os::windows::io::{AsRawHandle, FromRawHandle, RawHandle};
        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn ReOpenFile(file: RawHandle, access: u32, sharing: u32, flags: u32) -> RawHandle;
        }
        const GENERIC_READ: u32 = 0x8000_0000;
        const SHARE_ALL: u32 = 7;
        const NO_BUFFERING: u32 = 0x2000_0000;
        // SAFETY: the old handle is open, and a new one that is valid is ours alone.
        unsafe {
            let handle = ReOpenFile(_file.as_raw_handle(), GENERIC_READ, SHARE_ALL, NO_BUFFERING);
            (handle as isize != -1).then(|| File::from_raw_handle(handle))
        }
    }
    #[cfg(not(any(target_os = "linux", windows)))]
    None
}

/// Whether direct reads of this file are known to reach the device. That it opens for them proves
/// nothing: ext4 with `data=journal` and ntfs-3g then read from the cache, and btrfs and ZFS may.
pub fn honours_direct_reads(_file: &File, _stat: &Stat) -> bool {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, StatxFlags, statx};
        const BTRFS: u32 = 0x9123_683e;
        const ZFS: u32 = 0x2fc1_2fc1;
        // It stays 0 if the file has no true direct reads, or if the kernel or the file system does not say.
        let has_alignment = || {
            statx(_file, c"", AtFlags::EMPTY_PATH, StatxFlags::DIOALIGN)
                .is_ok_and(|answer| answer.stx_dio_offset_align != 0)
        };
        _stat.kind == super::stat::Kind::BlockDevice
            || has_alignment() && !matches!(super::disk::type_of(_file), BTRFS | ZFS)
    }
    #[cfg(not(target_os = "linux"))]
    true
}

/// A FUSE driver such as ntfs-3g reads its disk through the disk's own cache. This empties that, if
/// we may open the disk. Once is enough, as whatever comes into it afterwards is from the disk.
pub fn evict_disk_under(_file: &File, _stat: &Stat) {
    #[cfg(target_os = "linux")]
    {
        use std::sync::{Mutex, PoisonError};

        use super::disk::{FUSE, open_device, type_of};
        static SEEN: Mutex<Vec<u64>> = Mutex::new(Vec::new());
        // Held to the end, so that no other thread reads before the cache is empty.
        let mut seen = SEEN.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(device) = _stat.id.map(|id| id.device).filter(|device| !seen.contains(device)) else {
            return;
        };
        seen.push(device);
        if type_of(_file) == FUSE
            && let Some(disk) = open_device(device)
            && write_back(&disk).is_ok()
        {
            let _ = rustix::fs::fadvise(&disk, 0, None, rustix::fs::Advice::DontNeed);
        }
    }
}

/// Sends the device what was written to the file, so that all of it can be evicted.
pub fn write_back(file: &File) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, ReadOnlyFilesystem, Unsupported};
    #[cfg(unix)]
    let synced = rustix::fs::fsync(file).map_err(io::Error::from);
    #[cfg(windows)]
    let synced = file.sync_data();
    match synced {
        Err(error)
            if matches!(error.kind(), InvalidInput | PermissionDenied | ReadOnlyFilesystem | Unsupported) =>
        {
            Ok(())
        }
        synced => synced,
    }
}

/// Drops the file's first `len` bytes from the cache.
pub fn evict(_file: &File, _len: u64) {
    #[cfg(any(target_os = "linux", target_os = "freebsd"))]
    let _ = rustix::fs::fadvise(_file, 0, _len.try_into().ok(), rustix::fs::Advice::DontNeed);
    #[cfg(target_os = "macos")]
    // SAFETY: the mapping is never touched. It only names the pages to drop.
    unsafe {
        if let Ok(map) = memmap2::MmapOptions::new().len(_len as usize).map(_file) {
            libc::msync(map.as_ptr().cast_mut().cast(), map.len(), libc::MS_INVALIDATE);
        }
    }
}
