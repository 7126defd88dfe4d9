//! What stands in for `measured` where there is no clock, and only one kernel.

use super::backend::Backend;
use super::work::{Member, Work};
use crate::simd::Cpu;

impl Backend {
    pub(super) fn run(self, _: Work, _: usize, run: impl FnOnce(Cpu)) {
        run(self.cpu());
    }

    pub(super) fn run_one_message(self, _: Member, _: usize, mut compress: impl FnMut(Cpu, usize)) {
        compress(self.cpu(), usize::MAX);
    }

    pub(super) fn leader(self, _: Work) -> Cpu {
        self.cpu()
    }

    pub(super) fn widest(self, _: Work) -> Cpu {
        self.cpu()
    }
}
