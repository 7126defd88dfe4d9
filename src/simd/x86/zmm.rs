//! The 512-bit register.

use std::arch::x86_64::*;

use super::assembly::mix_avx512;
use super::common::common_operations;
use super::xmm::{load_piece, store_piece};
use super::ymm::HasAvx2;
use crate::simd::register::{Register, each_register};
use crate::simd::rows::Word;

/// An instruction set that includes AVX-512: thirty-two registers, and rotations at every width.
///
/// # Safety
/// A value must prove AVX-512F and VL.
pub unsafe trait HasAvx512: HasAvx2 {}

#[derive(Clone, Copy)]
pub struct Zmm<I>(pub __m512i, pub I);

impl<I: HasAvx512> Register for Zmm<I> {
    type Isa = I;
    const PIECES: usize = 4;

    common_operations! {
        class: zmm_reg, __m512i, "avx512f";
        splat: _mm512_set1_epi32, _mm512_set1_epi64;
        add: _mm512_add_epi32, _mm512_add_epi64;
        xor: _mm512_xor_si512;
        zip: _mm512_unpacklo_epi32, _mm512_unpackhi_epi32, _mm512_unpacklo_epi64, _mm512_unpackhi_epi64;
    }

    #[inline(always)]
    fn load<'a>(isa: I, piece: impl Fn(usize) -> &'a [u8]) -> Self {
        // SAFETY: `isa` proves the instructions.
        unsafe {
            let x = _mm512_castsi128_si512(load_piece(piece(0)));
            let x = _mm512_inserti32x4::<1>(x, load_piece(piece(1)));
            let x = _mm512_inserti32x4::<2>(x, load_piece(piece(2)));
            Self(_mm512_inserti32x4::<3>(x, load_piece(piece(3))), isa)
        }
    }
    #[inline(always)]
    fn load_whole(isa: I, pieces: &[[u8; 16]; 4]) -> Option<Self> {
        // SAFETY: `isa` proves the instruction, and the pieces are 64 bytes.
        Some(Self(unsafe { _mm512_loadu_si512(pieces.as_ptr().cast()) }, isa))
    }
    #[inline(always)]
    fn store(self, out: &mut [u8], stride: usize) {
        // SAFETY: `self.1` proves the instructions.
        unsafe {
            store_piece(_mm512_castsi512_si128(self.0), out);
            store_piece(_mm512_extracti32x4_epi32::<1>(self.0), &mut out[stride..]);
            store_piece(_mm512_extracti32x4_epi32::<2>(self.0), &mut out[2 * stride..]);
            store_piece(_mm512_extracti32x4_epi32::<3>(self.0), &mut out[3 * stride..]);
        }
    }
    #[inline(always)]
    fn store_side_by_side<const N: usize>(registers: [Self; N], out: &mut [u8], stride: usize) {
        let [Self(a, _), Self(b, _), Self(c, _), Self(d, _)] = registers[..] else {
            for (index, register) in registers.into_iter().enumerate() {
                register.store(&mut out[16 * index..], stride);
            }
            return;
        };
        // SAFETY: the registers hold a proof of the instructions, and each slice has the 64 bytes.
        unsafe {
            let (ab_low, ab_high) = (_mm512_shuffle_i32x4::<0x44>(a, b), _mm512_shuffle_i32x4::<0xee>(a, b));
            let (cd_low, cd_high) = (_mm512_shuffle_i32x4::<0x44>(c, d), _mm512_shuffle_i32x4::<0xee>(c, d));
            let pieces = [
                _mm512_shuffle_i32x4::<0x88>(ab_low, cd_low),
                _mm512_shuffle_i32x4::<0xdd>(ab_low, cd_low),
                _mm512_shuffle_i32x4::<0x88>(ab_high, cd_high),
                _mm512_shuffle_i32x4::<0xdd>(ab_high, cd_high),
            ];
            for (piece, four) in pieces.into_iter().enumerate() {
                _mm512_storeu_si512(out[piece * stride..][..64].as_mut_ptr().cast(), four);
            }
        }
    }
    #[inline(always)]
    fn rotate_right<W: Word>(self, bits: u32) -> Self {
        // SAFETY: `self.1` proves the instructions.
        unsafe {
            match W::BYTES {
                4 => Self(_mm512_rorv_epi32(self.0, _mm512_set1_epi32(bits as i32)), self.1),
                _ => Self(_mm512_rorv_epi64(self.0, _mm512_set1_epi64(bits.into())), self.1),
            }
        }
    }
    #[inline(always)]
    fn mix<W: Word>(rows: [[Self; 4]; 4], d_bits: u32, b_bits: u32) -> Option<[[Self; 4]; 4]> {
        // SAFETY: the rows hold a proof of AVX-512.
        let mixed = unsafe { mix_avx512::<W>(each_register!(x in rows => x.0), d_bits, b_bits)? };
        Some(each_register!(x in mixed => Self(x, rows[0][0].1)))
    }
}
