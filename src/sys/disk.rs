//! What lies under a file: the kind of mount, the file's place on the disk, and its holes.

use std::fs::{DirEntry, File};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mount {
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    Memory,
    Local,
    Network,
}

#[cfg(target_os = "linux")]
pub(super) const FUSE: u32 = 0x6573_5546;

/// The magic number of a file's file system.
#[cfg(target_os = "linux")]
pub(super) fn type_of(file: &File) -> u32 {
    rustix::fs::fstatfs(file).map_or(0, |system| system.f_type as u32)
}

/// Whether the file system makes up its files' execute bits, as far as can be told.
pub fn lacks_execute_bits(_file: &File) -> bool {
    #[cfg(target_os = "linux")]
    {
        const FAT: u32 = 0x4d44;
        const EXFAT: u32 = 0x2011_bab0;
        matches!(type_of(_file), FAT | EXFAT)
    }
    #[cfg(not(target_os = "linux"))]
    cfg!(windows)
}

#[cfg(target_os = "linux")]
pub fn mount_of(file: &File, device: u64) -> Mount {
    mount_of_type(type_of(file), device)
}

#[cfg(target_os = "linux")]
fn mount_of_type(magic: u32, device: u64) -> Mount {
    const TMPFS: u32 = 0x0102_1994;
    const RAMFS: u32 = 0x8584_58f6;
    const NETWORK: [u32; 13] = [
        0x0000_6969, // NFS
        0xff53_4d42, // CIFS
        0xfe53_4d42, // SMB2
        0x0102_1997, // 9P
        0x00c3_6400, // Ceph
        0x5346_414f, // OpenAFS
        0x6b41_4653, // kAFS
        0x0bd0_0bd0, // Lustre
        0x4750_4653, // GPFS
        0x1983_0326, // BeeGFS
        0xaad7_aaea, // PanFS
        0xbeef_dead, // StorNext
        0x786f_4256, // vboxsf
    ];
    match magic {
        TMPFS | RAMFS => Mount::Memory,
        FUSE if !is_fuse_over_disks(device) => Mount::Network,
        _ if NETWORK.contains(&magic) => Mount::Network,
        _ => Mount::Local,
    }
}

/// The block device that has this number.
#[cfg(target_os = "linux")]
pub(super) fn open_device(device: u64) -> Option<File> {
    use std::os::unix::fs::{FileTypeExt, MetadataExt};
    let entry = format!("/sys/dev/block/{}:{}", rustix::fs::major(device), rustix::fs::minor(device));
    let node = std::path::Path::new("/dev").join(std::fs::read_link(entry).ok()?.file_name()?);
    node.metadata().ok().filter(|node| node.file_type().is_block_device() && node.rdev() == device)?;
    File::open(node).ok()
}

/// Most FUSE mounts reach over a network. Those that do not are known by their type.
#[cfg(target_os = "linux")]
fn is_fuse_over_disks(device: u64) -> bool {
    const OVER_DISKS: [&str; 6] =
        ["fuseblk", "fuse.mergerfs", "fuse.shfs", "fuse.gocryptfs", "fuse.encfs", "fuse.bindfs"];
    let number = format!("{}:{}", rustix::fs::major(device), rustix::fs::minor(device));
    let mounts = std::fs::read("/proc/self/mountinfo").unwrap_or_default();
    let mounts = String::from_utf8_lossy(&mounts);
    let mount = mounts.lines().find(|line| line.split(' ').nth(2) == Some(&number));
    mount
        .and_then(|line| line.split_once(" - "))
        .is_some_and(|(_, kind)| OVER_DISKS.iter().any(|known| kind.starts_with(known)))
}

#[cfg(all(unix, not(target_os = "linux")))]
pub fn mount_of(file: &File, _: u64) -> Mount {
    const MNT_LOCAL: u64 = 0x1000;
    let is_local = rustix::fs::fstatfs(file).map_or(true, |system| system.f_flags as u64 & MNT_LOCAL != 0);
    if is_local { Mount::Local } else { Mount::Network }
}

#[cfg(windows)]
pub fn mount_of(file: &File, _: u64) -> Mount {
    use std::os::windows::io::{AsRawHandle, RawHandle};
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetFileInformationByHandleEx(file: RawHandle, class: i32, answer: *mut u64, len: u32) -> i32;
    }
    const REMOTE_PROTOCOL_INFO: i32 = 13;
    let mut answer = [0; 32];
    let len = size_of_val(&answer) as u32;
    // SAFETY: the handle is open, and the answer has the room that is stated.
    let has_protocol = unsafe {
        GetFileInformationByHandleEx(file.as_raw_handle(), REMOTE_PROTOCOL_INFO, answer.as_mut_ptr(), len)
    };
    if has_protocol != 0 { Mount::Network } else { Mount::Local }
}

