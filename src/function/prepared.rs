//! An algorithm with all its parameters, checked once.

use std::sync::Arc;

use super::algorithm::Algorithm;
use super::other::Other;
use super::recipe::{FunctionError, Recipe, TreeShape};
use super::state::{Blake2, State};
use super::sum::Sum;
use crate::hashes::blake2::{self, B, Params, S, Variant};
use crate::hashes::together::Together;
use crate::hashes::{blake, blake3};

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
    /// A hasher for each input, which share lanes if they can.
    Hashers,
}

impl Function {
    /// The function that gives digests of `len` bytes.
    pub fn new(algorithm: Algorithm, len: u64, recipe: &Recipe) -> Result<Self, FunctionError> {
        recipe.check(algorithm, len)?;
        let blake = |size| match recipe.blake(size) {
            Ok(hasher) => Ok((State::Blake(hasher), Many::Hashers)),
            Err(error) => Err(FunctionError::Salt(algorithm, error)),
        };
        let (fresh, many) = match algorithm {
            Algorithm::Blake3 => {
                let mode = recipe.blake3()?;
                (State::Blake3(blake3::Hasher::with_mode(mode.clone())), Many::Blake3(mode))
            }
            Algorithm::Blake2b | Algorithm::Blake2bp => {
                let (hasher, params) = blake2(algorithm, len, recipe)?;
                (State::Blake2b(hasher), params.map_or(Many::Hashers, Many::Blake2b))
            }
            Algorithm::Blake2s | Algorithm::Blake2sp => {
                let (hasher, params) = blake2(algorithm, len, recipe)?;
                (State::Blake2s(hasher), params.map_or(Many::Hashers, Many::Blake2s))
            }
            Algorithm::Blake224 => blake(blake::Size::Bits224)?,
            Algorithm::Blake256 => blake(blake::Size::Bits256)?,
            Algorithm::Blake384 => blake(blake::Size::Bits384)?,
            Algorithm::Blake512 => blake(blake::Size::Bits512)?,
            _ => (
                State::Other(
                    Other::new(algorithm, recipe.backend()).ok_or(FunctionError::NotBuilt(algorithm))?,
                ),
                Many::Hashers,
            ),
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
            // The outputs hold the key, so they stay where they will be wiped.
            Many::Blake3(mode) => mode.hash_many(inputs).iter_mut().map(|output| self.cut(output)).collect(),
            Many::Blake2b(params) => params.hash_many(inputs).into_iter().map(Sum::whole).collect(),
            Many::Blake2s(params) => params.hash_many(inputs).into_iter().map(Sum::whole).collect(),
            Many::Hashers if self.fresh().lanes() == 1 => {
                inputs.iter().map(|input| self.hash(input)).collect()
            }
            Many::Hashers => {
                let (mut states, mut together) = (vec![self.start(); inputs.len()], Together::default());
                for (state, input) in states.iter_mut().zip(inputs) {
                    state.update_with(input, &mut together);
                }
                together.compress();
                states.iter().map(|state| self.finish(state)).collect()
            }
        }
    }

    /// The mode of a function that is BLAKE3.
    pub(crate) fn blake3_mode(&self) -> Option<&blake3::Mode> {
        if let Many::Blake3(mode) = &self.0.many { Some(mode) } else { None }
    }

    /// The digest, out of all that such a function puts out.
    pub(crate) fn cut(&self, output: &mut blake3::OutputReader) -> Sum {
        Sum::cut(output, self.0.seek, self.0.len)
    }

    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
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

/// A hasher and, if whole inputs can go side by side in lanes, the parameters for that.
fn blake2<V: Variant>(
    algorithm: Algorithm,
    len: u64,
    recipe: &Recipe,
) -> Result<(Blake2<V>, Option<Params<V>>), FunctionError> {
    let invalid = |error| FunctionError::Blake2(algorithm, error);
    let params = recipe.blake2(len).map_err(invalid)?;
    if let Algorithm::Blake2bp | Algorithm::Blake2sp = algorithm {
        return Ok((Blake2::Parallel(blake2::ParallelHasher::new(&params)), None));
    }
    if let Some(TreeShape { fanout, depth, leaf_len }) = recipe.tree {
        let hasher = blake2::TreeHasher::new(&params, fanout, depth, leaf_len).map_err(invalid)?;
        return Ok((Blake2::Tree(hasher), None));
    }
    Ok((Blake2::Sequential(blake2::Hasher::new(&params)), Some(params)))
}

brief_debug!(Function, function => algorithm: function.0.algorithm, len: function.0.len);
