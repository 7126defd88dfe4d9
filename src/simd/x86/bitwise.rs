//! Each instruction set's words, for SHA-2 and MD5.

use std::arch::x86_64::*;

use super::sets::{Avx2, Avx512, Sse41};
use super::sha2_round::sha2_round;
use super::xmm::Xmm;
use super::ymm::Ymm;
use super::zmm::Zmm;
use crate::simd::register::Register;
use crate::simd::rows::Word;
use crate::simd::vector_words::{Bitwise, Vector};
use crate::simd::words::{HasWords, Sha2State};

macro_rules! words {
    ($isa:ident in $register:ident, has_bmi = $has_bmi:literal: $and:ident, $right32:ident, $right64:ident, $shuffle:ident) => {
        impl HasWords for $isa {
            type Words<W: Word> = Vector<$register<Self>, W>;
        }

        impl Bitwise for $register<$isa> {
            #[inline(always)]
            fn and(self, Self(b, isa): Self) -> Self {
                // SAFETY: `isa` proves the instruction.
                Self(unsafe { $and(self.0, b) }, isa)
            }
            #[inline(always)]
            fn shift_right<W: Word>(self, bits: u32) -> Self {
                // SAFETY: `self.1` proves the instructions.
                unsafe {
                    let count = _mm_cvtsi32_si128(bits as i32);
                    Self(
                        if W::BYTES == 4 { $right32(self.0, count) } else { $right64(self.0, count) },
                        self.1,
                    )
                }
            }
            #[inline(always)]
            fn shuffle_bytes(self, places: &[u8; 16]) -> Self {
                // SAFETY: `self.1` proves the instruction.
                Self(unsafe { $shuffle(self.0, Self::load(self.1, |_| places).0) }, self.1)
            }
            #[inline(always)]
            fn sha2_round<W: Word>(_: $isa, state: Sha2State<W>) -> Option<Sha2State<W>> {
                // SAFETY: the sets that have BMI are made only once that is detected.
                if $has_bmi { Some(unsafe { sha2_round(state) }) } else { None }
            }
        }
    };
}

words!(Sse41 in Xmm, has_bmi = false: _mm_and_si128, _mm_srl_epi32, _mm_srl_epi64, _mm_shuffle_epi8);
words!(Avx2 in Ymm, has_bmi = true: _mm256_and_si256, _mm256_srl_epi32, _mm256_srl_epi64, _mm256_shuffle_epi8);
words!(Avx512 in Zmm, has_bmi = true: _mm512_and_si512, _mm512_srl_epi32, _mm512_srl_epi64, _mm512_shuffle_epi8);
