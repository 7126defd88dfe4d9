//! The incremental hasher.

use std::ops::Range;

use arrayvec::ArrayVec;
use zeroize::Zeroize;

use super::{CHUNK_LEN, Hash, Mode, OutputReader, subtree};
use crate::kernel::blake3::{Cv, Node};
use crate::threads::{InMemory, Splittable};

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

    /// A hasher for any mode.
    pub fn with_mode(mode: Mode) -> Self {
        Self { mode, first_chunk: 0, chunks: 0, stack: ArrayVec::new(), last: None, buffer: ArrayVec::new() }
    }

    /// A hasher for the subtree that starts at `offset` in some larger input.
    pub(crate) fn for_subtree(mode: Mode, offset: u64) -> Self {
        let mut hasher = Self::with_mode(mode);
        hasher.first_chunk = offset / CHUNK_LEN as u64;
        hasher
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

    /// Adds input on all the threads of rayon's current pool. That pays from a few hundred KiB on.
    ///
    /// ```
    /// # use b3sum::blake3::{self, Hasher};
    /// let input = vec![7; 5_000_000];
    /// let digest = Hasher::new().update(&input[..3]).update_rayon(&input[3..]).finalize();
    /// assert_eq!(digest, blake3::hash(&input));
    /// ```
    pub fn update_rayon(&mut self, input: &[u8]) -> &mut Self {
        self.update_split(&InMemory(input)).expect("a slice has all its bytes");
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

    /// What the input so far gives its parent, if it is not the root.
    pub(crate) fn chaining_value(&self) -> Cv {
        self.top().cv()
    }

    /// The chaining values of the whole chunks so far, merged as far as they can be.
    pub(crate) fn into_complete_subtrees(mut self) -> Vec<Cv> {
        self.settle();
        self.stack.to_vec()
    }

    /// Like [`Self::update_rayon`]. `None` if some of the input could not be had, which spoils the hasher.
    pub(crate) fn update_split(&mut self, input: &impl Splittable) -> Option<()> {
        let (mut done, share_len) = (0, input.share_len());
        while done < input.len() {
            let rest = input.len() - done;
            // Up to the next multiple of a share, subtrees are too small for more than one thread.
            let alone = if rest <= share_len { rest } else { self.count().wrapping_neg() % share_len };
            if alone != 0 {
                input.lend(done..done + alone, &mut |bytes| _ = self.update(bytes))?;
                done += alone;
                continue;
            }
            let chunks = self.largest_subtree(rest);
            self.settle();
            let range = done..done + chunks * CHUNK_LEN as u64;
            done = range.end;
            self.push(self.split_node(input, range, self.first_chunk + self.chunks, share_len)?, chunks);
        }
        Some(())
    }

    /// The top of a complete subtree, whose first chunk has number `counter`. The two children of a
    /// parent share nothing, so they are hashed side by side, and so on down (the paper's section 5.2).
    fn split_node(
        &self,
        input: &impl Splittable,
        range: Range<u64>,
        counter: u64,
        share_len: u64,
    ) -> Option<Node> {
        let half = (range.end - range.start) / 2;
        if half < share_len {
            let mut share = Self::for_subtree(self.mode.clone(), counter * CHUNK_LEN as u64);
            input.lend(range, &mut |bytes| _ = share.update(bytes))?;
            return Some(share.top());
        }
        let middle = range.start + half;
        let (left, right) = rayon::join(
            || self.split_node(input, range.start..middle, counter, share_len),
            || self.split_node(input, middle..range.end, counter + half / CHUNK_LEN as u64, share_len),
        );
        Some(self.mode.parent_node(left?.cv(), right?.cv()))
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
            // This also wipes what a node that was taken has left behind.
            self.last.zeroize();
            self.buffer.zeroize();
        }
    }
}

hasher_traits!(Hasher);
