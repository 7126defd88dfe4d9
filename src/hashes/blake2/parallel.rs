//! BLAKE2bp and BLAKE2sp: four or eight leaves that take the blocks in turn, one to a lane, or a
//! few to a core.

#[cfg(feature = "std")]
mod split;

use core::ops::Range;

use arrayvec::ArrayVec;
use zeroize::Zeroize;

use super::params::Params;
use super::variant::{NodeJob, Variant};
use crate::digest::Digest;
use crate::kernel::blake2::Position;
use crate::kernel::{Job, run_jobs};
use crate::simd::Word;

/// One block for every leaf.
const STRIPE: usize = 512;
const MAX_LEAVES: usize = 8;

/// BLAKE2bp or BLAKE2sp. Their digests differ from BLAKE2b's and BLAKE2s's.
#[derive(Clone)]
pub struct ParallelHasher<V: Variant> {
    params: Params<V>,
    chains: [[V::Word; 8]; MAX_LEAVES],
    /// The leaves that are kept up to date: all of them, but in one thread's share.
    leaves: Range<usize>,
    pub(super) position: Position<V::Word>,
    /// Stripes in which some leaf may have its last block.
    buffer: ArrayVec<u8, { 2 * STRIPE }>,
}

impl<V: Variant> ParallelHasher<V> {
    const LEAVES: usize = STRIPE / V::Word::BLOCK;
    /// With this much input after a stripe, every leaf has a later block.
    const LOOKAHEAD: usize = STRIPE - V::Word::BLOCK + 1;

    /// A hasher with the length, key, salt and personalisation of `params`. The tree fields are its own.
    pub fn new(params: &Params<V>) -> Self {
        let params = params.for_tree(Self::LEAVES as u8, 2, 0);
        let mut chains = [[V::Word::ZERO; 8]; MAX_LEAVES];
        for (leaf, chain) in (0..).zip(&mut chains[..Self::LEAVES]) {
            *chain = params.job_at(0, leaf, &[]).chain;
        }
        let mut hasher = Self {
            params,
            chains,
            leaves: 0..Self::LEAVES,
            position: Position::start(false),
            buffer: ArrayVec::new(),
        };
        for _ in (0..Self::LEAVES).filter(|_| !hasher.params.key_block().is_empty()) {
            hasher
                .buffer
                .try_extend_from_slice(hasher.params.key_block())
                .expect("the key blocks are one stripe");
        }
        hasher
    }

    /// Adds input.
    pub fn update(&mut self, mut input: &[u8]) -> &mut Self {
        while !self.buffer.is_empty() && self.buffer.len() + input.len() >= STRIPE + Self::LOOKAHEAD {
            let head;
            (head, input) = input.split_at(STRIPE.saturating_sub(self.buffer.len()));
            self.buffer.try_extend_from_slice(head).expect("only what fits was taken");
            (self.chains, self.position) = self.compress(&self.buffer[..STRIPE], false);
            self.buffer.drain(..STRIPE);
        }
        let (stripes, rest) = input.split_at(input.len().saturating_sub(Self::LOOKAHEAD) / STRIPE * STRIPE);
        if !stripes.is_empty() {
            (self.chains, self.position) = self.compress(stripes, false);
        }
        self.buffer.try_extend_from_slice(rest).expect("less than two stripes are left");
        self
    }

    /// The digest of the input so far. More may be added afterwards.
    pub fn finalize(&self) -> Digest {
        self.digest_after(&self.buffer)
    }

    /// The digest of input that is all at hand, which then need not be buffered.
    pub fn hash(params: &Params<V>, input: &[u8]) -> Digest {
        let mut hasher = Self::new(params);
        if hasher.buffer.is_empty() { hasher.digest_after(input) } else { hasher.update(input).finalize() }
    }

    fn digest_after(&self, rest: &[u8]) -> Digest {
        let mut leaves = [0; STRIPE / 2];
        for (chain, digest) in self.compress(rest, true).0.iter().zip(leaves.chunks_mut(V::MAX_LEN)) {
            V::Word::write_all(chain, digest);
        }
        let mut root = self.params.job_at(1, 0, &leaves);
        root.position.last_node = true;
        root.run(self.params.backend);
        self.params.digest(&root.chain)
    }

    /// The leaves' state after `input`, which starts a stripe.
    fn compress(&self, input: &[u8], ends: bool) -> ([[V::Word; 8]; MAX_LEAVES], Position<V::Word>) {
        let mut jobs: [NodeJob<'_, V>; MAX_LEAVES] = core::array::from_fn(|leaf| {
            let from_first = input.get(leaf * V::Word::BLOCK..).unwrap_or_default();
            let end_of_last = from_first.len().saturating_sub(1) / STRIPE * STRIPE + V::Word::BLOCK;
            let mut position = self.position;
            position.last_node = leaf == Self::LEAVES - 1;
            Job {
                chain: self.chains[leaf],
                position,
                input: &from_first[..from_first.len().min(end_of_last)],
                ends,
            }
        });
        run_jobs(self.params.backend, &mut jobs[self.leaves.clone()], STRIPE);
        (core::array::from_fn(|leaf| jobs[leaf].chain), jobs[self.leaves.start].position)
    }
}

impl<V: Variant> Drop for ParallelHasher<V> {
    fn drop(&mut self) {
        if self.params.is_keyed() {
            self.chains.as_flattened_mut().zeroize();
            self.buffer.zeroize();
        }
    }
}

hasher_traits!(ParallelHasher<V: Variant>);
