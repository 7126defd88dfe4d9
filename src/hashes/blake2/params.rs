//! The parameter block.

use core::marker::PhantomData;
use core::ops::RangeInclusive;

use zeroize::Zeroize;

use super::nodes;
use super::variant::{NodeJob, Variant};
use crate::digest::Digest;
use crate::kernel::blake2::{Blake2Word, Position};
use crate::kernel::{Backend, Job, MAX_BLOCK};
use crate::simd::Word;

/// A parameter is outside what the variant allows.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the {name} must be from {} to {}, not {value}", allowed.start(), allowed.end())]
pub struct ParamError {
    name: &'static str,
    value: u64,
    allowed: RangeInclusive<u64>,
}

pub(super) fn within(name: &'static str, value: u64, allowed: RangeInclusive<u64>) -> Result<(), ParamError> {
    if allowed.contains(&value) { Ok(()) } else { Err(ParamError { name, value, allowed }) }
}

// Offsets in the block. BLAKE2s's node offset is two bytes shorter, and the later fields move up.
const DIGEST_LEN: usize = 0;
const KEY_LEN: usize = 1;
const FANOUT: usize = 2;
const DEPTH: usize = 3;
const LEAF_LEN: usize = 4;
const NODE_OFFSET: usize = 8;

/// The parameters of one BLAKE2 node, and its key, which is wiped when this is dropped.
#[derive(Clone)]
pub struct Params<V: Variant> {
    block: [u8; 64],
    key_block: [u8; MAX_BLOCK],
    pub(super) last_node: bool,
    pub(super) backend: Backend,
    variant: PhantomData<V>,
}

impl<V: Variant> Params<V> {
    const NODE_DEPTH: usize = if V::MAX_LEN == 64 { 16 } else { 14 };
    const INNER_LEN: usize = Self::NODE_DEPTH + 1;
    const SALT: usize = V::MAX_LEN / 2;
    const SALT_LEN: usize = V::MAX_LEN / 4;

    /// Sequential hashing at full length, with no key.
    #[inline]
    pub fn new() -> Self {
        let block = const {
            let mut block = [0; 64];
            (block[DIGEST_LEN], block[FANOUT], block[DEPTH]) = (V::MAX_LEN as u8, 1, 1);
            block
        };
        Self {
            block,
            key_block: [0; MAX_BLOCK],
            last_node: false,
            backend: Backend::best(),
            variant: PhantomData,
        }
    }

    /// Sets the digest's length in bytes. A shorter digest is not a prefix of a longer one.
    pub fn digest_len(self, len: usize) -> Result<Self, ParamError> {
        within("digest length in bytes", len as u64, 1..=V::MAX_LEN as u64)?;
        Ok(self.with(DIGEST_LEN, &[len as u8]))
    }

    /// Sets the key, which may not be empty.
    pub fn key(mut self, key: &[u8]) -> Result<Self, ParamError> {
        within("key length in bytes", key.len() as u64, 1..=V::MAX_LEN as u64)?;
        self.key_block.fill(0);
        self.key_block[..key.len()].copy_from_slice(key);
        Ok(self.with(KEY_LEN, &[key.len() as u8]))
    }

    /// Sets the salt: up to 16 bytes (b) or 8 (s), padded with zeros.
    pub fn salt(self, salt: &[u8]) -> Result<Self, ParamError> {
        self.with_padded("salt length in bytes", Self::SALT, salt)
    }

    /// Sets the personalisation: up to 16 bytes (b) or 8 (s), padded with zeros.
    pub fn personal(self, personal: &[u8]) -> Result<Self, ParamError> {
        self.with_padded("personalisation length in bytes", Self::SALT + Self::SALT_LEN, personal)
    }

    /// Sets the tree's fanout: 0 is unlimited, and 1 sequential.
    #[must_use]
    pub fn fanout(self, fanout: u8) -> Self {
        self.with(FANOUT, &[fanout])
    }

    /// Sets the tree's greatest depth: 1 is sequential.
    pub fn depth(self, depth: u8) -> Result<Self, ParamError> {
        within("depth", depth.into(), 1..=255)?;
        Ok(self.with(DEPTH, &[depth]))
    }

    /// Sets the most bytes in a leaf: 0 is unlimited.
    #[must_use]
    pub fn leaf_len(self, len: u32) -> Self {
        self.with(LEAF_LEN, &len.to_le_bytes())
    }

