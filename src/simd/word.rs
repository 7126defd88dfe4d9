//! The two word sizes, so that an algorithm can be written once for both.

use core::fmt::Debug;
use core::ops::BitXor;

use zeroize::DefaultIsZeroes;

use super::{Isa, Rows};

/// `u32` or `u64`.
pub trait Word: DefaultIsZeroes + Eq + Debug + Send + Sync + BitXor<Output = Self> + 'static {
    const BYTES: usize;
    /// The bytes in a block of sixteen words.
    const BLOCK: usize = 16 * Self::BYTES;
    const ZERO: Self;
    const MAX: Self;
    type Single<I: Isa>: Rows<Word = Self, Isa = I>;

    /// The low bits of `value`.
    fn truncate(value: u128) -> Self;
    fn widen(self) -> u64;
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
            fn widen(self) -> u64 {
                self.into()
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
