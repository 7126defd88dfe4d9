//! An instruction set, as users of the library see it.

use core::fmt;

use crate::simd::Cpu;

/// An instruction set that this CPU has, and its kernels. Every back end computes the same results.
///
/// Back ends of one name are equal, though [`Self::best`] may also run the kernels of others.
#[derive(Clone, Copy)]
pub struct Backend {
    cpu: Cpu,
    /// With these, it runs whichever kernel proves faster.
    #[cfg(feature = "std")]
    pub(super) races: Option<&'static super::race::Races>,
}

impl Backend {
    /// Runs only this one's kernels.
    #[inline]
    pub(super) fn fixed(cpu: Cpu) -> Self {
        Self {
            cpu,
            #[cfg(feature = "std")]
            races: None,
        }
    }

    /// Every back end that this CPU has, the widest instruction sets first.
    pub fn available() -> impl Iterator<Item = Self> {
        Cpu::detect().map(Self::fixed)
    }

    /// One of `portable`, `sse41`, `sha`, `avx2`, `avx512`, `avx512x2`, `neon`, `neonx2` and `sve2`.
    pub fn name(self) -> &'static str {
        self.cpu.name()
    }

    #[inline(always)]
    pub(crate) fn cpu(self) -> Cpu {
        self.cpu
    }
}

impl PartialEq for Backend {
    fn eq(&self, other: &Self) -> bool {
        self.cpu == other.cpu
    }
}

impl Eq for Backend {}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