    /// Sets the node's place in its level. BLAKE2s has 48 bits for it.
    pub fn node_offset(self, offset: u64) -> Result<Self, ParamError> {
        let bytes = Self::NODE_DEPTH - NODE_OFFSET;
        within("node offset", offset, 0..=u64::MAX >> (64 - 8 * bytes))?;
        Ok(self.with(NODE_OFFSET, &offset.to_le_bytes()[..bytes]))
    }

    /// Sets the node's level: 0 for a leaf.
    #[must_use]
    pub fn node_depth(self, depth: u8) -> Self {
        self.with(Self::NODE_DEPTH, &[depth])
    }

    /// Sets the length of the digests inside the tree: 0 is sequential.
    pub fn inner_len(self, len: usize) -> Result<Self, ParamError> {
        within("inner length in bytes", len as u64, 0..=V::MAX_LEN as u64)?;
        Ok(self.with(Self::INNER_LEN, &[len as u8]))
    }

    /// Marks the node as the last of its level.
    #[must_use]
    pub fn last_node(mut self, last: bool) -> Self {
        self.last_node = last;
        self
    }

    /// The same parameters on another back end.
    #[must_use]
    pub fn with_backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// The digest of `input` as a single node.
    #[inline(always)]
    pub fn hash(&self, input: &[u8]) -> Digest {
        let mut job = self.job(input);
        nodes::run_one::<V>(self.backend, self.key_block(), &mut job);
        self.digest(&job.chain)
    }

    fn with(mut self, offset: usize, field: &[u8]) -> Self {
        self.block[offset..][..field.len()].copy_from_slice(field);
        self
    }

    fn with_padded(self, name: &'static str, offset: usize, field: &[u8]) -> Result<Self, ParamError> {
        within(name, field.len() as u64, 0..=Self::SALT_LEN as u64)?;
        Ok(self.with(offset, &[0; 16][..Self::SALT_LEN]).with(offset, field))
    }

    /// The parameters of a tree's first leaf, whose inner digests are full length.
    pub(super) fn for_tree(&self, fanout: u8, depth: u8, leaf_len: u32) -> Self {
        let mut leaf = self.clone().fanout(fanout).with(DEPTH, &[depth]).leaf_len(leaf_len).last_node(false);
        leaf.block[NODE_OFFSET..Self::INNER_LEN].fill(0);
        leaf.with(Self::INNER_LEN, &[V::MAX_LEN as u8])
    }

    /// The job of the node at this place in a tree. `self` describes the tree's first leaf.
    #[inline]
    pub(super) fn job_at<'a>(&self, depth: u8, offset: u64, input: &'a [u8]) -> NodeJob<'a, V> {
        let mut place = [0; 32];
        place[NODE_OFFSET..][..8].copy_from_slice(&offset.to_le_bytes());
        place[Self::NODE_DEPTH..][..2].copy_from_slice(&[depth, 0]);
        let mut job = self.job(input);
        for (word, field) in job.chain.iter_mut().zip(V::Word::read_all::<4>(&place)) {
            *word = *word ^ field;
        }
        job
    }

    /// The job of this node. It leaves out the key block.
    #[inline]
    pub(super) fn job<'a>(&self, input: &'a [u8]) -> NodeJob<'a, V> {
        let block = V::Word::read_all::<8>(&self.block);
        let chain = core::array::from_fn(|i| V::Word::IV[i] ^ block[i]);
        Job { chain, position: Position::start(self.last_node), input, ends: true }
    }

    #[inline]
    pub(super) fn is_keyed(&self) -> bool {
        self.block[KEY_LEN] != 0
    }

    /// The block that goes before a leaf's input: empty if there is no key.
    #[inline]
    pub(super) fn key_block(&self) -> &[u8] {
        &self.key_block[..if self.is_keyed() { V::Word::BLOCK } else { 0 }]
    }

    #[inline]
    pub(super) fn output_len(&self) -> usize {
        self.block[DIGEST_LEN].into()
    }

    #[inline]
    pub(super) fn digest(&self, chain: &[V::Word; 8]) -> Digest {
        Digest::from_words(chain, self.output_len())
    }
}

impl<V: Variant> Default for Params<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V: Variant> Drop for Params<V> {
    #[inline]
    fn drop(&mut self) {
        if self.is_keyed() {
            self.key_block.zeroize();
        }
    }
}

brief_debug!(Params<V: Variant>, params => digest_len: params.output_len());
