//! What is known of a download: before it is read, and after.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::catalog::{Claim, Flaw};
use crate::check::omission::Omission;
use crate::check::tally::{Class, Tally};
use crate::check::trust::NotSigned;
use crate::check::verdict::{Uncheckable, Verdict};
use crate::function::Algorithm;
use crate::signature::Signer;
use crate::storage::ReadError;

/// One thing that speaks of a download.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence {
    /// The list.
    pub source: PathBuf,
    /// The name that the list has for the file.
    pub entry: Option<PathBuf>,
    /// That of the entry.
    pub algorithm: Option<Algorithm>,
    /// Who signed it, if keys were given.
    pub signer: Option<Signer>,
}

/// Why a download is not verified, whatever its content.
#[derive(Debug, Clone)]
pub enum Obstacle {
    /// The download is a list itself.
    IsList,
    /// The folder cannot be listed.
    Unsearched(Arc<io::Error>),
    Flawed(Arc<Flaw>),
    NotSigned(Arc<NotSigned>),
    Uncheckable(Uncheckable),
    /// The signature that was given by name is of nothing that speaks of the download.
    UnusedSignature,
    /// Nothing in the folder speaks of the download. These lists were read.
    NoEvidence(Arc<[PathBuf]>),
}

/// All that a folder has to say of a file in it. Each obstacle comes with the file or folder that it is about.
pub struct Leads {
    pub file: PathBuf,
    pub entries: Vec<(Evidence, Claim)>,
    pub obstacles: Vec<(PathBuf, Obstacle)>,
    /// Each is an obstacle after all, unless what it relies on verifies.
    pub omitted: Vec<(Omission, PathBuf, Obstacle)>,
    /// The signatures that were left unchecked for want of keys, and the lists that hold their own.
    pub unchecked_signatures: Vec<PathBuf>,
}

impl Leads {
    pub fn new(file: &Path) -> Self {
        let (entries, obstacles, omitted, unchecked_signatures) = Default::default();
        Self { file: file.into(), entries, obstacles, omitted, unchecked_signatures }
    }

    /// The name to look for.
    pub fn name(&self) -> &Path {
        Path::new(self.file.file_name().unwrap_or_default())
    }
}

/// What became of a download.
pub struct Download {
    pub file: PathBuf,
    /// Each piece, and whether the file agrees with it. There is none unless the file was read.
    pub evidence: Vec<(Evidence, bool)>,
    /// That of an entry which the file does not match or, if there is none, of the strongest.
    pub decisive: Option<Verdict>,
    pub obstacles: Vec<(PathBuf, Obstacle)>,
    pub unread: Option<ReadError>,
    pub unchecked_signatures: Vec<PathBuf>,
    pub(super) tally: Tally,
}

impl Download {
    pub fn class(&self) -> Class {
        match self.tally {
            tally if tally.passes() => Class::Ok,
            Tally { differ: 1.., .. } => Class::Differs,
            Tally { missing: 1.., .. } => Class::Missing,
            Tally { unreadable: 1.., .. } => Class::Unreadable,
            _ => Class::Uncheckable,
        }
    }
}
