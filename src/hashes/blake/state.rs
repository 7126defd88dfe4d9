//! Buffering and padding, for either word.

use arrayvec::ArrayVec;

use crate::digest::Digest;
use crate::kernel::blake::{BlakeWord, Chain};
use crate::kernel::{Backend, MAX_BLOCK};

#[derive(Clone)]
pub struct State<W> {
    chain: Chain<W>,
    /// The message bits compressed so far.
    bits: u128,
    /// Less than a block.
    buffer: ArrayVec<u8, MAX_BLOCK>,
    digest_len: usize,
}

impl<W: BlakeWord> State<W> {
    #[inline]
    pub fn new(iv: [W; 8], salt: &[u8], digest_len: usize) -> Self {
        let chain = Chain { words: iv, salt: W::read_all(salt).map(W::swap_bytes) };
        Self { chain, bits: 0, buffer: ArrayVec::new(), digest_len }
    }

    pub fn update(&mut self, backend: Backend, input: &[u8]) {
        let (head, rest) = input.split_at(input.len().min(self.buffer.len().wrapping_neg() % W::BLOCK));
        let (blocks, tail) = rest.split_at(rest.len() / W::BLOCK * W::BLOCK);
        self.buffer.try_extend_from_slice(head).expect("only what fits was taken");
        if self.buffer.len() == W::BLOCK {
            let block = self.buffer.take();
            self.compress(backend, &block);
        }
        if !blocks.is_empty() {
            self.compress(backend, blocks);
        }
        self.buffer.try_extend_from_slice(tail).expect("less than a block is left");
    }

    fn compress(&mut self, backend: Backend, blocks: &[u8]) {
        self.chain.compress(backend, blocks, self.bits + 8 * W::BLOCK as u128);
        self.bits += 8 * blocks.len() as u128;
    }

    pub fn finalize(&self, backend: Backend) -> Digest {
        let (held, length_field) = (self.buffer.len(), 2 * W::BYTES);
        let bits = self.bits + 8 * held as u128;
        let mut padded = [0; 2 * MAX_BLOCK];
        let padded = &mut padded[..(held + 1 + length_field).next_multiple_of(W::BLOCK)];
        let (body, length) = padded.split_at_mut(padded.len() - length_field);
        body[..held].copy_from_slice(&self.buffer);
        body[held] = 0x80;
        body[body.len() - 1] |= u8::from(self.digest_len == 8 * W::BYTES);
        length.copy_from_slice(&bits.to_be_bytes()[16 - length_field..]);

        let mut chain = self.chain;
        for (index, block) in padded.chunks(W::BLOCK).enumerate() {
            // A block that holds no message has a counter of zero.
            chain.compress(backend, block, if index == 0 && held != 0 { bits } else { 0 });
        }
        Digest::from_words(&chain.words.map(W::swap_bytes), self.digest_len)
    }
}
