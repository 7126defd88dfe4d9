//! The 256-bit register.

use std::arch::asm;
use std::arch::x86_64::*;

use super::assembly::{each_register, mix_avx2};
use super::whole_row::RowRegister;
use super::xmm::{HasSse41, hidden, load_piece, store_piece};
use crate::simd::register::{Register, rotation_shuffle};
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

    #[inline(always)]
    fn splat<W: Word>(isa: I, word: W) -> Self {
        // SAFETY: `isa` proves the instructions.
        unsafe {
            match W::BYTES {
                4 => Self(_mm256_set1_epi32(word.widen() as i32), isa),
                _ => Self(_mm256_set1_epi64x(word.widen() as i64), isa),
            }
        }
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
    fn add<W: Word>(self, other: Self) -> Self {
        // SAFETY: `self.1` proves the instructions.
        unsafe {
            match W::BYTES {
                4 => Self(_mm256_add_epi32(self.0, other.0), self.1),
                _ => Self(_mm256_add_epi64(self.0, other.0), self.1),
            }
        }
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: `self.1` proves the instructions.
        unsafe { Self(_mm256_xor_si256(self.0, other.0), self.1) }
    }
    #[inline(always)]
    fn rotate_right<W: Word>(self, bits: u32) -> Self {
        let Self(x, isa) = self;
        // SAFETY: `isa` proves the instructions, the native rotations where `ROTATES`.
        let rotated = unsafe {
            let right = _mm_cvtsi32_si128(bits as i32);
            let left = _mm_cvtsi32_si128(8 * W::BYTES as i32 - bits as i32);
            match (W::BYTES, bits) {
                (4, _) if I::ROTATES => _mm256_rorv_epi32(x, _mm256_set1_epi32(bits as i32)),
                (_, _) if I::ROTATES => _mm256_rorv_epi64(x, _mm256_set1_epi64x(bits.into())),
                (_, 32) => _mm256_shuffle_epi32::<0b10_11_00_01>(x),
                // Seeing the mask, the optimiser would make two shuffles of one.
                (_, 8 | 16 | 24) => _mm256_shuffle_epi8(
                    x,
                    Self::load(isa, |p| &hidden(rotation_shuffle::<W>(bits))[16 * p..]).0,
                ),
                (4, _) => _mm256_or_si256(_mm256_srl_epi32(x, right), _mm256_sll_epi32(x, left)),
                (_, _) => _mm256_or_si256(_mm256_srl_epi64(x, right), _mm256_sll_epi64(x, left)),
            }
        };
        Self(rotated, isa)
    }
    #[inline(always)]
    fn zip<W: Word>(self, other: Self) -> [Self; 2] {
        let (Self(a, isa), b) = (self, other.0);
        // SAFETY: `isa` proves the instructions.
        let (low, high) = unsafe {
            match W::BYTES {
                4 => (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)),
                _ => (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)),
            }
        };
        [Self(low, isa), Self(high, isa)]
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
    #[inline(always)]
    fn opaque(self) -> Self {
        // The register class may only be named where the feature is enabled.
        #[target_feature(enable = "avx2")]
        #[inline]
        fn opaque(mut x: __m256i) -> __m256i {
            // SAFETY: the assembly is only a comment.
            unsafe { asm!("/* {} */", inout(ymm_reg) x, options(pure, nomem, nostack, preserves_flags)) };
            x
        }
        // SAFETY: `self.1` proves the instructions.
        unsafe { Self(opaque(self.0), self.1) }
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
