//! The incremental hasher for one node.

#[cfg(feature = "std")]
mod lanes;

use arrayvec::ArrayVec;
use zeroize::Zeroize;

use super::params::Params;
use super::variant::{NodeJob, Variant};
use crate::digest::Digest;
use crate::kernel::blake2::Chain;
use crate::kernel::{Backend, MAX_BLOCK};
use crate::simd::Word;

/// BLAKE2b or BLAKE2s over input that arrives in pieces.
#[derive(Clone)]
pub struct Hasher<V: Variant> {
    chain: Chain<V::Word>,
    /// The newest block, whole or not. It may be the last.
    buffer: ArrayVec<u8, MAX_BLOCK>,
    digest_len: usize,
    backend: Backend,
    keyed: bool,
}

impl<V: Variant> Hasher<V> {
    /// A hasher with these parameters.
    #[inline]
    pub fn new(params: &Params<V>) -> Self {
        Self::resume(params, &params.job(&[]), params.key_block())
    }

    /// Goes on from where `job` stands, with at most a block of input not yet compressed.
    #[inline]
    pub(super) fn resume(params: &Params<V>, job: &NodeJob<'_, V>, pending: &[u8]) -> Self {
        Self {
            chain: Chain::of(job),
            buffer: pending.try_into().expect("at most a block is pending"),
            digest_len: params.output_len(),
            backend: params.backend,
            keyed: params.is_keyed(),
        }
    }

    /// Adds input.
    pub fn update(&mut self, input: &[u8]) -> &mut Self {
        let blocks = self.cut(input);
        self.chain.compress(self.backend, blocks);
        self
    }

    #[inline]
    fn cut<'a>(&mut self, input: &'a [u8]) -> &'a [u8] {
        let block = V::Word::BLOCK;
        let wanted = if self.buffer.is_empty() { 0 } else { block - self.buffer.len() };
        let (head, rest) = input.split_at(input.len().min(wanted));
        self.buffer.try_extend_from_slice(head).expect("only what fits was taken");
        if rest.is_empty() {
            return rest;
        }
        let (blocks, last) = rest.split_at((rest.len() - 1) / block * block);
        self.chain.compress(self.backend, &self.buffer);
        self.buffer.clear();
        self.buffer.try_extend_from_slice(last).expect("at most a block is left");
        blocks
    }

    /// The digest of the input so far. More may be added afterwards.
    pub fn finalize(&self) -> Digest {
        Digest::from_words(&self.final_chain(self.chain.position.last_node), self.digest_len)
    }

    pub(super) fn final_chain(&self, last_node: bool) -> [V::Word; 8] {
        let mut job = self.chain.job(&self.buffer, true);
        job.position.last_node = last_node;
        job.run(self.backend);
        job.chain
    }
}

impl<V: Variant> Drop for Hasher<V> {
    fn drop(&mut self) {
        if self.keyed {
            self.chain.words.zeroize();
            self.buffer.zeroize();
        }
    }
}

hasher_traits!(Hasher<V: Variant>);
