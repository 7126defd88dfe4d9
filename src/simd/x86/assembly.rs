//! [`crate::simd::Rows::mix`] in assembly, for the transposed rows of AVX2 and AVX-512.
//!
//! The compiler runs the four columns one after another; here they go in step. With AVX2 the state
//! fills all sixteen registers, and the compiler spills the words that are needed next; here one
//! word waits in memory while its register serves the rotations.
//!
//! In `llvm-mca`'s model the AVX2 loop has 0.75 of the `blake3` crate's speed on Skylake, where it has not been timed.
//! The model says the same of Zen 3, where it was timed, and is ahead.

use std::arch::asm;
use std::arch::x86_64::{__m256i, __m512i};
use std::mem::MaybeUninit;

use crate::simd::register::rotation_shuffle;
use crate::simd::rows::Word;

/// One instruction for each of the four columns, whose number stands between the pieces.
macro_rules! in_step {
    ($first:literal $($piece:literal)*) => {
        concat!($first, $("0", $piece,)* "\n", $first, $("1", $piece,)* "\n", $first, $("2", $piece,)* "\n", $first, $("3", $piece,)* "\n")
    };
}

macro_rules! mix {
    ($rows:ident, $d_shuffle:expr, $add:literal, $rotate_b:expr, $($operands:tt)*) => {{
        let [[a0, a1, a2, a3], [b0, b1, b2, b3], [c0, c1, c2, c3], [d0, d1, d2, d3]] = &mut $rows;
        asm!(
            concat!($add, " {a0}, {a0}, {b0}\n", $add, " {a1}, {a1}, {b1}\n", $add, " {a2}, {a2}, {b2}\n", $add, " {a3}, {a3}, {b3}"),
            in_step!("vpxor {d" "}, {d" "}, {a" "}"),
            in_step!("vpshufb {d" "}, {d" "}, [{d_shuffle}]"),
            concat!($add, " {c0}, {c0}, {d0}\n", $add, " {c1}, {c1}, {d1}\n", $add, " {c2}, {c2}, {d2}\n", $add, " {c3}, {c3}, {d3}"),
            in_step!("vpxor {b" "}, {b" "}, {c" "}"),
            $rotate_b,
            a0 = inout(ymm_reg) *a0, a1 = inout(ymm_reg) *a1, a2 = inout(ymm_reg) *a2, a3 = inout(ymm_reg) *a3,
            b0 = inout(ymm_reg) *b0, b1 = inout(ymm_reg) *b1, b2 = inout(ymm_reg) *b2, b3 = inout(ymm_reg) *b3,
            c0 = inout(ymm_reg) *c0, c1 = inout(ymm_reg) *c1, c2 = inout(ymm_reg) *c2, c3 = inout(ymm_reg) *c3,
            d0 = inout(ymm_reg) *d0, d1 = inout(ymm_reg) *d1, d2 = inout(ymm_reg) *d2, d3 = inout(ymm_reg) *d3,
            d_shuffle = in(reg) $d_shuffle,
            $($operands)*
            options(nostack, preserves_flags),
        )
    }};
}

/// The same, with the register of `c3` free for other use.
macro_rules! borrowing_c3 {
    ($($instructions:tt)*) => {
        concat!("vmovdqa [{spare}], {c3}\n", in_step!($($instructions)*), "vmovdqa {c3}, [{spare}]")
    };
}

/// Returns `None` for rotations that no BLAKE2 or BLAKE3 round has.
///
/// # Safety
/// The CPU must have AVX2.
#[inline(always)]
pub unsafe fn mix_avx2<W: Word>(
    rows: [[__m256i; 4]; 4],
    d_bits: u32,
    b_bits: u32,
) -> Option<[[__m256i; 4]; 4]> {
    #[target_feature(enable = "avx2")]
    #[inline]
    fn enabled<W: Word, const D_BITS: u32, const B_BITS: u32>(
        mut rows: [[__m256i; 4]; 4],
    ) -> [[__m256i; 4]; 4] {
        let mut spare = MaybeUninit::<__m256i>::uninit();
        let d_shuffle = rotation_shuffle::<W>(D_BITS);
        // SAFETY: the assembly touches only its operands, the shuffles, and `spare`, which is aligned.
        unsafe {
            if const { B_BITS == 24 } {
                mix!(
                    rows, d_shuffle, "vpaddq",
                    in_step!("vpshufb {b" "}, {b" "}, [{b_shuffle}]"),
                    b_shuffle = in(reg) rotation_shuffle::<W>(B_BITS),
                );
            } else if const { B_BITS == 63 } {
                mix!(
                    rows, d_shuffle, "vpaddq",
                    borrowing_c3!("vpsrlq {c3}, {b" "}, 63\n vpaddq {b" "}, {b" "}, {b" "}\n vpor {b" "}, {b" "}, {c3}"),
                    spare = in(reg) spare.as_mut_ptr(),
                );
            } else {
                mix!(
                    rows, d_shuffle, "vpaddd",
                    borrowing_c3!("vpsrld {c3}, {b" "}, {right}\n vpslld {b" "}, {b" "}, 32 - {right}\n vpor {b" "}, {b" "}, {c3}"),
                    spare = in(reg) spare.as_mut_ptr(), right = const B_BITS,
                );
            }
        }
        rows
    }
    // SAFETY: the caller vouches for AVX2.
    unsafe {
        match (W::BYTES, d_bits, b_bits) {
            (4, 16, 12) => Some(enabled::<W, 16, 12>(rows)),
            (4, 8, 7) => Some(enabled::<W, 8, 7>(rows)),
            (8, 32, 24) => Some(enabled::<W, 32, 24>(rows)),
            (8, 16, 63) => Some(enabled::<W, 16, 63>(rows)),
            _ => None,
        }
    }
}

