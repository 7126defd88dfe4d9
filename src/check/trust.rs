//! What a check needs to know of signatures. It needs no cryptography for that.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use crate::catalog::Rules;
use crate::signature::{Refusal, Signer};
use crate::storage::{Input, Source};
use crate::sys::{FileId, Folder};

/// Decides whose lists count.
pub trait Trust {
    /// Reads a list once, and finds out who signed those very bytes. Its name is taken from `folder`.
    fn read(&self, folder: &Folder, list: &Input, source: Source, rules: &Rules) -> io::Result<HeldList>;

    /// The signature that was given by name, if it has not been a good one of any list so far.
    fn unused_signature(&self) -> Option<PathBuf>;
}

pub struct HeldList {
    pub signer: Result<Signer, Arc<NotSigned>>,
    /// With a signer, just what was signed. Without one, the list as it is.
    pub bytes: Box<dyn Read + Send>,
    /// The detached signatures that were found.
    pub signature_files: Vec<FileId>,
}

/// Why a list does not count as signed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NotSigned {
    /// No signature was found.
    #[error("it has no signature, either in it or beside it as .sig, .asc, .gpg, .sign or .minisig")]
    NoSignature,
    /// It has none, but this list beside it holds its own.
    #[error("it has no signature of its own; the signed list is {0:?}, so check that")]
    SignedCopy(PathBuf),
    /// It has no good signature by one of the keys.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// It has none under the usual names. One under another name does not fit, and may be another file's.
    #[error("it has no signature under the usual names, and another does not count: {}", unless_changed(.0))]
    Unfitting(Refusal),
    /// Its signature is good, but does not cover all of its entries.
    #[error("it has an entry outside the part that the signature covers")]
    EntryOutside,
    /// This signature could not be read.
    #[error("the signature {0:?} cannot be read: {1}")]
    Unreadable(PathBuf, io::Error),
}

/// Whether a signature is known not to be by one of the keys.
pub(super) fn is_by_others(refusal: &Refusal) -> bool {
    matches!(refusal, Refusal::UnknownKey(_) | Refusal::OtherScheme(_))
}

/// Another file's signature shows no change in this one.
pub fn unless_changed(refusal: &Refusal) -> String {
    match refusal {
        Refusal::Changed => "the signature is of other content".into(),
        other => other.to_string(),
    }
}

impl NotSigned {
    /// Whether it is known that none of the keys is even said to have signed it.
    pub(super) fn is_unclaimed(&self) -> bool {
        self.gravity() < 3
    }

    /// Keeps whichever says more.
    pub(super) fn add(&mut self, other: Self) {
        if other.gravity() > self.gravity() {
            *self = other;
        }
    }

    fn gravity(&self) -> u8 {
        match self {
            Self::NoSignature => 0,
            Self::SignedCopy(_) => 1,
            Self::Unfitting(_) => 2,
            Self::Refused(refusal) if is_by_others(refusal) => 2,
            _ => 3,
        }
    }
}
