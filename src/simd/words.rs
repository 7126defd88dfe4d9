//! One word in each lane, for the hashes whose state is not four rows: SHA-2 and MD5.

use core::marker::PhantomData;

use super::portable::Portable;
use super::rows::{Isa, Rows, Task, Word};

/// One word in each of `LANES` independent lanes.
pub trait Words: Copy {
    type Word: Word;
    /// Proof that the CPU has the instructions.
    type Isa: Copy;
    const LANES: usize;

    fn splat(isa: Self::Isa, word: Self::Word) -> Self;
    /// Reads the lanes' words, which lie side by side, little-endian.
    fn read(isa: Self::Isa, bytes: &[u8]) -> Self;
    /// The inverse of [`Self::read`].
    fn write(self, bytes: &mut [u8]);
    /// Reads four little-endian words for each lane.
    fn load<'a>(isa: Self::Isa, lane: impl Fn(usize) -> &'a [u8]) -> [Self; 4];

    fn add(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    fn rotate_right(self, bits: u32) -> Self;
    fn shift_right(self, bits: u32) -> Self;
    fn swap_bytes(self) -> Self;
    /// The same value, hidden from the optimiser so that it keeps the order of operations.
    fn opaque(self) -> Self;

    /// A round of one message of SHA-2, whose input has been added to the last word, where the instruction set
    /// has a quicker way than the operations above.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn sha2_round(_isa: Self::Isa, _state: Sha2State<Self::Word>) -> Option<Sha2State<Self::Word>> {
        None
    }
}

#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub struct Sha2State<W> {
    pub words: [W; 8],
    /// The round before has made it already.
    pub b_xor_c: W,
}

/// Work that is compiled once for each instruction set. `run` must be `#[inline(always)]`.
pub trait WordTask<W: Word> {
    fn run<X: Words<Word = W>>(self, isa: X::Isa);
}

/// An instruction set, and its widest words.
pub trait HasWords: Isa {
    type Words<W: Word>: Words<Word = W, Isa = Self>;

    /// Runs the task with this instruction set enabled.
    #[inline(always)]
    fn enter_with_words<W: Word>(self, task: impl WordTask<W>) {
        struct OnWords<I, T>(I, T);
        impl<I: HasWords, W: Word, T: WordTask<W>> Task<W> for OnWords<I, T> {
            #[inline(always)]
            fn run<R: Rows<Word = W>>(self, _: R::Isa) {
                self.1.run::<I::Words<W>>(self.0);
            }
        }
        self.enter::<Self::Wide<W>>(OnWords(self, task));
    }
}

impl HasWords for Portable {
    type Words<W: Word> = Plain<W, Self>;
}

/// One lane, in an ordinary register.
#[derive(Clone, Copy)]
pub struct Plain<W, I>(pub W, pub PhantomData<I>);

impl<W: Word, I: Copy> Words for Plain<W, I> {
    type Word = W;
    type Isa = I;
    const LANES: usize = 1;

    #[inline(always)]
    fn splat(_: I, word: W) -> Self {
        Self(word, PhantomData)
    }
    #[inline(always)]
    fn read(isa: I, bytes: &[u8]) -> Self {
        Self::splat(isa, W::read(bytes))
    }
    #[inline(always)]
    fn write(self, bytes: &mut [u8]) {
        self.0.write(bytes);
    }
    #[inline(always)]
    fn load<'a>(isa: I, lane: impl Fn(usize) -> &'a [u8]) -> [Self; 4] {
        W::read_all(lane(0)).map(|word| Self::splat(isa, word))
    }
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0), PhantomData)
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(self.0 ^ other.0, PhantomData)
    }
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(self.0 & other.0, PhantomData)
    }
    #[inline(always)]
    fn rotate_right(self, bits: u32) -> Self {
        Self(self.0.rotate_right(bits), PhantomData)
    }
    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        Self(self.0 >> bits, PhantomData)
    }
    #[inline(always)]
    fn swap_bytes(self) -> Self {
        Self(self.0.swap_bytes(), PhantomData)
    }
    #[inline(always)]
    fn opaque(self) -> Self {
        self
    }
}

/// Two groups of lanes, interleaved, for a hash in which each operation waits for the last.
#[derive(Clone, Copy)]
pub struct TwoGroups<X>(X, X);

macro_rules! on_both {
    ($($name:ident($($other:ident)?; $($bits:ident)?))*) => {$(
        #[inline(always)]
        fn $name(self $(, $other: Self)? $(, $bits: u32)?) -> Self {
            Self(self.0.$name($($other.0)? $($bits)?), self.1.$name($($other.1)? $($bits)?))
        }
    )*};
}

impl<X: Words> Words for TwoGroups<X> {
    type Word = X::Word;
    type Isa = X::Isa;
    const LANES: usize = 2 * X::LANES;

    on_both!(add(other;) xor(other;) and(other;) rotate_right(;bits) shift_right(;bits) swap_bytes(;) opaque(;));

    #[inline(always)]
    fn splat(isa: X::Isa, word: X::Word) -> Self {
        Self(X::splat(isa, word), X::splat(isa, word))
    }
    #[inline(always)]
    fn read(isa: X::Isa, bytes: &[u8]) -> Self {
        Self(X::read(isa, bytes), X::read(isa, &bytes[X::LANES * X::Word::BYTES..]))
    }
    #[inline(always)]
    fn write(self, bytes: &mut [u8]) {
        self.0.write(bytes);
        self.1.write(&mut bytes[X::LANES * X::Word::BYTES..]);
    }
    #[inline(always)]
    fn load<'a>(isa: X::Isa, lane: impl Fn(usize) -> &'a [u8]) -> [Self; 4] {
        let [a, b, c, d] = X::load(
            isa,
            #[inline(always)]
            |index| lane(index),
        );
        let [e, f, g, h] = X::load(
            isa,
            #[inline(always)]
            |index| lane(X::LANES + index),
        );
        [Self(a, e), Self(b, f), Self(c, g), Self(d, h)]
    }
}
