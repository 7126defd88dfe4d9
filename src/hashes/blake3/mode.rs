//! The three modes, and hashing of input that is all at hand.

use zeroize::Zeroize;

use super::digest::Hash;
use super::output::OutputReader;
use super::subtree;
use crate::kernel::Backend;
use crate::kernel::blake3::{DERIVE_KEY_CONTEXT, DERIVE_KEY_MATERIAL, IV, KEYED_HASH, Node, Tree};
use crate::simd::Word;

/// The bytes in a chunk, the leaf of the hash's tree.
pub const CHUNK_LEN: usize = crate::kernel::blake3::CHUNK_LEN;
/// The bytes in a key.
pub const KEY_LEN: usize = 32;

/// One of BLAKE3's modes, with its key. The key is wiped when this is dropped.
#[derive(Clone)]
pub struct Mode {
    pub(crate) tree: Tree,
}

/// What a subtree contributes to its parent. It is no digest of the subtree's bytes on their own.
pub type ChainingValue = [u8; 32];

/// The bytes given are not a subtree of any input.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{len} bytes at offset {offset} are not a subtree")]
pub struct SubtreeError {
    offset: u64,
    len: usize,
}

impl Mode {
    /// The ordinary hash.
    #[inline]
    pub fn plain() -> Self {
        Self::new(IV, 0)
    }

    /// The keyed hash.
    #[inline]
    pub fn keyed(key: &[u8; KEY_LEN]) -> Self {
        Self::new(u32::read_all(key), KEYED_HASH)
    }

    /// Key derivation. `context` should be fixed in the program, and unique to it and its purpose.
    pub fn derive_key(context: &str) -> Self {
        let key = Self::new(IV, DERIVE_KEY_CONTEXT).hash(context.as_bytes());
        Self::new(u32::read_all(key.as_bytes()), DERIVE_KEY_MATERIAL)
    }

    #[inline]
    fn new(key: [u32; 8], flags: u32) -> Self {
        Self { tree: Tree { backend: Backend::best(), key, flags } }
    }

    /// The same mode on another back end.
    #[must_use]
    pub fn with_backend(mut self, backend: Backend) -> Self {
        self.tree.backend = backend;
        self
    }

    /// The digest of `input`.
    #[inline]
    pub fn hash(&self, input: &[u8]) -> Hash {
        subtree::root_hash(&self.tree, input).into()
    }

    /// The chaining value of the part of a larger input that starts at `offset`.
    ///
    /// A subtree is not empty, and starts at a multiple of its length rounded up to a power of
    /// two of chunks. Only the last subtree of an input may be shorter than that.
    ///
    /// ```
    /// # use b3sum::blake3::Mode;
    /// let (mode, input) = (Mode::plain(), [7; 3000]);
    /// let left = mode.subtree(0, &input[..2048])?;
    /// let right = mode.subtree(2048, &input[2048..])?;
    /// assert_eq!(mode.root(&left, &right).hash(), mode.hash(&input));
    /// # Ok::<(), b3sum::blake3::SubtreeError>(())
    /// ```
    pub fn subtree(&self, offset: u64, input: &[u8]) -> Result<ChainingValue, SubtreeError> {
        let span = input.len().max(CHUNK_LEN).next_power_of_two() as u64;
        if input.is_empty() || !offset.is_multiple_of(span) {
            return Err(SubtreeError { offset, len: input.len() });
        }
        Ok(subtree::cv(&self.tree, input, offset / CHUNK_LEN as u64))
    }

    /// The chaining value of a parent that is not the root.
    pub fn parent(&self, left: &ChainingValue, right: &ChainingValue) -> ChainingValue {
        self.tree.cv(self.tree.parent_job(&[*left, *right]))
    }

    /// The output of the tree whose root has these children.
    pub fn root(&self, left: &ChainingValue, right: &ChainingValue) -> OutputReader {
        OutputReader::new(self.parent_node(*left, *right))
    }

    pub(super) fn parent_node(&self, left: ChainingValue, right: ChainingValue) -> Node {
        Node::from_job(self.tree.backend, self.tree.parent_job(&[left, right]))
    }
}

impl Default for Mode {
    fn default() -> Self {
        Self::plain()
    }
}

impl Drop for Mode {
    #[inline]
    fn drop(&mut self) {
        if self.tree.is_secret() {
            self.tree.key.zeroize();
        }
    }
}

brief_debug!(Mode, mode => backend: mode.tree.backend);
