//! Verifying all the signatures in a file from one pass over the data.
//!
//! Each scheme judges what it can without the data, and turns what is left of a signature into a [`Check`].

use std::fmt;

use ed25519_dalek::StreamVerifier;

use super::error::Refusal;
use super::hash::{Hash, Hasher};
use super::limits::MOST_TRIES;
use super::line_ends::LineEnds;
use super::signer::Signer;

/// How the data is hashed. Signatures that agree in this share the work.
#[derive(Clone, PartialEq, Eq)]
pub struct Hashing {
    pub hash: Hash,
    /// It is hashed before the data.
    pub salt: Vec<u8>,
    pub is_text: bool,
}

impl From<Hash> for Hashing {
    fn from(hash: Hash) -> Self {
        Self { hash, salt: Vec::new(), is_text: false }
    }
}

/// Says whether a signature is of the data with this digest.
pub type FitsDigest = Box<dyn FnOnce(&[u8]) -> bool + Send>;

pub enum Check {
    /// `suffix` is hashed after the data.
    Digest { hashing: Hashing, suffix: Vec<u8>, fits: FitsDigest },
    /// An Ed25519 signature of the data itself, which hashes it in its own way.
    Whole(Box<StreamVerifier>),
}

/// Gathers the signatures of one file.
#[derive(Default)]
pub struct Candidates {
    checks: Vec<(Signer, Check)>,
    refusal: Option<Refusal>,
    tries: usize,
    has_too_many: bool,
}

impl Candidates {
    pub fn add_unknown(&mut self, signer: Signer) {
        self.refusal.get_or_insert(Refusal::UnknownKey(signer));
    }

    /// Adds a signature by a known key. What is wrong with it says more than that another's key is unknown.
    pub fn add(&mut self, prepare: impl FnOnce() -> Result<(Signer, Check), Refusal>) {
        if self.tries == MOST_TRIES {
            self.has_too_many = true;
            return;
        }
        self.tries += 1;
        match prepare() {
            Ok(check) => self.checks.push(check),
            Err(why) if self.refusal.as_ref().is_none_or(Refusal::is_by_unknown_key) => {
                self.refusal = Some(why)
            }
            Err(_) => {}
        }
    }

    pub fn into_verifier(self) -> Result<Verifier, Refusal> {
        let Self { checks, refusal, has_too_many, .. } = self;
        if checks.is_empty() {
            return Err(if has_too_many { Refusal::TooMany } else { refusal.unwrap_or(Refusal::Malformed) });
        }
        let mut streams: Vec<Stream> = Vec::new();
        for (_, check) in &checks {
            if let Check::Digest { hashing, .. } = check
                && !streams.iter().any(|stream| stream.hashing == *hashing)
            {
                streams.push(Stream::new(hashing.clone()).ok_or(Refusal::Malformed)?);
            }
        }
        Ok(Verifier { checks, streams, has_too_many })
    }
}

struct Stream {
    hashing: Hashing,
    hasher: Hasher,
    line_ends: Option<LineEnds>,
}

impl Stream {
    fn new(hashing: Hashing) -> Option<Self> {
        let mut hasher = Hasher::new(hashing.hash)?;
        hasher.update(&hashing.salt);
        Some(Self { line_ends: hashing.is_text.then(LineEnds::new), hashing, hasher })
    }

    fn update(&mut self, data: &[u8]) {
        match &mut self.line_ends {
            Some(line_ends) => line_ends.convert(data, |text| self.hasher.update(text)),
            None => self.hasher.update(data),
        }
    }
}

/// Verifies a detached signature of data that arrives in pieces, in bounded memory.
/// It comes from [`Keys::verifier`](super::Keys::verifier).
pub struct Verifier {
    checks: Vec<(Signer, Check)>,
    streams: Vec<Stream>,
    has_too_many: bool,
}

impl Verifier {
    /// Takes the next piece of the data.
    pub fn update(&mut self, data: &[u8]) {
        self.streams.iter_mut().for_each(|stream| stream.update(data));
        for (_, check) in &mut self.checks {
            if let Check::Whole(signature) = check {
                signature.update(data);
            }
        }
    }

    /// Who signed the data. If several did, it is the first in the file of signatures.
    ///
    /// # Errors
    ///
    /// [`Refusal::Changed`] if no signature fits the data. Where that does not show a change, it is
    /// [`Refusal::NotText`] or [`Refusal::TooMany`].
    pub fn finish(self) -> Result<Signer, Refusal> {
        let is_ambiguous = |stream: &Stream| stream.line_ends.as_ref().is_some_and(LineEnds::is_ambiguous);
        for (signer, check) in self.checks {
            let fits = match check {
                Check::Digest { hashing, suffix, fits } => {
                    let stream = self.streams.iter().find(|stream| stream.hashing == hashing);
                    stream.is_some_and(|stream| fits(&stream.hasher.digest_with(&suffix)))
                }
                Check::Whole(signature) => signature.finalize_and_verify().is_ok(),
            };
            if fits {
                return Ok(signer);
            }
        }
        Err(if self.has_too_many {
            Refusal::TooMany
        } else if !self.streams.is_empty() && self.streams.iter().all(is_ambiguous) {
            Refusal::NotText
        } else {
            Refusal::Changed
        })
    }

    /// For data that is all in memory.
    pub(super) fn verify(mut self, data: &[u8]) -> Result<Signer, Refusal> {
        self.update(data);
        self.finish()
    }
}

impl fmt::Debug for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.checks.iter().map(|(signer, _)| signer)).finish()
    }
}
