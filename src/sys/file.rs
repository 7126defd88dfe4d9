//! Files: names as bytes, positioned reads and hints.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::stat::Stat;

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

/// A path's folder, which may be empty, and its last name. `None` if the path can only be a folder's.
pub fn split_folder(path: &Path) -> Option<(&Path, &Path)> {
    // This runs for every small file, and is several times as quick as `Path::parent`.
    #[cfg(unix)]
    let (folder, name) = {
        use std::os::unix::ffi::OsStrExt;
        let bytes = path.as_os_str().as_bytes();
        let (folder, name) = bytes.split_at(memchr::memrchr(b'/', bytes).map_or(0, |slash| slash + 1));
        (std::ffi::OsStr::from_bytes(folder), std::ffi::OsStr::from_bytes(name))
    };
    #[cfg(windows)]
    let (folder, name) = (path.parent()?.as_os_str(), path.file_name()?);
    let name_bytes = name.as_encoded_bytes();
    let is_plain = !matches!(name_bytes, b"" | b"." | b"..")
        && path.as_os_str().as_encoded_bytes().ends_with(name_bytes);
    is_plain.then_some((Path::new(folder), Path::new(name)))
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
            SeekFrom::End(distance) => {
                Stat::of(self.file)?.len.checked_add_signed(distance).ok_or(io::ErrorKind::InvalidInput)?
            }
            SeekFrom::Start(offset) => offset,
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

/// A path that leads to an open file, even if that has no name.
#[cfg(target_os = "linux")]
pub(super) fn path_in_proc(file: &File) -> PathBuf {
    let owner = if super::descriptors::has_private_table() { "thread-self" } else { "self" };
    format!("/proc/{owner}/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into()
}

/// Counts the bytes through a handle and, if it is a pipe that proves busy, widens it, so that both
/// ends sleep less. The room comes out of a quota that all the user's pipes share.
#[derive(Debug, Default)]
pub struct Traffic(usize);

impl Traffic {
    const WIDE_PIPE_LEN: usize = 1 << 20;

    pub fn count(&mut self, _file: &File, len: usize) {
        if self.0 >= Self::WIDE_PIPE_LEN {
            return;
        }
        self.0 += len;
        #[cfg(target_os = "linux")]
        if self.0 >= Self::WIDE_PIPE_LEN
            && rustix::pipe::fcntl_getpipe_size(_file).is_ok_and(|size| size < Self::WIDE_PIPE_LEN)
        {
            let _ = rustix::pipe::fcntl_setpipe_size(_file, Self::WIDE_PIPE_LEN);
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn only_a_busy_pipe_is_widened() {
        let pipe = File::from(rustix::pipe::pipe().unwrap().0);
        let (narrow, mut traffic) = (rustix::pipe::fcntl_getpipe_size(&pipe).unwrap(), Traffic::default());
        traffic.count(&pipe, (1 << 20) - 1);
        assert_eq!(rustix::pipe::fcntl_getpipe_size(&pipe), Ok(narrow));
        traffic.count(&pipe, 1);
        assert_eq!(rustix::pipe::fcntl_getpipe_size(&pipe), Ok(1 << 20));
    }
}
