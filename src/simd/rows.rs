//! What an algorithm is written over, once: either size of word, in any number of lanes.

use core::fmt::Debug;
use core::ops::{BitAnd, BitXor, Shr};

use zeroize::DefaultIsZeroes;

use super::stage::Stage;

/// The most lanes that any instruction set has.
pub const MAX_LANES: usize = 32;

/// One row (four words) of the state in each of `LANES` independent lanes.
pub trait Rows: Copy {
    type Word: Word;
    /// Proof that the CPU has the instructions. A value of `Self` can only be made from one.
    type Isa: Isa;
    /// Sixteen words of input in each lane.
    type Block;
    const LANES: usize;

    /// The same row in every lane.
    fn splat(isa: Self::Isa, words: [Self::Word; 4]) -> Self;
    /// Reads four little-endian words for each lane.
    fn load<'a>(isa: Self::Isa, lane: impl Fn(usize) -> &'a [u8]) -> Self;
    /// Writes each lane's four words, little-endian, at `lane * stride`.
    fn store(self, out: &mut [u8], stride: usize);
    /// Reads sixteen little-endian words for each lane.
    fn load_block<'a>(isa: Self::Isa, lane: impl Fn(usize) -> &'a [u8]) -> Self::Block;
    /// The row made of these four words of the block.
    fn pick(isa: Self::Isa, block: &Self::Block, words: [usize; 4]) -> Self;

    fn add(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// `(self ^ other) >>> bits`.
    fn xor_rotate(self, other: Self, bits: u32) -> Self;
    /// Word `i` of the result is word `(i + places) % 4` of the row.
    fn shift(self, places: usize) -> Self;
    /// The same value, hidden from the optimiser so that it keeps the order of operations.
    fn opaque(self) -> Self;

    /// `a += b; d = (d ^ a) >>> d_bits; c += d; b = (b ^ c) >>> b_bits`, where an instruction set
    /// has a quicker way than the operations above.
    #[inline(always)]
    fn mix(_rows: [Self; 4], _d_bits: u32, _b_bits: u32) -> Option<[Self; 4]> {
        None
    }

    /// The block that was put on the stage, for the rows that gain by one.
    #[inline(always)]
    fn load_staged(_isa: Self::Isa, _stage: &Stage) -> Option<Self::Block> {
        None
    }

    /// A block as four rows.
    #[inline(always)]
    fn load_rows<'a>(isa: Self::Isa, lane: impl Fn(usize) -> &'a [u8]) -> [Self; 4] {
        macro_rules! rows {
            ($($row:literal)*) => {
                [$(Self::load(isa, #[inline(always)] |i| &lane(i)[$row * 4 * Self::Word::BYTES..])),*]
            };
        }
        rows!(0 1 2 3)
    }

    /// Writes the lanes one after another, each as its words of all the rows. Only for 32-bit words.
    #[inline(always)]
    fn store_lanes<const ROWS: usize>(rows: [Self; ROWS], out: &mut [u8]) {
        let row_len = 4 * Self::Word::BYTES;
        for (index, row) in rows.into_iter().enumerate() {
            row.store(&mut out[index * row_len..], ROWS * row_len);
        }
    }

    /// A different row in each lane.
    #[inline(always)]
    fn gather(isa: Self::Isa, lane: impl Fn(usize) -> [Self::Word; 4]) -> Self {
        let mut rows = [[0; 32]; MAX_LANES];
        for (index, row) in rows[..Self::LANES].iter_mut().enumerate() {
            Self::Word::write_all(&lane(index), row);
        }
        Self::load(isa, |lane| &rows[lane])
    }

    /// The inverse of [`Self::gather`].
    #[inline(always)]
    fn scatter(self, mut lane: impl FnMut(usize, [Self::Word; 4])) {
        let mut rows = [[0; 32]; MAX_LANES];
        self.store(rows.as_flattened_mut(), 32);
        for (index, row) in rows[..Self::LANES].iter().enumerate() {
            lane(index, Self::Word::read_all(row));
        }
    }
}

/// Work that is compiled once for each kind of [`Rows`]. `run` must be `#[inline(always)]`.
pub trait Task<W: Word> {
    fn run<R: Rows<Word = W>>(self, isa: R::Isa);
}

/// An instruction set. A value of the type proves that the CPU has it.
pub trait Isa: Copy {
    /// The quickest rows for a single lane of each word size.
    type Single32: Rows<Word = u32, Isa = Self>;
    type Single64: Rows<Word = u64, Isa = Self>;
    /// Rows for work that would leave most of the widest ones empty. Most sets have one such kind.
    type Narrowest<W: Word>: Rows<Word = W, Isa = Self>;
    type Narrow<W: Word>: Rows<Word = W, Isa = Self>;
    type Wide<W: Word>: Rows<Word = W, Isa = Self>;
    /// Two groups of those, interleaved, or else the same again where that has never paid.
    type Twice<W: Word>: Rows<Word = W, Isa = Self>;

    /// Runs the task with this instruction set enabled.
    fn enter<R: Rows<Isa = Self>>(self, task: impl Task<R::Word>);
}

/// `u32` or `u64`.
pub trait Word:
    DefaultIsZeroes
    + Eq
    + Debug
    + Send
    + Sync
    + BitXor<Output = Self>
    + BitAnd<Output = Self>
    + Shr<u32, Output = Self>
    + Into<u64>
    + 'static
{
    const BYTES: usize;
    /// The bytes in a block of sixteen words.
    const BLOCK: usize = 16 * Self::BYTES;
    const ZERO: Self;
    const MAX: Self;
    type Single<I: Isa>: Rows<Word = Self, Isa = I>;

    /// The low bits of `value`.
    fn truncate(value: u128) -> Self;
    fn wrapping_add(self, other: Self) -> Self;
    fn rotate_right(self, bits: u32) -> Self;
    fn swap_bytes(self) -> Self;
    /// Reads one little-endian word from the start of `bytes`.
    fn read(bytes: &[u8]) -> Self;
    /// Writes one little-endian word to the start of `bytes`.
    fn write(self, bytes: &mut [u8]);

    /// The low and the high word of a two-word number.
    #[inline(always)]
    fn split(value: u128) -> [Self; 2] {
        [Self::truncate(value), Self::truncate(value >> (8 * Self::BYTES))]
    }

    #[inline(always)]
    fn read_all<const N: usize>(bytes: &[u8]) -> [Self; N] {
        let bytes = &bytes[..N * Self::BYTES];
        let mut words = [Self::ZERO; N];
        for (index, word) in words.iter_mut().enumerate() {
            *word = Self::read(&bytes[index * Self::BYTES..]);
        }
        words
    }

    #[inline(always)]
    fn write_all<const N: usize>(words: &[Self; N], bytes: &mut [u8]) {
        let bytes = &mut bytes[..N * Self::BYTES];
        for (index, word) in words.iter().enumerate() {
            word.write(&mut bytes[index * Self::BYTES..]);
        }
    }
}

macro_rules! word {
    ($word:ty, $single:ident) => {
        impl Word for $word {
            const BYTES: usize = size_of::<Self>();
            const ZERO: Self = 0;
            const MAX: Self = <$word>::MAX;
            type Single<I: Isa> = I::$single;

            #[inline(always)]
            fn truncate(value: u128) -> Self {
                value as Self
            }
            #[inline(always)]
            fn wrapping_add(self, other: Self) -> Self {
                <$word>::wrapping_add(self, other)
            }
            #[inline(always)]
            fn rotate_right(self, bits: u32) -> Self {
                <$word>::rotate_right(self, bits)
            }
            #[inline(always)]
            fn swap_bytes(self) -> Self {
                <$word>::swap_bytes(self)
            }
            #[inline(always)]
            fn read(bytes: &[u8]) -> Self {
                let mut word = [0; size_of::<Self>()];
                word.copy_from_slice(&bytes[..Self::BYTES]);
                Self::from_le_bytes(word)
            }
            #[inline(always)]
            fn write(self, bytes: &mut [u8]) {
                bytes[..Self::BYTES].copy_from_slice(&self.to_le_bytes());
            }
        }
    };
}

word!(u32, Single32);
word!(u64, Single64);
