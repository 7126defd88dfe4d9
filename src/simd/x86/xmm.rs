//! The 128-bit register.

use std::arch::asm;
use std::arch::x86_64::*;

use super::common::{common_operations, rotation};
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
        asm!("/* {} */", inout(reg) address, options(pure, nomem, nostack, preserves_flags));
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

    common_operations! {
        class: xmm_reg, __m128i, "sse2";
        splat: _mm_set1_epi32, _mm_set1_epi64x;
        add: _mm_add_epi32, _mm_add_epi64;
        xor: _mm_xor_si128;
        zip: _mm_unpacklo_epi32, _mm_unpackhi_epi32, _mm_unpacklo_epi64, _mm_unpackhi_epi64;
    }
    rotation! {
        rotate: _mm_rorv_epi32, _mm_rorv_epi64;
        shuffle: _mm_shuffle_epi32, _mm_shuffle_epi8;
        shift: _mm_or_si128, _mm_srl_epi32, _mm_sll_epi32, _mm_srl_epi64, _mm_sll_epi64;
    }

    #[inline(always)]
    fn load<'a>(isa: I, piece: impl Fn(usize) -> &'a [u8]) -> Self {
        Self(load_piece(piece(0)), isa)
    }
    #[inline(always)]
    fn store(self, out: &mut [u8], _: usize) {
        store_piece(self.0, out);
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
