//! NEON in two interleaved groups of lanes, for wide cores without SVE2.
//!
//! One group is a chain of operations that each wait for the last, which leaves half of a core with
//! four vector units idle. Two groups fill it. They do not fit the registers, so a narrow core loses.

use super::neon::{HasNeon, Quad};
use crate::simd::portable::Scalar;
use crate::simd::register::{Register, Transposed, declare_set};
use crate::simd::rows::{Isa, Rows, Task, Word};

#[cfg(target_os = "linux")]
fn main_id_register() -> Option<u64> {
    // SAFETY: where Linux has this capability, it answers for the register, which only it may read.
    unsafe {
        (libc::getauxval(libc::AT_HWCAP) & libc::HWCAP_CPUID != 0).then(|| {
            let id;
            std::arch::asm!("mrs {}, midr_el1", out(reg) id, options(nomem, nostack, preserves_flags));
            id
        })
    }
}

#[cfg(not(target_os = "linux"))]
fn main_id_register() -> Option<u64> {
    None
}

declare_set!(NeonTwice needs "neon" by is_aarch64_feature_detected {
    type Single32 = Scalar<u32, Self>;
    type Single64 = Scalar<u64, Self>;
    type Narrowest<W: Word> = Self::Narrow<W>;
    type Narrow<W: Word> = Transposed<Quad<Self>, W>;
    type Wide<W: Word> = Transposed<Pair<Quad<Self>>, W>;

    fn suits_this_core(self) -> bool {
        // The maker and the part, as the core's identity register has them.
        const APPLE: u64 = 0x61;
        const NEOVERSE_V1: (u64, u64) = (0x41, 0xd40);
        const ORYON: (u64, u64) = (0x51, 0x001);
        let identity = main_id_register().map(|id| (id >> 24 & 0xff, id >> 4 & 0xfff));
        cfg!(target_vendor = "apple") || matches!(identity, Some((APPLE, _) | NEOVERSE_V1 | ORYON))
    }
});

// SAFETY: see `detect`.
unsafe impl HasNeon for NeonTwice {}

/// Two registers as one of twice the width.
#[derive(Clone, Copy)]
pub struct Pair<V>(V, V);

impl<V: Register> Register for Pair<V> {
    type Isa = V::Isa;
    const PIECES: usize = 2 * V::PIECES;

    #[inline(always)]
    fn splat<W: Word>(isa: V::Isa, word: W) -> Self {
        Self(V::splat(isa, word), V::splat(isa, word))
    }
    #[inline(always)]
    fn load<'a>(isa: V::Isa, piece: impl Fn(usize) -> &'a [u8]) -> Self {
        Self(
            V::load(
                isa,
                #[inline(always)]
                |index| &piece(index)[..16],
            ),
            V::load(
                isa,
                #[inline(always)]
                |index| &piece(V::PIECES + index)[..16],
            ),
        )
    }
    #[inline(always)]
    fn store(self, out: &mut [u8], stride: usize) {
        self.0.store(out, stride);
        self.1.store(&mut out[V::PIECES * stride..], stride);
    }
    #[inline(always)]
    fn add<W: Word>(self, other: Self) -> Self {
        Self(self.0.add::<W>(other.0), self.1.add::<W>(other.1))
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(self.0.xor(other.0), self.1.xor(other.1))
    }
    #[inline(always)]
    fn rotate_right<W: Word>(self, bits: u32) -> Self {
        Self(self.0.rotate_right::<W>(bits), self.1.rotate_right::<W>(bits))
    }
    #[inline(always)]
    fn zip<W: Word>(self, other: Self) -> [Self; 2] {
        let ([first_low, first_high], [second_low, second_high]) =
            (self.0.zip::<W>(other.0), self.1.zip::<W>(other.1));
        [Self(first_low, second_low), Self(first_high, second_high)]
    }
    #[inline(always)]
    fn opaque(self) -> Self {
        Self(self.0.opaque(), self.1.opaque())
    }
}
