//! NEON on little-endian AArch64.

use std::arch::aarch64::*;
use std::arch::asm;

use crate::simd::pair::Pair;
use crate::simd::portable::Scalar;
use crate::simd::register::{Register, Transposed, declare_set, rotation_shuffle};
use crate::simd::rows::{Isa, Rows, Task, Word};

declare_set!(Neon needs "neon" by is_aarch64_feature_detected {
    // With 31 general registers the whole state fits, and their operations have half the latency.
    type Single32 = Scalar<u32, Self>;
    type Single64 = Scalar<u64, Self>;
    type Narrowest<W: Word> = Self::Narrow<W>;
    type Narrow<W: Word> = Self::Wide<W>;
    type Wide<W: Word> = Transposed<Quad<Self>, W>;
    type Twice<W: Word> = Transposed<Pair<Quad<Self>>, W>;
});

/// An instruction set that includes NEON.
///
/// # Safety
/// A value must prove NEON.
pub unsafe trait HasNeon: Isa {
    /// `(x ^ y) >>> bits`, if there is one instruction for it.
    #[inline(always)]
    fn xor_rotate<W: Word>(self, _x: uint32x4_t, _y: uint32x4_t, _bits: u32) -> Option<uint32x4_t> {
        None
    }
}

// SAFETY: see `detect`.
unsafe impl HasNeon for Neon {}

#[derive(Clone, Copy)]
pub struct Quad<I>(pub uint32x4_t, pub I);

impl<I: HasNeon> Quad<I> {
    #[inline(always)]
    pub fn doubles(self) -> uint64x2_t {
        // SAFETY: `self.1` proves the instructions.
        unsafe { vreinterpretq_u64_u32(self.0) }
    }
    #[inline(always)]
    pub fn from_doubles(isa: I, x: uint64x2_t) -> Self {
        // SAFETY: `isa` proves the instructions.
        unsafe { Self(vreinterpretq_u32_u64(x), isa) }
    }
}

impl<I: HasNeon> Register for Quad<I> {
    type Isa = I;
    const PIECES: usize = 1;

    #[inline(always)]
    fn splat<W: Word>(isa: I, word: W) -> Self {
        // SAFETY: `isa` proves the instructions.
        unsafe {
            match W::BYTES {
                4 => Self(vdupq_n_u32(word.into() as u32), isa),
                _ => Self::from_doubles(isa, vdupq_n_u64(word.into())),
            }
        }
    }
    #[inline(always)]
    fn load<'a>(isa: I, piece: impl Fn(usize) -> &'a [u8]) -> Self {
        // SAFETY: `isa` proves the instructions, and the slice has the 16 bytes.
        unsafe { Self(vreinterpretq_u32_u8(vld1q_u8(piece(0)[..16].as_ptr())), isa) }
    }
    #[inline(always)]
    fn store(self, out: &mut [u8], _: usize) {
        // SAFETY: `self.1` proves the instructions, and the slice has the 16 bytes.
        unsafe { vst1q_u8(out[..16].as_mut_ptr(), vreinterpretq_u8_u32(self.0)) }
    }
    #[inline(always)]
    fn add<W: Word>(self, other: Self) -> Self {
        // SAFETY: `self.1` proves the instructions.
        unsafe {
            match W::BYTES {
                4 => Self(vaddq_u32(self.0, other.0), self.1),
                _ => Self::from_doubles(self.1, vaddq_u64(self.doubles(), other.doubles())),
            }
        }
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: `self.1` proves the instructions.
        unsafe { Self(veorq_u32(self.0, other.0), self.1) }
    }
    #[inline(always)]
    fn rotate_right<W: Word>(self, bits: u32) -> Self {
        let (Self(x, isa), doubles) = (self, self.doubles());
        let (right, left) = (-(bits as i32), 8 * W::BYTES as i32 - bits as i32);
        // SAFETY: `isa` proves the instructions.
        unsafe {
            match (W::BYTES, bits) {
                (_, 32) => Self(vrev64q_u32(x), isa),
                (_, 8 | 16 | 24) => {
                    let shuffle = vld1q_u8(rotation_shuffle::<W>(bits).as_ptr());
                    Self(vreinterpretq_u32_u8(vqtbl1q_u8(vreinterpretq_u8_u32(x), shuffle)), isa)
                }
                (4, 7) => Self(insert_shifted::<7>(vshlq_n_u32::<25>(x), x), isa),
                (4, 12) => Self(insert_shifted::<12>(vshlq_n_u32::<20>(x), x), isa),
                (8, 63) => Self::from_doubles(isa, vsriq_n_u64::<63>(vaddq_u64(doubles, doubles), doubles)),
                (4, _) => {
                    Self(vorrq_u32(vshlq_u32(x, vdupq_n_s32(right)), vshlq_u32(x, vdupq_n_s32(left))), isa)
                }
                (_, _) => {
                    let (right, left) = (vdupq_n_s64(right.into()), vdupq_n_s64(left.into()));
                    Self::from_doubles(isa, vorrq_u64(vshlq_u64(doubles, right), vshlq_u64(doubles, left)))
                }
            }
        }
    }
    #[inline(always)]
    fn xor_rotate<W: Word>(self, other: Self, bits: u32) -> Self {
        match self.1.xor_rotate::<W>(self.0, other.0, bits) {
            Some(rotated) => Self(rotated, self.1),
            None => self.xor(other).rotate_right::<W>(bits),
        }
    }
    #[inline(always)]
    fn zip<W: Word>(self, other: Self) -> [Self; 2] {
        let (Self(a, isa), b) = (self, other.0);
        // SAFETY: `isa` proves the instructions.
        let (low, high) = unsafe {
            if W::BYTES == 4 {
                (vzip1q_u32(a, b), vzip2q_u32(a, b))
            } else {
                // The compiler would take two moves for the first.
                let low;
                asm!(
                    "zip1 {:v}.2d, {:v}.2d, {:v}.2d",
                    lateout(vreg) low, in(vreg) a, in(vreg) b,
                    options(pure, nomem, nostack, preserves_flags),
                );
                (low, vreinterpretq_u32_u64(vzip2q_u64(self.doubles(), other.doubles())))
            }
        };
        [Self(low, isa), Self(high, isa)]
    }
    #[inline(always)]
    fn opaque(mut self) -> Self {
        // SAFETY: the assembly is only a comment.
        unsafe { asm!("/* {:v} */", inout(vreg) self.0, options(pure, nomem, nostack, preserves_flags)) };
        self
    }
}

/// The compiler would turn this `sri` into a `usra`, which takes twice as long.
#[inline(always)]
fn insert_shifted<const BITS: u32>(mut high: uint32x4_t, x: uint32x4_t) -> uint32x4_t {
    // SAFETY: one instruction on registers, whose type shows that the target has them.
    unsafe {
        asm!("sri {:v}.4s, {:v}.4s, {}", inout(vreg) high, in(vreg) x, const BITS, options(pure, nomem, nostack, preserves_flags))
    };
    high
}