/// Returns `None` for rotations that no BLAKE2 or BLAKE3 round has.
///
/// # Safety
/// The CPU must have AVX-512F.
#[inline(always)]
pub unsafe fn mix_avx512<W: Word>(
    rows: [[__m512i; 4]; 4],
    d_bits: u32,
    b_bits: u32,
) -> Option<[[__m512i; 4]; 4]> {
    #[target_feature(enable = "avx512f")]
    #[inline]
    fn enabled<W: Word, const D_BITS: u32, const B_BITS: u32>(
        mut rows: [[__m512i; 4]; 4],
    ) -> [[__m512i; 4]; 4] {
        let [[a0, a1, a2, a3], [b0, b1, b2, b3], [c0, c1, c2, c3], [d0, d1, d2, d3]] = &mut rows;
        macro_rules! mix {
            ($a_and_b:expr, $rotate_d:expr, $c_and_d:expr, $rotate_b:expr) => {
                asm!(
                    $a_and_b, in_step!("vpxord {d" "}, {d" "}, {a" "}"), $rotate_d,
                    $c_and_d, in_step!("vpxord {b" "}, {b" "}, {c" "}"), $rotate_b,
                    a0 = inout(zmm_reg) *a0, a1 = inout(zmm_reg) *a1, a2 = inout(zmm_reg) *a2, a3 = inout(zmm_reg) *a3,
                    b0 = inout(zmm_reg) *b0, b1 = inout(zmm_reg) *b1, b2 = inout(zmm_reg) *b2, b3 = inout(zmm_reg) *b3,
                    c0 = inout(zmm_reg) *c0, c1 = inout(zmm_reg) *c1, c2 = inout(zmm_reg) *c2, c3 = inout(zmm_reg) *c3,
                    d0 = inout(zmm_reg) *d0, d1 = inout(zmm_reg) *d1, d2 = inout(zmm_reg) *d2, d3 = inout(zmm_reg) *d3,
                    d_bits = const D_BITS, b_bits = const B_BITS,
                    options(nostack, preserves_flags),
                )
            };
        }
        // SAFETY: the assembly touches only its operands. Without `pure` and `nomem` it keeps its
        // place among the caller's loads and stores, which the compiler would heap together.
        unsafe {
            if W::BYTES == 4 {
                mix!(
                    in_step!("vpaddd {a" "}, {a" "}, {b" "}"),
                    in_step!("vprord {d" "}, {d" "}, {d_bits}"),
                    in_step!("vpaddd {c" "}, {c" "}, {d" "}"),
                    in_step!("vprord {b" "}, {b" "}, {b_bits}")
                );
            } else {
                mix!(
                    in_step!("vpaddq {a" "}, {a" "}, {b" "}"),
                    in_step!("vprorq {d" "}, {d" "}, {d_bits}"),
                    in_step!("vpaddq {c" "}, {c" "}, {d" "}"),
                    in_step!("vprorq {b" "}, {b" "}, {b_bits}")
                );
            }
        }
        rows
    }
    // SAFETY: the caller vouches for AVX-512.
    unsafe {
        match (W::BYTES, d_bits, b_bits) {
            (4, 16, 12) => Some(enabled::<W, 16, 12>(rows)),
            (4, 8, 7) => Some(enabled::<W, 8, 7>(rows)),
            (8, 32, 24) => Some(enabled::<W, 32, 24>(rows)),
            (8, 16, 63) => Some(enabled::<W, 16, 63>(rows)),
            _ => None,
        }
    }
}
