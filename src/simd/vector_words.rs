//! [`Words`] in a vector register.

use std::marker::PhantomData;

use super::register::{Register, Transposed};
use super::rows::{Rows, Word};
#[cfg(target_arch = "x86_64")]
use super::words::Sha2State;
use super::words::Words;

/// The operations that SHA-2 and MD5 need, and no BLAKE does.
pub trait Bitwise: Register {
    fn and(self, other: Self) -> Self;
    fn shift_right<W: Word>(self, bits: u32) -> Self;
    /// Byte `i` of each new piece is the byte of the old one that `places` has there.
    fn shuffle_bytes(self, places: &[u8; 16]) -> Self;

    /// See [`Words::sha2_round`].
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn sha2_round<W: Word>(_isa: Self::Isa, _state: Sha2State<W>) -> Option<Sha2State<W>> {
        None
    }
}

#[derive(Clone, Copy)]
pub struct Vector<V, W>(V, PhantomData<W>);

impl<V: Bitwise, W: Word> Words for Vector<V, W> {
    type Word = W;
    type Isa = V::Isa;
    const LANES: usize = Transposed::<V, W>::LANES;

    #[inline(always)]
    fn splat(isa: V::Isa, word: W) -> Self {
        Self(V::splat(isa, word), PhantomData)
    }
    #[inline(always)]
    fn read(isa: V::Isa, bytes: &[u8]) -> Self {
        Self(V::load(isa, |piece| &bytes[16 * piece..]), PhantomData)
    }
    #[inline(always)]
    fn write(self, bytes: &mut [u8]) {
        self.0.store(bytes, 16);
    }
    #[inline(always)]
    fn load<'a>(isa: V::Isa, lane: impl Fn(usize) -> &'a [u8]) -> [Self; 4] {
        let [a, b, c, d] = Transposed::<V, W>::load(isa, lane).0;
        [Self(a, PhantomData), Self(b, PhantomData), Self(c, PhantomData), Self(d, PhantomData)]
    }
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.add::<W>(other.0), PhantomData)
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(self.0.xor(other.0), PhantomData)
    }
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(self.0.and(other.0), PhantomData)
    }
    #[inline(always)]
    fn rotate_right(self, bits: u32) -> Self {
        Self(self.0.rotate_right::<W>(bits), PhantomData)
    }
    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        Self(self.0.shift_right::<W>(bits), PhantomData)
    }
    #[inline(always)]
    fn swap_bytes(self) -> Self {
        let places = match W::BYTES {
            4 => &[3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12],
            _ => &[7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8],
        };
        Self(self.0.shuffle_bytes(places), PhantomData)
    }
    #[inline(always)]
    fn opaque(self) -> Self {
        Self(self.0.opaque(), PhantomData)
    }
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn sha2_round(isa: V::Isa, state: Sha2State<W>) -> Option<Sha2State<W>> {
        V::sha2_round(isa, state)
    }
}
