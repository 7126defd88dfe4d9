//! The choice of instruction set, made once and only after a known-answer test.

use std::fmt;
use std::sync::OnceLock;

use super::blake3::{self, Cv};
use crate::simd::{Cpu, MAX_LANES};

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

    /// Runs a compression at each of the back end's widths. It takes about a microsecond.
    pub fn gives_known_answers(self) -> bool {
        // Every lane has its own input, and each result is an input of the next step.
        let tree = blake3::Tree { backend: self, key: blake3::IV, flags: 0 };
        let mut level = known_input();
        let mut width = MAX_LANES;
        while width > 0 {
            let children = level;
            tree.parents(&children.as_chunks().0[..width], &mut level);
            width /= 2;
        }
        level[0] == PARENTS_ANSWER
    }

    #[inline(always)]
    pub(crate) fn cpu(self) -> Cpu {
        self.0
    }
}

fn known_input() -> [Cv; 2 * MAX_LANES] {
    std::array::from_fn(|i| std::array::from_fn(|j| (7 * i + j) as u8))
}

const PARENTS_ANSWER: Cv = [
    0x76, 0xdb, 0x8d, 0xf0, 0x12, 0xec, 0x6b, 0x87, 0xf4, 0x51, 0x06, 0x7f, 0x9c, 0x70, 0x34, 0xda, 0xcb,
    0x62, 0xf4, 0x8a, 0xa9, 0x34, 0xab, 0xcf, 0xbe, 0x20, 0x67, 0x01, 0x58, 0x87, 0x85, 0x84,
];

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

    #[test]
    fn the_known_answer_is_the_oracles() {
        use ::blake3::hazmat::{Mode, merge_subtrees_non_root};
        let mut level = known_input().to_vec();
        while level.len() > 1 {
            level =
                level.chunks(2).map(|pair| merge_subtrees_non_root(&pair[0], &pair[1], Mode::Hash)).collect();
        }
        assert_eq!(level, [PARENTS_ANSWER]);
    }
}
