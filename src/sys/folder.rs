//! A folder that is held open.
//!
//! Names are looked up from it, so its own path is never needed again. That path may be longer
//! than the system allows, or lead through a folder that we may not search.

use std::fs::File;
use std::io;
use std::path::Path;
use std::path::PathBuf;

use super::file_id::FileId;
use super::stat::{Kind, Stat};

/// The default is whichever folder is the current one at each call.
#[derive(Debug, Default)]
pub struct Folder(#[cfg(unix)] Option<std::os::fd::OwnedFd>, #[cfg(windows)] PathBuf);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// For what was a regular file a moment ago: if it is a FIFO by now, opening does not wait.
    ReadAtOnce,
    Write,
    Append,
    /// For reading and writing. Makes the file if there is none.
    Amend,
    /// Makes the file, or empties it.
    Overwrite,
    /// Makes a file that does not exist yet, for reading and writing, with this mode less the umask.
    Create(u16),
}

#[cfg(unix)]
mod unix {
    use std::os::fd::{AsFd, BorrowedFd};
    use std::os::unix::ffi::OsStringExt;

    use rustix::fs::{self, AtFlags, Mode, OFlags};

    use super::{Access, File, Folder, Path, PathBuf, Stat, io};

    impl AsFd for Folder {
        fn as_fd(&self) -> BorrowedFd<'_> {
            self.0.as_ref().map_or(fs::CWD, AsFd::as_fd)
        }
    }

    impl Folder {
        /// Holds the folder at `path`, which may be empty for this one.
        pub fn hold(&self, path: &Path) -> io::Result<Self> {
            #[cfg(target_os = "linux")]
            const ONLY_TO_SEARCH: OFlags = OFlags::PATH;
            #[cfg(not(target_os = "linux"))]
            const ONLY_TO_SEARCH: OFlags = OFlags::RDONLY;
            let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
            let flags = ONLY_TO_SEARCH | OFlags::DIRECTORY | OFlags::CLOEXEC;
            Ok(Self(Some(fs::openat(self, path, flags, Mode::empty())?)))
        }

        /// The same for a path of plain names. `None` if one of them is a link.
        pub fn hold_without_links(&self, path: &Path) -> io::Result<Option<Self>> {
            #[cfg(target_os = "linux")]
            {
                use rustix::io::Errno;
                let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
                match fs::openat2(
                    self,
                    Path::new(".").join(path),
                    flags,
                    Mode::empty(),
                    fs::ResolveFlags::NO_SYMLINKS,
                ) {
                    Err(Errno::LOOP) => return Ok(None),
                    // The kernel is old, or a sandbox refuses the call.
                    Err(Errno::NOSYS | Errno::PERM) => {}
                    opened => return Ok(Some(Self(Some(opened?)))),
                }
            }
            self.hold_step_by_step(path)
        }

        /// What is in the folder at `path`, which may be empty for this one.
        pub fn names_in(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
            let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
            let mut names = Vec::new();
            for entry in fs::Dir::new(fs::openat(self, Path::new(".").join(path), flags, Mode::empty())?)? {
                let name = entry?.file_name().to_bytes().to_vec();
                if !matches!(&name[..], b"." | b"..") {
                    names.push(std::ffi::OsString::from_vec(name).into());
                }
            }
            Ok(names)
        }

        /// Follows links, and opens no FIFO or device.
        pub fn stat(&self, path: &Path) -> io::Result<Stat> {
            self.stat_with_flags(path, AtFlags::empty())
        }

        pub fn stat_without_following(&self, path: &Path) -> io::Result<Stat> {
            self.stat_with_flags(path, AtFlags::SYMLINK_NOFOLLOW)
        }

        fn stat_with_flags(&self, path: &Path, flags: AtFlags) -> io::Result<Stat> {
            #[cfg_attr(not(target_os = "macos"), allow(unused_mut))]
            let mut stat = Stat::from_system(&fs::statat(self, path, flags)?);
            #[cfg(target_os = "macos")]
            if stat.kind == crate::sys::stat::Kind::File {
                crate::sys::fat::identify(&mut stat.id, || self.open(path, Access::ReadAtOnce));
            }
            Ok(stat)
        }

        pub fn open(&self, path: &Path, access: Access) -> io::Result<File> {
            let (flags, mode) = match access {
                Access::Read => (OFlags::RDONLY, 0),
                Access::ReadAtOnce => (OFlags::RDONLY | OFlags::NONBLOCK, 0),
                Access::Write => (OFlags::WRONLY, 0),
                Access::Append => (OFlags::WRONLY | OFlags::APPEND, 0),
                Access::Amend => (OFlags::RDWR | OFlags::CREATE, 0o666),
                Access::Overwrite => (OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC, 0o666),
                Access::Create(mode) => (OFlags::RDWR | OFlags::CREATE | OFlags::EXCL, mode),
            };
            let open = || fs::openat(self, path, flags | OFlags::CLOEXEC, Mode::from_raw_mode(mode as _));
            Ok(rustix::io::retry_on_intr(open)?.into())
        }

        /// Opens a regular file for reading with no stat first, if that can be done without opening anything else.
        /// `was_regular` says that a listing has shown it to be one, which is then believed.
        pub fn open_regular_unseen(&self, path: &Path, was_regular: bool) -> Option<File> {
            let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
            #[cfg(target_os = "linux")]
            if crate::sys::only_regular::is_supported() {
                return crate::sys::only_regular::open(self.as_fd(), path, flags).ok();
            }
            // A link is the one way by which a user could put a device in its place.
            was_regular
                .then(|| fs::openat(self, path, flags | OFlags::NOFOLLOW, Mode::empty()).ok())?
                .map(File::from)
        }

        pub fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
            Ok(std::ffi::OsString::from_vec(fs::readlinkat(self, path, Vec::new())?.into_bytes()).into())
        }

        pub fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
            Ok(fs::renameat(self, from, self, to)?)
        }

        pub fn link(&self, file: &Path, second_name: &Path) -> io::Result<()> {
            Ok(fs::linkat(self, file, self, second_name, AtFlags::empty())?)
        }

        pub fn make_folder(&self, path: &Path, mode: u16) -> io::Result<()> {
            Ok(fs::mkdirat(self, path, Mode::from_raw_mode(mode as _))?)
        }

        pub fn remove(&self, path: &Path) -> io::Result<()> {
            Ok(fs::unlinkat(self, path, AtFlags::empty())?)
        }
    }
}

