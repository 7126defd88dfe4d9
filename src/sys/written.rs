//! Files that we write: making them, and being sure of them.

use std::fs::File;
use std::io;
use std::path::Path;

use super::folder::Folder;
use super::stat::{Kind, Stat};

/// Waits until the content is on the device.
pub fn sync(file: &File) -> io::Result<()> {
    let synced = file.sync_data();
    // There it asks the drive to empty its own cache too, which SMB and others refuse.
    #[cfg(target_os = "macos")]
    if let Err(error) = &synced
        && matches!(error.raw_os_error(), Some(libc::ENOTSUP | libc::EINVAL | libc::ENOTTY))
    {
        return Ok(rustix::fs::fsync(file)?);
    }
    synced
}

/// Gets the write errors that come late: NFS reports them at `close`, and a block device only at a sync.
pub fn confirm(file: &File) -> io::Result<()> {
    match Stat::of(file)?.kind {
        Kind::BlockDevice => sync(file),
        Kind::File => close_a_copy(file),
        _ => Ok(()),
    }
}

fn close_a_copy(_file: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        let copy = std::os::fd::IntoRawFd::into_raw_fd(_file.try_clone()?);
        // SAFETY: the descriptor is ours alone, and is not used again.
        if unsafe { libc::close(copy) } != 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

/// Fails as making a file in it would, as far as can be told without doing so.
pub fn expect_writable_folder(path: &Path) -> io::Result<()> {
    Folder::default().hold(path)?;
    #[cfg(unix)]
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK)?;
    Ok(())
}

/// Whether [`sync_file_system`] reaches the device that this file is on. Through FUSE it does not.
pub fn can_sync_file_system(_file: &File) -> bool {
    #[cfg(target_os = "linux")]
    return super::disk::type_of(_file) != super::disk::FUSE
        && super::disk::mount_of(_file, 0) != super::disk::Mount::Network;
    #[cfg(not(target_os = "linux"))]
    false
}

pub fn sync_file_system(_file: &File) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    return Ok(rustix::fs::syncfs(_file)?);
    #[cfg(not(target_os = "linux"))]
    Err(io::ErrorKind::Unsupported.into())
}

/// Whether a name stands for a descriptor that someone has open, as `/dev/fd/3` does.
pub fn is_descriptor(_folder: &Folder, name: &Path) -> bool {
    let is_number = name.as_os_str().as_encoded_bytes().iter().all(u8::is_ascii_digit);
    #[cfg(target_os = "linux")]
    return is_number
        && rustix::fs::fstatfs(_folder).is_ok_and(|system| system.f_type == rustix::fs::PROC_SUPER_MAGIC);
    #[cfg(not(target_os = "linux"))]
    return is_number
        && _folder.stat(Path::new(".")).is_ok_and(|folder| {
            Stat::at(Path::new("/dev/fd")).is_ok_and(|descriptors| descriptors.id == folder.id)
        });
}

/// A file that has no name until [`link_unnamed`] gives it one, so a kill leaves nothing behind.
pub fn create_unnamed(_folder: &Folder, _mode: u16) -> Option<File> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags, openat};
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let file = openat(_folder, c".", flags, Mode::from_raw_mode(_mode.into())).ok()?.into();
        static HAS_PROC: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
        HAS_PROC.get_or_init(|| super::file::path_in_proc(&file).exists()).then_some(file)
    }
    #[cfg(not(target_os = "linux"))]
    None
}

pub fn link_unnamed(_file: &File, _folder: &Folder, _name: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        // This is much the quicker way, but before Linux 6.10 it is only for root.
        if let linked @ (Ok(()) | Err(rustix::io::Errno::EXIST)) =
            linkat(_file, c"", _folder, _name, AtFlags::EMPTY_PATH)
        {
            return Ok(linked?);
        }
        Ok(linkat(CWD, super::file::path_in_proc(_file), _folder, _name, AtFlags::SYMLINK_FOLLOW)?)
    }
    #[cfg(not(target_os = "linux"))]
    Err(io::ErrorKind::Unsupported.into())
}
