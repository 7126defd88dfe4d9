//! How lists are read. Flags and dialect are resolved into this once.

use std::path::{Path, PathBuf};

use super::bag;
use super::list_name::{ListName, is_sfv};
use crate::function::{Algorithm, FunctionError, Lengths, Strength};
use crate::storage::Input;
use crate::sumlist::{Reader, Syntax};

#[derive(Debug, Clone)]
pub struct Rules {
    pub syntax: Syntax,
    /// What the user chose for lines that have no tag.
    pub chosen_algorithm: Option<Algorithm>,
    pub lengths: LengthRule,
    /// Whether to allow for what editors and other systems do to a name. If not, it is only opened.
    pub mends_names: bool,
    /// The folder to take off the front of each name.
    pub prefix: Option<Vec<u8>>,
    /// The files are in a folder that the user chose, away from the list.
    pub has_own_folder: bool,
    /// A signature covers the list, but not its name, which must then vouch for less.
    pub must_be_signed: bool,
}

/// Those of `b3sum` with no flag.
impl Default for Rules {
    fn default() -> Self {
        Self {
            syntax: Syntax::Lines,
            chosen_algorithm: None,
            lengths: LengthRule::NotShort,
            mends_names: true,
            prefix: None,
            has_own_folder: false,
            must_be_signed: false,
        }
    }
}

impl Rules {
    pub fn reader(&self) -> Reader {
        let chosen_len = if let LengthRule::Exactly(len) = self.lengths { Some(len) } else { None };
        Reader::new(self.syntax).with_chosen_len(chosen_len)
    }

    /// One that knows the format that the list's name says.
    pub fn reader_for(&self, list: &Input) -> Reader {
        let mut reader = self.reader();
        prepare_for_format(&mut reader, list);
        reader
    }

    /// The file that a list is named after.
    pub fn file_of_sidecar(&self, list: &Path) -> Option<PathBuf> {
        let name = match ListName::of(list) {
            Some(name) => name.named_after?,
            None => list.extension().and(list.file_stem())?.into(),
        };
        // Where the files have their own folder, the list's says nothing of where they are.
        Some(if self.has_own_folder { name } else { list.with_file_name(name) })
    }
}

/// Returns whether the list's name says a format.
pub(super) fn prepare_for_format(reader: &mut Reader, list: &Input) -> bool {
    match list.as_path() {
        Some(list) if is_sfv(list) => reader.expect_sfv(),
        Some(list) if bag::is_manifest(list) => reader.expect_manifest(bag::is_in_a_bag(list)),
        _ => return false,
    }
    true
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

/// Why a line that reads well cannot be checked.
#[derive(Debug, Clone)]
pub enum Unfit {
    /// The digest may have been cut.
    Short {
        len: u64,
    },
    OtherLength {
        len: u64,
        chosen: u64,
    },
    Impossible(FunctionError),
    /// Of an algorithm that we lack.
    Foreign(String),
    /// Of a weak algorithm, which neither the user nor the list's name asks for.
    NotAskedFor(Algorithm),
}

impl Unfit {
    /// Whether the line may well be right, for a reader that has or trusts its algorithm.
    pub fn is_of_other_algorithm(&self) -> bool {
        match self {
            Self::Foreign(_) | Self::NotAskedFor(_) => true,
            Self::Impossible(
                FunctionError::Unsupported { algorithm, .. } | FunctionError::NotBuilt(algorithm),
            ) => algorithm.strength() != Strength::Blake,
            _ => false,
        }
    }
}
