//! Sharing lanes with other hashers.

use super::{ByWord, Hasher};
use crate::hashes::together::Together;
use crate::kernel::blake::Chain;
use crate::kernel::{Iterated, Message};

impl Hasher {
    pub(crate) fn update_with<'a>(&'a mut self, input: &'a [u8], others: &mut Together<'a>) {
        let backend = self.backend;
        match &mut self.state {
            ByWord::Narrow(state) => others.blake256.push(Message {
                blocks: state.take(backend, input),
                chain: &mut state.chain,
                backend,
            }),
            ByWord::Wide(state) => others.blake512.push(Message {
                blocks: state.take(backend, input),
                chain: &mut state.chain,
                backend,
            }),
        }
    }

    /// How many messages can have a lane at once.
    pub(crate) fn lanes(&self) -> usize {
        match self.state {
            ByWord::Narrow(_) => Chain::<u32>::lanes(self.backend.cpu()),
            ByWord::Wide(_) => Chain::<u64>::lanes(self.backend.cpu()),
        }
    }
}
