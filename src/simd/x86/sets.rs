//! Each instruction set, and the rows that are quickest on it.

use super::abreast::Abreast;
use super::folded::Folded;
use super::whole_row::InOneRegister;
use super::xmm::{HasSse41, Xmm};
use super::ymm::{HasAvx2, Ymm};
use super::zmm::{HasAvx512, Zmm};
use crate::simd::portable::Scalar;
use crate::simd::register::Transposed;
use crate::simd::rows::{Isa, Rows, Task, Word};

macro_rules! instruction_set {
    ($name:ident needs $($feature:tt),+ { $($rows:tt)* }) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub struct $name(());

        impl $name {
            pub fn detect() -> Option<Self> {
                ($(is_x86_feature_detected!($feature))&&+).then_some(Self(()))
            }
        }

        impl Isa for $name {
            $($rows)*

            #[inline(always)]
            fn enter<R: Rows<Isa = Self>>(self, task: impl Task<R::Word>) {
                $(#[target_feature(enable = $feature)])+
                #[inline(never)]
                fn enabled<R: Rows>(isa: R::Isa, task: impl Task<R::Word>) {
                    align_stack();
                    task.run::<R>(isa);
                }
                // SAFETY: `self` exists only where `detect` found the features.
                unsafe { enabled::<R>(self, task) }
            }
        }
    };
}

instruction_set!(Sse41 needs "sse4.1" {
    type Single32 = InOneRegister<Xmm<Self>>;
    type Single64 = Scalar<u64, Self>;
    type Narrowest<W: Word> = Self::Wide<W>;
    type Narrow<W: Word> = Self::Wide<W>;
    type Wide<W: Word> = Transposed<Xmm<Self>, W>;
});

instruction_set!(Avx2 needs "avx2" {
    type Single32 = InOneRegister<Xmm<Self>>;
    type Single64 = InOneRegister<Ymm<Self>>;
    type Narrowest<W: Word> = Self::Narrow<W>;
    type Narrow<W: Word> = Folded<Self, W>;
    type Wide<W: Word> = Transposed<Ymm<Self>, W>;
});

instruction_set!(Avx512 needs "avx512f", "avx512vl" {
    type Single32 = InOneRegister<Xmm<Self>>;
    type Single64 = InOneRegister<Ymm<Self>>;
    type Narrowest<W: Word> = Abreast<Self, W>;
    type Narrow<W: Word> = Transposed<Ymm<Self>, W>;
    type Wide<W: Word> = Transposed<Zmm<Self>, W>;
});

// SAFETY: see `detect`.
unsafe impl HasSse41 for Sse41 {}
// SAFETY: AVX2 includes SSE4.1.
unsafe impl HasSse41 for Avx2 {}
// SAFETY: see `detect`.
unsafe impl HasAvx2 for Avx2 {}
// SAFETY: see `detect`; AVX-512F includes SSE4.1.
unsafe impl HasSse41 for Avx512 {
    const ROTATES: bool = true;
}
// SAFETY: AVX-512F includes AVX2.
unsafe impl HasAvx2 for Avx512 {}
// SAFETY: see `detect`.
unsafe impl HasAvx512 for Avx512 {}

/// Makes the calling function align its frame, so that no spilled vector straddles cache lines.
#[inline(always)]
fn align_stack() {
    #[repr(align(64))]
    struct Aligned(#[expect(dead_code, reason = "only its place matters")] u8);
    core::hint::black_box(&mut Aligned(0));
}
