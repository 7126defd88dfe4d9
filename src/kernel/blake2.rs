//! BLAKE2's compression function, for either word.

use core::marker::PhantomData;

use super::backend::Backend;
use super::chain::{Chained, Job, halves};
use super::round::{Rounds, rounds, sigma};
use super::work::Member;
use crate::simd::{Rows, Word};

/// The constants that go with a word: BLAKE2b's with `u64`, BLAKE2s's with `u32`.
pub trait Blake2Word: Word {
    const IV: [Self; 8];
    const ROTATIONS: [u32; 4];
    const SCHEDULE: &'static [[usize; 16]];
}

impl Blake2Word for u64 {
    const IV: [u64; 8] = [
        0x6a09e667f3bcc908,
        0xbb67ae8584caa73b,
        0x3c6ef372fe94f82b,
        0xa54ff53a5f1d36f1,
        0x510e527fade682d1,
        0x9b05688c2b3e6c1f,
        0x1f83d9abfb41bd6b,
        0x5be0cd19137e2179,
    ];
    const ROTATIONS: [u32; 4] = [32, 24, 16, 63];
    const SCHEDULE: &'static [[usize; 16]] = &sigma::<12>();
}

impl Blake2Word for u32 {
    const IV: [u32; 8] = super::blake3::IV;
    const ROTATIONS: [u32; 4] = [16, 12, 8, 7];
    const SCHEDULE: &'static [[usize; 16]] = &sigma::<10>();
}

/// The position in a node.
#[derive(Clone, Copy, PartialEq)]
pub struct Position<W> {
    /// The bytes compressed so far.
    pub count: u128,
    pub last_node: bool,
    word: PhantomData<W>,
}

impl<W> Position<W> {
    #[inline]
    pub fn start(last_node: bool) -> Self {
        Self { count: 0, last_node, word: PhantomData }
    }
}

/// A node, part of the way through its input.
#[derive(Clone, Copy, PartialEq)]
pub struct Chain<W> {
    pub words: [W; 8],
    pub position: Position<W>,
}

impl<W: Blake2Word> Chain<W> {
    #[inline]
    pub fn of(job: &Job<'_, Position<W>>) -> Self {
        Self { words: job.chain, position: job.position }
    }

    #[inline]
    pub fn job<'a>(&self, input: &'a [u8], ends: bool) -> Job<'a, Position<W>> {
        Job { chain: self.words, position: self.position, input, ends }
    }

    /// Compresses whole blocks, of which none is the last.
    #[inline]
    pub fn compress(&mut self, backend: Backend, blocks: &[u8]) {
        let mut job = self.job(blocks, false);
        job.run(backend);
        *self = Self::of(&job);
    }
}

impl<W: Blake2Word> Rounds for Position<W> {
    type Word = W;
    const MEMBER: Member = if W::BYTES == 8 { Member::Blake2b } else { Member::Blake2s };
    const ROTATIONS: [u32; 4] = W::ROTATIONS;
    const SCHEDULE: &'static [[usize; 16]] = W::SCHEDULE;
}

impl<W: Blake2Word> Chained for Position<W> {
    const STEP: u128 = W::BLOCK as u128;

    #[inline(always)]
    fn tweak(&self, len: usize, last: bool) -> [W; 4] {
        let [low, high] = W::split(self.count + len as u128);
        let flag = |set| if set { W::MAX } else { W::ZERO };
        [low, high, flag(last), flag(last && self.last_node)]
    }
    #[inline(always)]
    fn steady_blocks(&self) -> usize {
        // Until the counter's low word carries.
        let room = W::MAX.into() - W::truncate(self.count + Self::STEP).into();
        usize::try_from(room / W::BLOCK as u64 + 1).unwrap_or(usize::MAX)
    }
    #[inline(always)]
    fn advance(&mut self, bytes: usize) {
        self.count += bytes as u128;
    }
    #[inline(always)]
    fn compress<R: Rows<Word = W>>(isa: R::Isa, [low, high]: [R; 2], block: &R::Block, tweak: R) -> [R; 2] {
        let [iv_low, iv_high] = halves(W::IV);
        let state = [low, high, R::splat(isa, iv_low), R::splat(isa, iv_high).xor(tweak)];
        let [a, b, c, d] = rounds::<Self, R>(isa, state, block);
        [low.xor(a).xor(c), high.xor(d).opaque().xor(b)]
    }
}
