//! The 128-bit register.

use std::arch::asm;
use std::arch::x86_64::*;

use super::whole_row::RowRegister;
use crate::simd::register::{Register, rotation_shuffle};
use crate::simd::rows::{Isa, Word};

/// An instruction set that includes SSE4.1.
///
/// # Safety
/// A value must prove SSE4.1, and also AVX-512F and VL if `ROTATES`.
pub unsafe trait HasSse41: Isa {
    const ROTATES: bool = false;
}

/// The same reference, with its contents hidden from the optimiser.
#[inline(always)]
pub fn hidden<T>(value: &'static T) -> &'static T {
    let mut address = std::ptr::from_ref(value).addr();
    // SAFETY: the assembly is only a comment, so the address is still that of `value`.
    unsafe {
        std::arch::asm!("/* {} */", inout(reg) address, options(pure, nomem, nostack, preserves_flags));
        &*std::ptr::from_ref(value).with_addr(address)
    }
}

#[derive(Clone, Copy)]
pub struct Xmm<I>(pub __m128i, pub I);

#[inline(always)]
pub fn load_piece(bytes: &[u8]) -> __m128i {
    // SAFETY: SSE2 is part of x86-64, and the slice has the 16 bytes.
    unsafe { _mm_loadu_si128(bytes[..16].as_ptr().cast()) }
}

#[inline(always)]
pub fn store_piece(piece: __m128i, bytes: &mut [u8]) {
    // SAFETY: SSE2 is part of x86-64, and the slice has the 16 bytes.
    unsafe { _mm_storeu_si128(bytes[..16].as_mut_ptr().cast(), piece) }
}

impl<I: HasSse41> Register for Xmm<I> {
    type Isa = I;
    const PIECES: usize = 1;

    #[inline(always)]
    fn splat<W: Word>(isa: I, word: W) -> Self {
        // SAFETY: `isa` proves the instructions.
        unsafe {
            match W::BYTES {
                4 => Self(_mm_set1_epi32(word.widen() as i32), isa),
                _ => Self(_mm_set1_epi64x(word.widen() as i64), isa),
            }
        }
    }
    #[inline(always)]
    fn load<'a>(isa: I, piece: impl Fn(usize) -> &'a [u8]) -> Self {
        Self(load_piece(piece(0)), isa)
    }
    #[inline(always)]
    fn store(self, out: &mut [u8], _: usize) {
        store_piece(self.0, out);
    }
    #[inline(always)]
    fn add<W: Word>(self, other: Self) -> Self {
        // SAFETY: `self.1` proves the instructions.
        unsafe {
            match W::BYTES {
                4 => Self(_mm_add_epi32(self.0, other.0), self.1),
                _ => Self(_mm_add_epi64(self.0, other.0), self.1),
            }
        }
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: `self.1` proves the instructions.
        unsafe { Self(_mm_xor_si128(self.0, other.0), self.1) }
    }
    #[inline(always)]
    fn rotate_right<W: Word>(self, bits: u32) -> Self {
        let Self(x, isa) = self;
        // SAFETY: `isa` proves the instructions, the native rotations where `ROTATES`.
        let rotated = unsafe {
            let right = _mm_cvtsi32_si128(bits as i32);
            let left = _mm_cvtsi32_si128(8 * W::BYTES as i32 - bits as i32);
            match (W::BYTES, bits) {
                (4, _) if I::ROTATES => _mm_rorv_epi32(x, _mm_set1_epi32(bits as i32)),
                (_, _) if I::ROTATES => _mm_rorv_epi64(x, _mm_set1_epi64x(bits.into())),
                (_, 32) => _mm_shuffle_epi32::<0b10_11_00_01>(x),
                // Seeing the mask, the optimiser would make two shuffles of one.
                (_, 8 | 16 | 24) => {
                    _mm_shuffle_epi8(x, Self::load(isa, |p| &hidden(rotation_shuffle::<W>(bits))[16 * p..]).0)
                }
                (4, _) => _mm_or_si128(_mm_srl_epi32(x, right), _mm_sll_epi32(x, left)),
                (_, _) => _mm_or_si128(_mm_srl_epi64(x, right), _mm_sll_epi64(x, left)),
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
                4 => (_mm_unpacklo_epi32(a, b), _mm_unpackhi_epi32(a, b)),
                _ => (_mm_unpacklo_epi64(a, b), _mm_unpackhi_epi64(a, b)),
            }
        };
        [Self(low, isa), Self(high, isa)]
    }

    #[inline(always)]
    fn opaque(mut self) -> Self {
        // SAFETY: the assembly is only a comment.
        unsafe { asm!("/* {} */", inout(xmm_reg) self.0, options(pure, nomem, nostack, preserves_flags)) };
        self
    }
}

impl<I: HasSse41> RowRegister for Xmm<I> {
    type Word = u32;

    #[inline(always)]
    fn from_words(isa: I, [a, b, c, d]: [u32; 4]) -> Self {
        // SAFETY: `isa` proves the instructions.
        unsafe { Self(_mm_setr_epi32(a as i32, b as i32, c as i32, d as i32), isa) }
    }
    #[inline(always)]
    fn blend([a, b, c, d]: [Self; 4]) -> Self {
        // SAFETY: `a.1` proves the instructions.
        unsafe {
            let (low, high) = (_mm_blend_epi16::<0x0c>(a.0, b.0), _mm_blend_epi16::<0xc0>(c.0, d.0));
            Self(_mm_blend_epi16::<0xf0>(Self(low, a.1).opaque().0, Self(high, a.1).opaque().0), a.1)
        }
    }
    #[inline(always)]
    fn shift(self, places: usize) -> Self {
        // SAFETY: `self.1` proves the instructions.
        let shifted = unsafe {
            match places {
                1 => _mm_shuffle_epi32::<0b00_11_10_01>(self.0),
                2 => _mm_shuffle_epi32::<0b01_00_11_10>(self.0),
                _ => _mm_shuffle_epi32::<0b10_01_00_11>(self.0),
            }
        };
        Self(shifted, self.1)
    }
}
