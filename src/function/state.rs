//! Any algorithm's hasher behind one interface.

use super::other::Other;
use super::sum::Sum;
use crate::digest::Digest;
use crate::hashes::blake2::{self, B, S, Variant};
use crate::hashes::together::Together;
use crate::hashes::{blake, blake3};
use crate::threads::Splittable;

// The default algorithm is the large variant, so boxing would only add an allocation.
#[allow(clippy::large_enum_variant)]
#[derive(Clone)]
pub enum State {
    Blake3(blake3::Hasher),
    Blake2b(Blake2<B>),
    Blake2s(Blake2<S>),
    Blake(blake::Hasher),
    Other(Other),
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
            Self::Other(hasher) => hasher.update(input),
        }
    }

    /// Like [`Self::update`], but what can share lanes is left to `others`.
    pub fn update_with<'a>(&'a mut self, input: &'a [u8], others: &mut Together<'a>) {
        match self {
            Self::Blake2b(Blake2::Sequential(hasher)) => others.blake2b.push(hasher.take(input)),
            Self::Blake2s(Blake2::Sequential(hasher)) => others.blake2s.push(hasher.take(input)),
            Self::Blake(hasher) => hasher.update_with(input, others),
            Self::Other(hasher) => hasher.update_with(input, others),
            alone => alone.update(input),
        }
    }

    /// How many inputs can have a lane at once. It is 1 for those that fill the lanes with one input.
    pub fn lanes(&self) -> usize {
        match self {
            Self::Blake2b(Blake2::Sequential(hasher)) => hasher.lanes(),
            Self::Blake2s(Blake2::Sequential(hasher)) => hasher.lanes(),
            Self::Blake(hasher) => hasher.lanes(),
            Self::Other(hasher) => hasher.lanes(),
            _ => 1,
        }
    }

    pub fn finish(&self, seek: u64, len: u64) -> Sum {
        match self {
            Self::Blake3(hasher) => Sum::cut(&mut hasher.finalize_xof(), seek, len),
            Self::Blake2b(hasher) => Sum::whole(hasher.finalize()),
            Self::Blake2s(hasher) => Sum::whole(hasher.finalize()),
            Self::Blake(hasher) => Sum::whole(hasher.finalize()),
            Self::Other(hasher) => hasher.finish(),
        }
    }

    /// BLAKE2bp and sp split too, but among only a few threads.
    pub fn is_tree(&self) -> bool {
        let has_few_leaves =
            matches!(self, Self::Blake2b(Blake2::Parallel(_)) | Self::Blake2s(Blake2::Parallel(_)));
        self.split_unit().is_some() && !has_few_leaves
    }

    /// See [`crate::threads::Absorb`], for this and the next.
    pub fn split_unit(&self) -> Option<u64> {
        match self {
            Self::Blake3(_) => Some(1),
            Self::Blake2b(hasher) => hasher.split_unit(),
            Self::Blake2s(hasher) => hasher.split_unit(),
            _ => None,
        }
    }

    pub fn update_split(&mut self, input: &impl Splittable) -> Option<()> {
        match self {
            Self::Blake3(hasher) => hasher.update_split(input),
            Self::Blake2b(hasher) => hasher.update_split(input),
            Self::Blake2s(hasher) => hasher.update_split(input),
            _ => None,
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

    fn split_unit(&self) -> Option<u64> {
        match self {
            Self::Sequential(_) => None,
            Self::Parallel(_) => Some(1),
            Self::Tree(hasher) => hasher.split_unit(),
        }
    }

    fn update_split(&mut self, input: &impl Splittable) -> Option<()> {
        match self {
            Self::Sequential(_) => None,
            Self::Parallel(hasher) => hasher.update_split(input),
            Self::Tree(hasher) => hasher.update_split(input),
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
