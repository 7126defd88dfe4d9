//! What an entry, a file or a list turned out to be.

use std::io;
use std::path::PathBuf;

use super::claim::Claim;
use crate::engine::Hashed;
use crate::function::FunctionError;
use crate::storage::ReadError;
use crate::sumlist::Problem;

pub enum Verdict {
    Ok(Claim, Hashed),
    Differs(Claim, Hashed),
    Missing(Claim, ReadError),
    Unreadable(Claim, ReadError),
    /// Missing, where that is allowed.
    Ignored(Claim),
    /// Another entry answers for the file, or other files were chosen.
    PassedOver,
    /// The line of this number cannot be checked.
    Malformed(u64, Malformed),
    /// The file of this name cannot be checked.
    Refused(Vec<u8>, Refusal),
    /// In an audit: missing, and its content is under no other name.
    Gone(Claim),
    /// In an audit: its content is now at this path.
    Moved(Claim, PathBuf),
    /// In an audit: no entry has this file.
    New(PathBuf),
    /// In an audit: new files may hide here.
    Unwalked(PathBuf, io::Error),
    Fault(Fault),
}

impl Verdict {
    /// The only place where a file is found to be OK.
    pub fn of(claim: Claim, result: Result<Hashed, ReadError>) -> Self {
        match result {
            Ok(hashed) if hashed.sums[0].matches(&claim.digest) => Self::Ok(claim, hashed),
            Ok(hashed) => Self::Differs(claim, hashed),
            Err(error) if error.is_missing() => Self::Missing(claim, error),
            Err(error) => Self::Unreadable(claim, error),
        }
    }
}

#[derive(Debug)]
pub enum Malformed {
    Unparsed(Problem),
    /// The digest may have been cut.
    Short {
        len: u64,
    },
    OtherLength {
        len: u64,
        chosen: u64,
    },
    Impossible(FunctionError),
    OnlyBlanks,
    /// The list is one digest, and has no name to take the file's from.
    Nameless,
    /// This system has no file names that are not UTF-8.
    NotUtf8,
    /// A tool that could not write the real name has put U+FFFD in its place.
    ReplacementCharacter,
    /// No line of ours has the file. A long name is cut short.
    Foreign {
        algorithm: String,
        name: Vec<u8>,
    },
}

#[derive(Debug, Clone)]
pub enum Refusal {
    LacksPrefix,
    NoEntry,
    EntriesDiffer,
    /// Its only entry is of this algorithm.
    Foreign(String),
}

/// What fails a list as a whole, or the run.
#[derive(Debug)]
pub enum Fault {
    Unopened(ReadError),
    Unreadable(ReadError),
    /// Nothing can be read from this line on.
    Broken(u64, Problem),
    NoEntries,
    NothingVerified,
    /// All its names lead out of the folder that was to be checked.
    OnlyOutside,
    /// The caller could not supply every list, and says why.
    ListLacking(String),
}
