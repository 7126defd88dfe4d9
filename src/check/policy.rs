//! How lists are judged. Flags and dialect are resolved into this once.

use std::path::PathBuf;

use crate::catalog::Rules;
use crate::walk::Walker;

/// The default is that of `b3sum -c` with no other flag.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    pub rules: Rules,
    /// Whether a list can pass with malformed lines.
    pub allows_malformed: bool,
    pub ignores_missing: bool,
    /// If there are any, only these files are checked.
    pub only: Vec<PathBuf>,
    /// For an audit, a search for lists, and the entries that are folders.
    pub walker: Walker,
}
