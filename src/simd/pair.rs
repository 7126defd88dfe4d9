//! Two groups of lanes, interleaved.
//!
//! One group is four chains of operations that each wait for the last. Where a core has four vector
//! units and an operation takes two cycles, that leaves nearly half of it idle, and a second group fills
//! the gaps. Two groups leave no register to spare, so on other cores they lose.

use super::register::{Register, each_register};
use super::rows::Word;

/// Two registers as one of twice the width.
#[derive(Clone, Copy)]
pub struct Pair<V>(V, V);

impl<V: Register> Register for Pair<V> {
    type Isa = V::Isa;
    const PIECES: usize = 2 * V::PIECES;

    #[inline(always)]
    fn splat<W: Word>(isa: V::Isa, word: W) -> Self {
        Self(V::splat(isa, word), V::splat(isa, word))
    }
    #[inline(always)]
    fn load<'a>(isa: V::Isa, piece: impl Fn(usize) -> &'a [u8]) -> Self {
        Self(
            V::load(
                isa,
                #[inline(always)]
                |index| &piece(index)[..16],
            ),
            V::load(
                isa,
                #[inline(always)]
                |index| &piece(V::PIECES + index)[..16],
            ),
        )
    }
    #[inline(always)]
    fn store(self, out: &mut [u8], stride: usize) {
        self.0.store(out, stride);
        self.1.store(&mut out[V::PIECES * stride..], stride);
    }
    #[inline(always)]
    fn store_side_by_side<const N: usize>(pairs: [Self; N], out: &mut [u8], stride: usize) {
        V::store_side_by_side(pairs.map(|pair| pair.0), out, stride);
        V::store_side_by_side(pairs.map(|pair| pair.1), &mut out[V::PIECES * stride..], stride);
    }
    #[inline(always)]
    fn add<W: Word>(self, other: Self) -> Self {
        Self(self.0.add::<W>(other.0), self.1.add::<W>(other.1))
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(self.0.xor(other.0), self.1.xor(other.1))
    }
    #[inline(always)]
    fn rotate_right<W: Word>(self, bits: u32) -> Self {
        Self(self.0.rotate_right::<W>(bits), self.1.rotate_right::<W>(bits))
    }
    #[inline(always)]
    fn mix<W: Word>(rows: [[Self; 4]; 4], d_bits: u32, b_bits: u32) -> Option<[[Self; 4]; 4]> {
        let first = V::mix::<W>(each_register!(x in rows => x.0), d_bits, b_bits)?;
        let second = V::mix::<W>(each_register!(x in rows => x.1), d_bits, b_bits)?;
        let places = [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11], [12, 13, 14, 15]];
        Some(each_register!(at in places => Self(first[at / 4][at % 4], second[at / 4][at % 4])))
    }
    #[inline(always)]
    fn zip<W: Word>(self, other: Self) -> [Self; 2] {
        let ([first_low, first_high], [second_low, second_high]) =
            (self.0.zip::<W>(other.0), self.1.zip::<W>(other.1));
        [Self(first_low, second_low), Self(first_high, second_high)]
    }
    #[inline(always)]
    fn opaque(self) -> Self {
        Self(self.0.opaque(), self.1.opaque())
    }
}
