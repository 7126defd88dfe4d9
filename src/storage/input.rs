//! What to read.

use std::io;
use std::path::{Path, PathBuf};

use crate::sys::{self, Folder, Stat};

/// A file, or standard input.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Input {
    /// Standard input.
    Stdin,
    /// The file at this path, even if that is `-`.
    Path(PathBuf),
}

impl Input {
    /// The file at this path, even if that is `-`.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self::Path(path.into())
    }

    /// A name as users give it: `-` alone is standard input.
    pub fn operand(name: impl Into<PathBuf>) -> Self {
        let name = name.into();
        if is_dash(&name) { Self::Stdin } else { Self::Path(name) }
    }

    /// Its path, or `-`.
    pub fn name(&self) -> &Path {
        self.as_path().unwrap_or(Path::new("-"))
    }

    pub(crate) fn as_path(&self) -> Option<&Path> {
        match self {
            Self::Stdin => None,
            Self::Path(path) => Some(path),
        }
    }

    /// Whether this is standard input under any of its names.
    pub fn names_stdin(&self) -> bool {
        let aliases = ["/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"].map(Path::new);
        self.as_path().is_none_or(|path| path.has_root() && aliases.contains(&path))
    }

    /// Does not open it.
    pub(crate) fn stat(&self, from: &Folder) -> io::Result<Stat> {
        match self {
            Self::Stdin => Stat::of(sys::stdin()),
            Self::Path(path) => from.stat(path),
        }
    }
}

/// Whether a name stands for standard input, or as an output, for standard output. `-/` does not.
pub fn is_dash(name: &Path) -> bool {
    name.as_os_str() == "-"
}
