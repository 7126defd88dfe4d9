//! [`super::Rows::mix`] in assembly, for the transposed rows of AVX2 and AVX-512.
//!
//! The compiler runs the four columns one after another; here they go in step. With AVX2 the state
//! fills all sixteen registers, and the compiler spills the words that are needed next; here one
//! word waits in memory while its register serves the rotations.

use std::arch::asm;
use std::arch::x86_64::__m256i;
use std::mem::MaybeUninit;

use super::Word;
use super::avx2::{HasAvx2, Ymm};
use super::avx512::Zmm;
use super::register::rotation_shuffle;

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
            a0 = inout(ymm_reg) a0.0, a1 = inout(ymm_reg) a1.0, a2 = inout(ymm_reg) a2.0, a3 = inout(ymm_reg) a3.0,
            b0 = inout(ymm_reg) b0.0, b1 = inout(ymm_reg) b1.0, b2 = inout(ymm_reg) b2.0, b3 = inout(ymm_reg) b3.0,
            c0 = inout(ymm_reg) c0.0, c1 = inout(ymm_reg) c1.0, c2 = inout(ymm_reg) c2.0, c3 = inout(ymm_reg) c3.0,
            d0 = inout(ymm_reg) d0.0, d1 = inout(ymm_reg) d1.0, d2 = inout(ymm_reg) d2.0, d3 = inout(ymm_reg) d3.0,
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
#[inline(always)]
pub fn mix_avx2<I: HasAvx2, W: Word>(
    rows: [[Ymm<I>; 4]; 4],
    d_bits: u32,
    b_bits: u32,
) -> Option<[[Ymm<I>; 4]; 4]> {
    #[target_feature(enable = "avx2")]
    #[inline]
    fn enabled<I, W: Word, const D_BITS: u32, const B_BITS: u32>(
        mut rows: [[Ymm<I>; 4]; 4],
    ) -> [[Ymm<I>; 4]; 4] {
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
    // SAFETY: the rows hold a proof of AVX2.
    unsafe {
        match (W::BYTES, d_bits, b_bits) {
            (4, 16, 12) => Some(enabled::<I, W, 16, 12>(rows)),
            (4, 8, 7) => Some(enabled::<I, W, 8, 7>(rows)),
            (8, 32, 24) => Some(enabled::<I, W, 32, 24>(rows)),
            (8, 16, 63) => Some(enabled::<I, W, 16, 63>(rows)),
            _ => None,
        }
    }
}

/// Returns `None` for all but the rotations of 32-bit rounds.
#[inline(always)]
pub fn mix_avx512<W: Word>(rows: [[Zmm; 4]; 4], d_bits: u32, b_bits: u32) -> Option<[[Zmm; 4]; 4]> {
    #[target_feature(enable = "avx512f")]
    #[inline]
    fn enabled<const D_BITS: u32, const B_BITS: u32>(mut rows: [[Zmm; 4]; 4]) -> [[Zmm; 4]; 4] {
        let [[a0, a1, a2, a3], [b0, b1, b2, b3], [c0, c1, c2, c3], [d0, d1, d2, d3]] = &mut rows;
        // SAFETY: the assembly touches only its operands. Without `pure` and `nomem` it keeps its
        // place among the caller's loads and stores, which the compiler would heap together.
        unsafe {
            asm!(
                in_step!("vpaddd {a" "}, {a" "}, {b" "}"),
                in_step!("vpxord {d" "}, {d" "}, {a" "}"),
                in_step!("vprord {d" "}, {d" "}, {d_bits}"),
                in_step!("vpaddd {c" "}, {c" "}, {d" "}"),
                in_step!("vpxord {b" "}, {b" "}, {c" "}"),
                in_step!("vprord {b" "}, {b" "}, {b_bits}"),
                a0 = inout(zmm_reg) a0.0, a1 = inout(zmm_reg) a1.0, a2 = inout(zmm_reg) a2.0, a3 = inout(zmm_reg) a3.0,
                b0 = inout(zmm_reg) b0.0, b1 = inout(zmm_reg) b1.0, b2 = inout(zmm_reg) b2.0, b3 = inout(zmm_reg) b3.0,
                c0 = inout(zmm_reg) c0.0, c1 = inout(zmm_reg) c1.0, c2 = inout(zmm_reg) c2.0, c3 = inout(zmm_reg) c3.0,
                d0 = inout(zmm_reg) d0.0, d1 = inout(zmm_reg) d1.0, d2 = inout(zmm_reg) d2.0, d3 = inout(zmm_reg) d3.0,
                d_bits = const D_BITS, b_bits = const B_BITS,
                options(nostack, preserves_flags),
            );
        }
        rows
    }
    // SAFETY: the rows hold a proof of AVX-512.
    unsafe {
        match (W::BYTES, d_bits, b_bits) {
            (4, 16, 12) => Some(enabled::<16, 12>(rows)),
            (4, 8, 7) => Some(enabled::<8, 7>(rows)),
            _ => None,
        }
    }
}
