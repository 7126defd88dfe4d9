//! What SHA-2 and MD5 ask of an instruction set.

use super::{Cpu, Set};
use crate::simd::rows::Word;
use crate::simd::words::{HasWords, WordTask};

impl Cpu {
    /// Runs the task on words that have as many lanes as one group of the widest rows.
    pub fn run_on_words<W: Word>(self, task: impl WordTask<W>) {
        with_isa!(self, isa => HasWords::enter_with_words(isa, task));
    }

    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub fn is_for_sha_instructions(self) -> bool {
        self.variant == super::Variant::Sha
    }
}
