//! Each instruction set's words, for SHA-2 and MD5.

use std::arch::aarch64::*;

use super::neon::{HasNeon, Quad};
use crate::simd::register::Register;
use crate::simd::rows::Word;
use crate::simd::vector_words::{Bitwise, Vector};
use crate::simd::words::HasWords;

impl<I: HasNeon> HasWords for I {
    type Words<W: Word> = Vector<Quad<I>, W>;
}

impl<I: HasNeon> Bitwise for Quad<I> {
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: `self.1` proves the instruction.
        Self(unsafe { vandq_u32(self.0, other.0) }, self.1)
    }
    #[inline(always)]
    fn shift_right<W: Word>(self, bits: u32) -> Self {
        let left = -(bits as i32);
        // SAFETY: `self.1` proves the instructions.
        unsafe {
            match W::BYTES {
                4 => Self(vshlq_u32(self.0, vdupq_n_s32(left)), self.1),
                _ => Self::from_doubles(self.1, vshlq_u64(self.doubles(), vdupq_n_s64(left.into()))),
            }
        }
    }
    #[inline(always)]
    fn shuffle_bytes(self, places: &[u8; 16]) -> Self {
        let places = Self::load(self.1, |_| places).0;
        // SAFETY: `self.1` proves the instruction.
        let shuffled = unsafe {
            vreinterpretq_u32_u8(vqtbl1q_u8(vreinterpretq_u8_u32(self.0), vreinterpretq_u8_u32(places)))
        };
        Self(shuffled, self.1)
    }
}
