//! Files that we write: making them, giving them another's attributes, and being sure of them.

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

/// Gives a file another's owner, extended attributes and mode, as far as we may and the file system
/// can. On Linux an ACL is such an attribute.
pub fn copy_attributes(from: &File, to: &File) {
    let Ok(metadata) = from.metadata() else { return };
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};

        use xattr::FileExt;
        if fchown(to, Some(metadata.uid()), Some(metadata.gid())).is_err() {
            let _ = fchown(to, None, Some(metadata.gid()));
        }
        // The new file may have inherited one from its folder.
        let _ = to.remove_xattr("system.posix_acl_access");
        for name in from.list_xattr().into_iter().flatten() {
            if let Ok(Some(value)) = from.get_xattr(&name) {
                let _ = to.set_xattr(&name, &value);
            }
        }
    }
    let _ = to.set_permissions(metadata.permissions());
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
        super::file::path_in_proc(&file).exists().then_some(file)
    }
    #[cfg(not(target_os = "linux"))]
    None
}

pub fn link_unnamed(_file: &File, _folder: &Folder, _name: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        Ok(linkat(CWD, super::file::path_in_proc(_file), _folder, _name, AtFlags::SYMLINK_FOLLOW)?)
    }
    #[cfg(not(target_os = "linux"))]
    Err(io::ErrorKind::Unsupported.into())
}
