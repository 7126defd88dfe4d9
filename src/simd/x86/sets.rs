//! Each instruction set, and the rows that are quickest on it.

use super::abreast::Abreast;
use super::folded::Folded;
use super::whole_row::InOneRegister;
use super::xmm::{HasSse41, Xmm};
use super::ymm::{HasAvx2, Ymm};
use super::zmm::{HasAvx512, Zmm};
use crate::simd::pair::Pair;
use crate::simd::portable::Scalar;
use crate::simd::register::{Transposed, declare_set};
use crate::simd::rows::{Isa, Rows, Task, Word};

declare_set!(Sse41 needs "sse4.1" by is_x86_feature_detected {
    type Single32 = InOneRegister<Xmm<Self>>;
    type Single64 = Scalar<u64, Self>;
    type Narrowest<W: Word> = Self::Wide<W>;
    type Narrow<W: Word> = Self::Wide<W>;
    type Wide<W: Word> = Transposed<Xmm<Self>, W>;
    type Twice<W: Word> = Self::Wide<W>;
});

// Every CPU with AVX2 has BMI too, whose rotations serve one message of SHA-2.
declare_set!(Avx2 needs "avx2", "bmi1", "bmi2" by is_x86_feature_detected {
    type Single32 = InOneRegister<Xmm<Self>>;
    type Single64 = InOneRegister<Ymm<Self>>;
    type Narrowest<W: Word> = Self::Narrow<W>;
    type Narrow<W: Word> = Folded<Self, W>;
    type Wide<W: Word> = Transposed<Ymm<Self>, W>;
    type Twice<W: Word> = Self::Wide<W>;
});

declare_set!(Avx512 needs "avx512f", "avx512vl", "avx512bw", "bmi1", "bmi2" by is_x86_feature_detected {
    type Single32 = InOneRegister<Xmm<Self>>;
    type Single64 = InOneRegister<Ymm<Self>>;
    type Narrowest<W: Word> = Abreast<Self, W>;
    type Narrow<W: Word> = Transposed<Ymm<Self>, W>;
    type Wide<W: Word> = Transposed<Zmm<Self>, W>;
    type Twice<W: Word> = Transposed<Pair<Zmm<Self>>, W>;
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
