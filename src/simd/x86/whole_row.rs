//! One lane's row in one register.

use std::marker::PhantomData;

use crate::simd::register::{Register, word_by_word};
use crate::simd::rows::{Rows, Word};

/// A register that is exactly four words wide.
pub trait RowRegister: Register {
    type Word: Word;
    fn from_words(isa: Self::Isa, words: [Self::Word; 4]) -> Self;
    /// Takes each word from the register that has its place in the array.
    fn blend(registers: [Self; 4]) -> Self;
    fn shift(self, places: usize) -> Self;
}

/// One lane's row in one register: the shortest chain when there is only one message.
#[derive(Clone, Copy)]
pub struct InOneRegister<V>([V; 1], PhantomData<V>);

impl<V: RowRegister> Rows for InOneRegister<V> {
    type Word = V::Word;
    type Isa = V::Isa;
    /// Each word fills a register, so that picking takes only blends, the cheapest shuffle.
    type Block = [V; 16];
    const LANES: usize = 1;

    word_by_word!(V::Word, 0);

    #[inline(always)]
    fn splat(isa: V::Isa, words: [V::Word; 4]) -> Self {
        Self([V::from_words(isa, words)], PhantomData)
    }
    #[inline(always)]
    fn load<'a>(isa: V::Isa, lane: impl Fn(usize) -> &'a [u8]) -> Self {
        Self([V::load(isa, |piece| &lane(0)[16 * piece..])], PhantomData)
    }
    #[inline(always)]
    fn store(self, out: &mut [u8], _: usize) {
        self.0[0].store(out, 16);
    }
    #[inline(always)]
    fn load_block<'a>(isa: V::Isa, lane: impl Fn(usize) -> &'a [u8]) -> Self::Block {
        let mut block = [V::splat(isa, V::Word::ZERO); 16];
        for (register, word) in block.iter_mut().zip(V::Word::read_all::<16>(lane(0))) {
            *register = V::splat(isa, word).opaque();
        }
        block
    }
    #[inline(always)]
    fn pick(_: V::Isa, block: &Self::Block, [a, b, c, d]: [usize; 4]) -> Self {
        Self([V::blend([block[a], block[b], block[c], block[d]])], PhantomData)
    }
    #[inline(always)]
    fn shift(self, places: usize) -> Self {
        Self([self.0[0].shift(places)], PhantomData)
    }
}
