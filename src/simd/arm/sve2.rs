//! SVE2, for one instruction: `xar` does an xor and a rotation at once.
//!
//! A NEON register is the low 128 bits of an SVE one. Everything else stays NEON, and what `xar`
//! does to the bits above is never looked at, so this is right at every vector length.

use std::arch::aarch64::uint32x4_t;
use std::arch::asm;

use super::neon::{HasNeon, Quad};
use crate::simd::portable::Scalar;
use crate::simd::register::{Transposed, declare_set};
use crate::simd::rows::{Isa, Rows, Task, Word};

declare_set!(Sve2 needs "sve2" by is_aarch64_feature_detected {
    type Single32 = Scalar<u32, Self>;
    type Single64 = Scalar<u64, Self>;
    type Narrowest<W: Word> = Self::Narrow<W>;
    type Narrow<W: Word> = Self::Wide<W>;
    type Wide<W: Word> = Transposed<Quad<Self>, W>;
    type Twice<W: Word> = Self::Wide<W>;
});

// SAFETY: SVE2 includes NEON.
unsafe impl HasNeon for Sve2 {
    #[inline(always)]
    fn xor_rotate<W: Word>(self, x: uint32x4_t, y: uint32x4_t, bits: u32) -> Option<uint32x4_t> {
        // SAFETY: `self` proves the instruction.
        unsafe {
            match (W::BYTES, bits) {
                (4, 7) => Some(xar::<W, 7>(x, y)),
                (4, 8) => Some(xar::<W, 8>(x, y)),
                (4, 12) => Some(xar::<W, 12>(x, y)),
                (_, 16) => Some(xar::<W, 16>(x, y)),
                (8, 24) => Some(xar::<W, 24>(x, y)),
                (8, 32) => Some(xar::<W, 32>(x, y)),
                (8, 63) => Some(xar::<W, 63>(x, y)),
                _ => None,
            }
        }
    }
}

#[target_feature(enable = "sve2")]
#[inline]
fn xar<W: Word, const BITS: u32>(mut x: uint32x4_t, y: uint32x4_t) -> uint32x4_t {
    // SAFETY: one instruction on registers.
    unsafe {
        // Rust can only call a register `v5`, so the assembler is told that `zv5` means `z5`.
        asm!(
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
            "zv\\n .req z\\n",
            ".endr",
            ".if {bytes} == 4",
            "xar z{x:v}.s, z{x:v}.s, z{y:v}.s, {bits}",
            ".else",
            "xar z{x:v}.d, z{x:v}.d, z{y:v}.d, {bits}",
            ".endif",
            x = inout(vreg) x, y = in(vreg) y, bytes = const W::BYTES, bits = const BITS,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    x
}
