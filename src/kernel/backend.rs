//! The choice of instruction set, made once and only after a known-answer test.

use std::fmt;
use std::sync::OnceLock;

use super::known_answers;
use crate::simd::Cpu;

/// An instruction set that this CPU has. Every back end computes the same results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Backend(Cpu);

impl Backend {
    /// The fastest back end that gives the known answers. Hashers use it unless told otherwise.
    #[inline]
    pub fn best() -> Self {
        static BEST: OnceLock<Backend> = OnceLock::new();
        *BEST.get_or_init(|| {
            let sound = Self::available().find(|backend| backend.gives_known_answers());
            sound.unwrap_or(Self(Cpu::PORTABLE))
        })
    }

    /// Every back end that this CPU has, the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Cpu::detect().map(Self)
    }

    /// One of `portable`, `sse41`, `avx2`, `avx512` and `neon`.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// Runs a compression at each of the back end's widths, with words of 32 and of 64 bits.
    /// It takes a few microseconds.
    pub fn gives_known_answers(self) -> bool {
        known_answers::hold_on(self)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_back_end_gives_the_known_answers_and_the_fastest_is_chosen() {
        for backend in Backend::available() {
            assert!(backend.gives_known_answers(), "{backend:?}");
        }
        assert_eq!(Backend::available().next(), Some(Backend::best()));
    }

    /// Runs on an emulated CPU set this when they compile, so that they cannot pass on a fallback.
    #[test]
    fn the_back_end_that_the_build_expects_is_the_one_that_runs() {
        match option_env!("B3SUM_EXPECT_BACKEND") {
            Some(expected) => assert_eq!(Backend::best().name(), expected),
            None => eprintln!("not run: B3SUM_EXPECT_BACKEND was not set"),
        }
    }
}