/// The number that a listing gives, at no cost, for the record of a file on its disk.
pub fn inode_of(_entry: &DirEntry) -> u64 {
    #[cfg(unix)]
    return std::os::unix::fs::DirEntryExt::ino(_entry);
    #[cfg(windows)]
    return 0;
}

pub const TELLS_PLACES: bool = cfg!(target_os = "linux");

/// Where on its disk the first byte of a file or a folder lies.
pub fn place_of(_file: &File) -> Option<u64> {
    #[cfg(target_os = "linux")]
    {
        /// `struct fiemap`, with room for one `struct fiemap_extent`.
        #[repr(C)]
        #[derive(Default)]
        struct Request {
            start: u64,
            len: u64,
            flags: u32,
            extents_found: u32,
            extents_wanted: u32,
            reserved: u32,
            offset_in_file: u64,
            offset_on_disk: u64,
            rest_of_extent: [u64; 5],
        }
        const FS_IOC_FIEMAP: rustix::ioctl::Opcode = rustix::ioctl::opcode::read_write::<[u64; 4]>(b'f', 11);
        let mut request = Request { len: u64::MAX, extents_wanted: 1, ..Request::default() };
        // SAFETY: the request has the layout that this call reads and writes.
        unsafe { rustix::ioctl::ioctl(_file, rustix::ioctl::Updater::<FS_IOC_FIEMAP, _>::new(&mut request)) }
            .ok()?;
        (request.extents_found == 1).then_some(request.offset_on_disk)
    }
    #[cfg(not(target_os = "linux"))]
    None
}

/// What a file holds from some offset on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    DataUntil(u64),
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    HoleUntil(u64),
}

/// In any doubt, all the rest is data. This moves the file's position.
pub fn extent_at(_file: &File, _offset: u64) -> Extent {
    // macOS and older FreeBSD take data that is not yet written back for a hole.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{SeekFrom, seek};
        let hole_end = match seek(_file, SeekFrom::Data(_offset)) {
            Err(rustix::io::Errno::NXIO) => _file.metadata().map_or(0, |metadata| metadata.len()),
            data_start => data_start.unwrap_or(0),
        };
        if hole_end > _offset {
            return Extent::HoleUntil(hole_end);
        }
        if let Ok(data_end) = seek(_file, SeekFrom::Hole(_offset))
            && data_end > _offset
        {
            return Extent::DataUntil(data_end);
        }
    }
    Extent::DataUntil(u64::MAX)
}

/// Whether a device, or a file system's own checksum, has failed to give some bytes.
/// Which kind Rust gives these codes depends on its version.
pub fn is_medium_error(error: &std::io::Error) -> bool {
    // A direct read passes on what the device said, where one through the cache always says `EIO`.
    #[cfg(target_os = "linux")]
    const CODES: &[i32] = &[libc::EIO, libc::ENODATA, libc::EILSEQ, libc::EBADMSG];
    #[cfg(all(unix, not(target_os = "linux")))]
    const CODES: &[i32] = &[libc::EIO];
    // `ERROR_CRC`, `ERROR_SECTOR_NOT_FOUND`, `ERROR_READ_FAULT`, `ERROR_DEVICE_HARDWARE_ERROR` and `ERROR_IO_DEVICE`.
    #[cfg(windows)]
    const CODES: &[i32] = &[23, 27, 30, 483, 1117];
    error.raw_os_error().is_some_and(|code| CODES.contains(&code))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(target_os = "linux")]
    #[test]
    fn mounts_are_known_by_the_numbers_that_gnu_stat_has() {
        let (kafs, panfs, stornext, vboxsf, ext4) = (0x6B414653, 0xAAD7AAEA, 0xBEEFDEAD, 0x786F4256, 0xEF53);
        assert_eq!([kafs, panfs, stornext, vboxsf].map(|magic| mount_of_type(magic, 0)), [Mount::Network; 4]);
        assert_eq!(mount_of_type(ext4, 0), Mount::Local);
    }

    #[test]
    fn only_linux_is_believed_about_holes() {
        let file = tempfile::tempfile().unwrap();
        file.set_len(1 << 20).unwrap();
        let expected =
            if cfg!(target_os = "linux") { Extent::HoleUntil(1 << 20) } else { Extent::DataUntil(u64::MAX) };
        assert_eq!(extent_at(&file, 0), expected);
    }
}
