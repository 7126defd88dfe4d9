//! An output that appears under its name only when it is complete.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::sys::{self, FileId};
use tempfile::TempPath;

/// More links than this in a row are a loop.
const MOST_LINKS: usize = 40;

pub struct OutputFile {
    file: Arc<File>,
    staged: Option<Staged>,
}

struct Staged {
    /// Absolute, with links followed, so that a link is written through and not replaced.
    target: PathBuf,
    /// `None` while the file has no name at all.
    temporary: Option<TempPath>,
}

impl OutputFile {
    /// Starts a file beside `path`. A device, a FIFO or an open descriptor is written directly.
    pub fn create(path: &Path) -> io::Result<Self> {
        let direct = |file| Self { file: Arc::new(file), staged: None };
        if Self::is_stdout(path) {
            return sys::stdout().try_clone().map(direct);
        }
        let links = links_from(std::path::absolute(path)?);
        // Whoever holds the descriptor would go on writing to a file that we had replaced.
        if links.iter().any(|link| link.starts_with("/dev/fd") || link.starts_with("/proc")) {
            return File::options().append(true).open(path).map(direct);
        }
        let old = match path.metadata() {
            Ok(old) if old.is_file() => Some(old),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            _ => return File::options().write(true).open(path).map(direct),
        };
        if old.is_some() {
            // Renaming would get round the file's own protection.
            File::options().write(true).open(path)?;
        }
        let target = links[links.len() - 1].clone();
        let (file, temporary) = match sys::unnamed_file_in(folder_of(&target)) {
            Some(file) => (file, None),
            None => {
                let create = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
                let (file, name) = temporary_beside(&target, create)?;
                (file, Some(name))
            }
        };
        if let Some(old) = old {
            sys::copy_access(&old, &file);
        }
        Ok(Self { file: Arc::new(file), staged: Some(Staged { target, temporary }) })
    }

    pub fn is_stdout(path: &Path) -> bool {
        path.as_os_str() == "-" || FileId::at(path).is_some_and(|id| FileId::of(sys::stdout()) == Some(id))
    }

    pub fn file(&self) -> &Arc<File> {
        &self.file
    }

    /// Whether this is a new regular file of our own, which can be read, and written in any order.
    pub fn is_staged(&self) -> bool {
        self.staged.is_some()
    }

    /// Where the file is being built.
    pub fn folder(&self) -> Option<&Path> {
        self.staged.as_ref().map(|staged| folder_of(&staged.target))
    }

    /// Gives the file its name, with `suffix` added. Dropping it instead leaves no trace.
    pub fn commit(self, suffix: &str) -> io::Result<()> {
        let Some(Staged { mut target, temporary }) = self.staged else {
            return sys::process::confirm_writes(&self.file);
        };
        target.as_mut_os_string().push(suffix);
        // Waiting for the disk is worth it only where a crash could cost the old content.
        if target.exists() { self.file.sync_data() } else { sys::process::confirm_writes(&self.file) }?;
        let temporary = match temporary {
            Some(temporary) => temporary,
            None => temporary_beside(&target, |path| sys::link_unnamed(&self.file, path))?.1,
        };
        Ok(temporary.persist(target)?)
    }
}

fn temporary_beside<T>(
    target: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<(T, TempPath)> {
    Ok(tempfile::Builder::new().prefix(".b3sum-").make_in(folder_of(target), create)?.into_parts())
}

fn folder_of(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

/// The path, and where each link in turn leads from it.
fn links_from(path: PathBuf) -> Vec<PathBuf> {
    std::iter::successors(Some(path), |path| Some(folder_of(path).join(fs::read_link(path).ok()?)))
        .take(MOST_LINKS)
        .collect()
}
