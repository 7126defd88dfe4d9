//! BLAKE's compression function, for either word.

use super::backend::Backend;
use super::chain::{MAX_BLOCK, chain_words, splat_chain};
use super::round::{Rounds, rounds, sigma};
use super::work::Member;
use crate::simd::{Rows, Task, Word};

/// The constants that go with a word: BLAKE-512's with `u64`, BLAKE-256's with `u32`.
pub trait BlakeWord: Word {
    /// The fraction of pi.
    const PI: [Self; 16];
    const ROTATIONS: [u32; 4];
    const SCHEDULE: &'static [[usize; 16]];
}

impl BlakeWord for u64 {
    const PI: [u64; 16] = [
        0x243f6a8885a308d3,
        0x13198a2e03707344,
        0xa4093822299f31d0,
        0x082efa98ec4e6c89,
        0x452821e638d01377,
        0xbe5466cf34e90c6c,
        0xc0ac29b7c97c50dd,
        0x3f84d5b5b5470917,
        0x9216d5d98979fb1b,
        0xd1310ba698dfb5ac,
        0x2ffd72dbd01adfb7,
        0xb8e1afed6a267e96,
        0xba7c9045f12c7f99,
        0x24a19947b3916cf7,
        0x0801f2e2858efc16,
        0x636920d871574e69,
    ];
    const ROTATIONS: [u32; 4] = [32, 25, 16, 11];
    const SCHEDULE: &'static [[usize; 16]] = &sigma::<16>();
}

impl BlakeWord for u32 {
    const PI: [u32; 16] = {
        let mut words = [0; 16];
        let mut i = 0;
        while i < 16 {
            words[i] = (u64::PI[i / 2] >> (32 - i % 2 * 32)) as u32;
            i += 1;
        }
        words
    };
    const ROTATIONS: [u32; 4] = [16, 12, 8, 7];
    const SCHEDULE: &'static [[usize; 16]] = &sigma::<14>();
}

/// A chaining value, the salt that each compression mixes in, and the next block's counter.
#[derive(Clone, Copy, PartialEq)]
pub struct Chain<W> {
    pub words: [W; 8],
    pub salt: [W; 4],
    pub counter: u128,
}

impl<W: BlakeWord> Rounds for Chain<W> {
    type Word = W;
    const MEMBER: Member = if W::BYTES == 8 { Member::Blake512 } else { Member::Blake256 };
    const ROTATIONS: [u32; 4] = W::ROTATIONS;
    const SCHEDULE: &'static [[usize; 16]] = W::SCHEDULE;
    const CONSTANTS: Option<[W; 16]> = Some(W::PI);
}

impl<W: BlakeWord> Chain<W> {
    /// Compresses whole blocks. Each adds its bits to the counter.
    pub fn compress(&mut self, backend: Backend, mut blocks: &[u8]) {
        backend.run_one_message(Self::MEMBER, blocks.len(), |cpu, most| {
            let next;
            (next, blocks) = blocks.split_at(most.min(blocks.len()));
            cpu.run_single(Blocks { chain: self, blocks: next });
        });
    }
}

struct Blocks<'a, W> {
    chain: &'a mut Chain<W>,
    blocks: &'a [u8],
}

impl<W: BlakeWord> Task<W> for Blocks<'_, W> {
    #[inline(always)]
    fn run<R: Rows<Word = W>>(self, isa: R::Isa) {
        let Self { chain, blocks } = self;
        let (mut rows, salt, mut counter) =
            (splat_chain::<R>(isa, chain.words), R::splat(isa, chain.salt), chain.counter);
        for block in blocks.chunks_exact(W::BLOCK) {
            let mut swapped = [0; MAX_BLOCK];
            swap_words::<W>(block, &mut swapped);
            let block = R::load_block(isa, |_| &swapped);
            rows = compress_block(isa, rows, salt, R::splat(isa, counter_row(counter)), &block);
            counter += 8 * W::BLOCK as u128;
        }
        (chain.words, chain.counter) = (chain_words(rows), counter);
    }
}

/// BLAKE's words are big-endian, and rows are loaded as little-endian.
#[inline(always)]
pub(super) fn swap_words<W: Word>(block: &[u8], swapped: &mut [u8]) {
    W::write_all(&W::read_all::<16>(block).map(W::swap_bytes), swapped);
}

#[inline(always)]
pub(super) fn counter_row<W: Word>(counter: u128) -> [W; 4] {
    let [low, high] = W::split(counter);
    [low, low, high, high]
}

#[inline(always)]
pub(super) fn compress_block<R: Rows<Word: BlakeWord>>(
    isa: R::Isa,
    [low, high]: [R; 2],
    salt: R,
    counter: R,
    block: &R::Block,
) -> [R; 2] {
    let [pi_low, pi_high] = splat_chain::<R>(isa, core::array::from_fn(|i| R::Word::PI[i]));
    let [a, b, c, d] =
        rounds::<Chain<R::Word>, R>(isa, [low, high, pi_low.xor(salt), pi_high.xor(counter)], block);
    [low.xor(salt).xor(a).xor(c), high.xor(salt).xor(d).xor(b)]
}
