//! What an entry, a file or a list turned out to be.

use std::io;
use std::path::PathBuf;

use super::claim::Claim;
use crate::engine::Hashed;
use crate::function::{Algorithm, FunctionError, Standing};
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
    /// About the bytes that it holds, if it was reached without reading a file.
    pub(super) fn weight(&self) -> usize {
        match self {
            Self::Malformed(_, Malformed::Unfit { name, digest, .. }) => name.len() + digest.len(),
            Self::Refused(name, _) => name.len(),
            _ => 0,
        }
    }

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
    /// The line reads well, and yet cannot be checked. The digest is left out if the list states its algorithm.
    Unfit {
        name: Vec<u8>,
        digest: Vec<u8>,
        why: Unfit,
    },
    OnlyBlanks,
    /// Perl's `shasum` made the digest of the file as text, or as bits, and not of its bytes.
    OtherMode,
    /// The list is one digest, and has no name to take the file's from.
    Nameless,
    /// This system has no file names that are not UTF-8.
    NotUtf8,
    /// A tool that could not write the real name has put U+FFFD in its place.
    ReplacementCharacter,
}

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
    /// Of a broken algorithm, which only the list's text names.
    NotAskedFor(Algorithm),
    /// An earlier line of its section has matched as this.
    NotAsSettled(Algorithm),
}

impl Unfit {
    /// Whether the line may well be right, for a reader that has or trusts its algorithm.
    pub fn is_of_other_algorithm(&self) -> bool {
        match self {
            Self::Foreign(_) | Self::NotAskedFor(_) => true,
            Self::Impossible(
                FunctionError::Unsupported { algorithm, .. } | FunctionError::NotBuilt(algorithm),
            ) => algorithm.standing() != Standing::Family,
            _ => false,
        }
    }
}

#[derive(Debug, Clone)]
pub enum Refusal {
    LacksPrefix,
    /// Its name leads out of the folder that is being checked.
    Outside,
    NoEntry,
    EntriesDiffer,
    /// Its only entry cannot be checked.
    Unfit(Unfit),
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
    /// The caller could not supply every list, and says why.
    ListLacking(String),
}
