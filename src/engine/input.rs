//! What to read.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// A file, or standard input.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Input {
    name: PathBuf,
    dash_is_stdin: bool,
    fallbacks: Vec<PathBuf>,
}

impl Input {
    /// The file at this path, even if that is `-`.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self { name: path.into(), dash_is_stdin: false, fallbacks: Vec::new() }
    }

    /// A name as users give it: `-` alone is standard input.
    pub fn operand(name: impl Into<PathBuf>) -> Self {
        Self { dash_is_stdin: true, ..Self::path(name) }
    }

    /// Adds a path to try if the ones before it do not exist.
    #[must_use]
    pub fn or_else(mut self, path: PathBuf) -> Self {
        self.fallbacks.push(path);
        self
    }

    /// The name that it was made from.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// The first of its paths that exists, or else its name.
    pub fn found_at(&self) -> &Path {
        // A path that cannot be looked at may exist, so it is the one, and its error is reported.
        let may_exist = |path: &&PathBuf| match path.metadata() {
            Ok(_) => true,
            Err(error) => !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidFilename),
        };
        if self.fallbacks.is_empty() {
            return &self.name;
        }
        std::iter::once(&self.name).chain(&self.fallbacks).find(may_exist).unwrap_or(&self.name)
    }

    /// Whether this is standard input, as `-`.
    pub fn is_stdin(&self) -> bool {
        self.dash_is_stdin && self.name.as_os_str() == "-"
    }

    /// Whether this is standard input under any of its names.
    pub fn names_stdin(&self) -> bool {
        let is_alias =
            || ["/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"].map(Path::new).contains(&self.name());
        self.is_stdin() || self.name.has_root() && is_alias()
    }
}
