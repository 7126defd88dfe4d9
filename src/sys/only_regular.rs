//! An open that Linux refuses for all but a regular file, before a FIFO or a device has noticed it. Only the newest kernels have it.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd};
use std::path::Path;
use std::sync::LazyLock;

use rustix::fs::{CWD, OFlags};
use rustix::path::Arg;

const OPENAT2_REGULAR: u64 = 1 << 32;
const EFTYPE: i32 = 134;

/// Any other answer for a folder comes from an older kernel, or from a sandbox.
pub fn is_supported() -> bool {
    static IS_SUPPORTED: LazyLock<bool> = LazyLock::new(|| {
        open(CWD, Path::new("/"), OFlags::CLOEXEC).is_err_and(|error| error.raw_os_error() == Some(EFTYPE))
    });
    *IS_SUPPORTED
}

pub fn open(folder: BorrowedFd<'_>, path: &Path, flags: OFlags) -> io::Result<File> {
    // The flags, the mode and how to resolve the path. `rustix` has room for only 32 flags.
    let how = [u64::from(flags.bits()) | OPENAT2_REGULAR, 0, 0];
    path.into_with_c_str(|path| {
        // SAFETY: the path is a C string, `how` has the size that is stated, and a new descriptor is ours alone.
        Ok(unsafe {
            match libc::syscall(libc::SYS_openat2, folder.as_raw_fd(), path.as_ptr(), &how, size_of_val(&how))
            {
                ..0 => Err(io::Error::last_os_error()),
                descriptor => Ok(File::from_raw_fd(descriptor as i32)),
            }
        })
    })?
}
