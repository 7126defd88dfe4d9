//! Extendable output.

use zeroize::Zeroize;

use super::digest::Hash;
use crate::kernel::blake3::{BLOCK_LEN, Node};

/// The 2^64 bytes of output for one input, readable from any position.
///
/// Shorter outputs are prefixes of longer ones. Bytes past the first 32 add no security.
#[derive(Clone)]
pub struct OutputReader {
    root: Node,
    position: u64,
}

impl OutputReader {
    pub(super) fn new(root: Node) -> Self {
        Self { root, position: 0 }
    }

    /// The first 32 bytes, whatever the position.
    pub fn hash(&self) -> Hash {
        self.root.root_hash().into()
    }

    /// Fills `out` and advances. What lies past 2^64 bytes is unspecified.
    pub fn fill(&mut self, out: &mut [u8]) {
        let before_boundary = self.position.wrapping_neg() as usize % BLOCK_LEN;
        let (head, rest) = out.split_at_mut(before_boundary.min(out.len()));
        let (blocks, tail) = rest.as_chunks_mut();
        self.fill_within_block(head);
        self.root.root_output(self.position / BLOCK_LEN as u64, blocks);
        self.position = self.position.saturating_add(size_of_val(blocks) as u64);
        self.fill_within_block(tail);
    }

    fn fill_within_block(&mut self, out: &mut [u8]) {
        if out.is_empty() {
            return;
        }
        let mut block = [[0; BLOCK_LEN]];
        self.root.root_output(self.position / BLOCK_LEN as u64, &mut block);
        for (out, byte) in out.iter_mut().zip(&block[0][self.position as usize % BLOCK_LEN..]) {
            *out = *byte;
        }
        self.position = self.position.saturating_add(out.len() as u64);
    }

    /// The offset of the next byte.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// Moves to any offset, at no cost.
    pub fn set_position(&mut self, position: u64) {
        self.position = position;
    }
}

impl Drop for OutputReader {
    fn drop(&mut self) {
        if self.root.is_secret() {
            self.root.zeroize();
        }
    }
}

brief_debug!(OutputReader, reader => position: reader.position);
