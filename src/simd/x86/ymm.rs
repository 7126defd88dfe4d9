//! The 256-bit register.

use std::arch::asm;
use std::arch::x86_64::*;

use super::assembly::mix_avx2;
use super::common::{common_operations, rotation};
use super::whole_row::RowRegister;
use super::xmm::{HasSse41, hidden, load_piece, store_piece};
use crate::simd::register::{Register, each_register, rotation_shuffle};
use crate::simd::rows::Word;

/// An instruction set that includes AVX2.
///
/// # Safety
/// A value must prove AVX2.
pub unsafe trait HasAvx2: HasSse41 {}

#[derive(Clone, Copy)]
pub struct Ymm<I>(pub __m256i, pub I);

impl<I: HasAvx2> Register for Ymm<I> {
    type Isa = I;
    const PIECES: usize = 2;

    common_operations! {
        class: ymm_reg, __m256i, "avx2";
        splat: _mm256_set1_epi32, _mm256_set1_epi64x;
        add: _mm256_add_epi32, _mm256_add_epi64;
        xor: _mm256_xor_si256;
        zip: _mm256_unpacklo_epi32, _mm256_unpackhi_epi32, _mm256_unpacklo_epi64, _mm256_unpackhi_epi64;
    }
    rotation! {
        rotate: _mm256_rorv_epi32, _mm256_rorv_epi64;
        shuffle: _mm256_shuffle_epi32, _mm256_shuffle_epi8;
        shift: _mm256_or_si256, _mm256_srl_epi32, _mm256_sll_epi32, _mm256_srl_epi64, _mm256_sll_epi64;
    }

    #[inline(always)]
    fn load<'a>(isa: I, piece: impl Fn(usize) -> &'a [u8]) -> Self {
        // SAFETY: `isa` proves the instructions.
        unsafe { Self(_mm256_setr_m128i(load_piece(piece(0)), load_piece(piece(1))), isa) }
    }
    #[inline(always)]
    fn store(self, out: &mut [u8], stride: usize) {
        // SAFETY: `self.1` proves the instructions.
        unsafe {
            store_piece(_mm256_castsi256_si128(self.0), out);
            store_piece(_mm256_extracti128_si256::<1>(self.0), &mut out[stride..]);
        }
    }
    #[inline(always)]
    fn mix<W: Word>(rows: [[Self; 4]; 4], d_bits: u32, b_bits: u32) -> Option<[[Self; 4]; 4]> {
        // AVX-512 has registers to spare, and needs no help.
        if I::ROTATES {
            return None;
        }
        // SAFETY: the rows hold a proof of AVX2.
        let mixed = unsafe { mix_avx2::<W>(each_register!(x in rows => x.0), d_bits, b_bits)? };
        Some(each_register!(x in mixed => Self(x, rows[0][0].1)))
    }
}

impl<I: HasAvx2> RowRegister for Ymm<I> {
    type Word = u64;

    #[inline(always)]
    fn from_words(isa: I, [a, b, c, d]: [u64; 4]) -> Self {
        // SAFETY: `isa` proves the instructions.
        unsafe { Self(_mm256_setr_epi64x(a as i64, b as i64, c as i64, d as i64), isa) }
    }
    #[inline(always)]
    fn blend([a, b, c, d]: [Self; 4]) -> Self {
        // SAFETY: `a.1` proves the instructions.
        unsafe {
            let (low, high) = (_mm256_blend_epi32::<0x0c>(a.0, b.0), _mm256_blend_epi32::<0xc0>(c.0, d.0));
            Self(_mm256_blend_epi32::<0xf0>(Self(low, a.1).opaque().0, Self(high, a.1).opaque().0), a.1)
        }
    }
    #[inline(always)]
    fn shift(self, places: usize) -> Self {
        // SAFETY: `self.1` proves the instructions.
        let shifted = unsafe {
            match places {
                1 => _mm256_permute4x64_epi64::<0b00_11_10_01>(self.0),
                2 => swap_pieces(self.0),
                _ => _mm256_permute4x64_epi64::<0b10_01_00_11>(self.0),
            }
        };
        Self(shifted, self.1)
    }
}

/// On AMD's cores this takes half as long as the permutation that the compiler would choose.
#[target_feature(enable = "avx2")]
#[inline]
fn swap_pieces(x: __m256i) -> __m256i {
    let swapped;
    // SAFETY: one instruction on registers.
    unsafe {
        asm!(
            "vperm2i128 {0}, {1}, {1}, 1",
            lateout(ymm_reg) swapped, in(ymm_reg) x,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    swapped
}
