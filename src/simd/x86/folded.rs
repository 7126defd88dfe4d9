//! AVX2's rows for a few lanes: half as many as fill a register, in half the instructions.

use std::arch::x86_64::*;
use std::marker::PhantomData;

use super::ymm::{HasAvx2, Ymm};
use crate::simd::register::{Register, word_by_word};
use crate::simd::rows::{Rows, Word};

/// A row as two registers. Each 16-byte piece holds two of its words, for as many lanes as fit in
/// 8 bytes, so no shuffle crosses a piece.
#[derive(Clone, Copy)]
pub struct Folded<I, W>([Ymm<I>; 2], PhantomData<W>);

/// In each piece, one half of `a` and then one half of `b`.
#[inline(always)]
fn halves<I: HasAvx2>(a: Ymm<I>, a_half: usize, b: Ymm<I>, b_half: usize) -> Ymm<I> {
    // SAFETY: `a.1` proves the instructions.
    let joined = unsafe {
        match (a_half, b_half) {
            (0, 0) => _mm256_unpacklo_epi64(a.0, b.0),
            (0, _) => _mm256_blend_epi32::<0xcc>(a.0, b.0),
            (_, 0) => _mm256_alignr_epi8::<8>(b.0, a.0),
            (_, _) => _mm256_unpackhi_epi64(a.0, b.0),
        }
    };
    Ymm(joined, a.1)
}

impl<I: HasAvx2, W: Word> Folded<I, W> {
    #[inline(always)]
    fn new(low: Ymm<I>, high: Ymm<I>) -> Self {
        Self([low, high], PhantomData)
    }

    /// The row of these four words, out of registers that hold two each.
    #[inline(always)]
    fn of(pairs: &[Ymm<I>], [a, b, c, d]: [usize; 4]) -> Self {
        Self::new(
            halves(pairs[a / 2], a % 2, pairs[b / 2], b % 2),
            halves(pairs[c / 2], c % 2, pairs[d / 2], d % 2),
        )
    }
}

impl<I: HasAvx2, W: Word> Rows for Folded<I, W> {
    type Word = W;
    type Isa = I;
    type Block = [[Ymm<I>; 2]; 4];
    const LANES: usize = 16 / W::BYTES;

    word_by_word!(W, 0 1);

    #[inline(always)]
    fn splat(isa: I, [a, b, c, d]: [W; 4]) -> Self {
        let words = [Ymm::splat(isa, a), Ymm::splat(isa, b), Ymm::splat(isa, c), Ymm::splat(isa, d)];
        Self::of(&words, [0, 3, 4, 7])
    }
    #[inline(always)]
    fn load<'a>(isa: I, lane: impl Fn(usize) -> &'a [u8]) -> Self {
        if W::BYTES == 8 {
            return Self::new(Ymm::load(isa, &lane), Ymm::load(isa, |piece| &lane(piece)[16..]));
        }
        let (even, odd) =
            (Ymm::load(isa, |piece| lane(2 * piece)), Ymm::load(isa, |piece| lane(2 * piece + 1)));
        Self(even.zip::<W>(odd), PhantomData)
    }
    #[inline(always)]
    fn store(self, out: &mut [u8], stride: usize) {
        let [low, high] = self.0;
        if W::BYTES == 8 {
            low.store(out, stride);
            return high.store(&mut out[16..], stride);
        }
        // Three zips restore the order, and loading did one.
        let [low, high] = low.zip::<W>(high);
        let [even, odd] = low.zip::<W>(high);
        even.store(out, 2 * stride);
        odd.store(&mut out[stride..], 2 * stride);
    }
    #[inline(always)]
    fn load_block<'a>(isa: I, lane: impl Fn(usize) -> &'a [u8]) -> Self::Block {
        Self::load_rows(isa, lane).map(|row| row.0)
    }
    #[inline(always)]
    fn pick(_: I, block: &Self::Block, words: [usize; 4]) -> Self {
        Self::of(block.as_flattened(), words)
    }
    #[inline(always)]
    fn shift(self, places: usize) -> Self {
        Self::of(&self.0, [places, (places + 1) % 4, (places + 2) % 4, (places + 3) % 4])
    }
}
