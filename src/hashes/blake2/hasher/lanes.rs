//! Sharing lanes with other hashers.

use super::Hasher;
use crate::hashes::blake2::variant::Variant;
use crate::kernel::blake2::Chain;
use crate::kernel::{Iterated, Message};

impl<V: Variant> Hasher<V> {
    /// Adds input, but for the blocks returned, which must be compressed next.
    pub(crate) fn take<'a>(&'a mut self, input: &'a [u8]) -> Message<'a, Chain<V::Word>> {
        Message { blocks: self.cut(input), chain: &mut self.chain, backend: self.backend }
    }

    /// How many messages can have a lane at once.
    pub(crate) fn lanes(&self) -> usize {
        Chain::<V::Word>::lanes(self.backend.cpu())
    }
}
