//! What is known of a download: before it is read, and after.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::catalog::{Claim, Flaw, counter};
use crate::check::omission::{Cover, Omission};
use crate::check::tally::{Class, Tally};
use crate::check::trust::NotSigned;
use crate::check::verdict::{Uncheckable, Verdict};
use crate::function::Algorithm;
use crate::signature::{Refusal, Signer};
use crate::storage::ReadError;
use crate::sys;

/// One thing that speaks of a download.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence {
    /// The list, or the signature of the download itself.
    pub source: PathBuf,
    /// The name that it has for the file. A sidecar that is only a digest has none, nor have most signatures.
    pub entry: Option<PathBuf>,
    /// That of the entry.
    pub algorithm: Option<Algorithm>,
    /// Who signed it, if keys were given.
    pub signer: Option<Signer>,
}

impl Evidence {
    pub(super) fn is_signed_without_name(&self) -> bool {
        self.entry.is_none() && self.signer.is_some()
    }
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
    /// A signature of the download itself does not count.
    Signature(Arc<Refusal>),
    /// A signature that may be another file's does not fit the download.
    UnfittingSignature(Arc<Refusal>),
    /// The download's content is there under this other name.
    PublishedAs(PathBuf),
    /// Nothing in the folder speaks of the download. These lists were read, and perhaps other text files.
    NoEvidence(Arc<[PathBuf]>),
}

/// What may be a signature of the download itself, by one of the keys.
pub struct FileSignature {
    pub source: PathBuf,
    pub bytes: Vec<u8>,
    pub if_unfitting: IfUnfitting,
}

/// What it means if the signature is not of the download's bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfUnfitting {
    /// It is the download's own, so that has changed.
    Differs,
    /// It was asked for, and may be of a list or of another file.
    Obstacle,
    /// It only has a name like the download's.
    Nothing,
}

/// All that a folder has to say of a file in it. Each obstacle comes with the file or folder that it is about.
#[derive(Default)]
pub struct Leads {
    pub file: PathBuf,
    /// What it may be called in a list: its name, and then that without its counter. Or else just the name given.
    pub names: Vec<PathBuf>,
    pub entries: Vec<(Evidence, Claim)>,
    pub signatures: Vec<FileSignature>,
    pub obstacles: Vec<(PathBuf, Obstacle)>,
    /// Each with the obstacle that it is after all, unless what it relies on verifies.
    pub omitted: Vec<(Omission, Option<(PathBuf, Obstacle)>)>,
    /// The signatures that were left unchecked for want of keys, and the lists that hold their own.
    pub unchecked_signatures: Vec<PathBuf>,
    /// The files in which its content may be listed under another name.
    pub lists: Arc<[PathBuf]>,
}

impl Leads {
    pub fn new(file: &Path, published_as: Option<&Path>) -> Self {
        let names = published_as.map_or_else(|| own_names(file), |name| vec![name.into()]);
        Self { file: file.into(), names, ..Self::default() }
    }

    pub fn omit(&mut self, why: Omission, place: &Path, otherwise: Obstacle) {
        self.omitted.push((why, Some((place.into(), otherwise))));
    }

    pub fn has_own_signature(&self) -> bool {
        self.signatures.iter().any(|signature| signature.if_unfitting == IfUnfitting::Differs)
    }

    /// Whether something has been found that will decide.
    pub fn has_any(&self) -> bool {
        !self.entries.is_empty() || !self.obstacles.is_empty() || self.has_own_signature()
    }

    /// Whether a list has been found that will decide. What is signed without a name would fit an old release too.
    pub fn is_listed(&self) -> bool {
        !self.obstacles.is_empty() || self.entries.iter().any(|(piece, _)| !piece.is_signed_without_name())
    }
}

/// A file's base name, and then that without its counter, if it has one.
pub fn own_names(file: &Path) -> Vec<PathBuf> {
    let name = file.file_name().unwrap_or_default();
    let (plain, counter) = counter::split(name.as_encoded_bytes());
    [name.into()].into_iter().chain(sys::path_from_bytes(plain).filter(|_| counter != 0)).collect()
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
    pub(super) fn new(file: PathBuf, unchecked_signatures: Vec<PathBuf>) -> Self {
        let (evidence, decisive, obstacles, unread, tally) = Default::default();
        Self { file, evidence, decisive, obstacles, unread, unchecked_signatures, tally }
    }

    pub(super) fn add(&mut self, piece: Evidence, class: Class) {
        self.tally.add(class);
        let agrees = class == Class::Ok;
        if agrees && piece.signer.is_some() {
            self.tally.add_cover(Cover::Signed);
        }
        if agrees && piece.algorithm.is_none_or(|algorithm| !algorithm.is_weak()) {
            self.tally.add_cover(Cover::Strong);
        }
        self.evidence.push((piece, agrees));
    }

    pub(super) fn add_entry(&mut self, piece: Evidence, verdict: Verdict) {
        let algorithm = if let Verdict::Ok(claim, _) | Verdict::Differs(claim, _) = &verdict {
            Some(claim.algorithm())
        } else {
            None
        };
        self.add(Evidence { algorithm, ..piece }, verdict.class());
        let rank = |verdict: &Verdict| match verdict {
            Verdict::Ok(claim, _) => (false, Some(claim.algorithm().strength())),
            _ => (true, None),
        };
        self.decisive = self.decisive.take().into_iter().chain([verdict]).max_by_key(rank);
    }

    /// Counts the obstacles and the omissions.
    pub(super) fn conclude(mut self, Leads { obstacles, omitted, .. }: Leads) -> Self {
        self.tally.add_many(Class::Uncheckable, obstacles.len() as u64);
        omitted.iter().for_each(|&(why, _)| self.tally.add(Class::Omitted(why)));
        self.obstacles = obstacles;
        // Where there is another cause, these would only distract from it.
        if self.class() == Class::Uncheckable && self.obstacles.is_empty() {
            let uncovered = omitted.into_iter().filter(|&(why, _)| !self.tally.covers(why));
            self.obstacles = uncovered.filter_map(|(_, obstacle)| obstacle).collect();
        }
        self
    }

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
