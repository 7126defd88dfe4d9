//! An algorithm with all its parameters, checked once.

use std::fmt;
use std::sync::Arc;

use zeroize::Zeroizing;

use super::Sum;
use super::state::State;
use crate::blake2::{self, B, ParamError, Params, S, Variant};
use crate::{Algorithm, Backend, blake, blake3};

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

/// The arguments of [`blake2::TreeHasher::new`]. The default is the paper's generic tree.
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
    #[error("a {0} digest is always {len} bytes", len = .0.default_len())]
    FixedLength(Algorithm),
    #[error("for {0}, {1}")]
    Blake2(Algorithm, ParamError),
    #[error("for {0}, {1}")]
    Salt(Algorithm, blake::SaltError),
}

/// A hash function, ready to run. It is cheap to clone.
#[derive(Clone)]
pub struct Function(Arc<Parts>);

struct Parts {
    algorithm: Algorithm,
    len: u64,
    seek: u64,
    fresh: State,
    many: Many,
}

/// How lanes are filled across inputs.
enum Many {
    Blake3(blake3::Mode),
    Blake2b(Params<B>),
    Blake2s(Params<S>),
    OneByOne,
}

impl Function {
    /// The function that gives digests of `len` bytes.
    pub fn new(algorithm: Algorithm, len: u64, recipe: &Recipe) -> Result<Self, FunctionError> {
        recipe.check_features(algorithm)?;
        let backend = recipe.backend.unwrap_or_else(Backend::best);
        let blake = |size| {
            recipe
                .blake(algorithm, size, len)
                .map(|hasher| (State::Blake(hasher.with_backend(backend)), Many::OneByOne))
        };
        let invalid = |error| FunctionError::Blake2(algorithm, error);
        let (fresh, many) = match algorithm {
            Algorithm::Blake3 => {
                let mode = recipe.blake3(len)?.with_backend(backend);
                (State::Blake3(blake3::Hasher::with_mode(mode.clone())), Many::Blake3(mode))
            }
            Algorithm::Blake2b | Algorithm::Blake2bp => {
                recipe.blake2(algorithm, len, backend, State::Blake2b, Many::Blake2b).map_err(invalid)?
            }
            Algorithm::Blake2s | Algorithm::Blake2sp => {
                recipe.blake2(algorithm, len, backend, State::Blake2s, Many::Blake2s).map_err(invalid)?
            }
            Algorithm::Blake224 => blake(blake::Size::Bits224)?,
            Algorithm::Blake256 => blake(blake::Size::Bits256)?,
            Algorithm::Blake384 => blake(blake::Size::Bits384)?,
            Algorithm::Blake512 => blake(blake::Size::Bits512)?,
        };
        Ok(Self(Arc::new(Parts { algorithm, len, seek: recipe.seek, fresh, many })))
    }

    /// The algorithm.
    pub fn algorithm(&self) -> Algorithm {
        self.0.algorithm
    }

    /// The digest's length in bytes.
    pub fn digest_len(&self) -> u64 {
        self.0.len
    }

    /// The digest of bytes in memory, computed on the calling thread.
    pub fn hash(&self, input: &[u8]) -> Sum {
        let mut state = self.start();
        state.update(input);
        self.finish(&state)
    }

    /// The digest of each input, with lanes filled across them where the algorithm allows.
    pub fn hash_many(&self, inputs: &[&[u8]]) -> Vec<Sum> {
        match &self.0.many {
            Many::Blake3(mode) => mode
                .hash_many(inputs)
                .into_iter()
                .map(|output| Sum::cut(output, self.0.seek, self.0.len))
                .collect(),
            Many::Blake2b(params) => params.hash_many(inputs).into_iter().map(Sum::whole).collect(),
            Many::Blake2s(params) => params.hash_many(inputs).into_iter().map(Sum::whole).collect(),
            Many::OneByOne => inputs.iter().map(|input| self.hash(input)).collect(),
        }
    }

    /// Whether a lane takes a whole input, so that it needs many of them to stay full.
    pub(super) fn has_lane_per_input(&self) -> bool {
        matches!(self.0.many, Many::Blake2b(_) | Many::Blake2s(_))
    }

