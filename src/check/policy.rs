//! How lists are read and judged. Flags and dialect are resolved into this once.

use std::path::{Path, PathBuf};

use super::spelling;
use super::verdict::Unfit;
use crate::function::{Algorithm, Lengths};
use crate::sumlist::Syntax;
use crate::walk::Walker;

#[derive(Debug, Clone)]
pub struct Policy {
    pub syntax: Syntax,
    /// What the user chose for lines that name none.
    pub chosen_algorithm: Option<Algorithm>,
    pub lengths: LengthRule,
    /// Whether to allow for what editors and other systems do to a name. If not, it is only opened.
    pub mends_names: bool,
    /// Whether a list can pass with malformed lines.
    pub allows_malformed: bool,
    /// Whether an entry for `-` in a list on standard input is malformed. If not, it is unreadable.
    pub refuses_stdin_twice: bool,
    pub ignores_missing: bool,
    /// The folder to take off the front of each name.
    pub prefix: Option<Vec<u8>>,
    /// The files are in a folder that the user chose, away from the list.
    pub has_own_folder: bool,
    /// If there are any, only these files are checked.
    pub only: Vec<PathBuf>,
    /// For an audit, and for the entries that are folders.
    pub walker: Walker,
}

/// That of `b3sum -c` with no other flag.
impl Default for Policy {
    fn default() -> Self {
        Self {
            syntax: Syntax::Lines,
            chosen_algorithm: None,
            lengths: LengthRule::NotShort,
            mends_names: true,
            allows_malformed: false,
            refuses_stdin_twice: false,
            ignores_missing: false,
            prefix: None,
            has_own_folder: false,
            only: Vec::new(),
            walker: Walker::default(),
        }
    }
}

impl Policy {
    /// `None` if the name lacks the prefix.
    pub fn strip_prefix<'n>(&self, name: &'n [u8]) -> Option<&'n [u8]> {
        self.prefix.as_ref().map_or(Some(name), |prefix| spelling::strip_prefix(name, prefix))
    }

    /// The file that a list is named after.
    pub fn file_of_sidecar(&self, list: &Path) -> Option<PathBuf> {
        list.extension()?;
        // Where the files have their own folder, the list's says nothing of where they are.
        if self.has_own_folder { list.file_stem().map(PathBuf::from) } else { Some(list.with_extension("")) }
    }
}

/// Which lengths of digest are believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LengthRule {
    Any,
    /// None so short that it may have been cut.
    NotShort,
    Exactly(u64),
}

impl LengthRule {
    pub fn check(self, algorithm: Algorithm, is_tagged: bool, len: u64) -> Result<(), Unfit> {
        match self {
            Self::Exactly(chosen) if len != chosen => Err(Unfit::OtherLength { len, chosen }),
            // Its function refuses any other length, and says so better.
            _ if algorithm.lengths() == Lengths::Fixed => Ok(()),
            Self::NotShort if len < algorithm.shortest_trusted_len(is_tagged) => Err(Unfit::Short { len }),
            _ => Ok(()),
        }
    }
}
