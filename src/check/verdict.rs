//! What an entry, a file or a list turned out to be.

use std::io;
use std::path::PathBuf;

use super::restoration::Restoration;
use crate::catalog::{Claim, Malformed, Unfit};
use crate::engine::Hashed;
use crate::function::Algorithm;
use crate::storage::ReadError;
use crate::sumlist::Problem;

pub enum Verdict {
    Ok(Claim, Hashed),
    /// It failed, and a file that is OK has taken its place.
    Restored(Claim, Restoration),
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

    pub fn into_ok(self) -> Option<(Claim, Hashed)> {
        if let Self::Ok(claim, hashed) = self { Some((claim, hashed)) } else { None }
    }

    /// The only place where a file is found to be OK. `result` answers the claim's request. A file that
    /// differs is shown under the algorithm `expected`, if it was tried.
    pub fn of(mut claim: Claim, mut result: Result<Hashed, ReadError>, expected: Option<Algorithm>) -> Self {
        if let Ok(hashed) = &mut result {
            claim.settle(hashed, expected);
        }
        match result {
            Ok(hashed) if hashed.sums[0].matches(claim.digest()) => Self::Ok(claim, hashed),
            Ok(hashed) => Self::Differs(claim, hashed),
            Err(error) if error.is_missing() => Self::Missing(claim, error),
            Err(error) => Self::Unreadable(claim, error),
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
    #[cfg(feature = "signatures")]
    Distrusted(super::signed::Distrust),
    NoEntries,
    NothingVerified,
    /// A search has found a list to be a symbolic link, and may not follow it.
    ListIsLink(PathBuf),
    /// Lists may hide in this folder.
    Unsearched(PathBuf, io::Error),
    NoListFound(PathBuf),
    /// The caller could not supply every list, and says why.
    ListLacking(String),
}
