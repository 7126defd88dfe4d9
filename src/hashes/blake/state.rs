//! BLAKE's counter and last blocks, for either word.

use crate::digest::Digest;
use crate::hashes::blocks::Blocks;
use crate::kernel::blake::{BlakeWord, Chain};
use crate::kernel::{Backend, MAX_BLOCK};

#[derive(Clone)]
pub struct State<W> {
    pub chain: Chain<W>,
    blocks: Blocks<W>,
    digest_len: usize,
}

impl<W: BlakeWord> State<W> {
    #[inline]
    pub fn new(iv: [W; 8], salt: &[u8], digest_len: usize) -> Self {
        let chain =
            Chain { words: iv, salt: W::read_all(salt).map(W::swap_bytes), counter: 8 * W::BLOCK as u128 };
        Self { chain, blocks: Blocks::default(), digest_len }
    }

    pub fn update(&mut self, backend: Backend, input: &[u8]) {
        let blocks = self.take(backend, input);
        if !blocks.is_empty() {
            self.chain.compress(backend, blocks);
        }
    }

    /// Adds input, but for the blocks returned, which must be compressed into the chain next.
    pub fn take<'a>(&mut self, backend: Backend, input: &'a [u8]) -> &'a [u8] {
        self.blocks.cut(input, |block| self.chain.compress(backend, block))
    }

    pub fn finalize(&self, backend: Backend) -> Digest {
        let (mut chain, mut room, bits) = (self.chain, [0; 2 * MAX_BLOCK], self.blocks.bits);
        let padded = self.blocks.pad(&mut room);
        padded[padded.len() - 2 * W::BYTES - 1] |= u8::from(self.digest_len == 8 * W::BYTES);
        for (index, block) in padded.chunks(W::BLOCK).enumerate() {
            let holds_message = index == 0 && !bits.is_multiple_of(8 * W::BLOCK as u128);
            chain.counter = if holds_message { bits } else { 0 };
            chain.compress(backend, block);
        }
        Digest::from_words(&chain.words.map(W::swap_bytes), self.digest_len)
    }
}
