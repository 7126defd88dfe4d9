//! Any algorithm's hasher behind one interface.

use super::sum::Sum;
use crate::blake2::{self, B, S, Variant};
use crate::{Digest, blake, blake3};

// The default algorithm is the large variant, so boxing would only add an allocation.
#[allow(clippy::large_enum_variant)]
#[derive(Clone)]
pub enum State {
    Blake3(blake3::Hasher),
    Blake2b(Blake2<B>),
    Blake2s(Blake2<S>),
    Blake(blake::Hasher),
}

#[allow(clippy::large_enum_variant)]
#[derive(Clone)]
pub enum Blake2<V: Variant> {
    Sequential(blake2::Hasher<V>),
    Parallel(blake2::ParallelHasher<V>),
    Tree(blake2::TreeHasher<V>),
}

impl State {
    pub fn update(&mut self, input: &[u8]) {
        match self {
            Self::Blake3(hasher) => _ = hasher.update(input),
            Self::Blake2b(hasher) => hasher.update(input),
            Self::Blake2s(hasher) => hasher.update(input),
            Self::Blake(hasher) => _ = hasher.update(input),
        }
    }

    pub fn finish(&self, seek: u64, len: u64) -> Sum {
        match self {
            Self::Blake3(hasher) => Sum::cut(&mut hasher.finalize_xof(), seek, len),
            Self::Blake2b(hasher) => Sum::whole(hasher.finalize()),
            Self::Blake2s(hasher) => Sum::whole(hasher.finalize()),
            Self::Blake(hasher) => Sum::whole(hasher.finalize()),
        }
    }

    /// The length of the pieces that can be hashed apart, given that about `wanted` bytes would
    /// suit; `None` for an algorithm that is one chain. `wanted` is a power of two of chunks.
    pub fn piece_len(&self, wanted: u64) -> Option<u64> {
        match self {
            Self::Blake3(_) => Some(wanted),
            Self::Blake2b(Blake2::Tree(tree)) => tree.fork_len(wanted),
            Self::Blake2s(Blake2::Tree(tree)) => tree.fork_len(wanted),
            _ => None,
        }
    }

    /// Hashes the piece at `offset`, which `feed` supplies and more input follows.
    /// Returns `None` if `feed` fails, or if the algorithm has no pieces.
    pub fn hash_piece(
        &self,
        offset: u64,
        wanted: u64,
        feed: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<Self> {
        let mut piece = match self {
            Self::Blake3(hasher) => Self::Blake3(hasher.fork(offset)),
            Self::Blake2b(Blake2::Tree(tree)) => Self::Blake2b(Blake2::Tree(tree.fork(offset, wanted))),
            Self::Blake2s(Blake2::Tree(tree)) => Self::Blake2s(Blake2::Tree(tree.fork(offset, wanted))),
            _ => return None,
        };
        feed(&mut piece)?;
        match &mut piece {
            Self::Blake2b(Blake2::Tree(tree)) => tree.finish_fork(),
            Self::Blake2s(Blake2::Tree(tree)) => tree.finish_fork(),
            _ => {}
        }
        Some(piece)
    }

    /// Takes in the next piece.
    pub fn join(&mut self, piece: &Self) {
        match (self, piece) {
            (Self::Blake3(hasher), Self::Blake3(piece)) => hasher.join(piece),
            (Self::Blake2b(Blake2::Tree(tree)), Self::Blake2b(Blake2::Tree(piece))) => tree.join(piece),
            (Self::Blake2s(Blake2::Tree(tree)), Self::Blake2s(Blake2::Tree(piece))) => tree.join(piece),
            _ => unreachable!("a piece is of the kind that made it"),
        }
    }
}

impl<V: Variant> Blake2<V> {
    fn update(&mut self, input: &[u8]) {
        match self {
            Self::Sequential(hasher) => _ = hasher.update(input),
            Self::Parallel(hasher) => _ = hasher.update(input),
            Self::Tree(hasher) => _ = hasher.update(input),
        }
    }

    fn finalize(&self) -> Digest {
        match self {
            Self::Sequential(hasher) => hasher.finalize(),
            Self::Parallel(hasher) => hasher.finalize(),
            Self::Tree(hasher) => hasher.finalize(),
        }
    }
}
