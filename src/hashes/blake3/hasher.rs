//! The incremental hasher.

#[cfg(feature = "std")]
mod split;

use arrayvec::ArrayVec;
use zeroize::Zeroize;

use super::digest::Hash;
use super::mode::{CHUNK_LEN, KEY_LEN, Mode};
use super::output::OutputReader;
use super::subtree;
use crate::kernel::blake3::{Cv, Node};

/// A tree over 2^64 bytes is this many parents deep.
const MAX_DEPTH: usize = 54;

/// Hashes input that arrives in pieces. It is quickest with pieces of 64 KiB or a multiple.
#[derive(Clone)]
pub struct Hasher {
    mode: Mode,
    /// Zero, unless this hashes a subtree for another hasher.
    first_chunk: u64,
    /// The whole chunks under `stack` and `last`.
    chunks: u64,
    /// Complete subtrees, the largest first.
    stack: ArrayVec<Cv, MAX_DEPTH>,
    /// The newest subtree. It may be the root, or merge into it, until more input comes.
    last: Option<Node>,
    /// Less than a chunk. Empty while there is a `last`.
    buffer: ArrayVec<u8, CHUNK_LEN>,
}

impl Hasher {
    /// A hasher for the ordinary hash.
    pub fn new() -> Self {
        Self::with_mode(Mode::plain())
    }

    /// A hasher for the keyed hash.
    pub fn new_keyed(key: &[u8; KEY_LEN]) -> Self {
        Self::with_mode(Mode::keyed(key))
    }

    /// A hasher that derives a key from its input. See [`Mode::derive_key`] for the choice of `context`.
    pub fn new_derive_key(context: &str) -> Self {
        Self::with_mode(Mode::derive_key(context))
    }

    /// A hasher for any mode.
    pub fn with_mode(mode: Mode) -> Self {
        Self { mode, first_chunk: 0, chunks: 0, stack: ArrayVec::new(), last: None, buffer: ArrayVec::new() }
    }

    /// Forgets the input so far, and keeps the mode and its key.
    pub fn reset(&mut self) -> &mut Self {
        *self = Self::with_mode(self.mode.clone());
        self
    }

    /// Adds input.
    pub fn update(&mut self, mut input: &[u8]) -> &mut Self {
        while !input.is_empty() {
            self.settle();
            let taken;
            if self.buffer.is_empty() && input.len() >= CHUNK_LEN {
                let chunks = self.largest_subtree(input.len() as u64);
                (taken, input) = input.split_at(CHUNK_LEN * chunks as usize);
                self.push(self.next_node(taken), chunks);
            } else {
                (taken, input) = input.split_at(input.len().min(self.buffer.remaining_capacity()));
                self.buffer.try_extend_from_slice(taken).expect("only what fits was taken");
                if self.buffer.is_full() {
                    self.push(self.next_node(&self.buffer), 1);
                    self.buffer.clear();
                }
            }
        }
        self
    }

    /// The digest of the input so far. More may be added afterwards.
    pub fn finalize(&self) -> Hash {
        self.top().root_hash().into()
    }

    /// Output of any length for the input so far.
    pub fn finalize_xof(&self) -> OutputReader {
        OutputReader::new(self.top())
    }

    /// The bytes hashed so far.
    pub fn count(&self) -> u64 {
        self.chunks * CHUNK_LEN as u64 + self.buffer.len() as u64
    }

    /// The chunks in the largest subtree that fits in `len` bytes and may start here.
    fn largest_subtree(&self, len: u64) -> u64 {
        1 << (len / CHUNK_LEN as u64).ilog2().min((self.first_chunk + self.chunks).trailing_zeros())
    }

    fn next_node(&self, input: &[u8]) -> Node {
        subtree::node(&self.mode.tree, input, self.first_chunk + self.chunks)
    }

    fn push(&mut self, node: Node, chunks: u64) {
        self.last = Some(node);
        self.chunks += chunks;
    }

    /// More input has come, so `last` is no root. Merging leaves one subtree for each 1 in `chunks`.
    fn settle(&mut self) {
        let Some(last) = self.last.take() else { return };
        let kept = self.chunks.count_ones() as usize - 1;
        let merged = self.stack.drain(kept..).rfold(last.cv(), |right, left| self.mode.parent(&left, &right));
        self.stack.push(merged);
    }

    fn top(&self) -> Node {
        let last = self.last.unwrap_or_else(|| self.next_node(&self.buffer));
        self.stack.iter().rfold(last, |right, left| self.mode.parent_node(*left, right.cv()))
    }
}

impl Default for Hasher {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Hasher {
    fn drop(&mut self) {
        // A parent's node holds the key, and in key derivation the input is secret too.
        if self.mode.tree.is_secret() {
            self.stack.zeroize();
            // A node that was taken has left its bytes behind. Wiping the `Option` would end by
            // writing a `None`, whose unused bytes may be copied from the stack.
            let any_node = self.next_node(&[]);
            self.last.get_or_insert(any_node).zeroize();
            self.buffer.zeroize();
        }
    }
}

hasher_traits!(Hasher);
