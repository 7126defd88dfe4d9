//! An instruction set, as users of the library see it.

use core::fmt;

use crate::simd::Cpu;

/// An instruction set that this CPU has. Every back end computes the same results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Backend(Cpu);

impl Backend {
    pub(super) const PORTABLE: Self = Self(Cpu::PORTABLE);

    /// Every back end that this CPU has, the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Cpu::detect().map(Self)
    }

    /// One of `portable`, `sse41`, `avx2`, `avx512`, `neon`, `neonx2` and `sve2`.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    #[inline(always)]
    pub(crate) fn cpu(self) -> Cpu {
        self.0
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
