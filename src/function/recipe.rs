//! What can be asked of an algorithm, and why that may be refused.

use zeroize::Zeroizing;

use super::algorithm::{Algorithm, Feature, Lengths};
use crate::hashes::blake2::{ParamError, Params, Variant};
use crate::hashes::{blake, blake3};
use crate::kernel::Backend;

/// Everything that sets a digest apart besides the algorithm and the length.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Recipe {
    /// The key of BLAKE3 or BLAKE2.
    pub key: Option<Zeroizing<Vec<u8>>>,
    /// The context of BLAKE3's key derivation.
    pub context: Option<String>,
    /// The salt of BLAKE2 or BLAKE.
    pub salt: Option<Vec<u8>>,
    /// BLAKE2's personalisation.
    pub personal: Option<Vec<u8>>,
    /// Turns on the tree mode of BLAKE2b or BLAKE2s.
    pub tree: Option<TreeShape>,
    /// Where in BLAKE3's output the digest starts.
    pub seek: u64,
    /// A back end in place of [`Backend::best`].
    pub backend: Option<Backend>,
}

/// The arguments of [`crate::blake2::TreeHasher::new`]. The default is the paper's generic tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct TreeShape {
    pub fanout: u8,
    pub depth: u8,
    pub leaf_len: u32,
}

impl Default for TreeShape {
    fn default() -> Self {
        Self { fanout: 2, depth: 255, leaf_len: 4096 }
    }
}

/// The algorithm does not allow what was asked of it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum FunctionError {
    #[error("{algorithm} has no {feature}; only {offered_by} it")]
    Unsupported { algorithm: Algorithm, feature: &'static str, offered_by: &'static str },
    #[error("a key and a key derivation context cannot be used together")]
    KeyAndContext,
    #[error("a BLAKE3 key is 32 bytes, not {0}")]
    Blake3Key(usize),
    #[error("the output would run past byte 2^64, where BLAKE3's ends")]
    PastTheEnd,
    #[error("{0} digests are always {len} bytes", len = .0.default_len())]
    FixedLength(Algorithm),
    #[error("for {0}, {1}")]
    Blake2(Algorithm, ParamError),
    #[error("for {0}, {1}")]
    Salt(Algorithm, blake::SaltError),
    #[error("{0} is not in this build, which lacks the `other-algorithms` feature")]
    NotBuilt(Algorithm),
}

impl Recipe {
    /// Refuses what the table of algorithms does not allow.
    pub(super) fn check(&self, algorithm: Algorithm, len: u64) -> Result<(), FunctionError> {
        let asked_for = [
            (Feature::Key, self.key.is_some()),
            (Feature::Context, self.context.is_some()),
            (Feature::Seek, self.seek != 0),
            (Feature::Salt, self.salt.is_some()),
            (Feature::Personal, self.personal.is_some()),
            (Feature::Tree, self.tree.is_some()),
        ];
        for (feature, is_asked_for) in asked_for {
            if is_asked_for && !algorithm.allows(feature) {
                let (feature, offered_by) = feature.description();
                return Err(FunctionError::Unsupported { algorithm, feature, offered_by });
            }
        }
        if algorithm.lengths() == Lengths::Fixed && len != algorithm.default_len() {
            return Err(FunctionError::FixedLength(algorithm));
        }
        self.seek.checked_add(len.saturating_sub(1)).map(drop).ok_or(FunctionError::PastTheEnd)
    }

    pub(super) fn backend(&self) -> Backend {
        self.backend.unwrap_or_else(Backend::best)
    }

    pub(super) fn blake3(&self) -> Result<blake3::Mode, FunctionError> {
        let mode = match (&self.key, &self.context) {
            (None, None) => blake3::Mode::plain(),
            (Some(key), None) => {
                blake3::Mode::keyed(key[..].try_into().map_err(|_| FunctionError::Blake3Key(key.len()))?)
            }
            (None, Some(context)) => blake3::Mode::derive_key(context),
            (Some(_), Some(_)) => return Err(FunctionError::KeyAndContext),
        };
        Ok(mode.with_backend(self.backend()))
    }

    pub(super) fn blake2<V: Variant>(&self, len: u64) -> Result<Params<V>, ParamError> {
        let params = Params::new()
            .with_backend(self.backend())
            .digest_len(usize::try_from(len).unwrap_or(usize::MAX))?
            .salt(self.salt.as_deref().unwrap_or_default())?
            .personal(self.personal.as_deref().unwrap_or_default())?;
        match &self.key {
            Some(key) => params.key(key),
            None => Ok(params),
        }
    }

    pub(super) fn blake(&self, size: blake::Size) -> Result<blake::Hasher, blake::SaltError> {
        let hasher = match &self.salt {
            Some(salt) => blake::Hasher::with_salt(size, salt)?,
            None => blake::Hasher::new(size),
        };
        Ok(hasher.with_backend(self.backend()))
    }
}

brief_debug!(Recipe);
