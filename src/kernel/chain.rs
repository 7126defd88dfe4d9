//! A chain of compressions over one input: a BLAKE3 chunk or a BLAKE2 node.

use super::backend::Backend;
use super::round::Rounds;
use super::work::{SHORTEST_TIMED_LEN, Work};
use crate::simd::{Rows, Task, Word};

/// The longest block of any function.
pub const MAX_BLOCK: usize = 128;

/// A compression function whose blocks differ only in the state's last row, the tweak.
/// A value is the position that a chain has reached.
pub trait Chained: Rounds + Copy {
    /// What each full block adds to the tweak's first word.
    const STEP: u128;

    /// The tweak of the next block, which holds `len` bytes.
    fn tweak(&self, len: usize, last: bool) -> [Self::Word; 4];
    /// How many full blocks from here on have tweaks that differ only by [`Self::STEP`].
    fn steady_blocks(&self) -> usize;
    fn advance(&mut self, bytes: usize);
    /// Must be `#[inline(always)]`.
    fn compress<R: Rows<Word = Self::Word>>(isa: R::Isa, chain: [R; 2], block: &R::Block, tweak: R)
    -> [R; 2];
}

/// Input still to be compressed into a chaining value.
#[repr(C)]
pub struct Job<'a, F: Chained> {
    pub chain: [F::Word; 8],
    /// From the start of the next block to the end of the last.
    pub input: &'a [u8],
    /// Whether the chain's last block, which may be short or empty, is still to come.
    /// If not, `input` holds whole blocks only.
    pub ends: bool,
    /// Last, so that the compiler cannot load BLAKE3's counter together with what follows it.
    /// Such a load waits for two stores, which costs a one-block input a fifth of its speed.
    pub position: F,
}

impl<'a, F: Chained> Job<'a, F> {
    /// Compresses consecutive blocks in a single lane.
    #[inline]
    pub fn run(&mut self, backend: Backend) {
        self.run_strided(backend, F::Word::BLOCK);
    }

    #[inline]
    pub(super) fn run_strided(&mut self, backend: Backend, stride: usize) {
        // A call or a copy on the way would cost a one-block input a third of its speed.
        if self.input.len() >= SHORTEST_TIMED_LEN {
            self.run_long(backend, stride);
        } else if !self.is_done() {
            let task = Serial { job: self, stride, most_blocks: usize::MAX };
            backend.leader(Work::OneMessage(F::MEMBER)).run_single(task);
        }
    }

    #[inline(never)]
    fn run_long(&mut self, backend: Backend, stride: usize) {
        backend.run_one_message(F::MEMBER, self.input.len() / (stride / F::Word::BLOCK), |cpu, most| {
            cpu.run_single(Serial { job: self, stride, most_blocks: most.div_ceil(F::Word::BLOCK) });
        });
    }

    #[inline(always)]
    pub(super) fn is_done(&self) -> bool {
        self.input.is_empty() && !self.ends
    }

    #[inline(always)]
    pub(super) fn at_last_block(&self) -> bool {
        self.ends && self.input.len() <= F::Word::BLOCK
    }

    #[inline(always)]
    pub(super) fn next_tweak(&self) -> [F::Word; 4] {
        self.position.tweak(self.input.len().min(F::Word::BLOCK), self.at_last_block())
    }

    /// The input from the next block on; a short block is first padded into `spare`.
    #[inline(always)]
    pub(super) fn padded<'b>(&self, spare: &'b mut [u8; MAX_BLOCK]) -> &'b [u8]
    where
        'a: 'b,
    {
        if self.input.len() >= F::Word::BLOCK {
            return self.input;
        }
        spare[..F::Word::BLOCK].fill(0);
        spare[..self.input.len()].copy_from_slice(self.input);
        spare
    }

    #[inline(always)]
    pub(super) fn skip(&mut self, blocks: usize, stride: usize) {
        self.ends &= !self.at_last_block();
        self.position.advance(self.input.len().min(blocks * F::Word::BLOCK));
        self.input = self.input.get(blocks * stride..).unwrap_or_default();
    }
}

/// A chaining value as the state's first two rows.
#[inline(always)]
pub fn halves<W: Word>([a, b, c, d, e, f, g, h]: [W; 8]) -> [[W; 4]; 2] {
    [[a, b, c, d], [e, f, g, h]]
}

#[inline(always)]
pub fn splat_chain<R: Rows>(isa: R::Isa, chain: [R::Word; 8]) -> [R; 2] {
    let [low, high] = halves(chain);
    [R::splat(isa, low), R::splat(isa, high)]
}

/// The chaining value of a single lane.
#[inline(always)]
pub fn chain_words<R: Rows>([low, high]: [R; 2]) -> [R::Word; 8] {
    let mut bytes = [0; 64];
    low.store(&mut bytes, 0);
    high.store(&mut bytes[4 * R::Word::BYTES..], 0);
    R::Word::read_all(&bytes)
}

struct Serial<'j, 'a, F: Chained> {
    job: &'j mut Job<'a, F>,
    stride: usize,
    most_blocks: usize,
}

impl<F: Chained> Task<F::Word> for Serial<'_, '_, F> {
    #[inline(always)]
    fn run<R: Rows<Word = F::Word>>(self, isa: R::Isa) {
        let Self { job, stride, mut most_blocks } = self;
        let mut chain = splat_chain::<R>(isa, job.chain);
        while !job.is_done() && most_blocks != 0 {
            most_blocks -= 1;
            let mut spare;
            let bytes = if job.input.len() >= F::Word::BLOCK {
                job.input
            } else {
                spare = [0; MAX_BLOCK];
                job.padded(&mut spare)
            };
            let tweak = R::splat(isa, job.next_tweak());
            chain = F::compress(isa, chain, &R::load_block(isa, |_| bytes), tweak);
            job.skip(1, stride);
        }
        job.chain = chain_words(chain);
    }
}
