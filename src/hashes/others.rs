//! SHA-2 and MD5, for other people's lists. Unlike a crate's hashers, these can share lanes.

use super::blake::IV_384;
use super::blocks::Blocks;
use crate::digest::Digest;
use crate::kernel::blake2::Blake2Word;
use crate::kernel::{Backend, Iterated, MAX_BLOCK, Message, md5, sha2};
use crate::simd::Word;

pub type Sha256 = Hasher<sha2::Chain<u32>>;
pub type Sha512 = Hasher<sha2::Chain<u64>>;
pub type Md5 = Hasher<md5::Chain>;

#[derive(Clone)]
pub struct Hasher<F: Iterated> {
    chain: F,
    blocks: Blocks<F::Word>,
    digest_len: usize,
    backend: Backend,
}

impl<F: Iterated> Hasher<F> {
    fn starting_at(chain: F, digest_len: usize, backend: Backend) -> Self {
        Self { chain, blocks: Blocks::default(), digest_len, backend }
    }

    /// Adds input, but for the blocks returned, which must be compressed next.
    pub fn take<'a>(&'a mut self, input: &'a [u8]) -> Message<'a, F> {
        let blocks = self.blocks.cut(input, |block| self.chain.compress(self.backend, block));
        Message { chain: &mut self.chain, blocks, backend: self.backend }
    }

    /// How many messages can have a lane at once.
    pub fn lanes(&self) -> usize {
        F::lanes(self.backend.cpu())
    }
}

// BLAKE and BLAKE2 took their initial values from SHA-2.
impl Sha256 {
    /// With 28 bytes, it is SHA-224.
    pub fn new(digest_len: usize, backend: Backend) -> Self {
        let iv = if digest_len == 28 { IV_384.map(|word| word as u32) } else { u32::IV };
        Self::starting_at(sha2::Chain(iv), digest_len, backend)
    }
}

impl Sha512 {
    /// With 48 bytes, it is SHA-384.
    pub fn new(digest_len: usize, backend: Backend) -> Self {
        Self::starting_at(sha2::Chain(if digest_len == 48 { IV_384 } else { u64::IV }), digest_len, backend)
    }
}

impl<W: Word> Hasher<sha2::Chain<W>>
where
    sha2::Chain<W>: Iterated,
{
    pub fn finalize(&self) -> Digest {
        let mut chain = self.chain;
        chain.compress(self.backend, self.blocks.pad(&mut [0; 2 * MAX_BLOCK]));
        Digest::from_words(&chain.0.map(W::swap_bytes), self.digest_len)
    }
}

impl Md5 {
    pub fn new(backend: Backend) -> Self {
        Self::starting_at(md5::Chain([0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476]), 16, backend)
    }

    pub fn finalize(&self) -> Digest {
        let (mut chain, mut room) = (self.chain, [0; 2 * MAX_BLOCK]);
        let padded = self.blocks.pad(&mut room);
        // MD5's length is little-endian.
        let length_field = padded.len() - 8..;
        padded[length_field].reverse();
        chain.compress(self.backend, padded);
        Digest::from_words(&chain.0, self.digest_len)
    }
}
