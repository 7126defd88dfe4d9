//! Why an update ends without having changed the list or its index.

use std::io;
use std::path::PathBuf;

use crate::catalog::Flaw;
use crate::function::{Algorithm, FunctionError};

#[derive(Debug)]
pub enum Stop {
    Refused(Refusal),
    /// One of the three files, which the error names, or the sink has failed.
    Failed(io::Error),
}

#[derive(Debug)]
pub enum Refusal {
    /// The list cannot be replaced by a rename.
    NoRegularFile,
    AnotherIsRunning,
    /// This file has the name of the index or of the history, and is neither.
    NotOurs(PathBuf),
    LaterVersion(PathBuf),
    /// No folder was given, and the index remembers none.
    NoFolders,
    /// The list is not there, but this kept one has its name.
    Rival(PathBuf),
    /// The list is a copy of this one, and would check that one's files.
    CopyOf(PathBuf),
    /// The list is empty or gone, and this index shows that it had entries.
    Emptied(PathBuf),
    Flawed(Flaw),
    Signed,
    /// It is in a format that we read, but do not write.
    Foreign,
    /// Its lines were to end in NUL, and all of it would be taken for one.
    LacksNuls,
    /// This line has another algorithm or length than those before it, or than was asked for.
    Mixed(u64),
    /// This file has its listed digest by another algorithm than the rest.
    MixedAt(Vec<u8>),
    /// This entry or folder is outside the folder that names were to be taken from.
    Outside(PathBuf),
    /// It has this name twice, with different digests.
    Contradicts(Vec<u8>),
    Impossible(FunctionError),
    LongDigests,
    /// Its index was made with another function, of this algorithm.
    OtherFunction(Algorithm),
    /// Every entry under this folder is missing.
    Unmounted(PathBuf),
    NoEntryHasAFile,
    /// The same, and the first of these folders seems to have become the second.
    Renamed(PathBuf, PathBuf),
    NothingVerified,
    NothingToList,
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Flaw> for Stop {
    fn from(flaw: Flaw) -> Self {
        Self::Refused(Refusal::Flawed(flaw))
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Failed(error)
    }
}
