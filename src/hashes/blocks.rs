//! Cutting input into blocks and padding its end, as BLAKE, SHA-2 and MD5 all do.

use core::marker::PhantomData;

use arrayvec::ArrayVec;

use crate::kernel::MAX_BLOCK;
use crate::simd::Word;

#[derive(Clone, Default)]
pub struct Blocks<W> {
    /// Less than a block.
    held: ArrayVec<u8, MAX_BLOCK>,
    /// The length of all the input so far.
    pub bits: u128,
    word: PhantomData<W>,
}

impl<W: Word> Blocks<W> {
    /// Takes the input. A block that it completes goes to `compress`, and the whole ones after that are returned.
    #[inline]
    pub fn cut<'a>(&mut self, input: &'a [u8], compress: impl FnOnce(&[u8])) -> &'a [u8] {
        let (head, rest) = input.split_at(input.len().min(self.held.len().wrapping_neg() % W::BLOCK));
        let (blocks, tail) = rest.split_at(rest.len() / W::BLOCK * W::BLOCK);
        self.bits += 8 * input.len() as u128;
        self.held.try_extend_from_slice(head).expect("only what fits was taken");
        if self.held.len() == W::BLOCK {
            compress(&self.held.take());
        }
        self.held.try_extend_from_slice(tail).expect("less than a block is left");
        blocks
    }

    /// The last block or two, in a room of zeros: what is held, a one, zeros, and the length, big-endian, in two words.
    #[inline]
    pub fn pad<'r>(&self, room: &'r mut [u8; 2 * MAX_BLOCK]) -> &'r mut [u8] {
        let (held, length_field) = (self.held.len(), 2 * W::BYTES);
        let padded = &mut room[..(held + 1 + length_field).next_multiple_of(W::BLOCK)];
        let (body, length) = padded.split_at_mut(padded.len() - length_field);
        body[..held].copy_from_slice(&self.held);
        body[held] = 0x80;
        length.copy_from_slice(&self.bits.to_be_bytes()[16 - length_field..]);
        padded
    }
}