    pub(super) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn fresh(&self) -> &State {
        &self.0.fresh
    }

    pub(super) fn start(&self) -> State {
        self.0.fresh.clone()
    }

    pub(super) fn finish(&self, state: &State) -> Sum {
        state.finish(self.0.seek, self.0.len)
    }
}

impl Recipe {
    fn check_features(&self, algorithm: Algorithm) -> Result<(), FunctionError> {
        let (blake3, blake2) = (algorithm == Algorithm::Blake3, algorithm.is_blake2());
        let sequential_blake2 = matches!(algorithm, Algorithm::Blake2b | Algorithm::Blake2s);
        let features = [
            (self.key.is_some() && !blake3 && !blake2, "keyed mode", "BLAKE3 and BLAKE2 have"),
            (self.context.is_some() && !blake3, "key derivation", "BLAKE3 has"),
            (self.seek != 0 && !blake3, "seekable output", "BLAKE3 has"),
            (self.salt.is_some() && blake3, "salt", "BLAKE2 and BLAKE have"),
            (self.personal.is_some() && !blake2, "personalisation", "BLAKE2 has"),
            (self.tree.is_some() && !sequential_blake2, "tree mode to choose", "BLAKE2b and BLAKE2s have"),
        ];
        match features.into_iter().find(|&(refused, ..)| refused) {
            Some((_, feature, offered_by)) => {
                Err(FunctionError::Unsupported { algorithm, feature, offered_by })
            }
            None => Ok(()),
        }
    }

    fn blake3(&self, len: u64) -> Result<blake3::Mode, FunctionError> {
        self.seek.checked_add(len.saturating_sub(1)).ok_or(FunctionError::PastTheEnd)?;
        Ok(match (&self.key, &self.context) {
            (None, None) => blake3::Mode::plain(),
            (Some(key), None) => {
                blake3::Mode::keyed(key[..].try_into().map_err(|_| FunctionError::Blake3Key(key.len()))?)
            }
            (None, Some(context)) => blake3::Mode::derive_key(context),
            (Some(_), Some(_)) => return Err(FunctionError::KeyAndContext),
        })
    }

    fn blake2<V: Variant>(
        &self,
        algorithm: Algorithm,
        len: u64,
        backend: Backend,
        state: fn(super::state::Blake2<V>) -> State,
        many: fn(Params<V>) -> Many,
    ) -> Result<(State, Many), ParamError> {
        use super::state::Blake2::{Parallel, Sequential, Tree};
        let params =
            Params::new().with_backend(backend).digest_len(usize::try_from(len).unwrap_or(usize::MAX))?;
        let params = params.salt(self.salt.as_deref().unwrap_or_default())?;
        let mut params = params.personal(self.personal.as_deref().unwrap_or_default())?;
        if let Some(key) = &self.key {
            params = params.key(key)?;
        }
        Ok(match (algorithm, self.tree) {
            (Algorithm::Blake2bp | Algorithm::Blake2sp, _) => {
                (state(Parallel(blake2::ParallelHasher::new(&params))), Many::OneByOne)
            }
            (_, Some(TreeShape { fanout, depth, leaf_len })) => {
                (state(Tree(blake2::TreeHasher::new(&params, fanout, depth, leaf_len)?)), Many::OneByOne)
            }
            (_, None) => (state(Sequential(blake2::Hasher::new(&params))), many(params)),
        })
    }

    fn blake(
        &self,
        algorithm: Algorithm,
        size: blake::Size,
        len: u64,
    ) -> Result<blake::Hasher, FunctionError> {
        match &self.salt {
            _ if len != algorithm.default_len() => Err(FunctionError::FixedLength(algorithm)),
            Some(salt) => {
                blake::Hasher::with_salt(size, salt).map_err(|error| FunctionError::Salt(algorithm, error))
            }
            None => Ok(blake::Hasher::new(size)),
        }
    }
}

impl fmt::Debug for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recipe").finish_non_exhaustive()
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Function")
            .field("algorithm", &self.0.algorithm)
            .field("len", &self.0.len)
            .finish_non_exhaustive()
    }
}