/// Windows opens no folder without it, though Wine does.
#[cfg(windows)]
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;

/// Here it is only a path, as the standard library's calls take paths of any length.
#[cfg(windows)]
impl Folder {
    pub fn hold(&self, path: &Path) -> io::Result<Self> {
        let path = std::path::absolute(Path::new(".").join(&self.0).join(path))?;
        path.metadata().map(|_| Self(path))
    }

    pub fn hold_without_links(&self, path: &Path) -> io::Result<Option<Self>> {
        self.hold_step_by_step(path)
    }

    pub fn names_in(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        Path::new(".")
            .join(&self.0)
            .join(path)
            .read_dir()?
            .map(|entry| Ok(entry?.file_name().into()))
            .collect()
    }

    pub fn stat(&self, path: &Path) -> io::Result<Stat> {
        self.stat_with_flags(path, 0)
    }

    pub fn stat_without_following(&self, path: &Path) -> io::Result<Stat> {
        const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;
        self.stat_with_flags(path, FILE_FLAG_OPEN_REPARSE_POINT)
    }

    fn stat_with_flags(&self, path: &Path, flags: u32) -> io::Result<Stat> {
        use std::os::windows::fs::OpenOptionsExt;
        let mut options = File::options();
        options.access_mode(0).custom_flags(flags | FILE_FLAG_BACKUP_SEMANTICS);
        Stat::of(&options.open(self.0.join(path))?)
    }

    pub fn open(&self, path: &Path, access: Access) -> io::Result<File> {
        use std::os::windows::fs::OpenOptionsExt;
        let mut options = File::options();
        match access {
            Access::Read | Access::ReadAtOnce => options.read(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS),
            Access::Write => options.write(true),
            Access::Append => options.append(true),
            Access::Amend => options.read(true).write(true).create(true),
            Access::Overwrite => options.write(true).create(true).truncate(true),
            Access::Create(_) => options.read(true).write(true).create_new(true),
        };
        options.open(self.0.join(path))
    }

    pub fn open_regular_unseen(&self, _: &Path, _was_regular: bool) -> Option<File> {
        None
    }

    pub fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.join(path).read_link()
    }

    /// As on Unix, it replaces a file that is read-only.
    pub fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let (from, to) = (self.0.join(from), self.0.join(to));
        let read_only = to.symlink_metadata().map(|old| old.permissions()).ok().filter(|old| old.readonly());
        let Some(read_only) = read_only else { return std::fs::rename(from, to) };
        let mut writable = read_only.clone();
        #[allow(clippy::permissions_set_readonly_false, reason = "that is about Unix")]
        writable.set_readonly(false);
        std::fs::set_permissions(&to, writable)?;
        std::fs::rename(from, &to).inspect_err(|_| _ = std::fs::set_permissions(&to, read_only))
    }

    pub fn link(&self, file: &Path, second_name: &Path) -> io::Result<()> {
        std::fs::hard_link(self.0.join(file), self.0.join(second_name))
    }

    pub fn make_folder(&self, path: &Path, _mode: u16) -> io::Result<()> {
        std::fs::create_dir(self.0.join(path))
    }

    pub fn remove(&self, path: &Path) -> io::Result<()> {
        std::fs::remove_file(self.0.join(path))
    }
}

impl Folder {
    fn hold_step_by_step(&self, path: &Path) -> io::Result<Option<Self>> {
        let mut folder = self.hold(Path::new("."))?;
        for name in path.iter().map(Path::new) {
            let stat = folder.stat_without_following(name)?;
            if stat.kind == Kind::Link {
                return Ok(None);
            }
            folder = folder.hold(name)?;
            // A link may have been put there meanwhile.
            if folder.stat(Path::new("."))?.id != stat.id {
                return Ok(None);
            }
        }
        Ok(Some(folder))
    }

    /// Waits until the names in it are on the device, where the system can.
    pub fn sync(&self) -> io::Result<()> {
        // There, only a handle that may write can be synced.
        if cfg!(windows) {
            return Ok(());
        }
        self.open(Path::new("."), Access::Read).map_or(Ok(()), |folder| super::cache::write_back(&folder))
    }
}

impl FileId {
    pub fn at(path: &Path) -> Option<Self> {
        Stat::at(path).ok()?.id
    }
}

impl Stat {
    /// Follows links, and does not open the file where opening could wait.
    pub fn at(path: &Path) -> io::Result<Self> {
        Folder::default().stat(path)
    }
}
