//! Files: identity, names as bytes, positioned reads and hints.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// Tells whether two names or handles lead to one file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FileId(pub(super) u64, pub(super) u64);

impl FileId {
    pub fn of(file: &File) -> Option<Self> {
        Self::with_metadata(file, &file.metadata().ok()?)
    }

    /// Saves a system call where the metadata is enough.
    #[cfg(unix)]
    pub(crate) fn with_metadata(_: &File, metadata: &Metadata) -> Option<Self> {
        Some(Self::from_metadata(metadata))
    }

    #[cfg(windows)]
    pub(crate) fn with_metadata(file: &File, _: &Metadata) -> Option<Self> {
        let info = winapi_util::file::information(file).ok()?;
        // Pipes and consoles all have index 0.
        (info.file_index() != 0).then(|| Self(info.volume_serial_number(), info.file_index()))
    }

    /// Follows links, and does not open the file where opening could block.
    pub fn at(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        return Some(Self::from_metadata(&path.metadata().ok()?));
        #[cfg(windows)]
        return Self::of(&File::open(path).ok()?);
    }

    #[cfg(unix)]
    fn from_metadata(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self(metadata.dev(), metadata.ino())
    }
}

/// A name as lists hold it: its own bytes, or on Windows UTF-8 with `/` between components.
pub fn path_to_bytes(path: &Path) -> Cow<'_, [u8]> {
    let bytes = path.as_os_str().as_encoded_bytes();
    if cfg!(windows) && bytes.contains(&b'\\') {
        return bytes.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
    }
    bytes.into()
}

/// The inverse of [`path_to_bytes`]. Windows has no name for bytes that are not UTF-8.
pub fn path_from_bytes(bytes: Vec<u8>) -> Option<PathBuf> {
    #[cfg(unix)]
    return Some(<std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into());
    #[cfg(windows)]
    return String::from_utf8(bytes).ok().map(PathBuf::from);
}

/// Reads from an offset of its own, so that threads can share a file.
/// On Windows it moves the file's own position too.
pub struct ReadAt<'a> {
    pub file: &'a File,
    pub offset: u64,
}

impl Read for ReadAt<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let len = std::os::unix::fs::FileExt::read_at(self.file, buffer, self.offset)?;
        #[cfg(windows)]
        let len = std::os::windows::fs::FileExt::seek_read(self.file, buffer, self.offset)?;
        self.offset += len as u64;
        Ok(len)
    }
}

impl Seek for ReadAt<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.offset = match to {
            SeekFrom::Current(distance) => {
                self.offset.checked_add_signed(distance).ok_or(io::ErrorKind::InvalidInput)?
            }
            _ => { self.file }.seek(to)?,
        };
        Ok(self.offset)
    }
}

/// Reads until the buffer is full or the input ends, and returns how much was read.
pub fn fill(mut reader: impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(len) => filled += len,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

/// Fails if what was read from a regular file may be content that it never held at one time.
pub fn expect_unchanged(file: &File, before: &Metadata) -> io::Result<()> {
    // The time of the last status change is left out: making a hard link moves it.
    let after = file.metadata()?;
    if before.len() != after.len() || before.modified().ok() != after.modified().ok() {
        return Err(io::Error::other("the file changed while it was being read"));
    }
    Ok(())
}

pub fn is_block_device(_metadata: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::FileTypeExt::is_block_device(&_metadata.file_type());
    #[cfg(windows)]
    return false;
}

pub fn is_pipe(_metadata: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::FileTypeExt::is_fifo(&_metadata.file_type());
    #[cfg(windows)]
    return false;
}

/// Gives a file another's owner and mode, as far as we may and the file system can.
pub fn copy_access(from: &Metadata, to: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ =
            fchown(to, Some(from.uid()), Some(from.gid())).or_else(|_| fchown(to, None, Some(from.gid())));
    }
    let _ = to.set_permissions(from.permissions());
}

pub fn is_out_of_descriptors(_error: &io::Error) -> bool {
    #[cfg(unix)]
    return matches!(_error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE));
    #[cfg(windows)]
    return false;
}

pub fn open_file_limit() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    #[cfg(windows)]
    return None;
}

pub fn address_space_limit() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(windows)]
    return None;
}

/// Asks for more read-ahead. Like the next, it is a hint, and may fail.
pub fn advise_sequential(_file: &File) {
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(_file, 0, None, rustix::fs::Advice::Sequential);
}

/// Lets the other end of a pipe run further ahead, so that both sides sleep less.
pub fn widen_pipe(_file: &File) {
    #[cfg(target_os = "linux")]
    if rustix::pipe::fcntl_getpipe_size(_file).is_ok_and(|size| size < 1 << 20) {
        let _ = rustix::pipe::fcntl_setpipe_size(_file, 1 << 20);
    }
}

/// A file that has no name until [`link_unnamed`] gives it one, so a kill leaves nothing behind.
pub fn unnamed_file_in(_folder: &Path) -> Option<File> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags, open};
        let file =
            open(_folder, OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC, Mode::from_raw_mode(0o666))
                .ok()?
                .into();
        path_in_proc(&file).exists().then_some(file)
    }
    #[cfg(not(target_os = "linux"))]
    None
}

pub fn link_unnamed(_file: &File, _path: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        Ok(linkat(CWD, path_in_proc(_file), CWD, _path, AtFlags::SYMLINK_FOLLOW)?)
    }
    #[cfg(not(target_os = "linux"))]
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(target_os = "linux")]
fn path_in_proc(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into()
}
