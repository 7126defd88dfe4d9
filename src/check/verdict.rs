//! What an entry, a file or a list turned out to be.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::omission::Omission;
use super::restoration::Restoration;
use super::tally::{Class, Tally};
use super::trust::NotSigned;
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
    /// It differs, and a restore has left it, as it looks edited.
    Edited(Claim, Hashed),
    Missing(Claim, ReadError),
    Unreadable(Claim, ReadError),
    /// Missing, where that is allowed.
    Ignored(Claim),
    Omitted(Omission),
    /// The line of this number cannot be checked.
    Malformed(u64, Malformed),
    /// The file of this name cannot be checked.
    Uncheckable(Vec<u8>, Uncheckable),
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
    pub fn class(&self) -> Class {
        match self {
            Self::Ok(..) => Class::Ok,
            Self::Restored(..) => Class::Restored,
            Self::Differs(..) | Self::Edited(..) => Class::Differs,
            Self::Missing(..) => Class::Missing,
            Self::Unreadable(..) | Self::Unwalked(..) => Class::Unreadable,
            Self::Ignored(_) => Class::Omitted(Omission::Missing),
            Self::Omitted(why) => Class::Omitted(*why),
            Self::Malformed(..) => Class::Malformed,
            Self::Uncheckable(..) => Class::Uncheckable,
            Self::Gone(_) => Class::Gone,
            Self::Moved(..) => Class::Moved,
            Self::New(_) => Class::New,
            Self::Fault(_) => Class::Fault,
        }
    }

    /// That of a run which has only this verdict.
    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        tally.add(self.class());
        tally
    }

    /// About the bytes that it holds, if it was reached without reading a file.
    pub(super) fn weight(&self) -> usize {
        match self {
            Self::Malformed(_, Malformed::Unfit { name, digest, .. }) => name.len() + digest.len(),
            Self::Uncheckable(name, _) => name.len(),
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

/// Why a file cannot be checked.
#[derive(Debug, Clone)]
pub enum Uncheckable {
    LacksPrefix,
    /// Its name leads out of the folder that is being checked.
    Outside,
    NoEntry,
    /// The entries of these names could each be its own.
    EntriesDiffer(Vec<Vec<u8>>),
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
    NotSigned(Arc<NotSigned>),
    /// The signature that was given by this name is of none of the lists.
    UnusedSignature(PathBuf),
    NoEntries,
    NothingVerified,
    /// A search has found a list to be a symbolic link, and may not follow it.
    ListIsLink(PathBuf),
    /// What has the name of a list is a FIFO or a device.
    ListIsSpecial(PathBuf),
    /// A search has found this signature, and not the list that it is named after.
    ListIsGone(PathBuf),
    /// Lists may hide in this folder.
    Unsearched(PathBuf, io::Error),
    NoListFound(PathBuf),
    /// The caller could not supply every list, and says why.
    ListLacking(String),
}
