//! One lane in ordinary registers: runs anywhere.

use core::marker::PhantomData;

use super::rows::{Isa, Rows, Task, Word};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Portable;

impl Isa for Portable {
    type Single32 = Scalar<u32, Self>;
    type Single64 = Scalar<u64, Self>;
    type Narrowest<W: Word> = Self::Narrow<W>;
    type Narrow<W: Word> = Scalar<W, Self>;
    type Wide<W: Word> = Scalar<W, Self>;
    type Twice<W: Word> = Self::Wide<W>;

    #[inline(never)]
    fn enter<R: Rows<Isa = Self>>(self, task: impl Task<R::Word>) {
        task.run::<R>(self);
    }
}

/// A row as four plain words. Other instruction sets use it where their vectors are no quicker.
#[derive(Clone, Copy)]
pub struct Scalar<W, I>([W; 4], PhantomData<I>);

impl<W: Word, I> Scalar<W, I> {
    #[inline(always)]
    fn new(word: impl Fn(usize) -> W) -> Self {
        Self([word(0), word(1), word(2), word(3)], PhantomData)
    }
}

impl<W: Word, I: Isa> Rows for Scalar<W, I> {
    type Word = W;
    type Isa = I;
    type Block = [W; 16];
    const LANES: usize = 1;

    #[inline(always)]
    fn splat(_: I, words: [W; 4]) -> Self {
        Self(words, PhantomData)
    }
    #[inline(always)]
    fn load<'a>(isa: I, lane: impl Fn(usize) -> &'a [u8]) -> Self {
        Self::splat(isa, W::read_all(lane(0)))
    }
    #[inline(always)]
    fn store(self, out: &mut [u8], _: usize) {
        W::write_all(&self.0, out);
    }
    #[inline(always)]
    fn load_block<'a>(_: I, lane: impl Fn(usize) -> &'a [u8]) -> [W; 16] {
        W::read_all(lane(0))
    }
    #[inline(always)]
    fn pick(_: I, block: &[W; 16], words: [usize; 4]) -> Self {
        Self::new(|i| block[words[i]])
    }
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(|i| self.0[i].wrapping_add(other.0[i]))
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self::new(|i| self.0[i] ^ other.0[i])
    }
    #[inline(always)]
    fn xor_rotate(self, other: Self, bits: u32) -> Self {
        Self::new(|i| (self.0[i] ^ other.0[i]).rotate_right(bits))
    }
    #[inline(always)]
    fn shift(self, places: usize) -> Self {
        Self::new(|i| self.0[(i + places) % 4])
    }
    #[inline(always)]
    fn opaque(self) -> Self {
        self
    }
}
