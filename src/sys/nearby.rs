//! Looking at and opening many files in a row, when system calls are most of their cost.

use std::fs::File;
use std::path::Path;

use super::FileId;

/// What is known of a regular file.
pub struct Facts {
    pub len: u64,
    /// Whether it takes up room on a disk, which the files with made-up sizes do not.
    pub is_stored: bool,
    pub id: Option<FileId>,
    modified: (i128, i128),
}

/// Keeps a folder open while names come from it, so that its path is looked up once.
#[derive(Default)]
pub struct Nearby<'a> {
    #[cfg(target_os = "linux")]
    folder: (&'a [u8], Option<std::os::fd::OwnedFd>),
    path: Option<&'a Path>,
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::fd::{AsFd, BorrowedFd};
    use std::os::unix::ffi::OsStrExt;

    use rustix::fs::{AtFlags, CWD, FileType, Mode, OFlags, Stat, fstat, openat, statat};

    use super::{Facts, File, FileId, Nearby, Path};

    impl Facts {
        pub fn of(file: &File) -> Option<Self> {
            Self::from_stat(&fstat(file).ok()?)
        }

        #[allow(clippy::useless_conversion, reason = "the types depend on the processor")]
        fn from_stat(stat: &Stat) -> Option<Self> {
            (FileType::from_raw_mode(stat.st_mode) == FileType::RegularFile).then(|| Self {
                len: stat.st_size as u64,
                is_stored: stat.st_blocks != 0,
                id: Some(FileId(stat.st_dev.into(), stat.st_ino.into())),
                modified: (stat.st_mtime.into(), stat.st_mtime_nsec.into()),
            })
        }
    }

    impl<'a> Nearby<'a> {
        /// Does not open the file. Returns `None` unless it is a regular one.
        pub fn look_at(&mut self, path: &'a Path) -> Option<Facts> {
            let bytes = path.as_os_str().as_bytes();
            let folder = &bytes[..memchr::memrchr(b'/', bytes).map_or(0, |slash| slash + 1)];
            if folder != self.folder.0 {
                // One name from a folder would not repay opening it.
                self.folder = (folder, None);
            } else if self.folder.1.is_none() && !folder.is_empty() {
                self.folder.1 =
                    openat(CWD, folder, OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())
                        .ok();
            }
            self.path = Some(path);
            let (folder, name) = self.place()?;
            Facts::from_stat(&statat(folder, name, AtFlags::empty()).ok()?)
        }

        /// Opens the file that was last looked at.
        pub fn open(&self) -> Option<File> {
            let (folder, name) = self.place()?;
            openat(folder, name, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty()).ok().map(File::from)
        }

        fn place(&self) -> Option<(BorrowedFd<'_>, &[u8])> {
            let path = self.path?.as_os_str().as_bytes();
            Some(
                self.folder
                    .1
                    .as_ref()
                    .map_or((CWD, path), |open| (open.as_fd(), &path[self.folder.0.len()..])),
            )
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use std::fs::Metadata;

    use super::{Facts, File, FileId, Nearby, Path};

    impl Facts {
        pub fn of(file: &File) -> Option<Self> {
            let metadata = file.metadata().ok()?;
            Some(Self { id: FileId::with_metadata(file, &metadata), ..Self::from_metadata(&metadata)? })
        }

        fn from_metadata(metadata: &Metadata) -> Option<Self> {
            let since_epoch = metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
            let modified = (since_epoch.as_secs().into(), since_epoch.subsec_nanos().into());
            metadata.is_file().then_some(Self { len: metadata.len(), is_stored: false, id: None, modified })
        }
    }

    impl<'a> Nearby<'a> {
        pub fn look_at(&mut self, path: &'a Path) -> Option<Facts> {
            Facts::from_metadata(&self.path.insert(path).metadata().ok()?)
        }

        pub fn open(&self) -> Option<File> {
            File::open(self.path?).ok()
        }
    }
}

impl Facts {
    pub fn is_unchanged_since(&self, before: &Self) -> bool {
        (self.len, self.modified) == (before.len, before.modified)
    }
}
