//! Where each node lies.

use std::ops::Range;

use crate::hashes::blake3::CHUNK_LEN;
use crate::hashes::blake3::subtree::left_leaves;

pub const HEADER_LEN: u64 = 8;
pub const PARENT_LEN: u64 = 64;
/// Keeps every offset, and every distance between two, within an `i64`.
pub const MAX_CONTENT_LEN: u64 = 1 << 62;

/// The size of a leaf. Parents below it are left out, so the tree shrinks as it grows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Group(u64);

impl Group {
    const LARGEST: u64 = 4 << 20;

    /// `bytes` must be a power of two from 1 KiB, which is the default, to 4 MiB.
    pub fn new(bytes: u64) -> Option<Self> {
        (bytes.is_power_of_two() && (CHUNK_LEN as u64..=Self::LARGEST).contains(&bytes))
            .then_some(Self(bytes))
    }

    /// The smallest group with which content of this length has an outboard of that length.
    pub fn of_outboard(content_len: u64, outboard_len: u64) -> Option<Self> {
        let mut groups = std::iter::successors(Some(Self::default()), |group| Self::new(2 * group.0));
        groups.find(|group| group.outboard_len(content_len) == outboard_len)
    }

    pub(crate) fn outboard_len(self, content_len: u64) -> u64 {
        HEADER_LEN + Subtree::root(content_len).encoded_len(self, Kind::Outboard)
    }

    /// The size in bytes.
    pub fn bytes(self) -> u64 {
        self.0
    }
}

impl Default for Group {
    fn default() -> Self {
        Self(CHUNK_LEN as u64)
    }
}

/// Whether the content goes with the tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Tree and content in one stream.
    Combined,
    /// The tree alone.
    Outboard,
}

/// A node, and all that lies under it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Subtree {
    pub start: u64,
    pub len: u64,
    /// In pre-order.
    pub parents_before: u64,
}

impl Subtree {
    pub fn root(len: u64) -> Self {
        Self { start: 0, len, parents_before: 0 }
    }

    pub fn is_root(self) -> bool {
        self.parents_before == 0
    }

    pub fn range(self) -> Range<u64> {
        self.start..self.start + self.len
    }

    /// Where its content lies in that of `outer`, which is in memory.
    pub fn range_in(self, outer: Self) -> Range<usize> {
        (self.start - outer.start) as usize..(self.range().end - outer.start) as usize
    }

    pub fn leaves(self, group: Group) -> u64 {
        self.len.div_ceil(group.0).max(1)
    }

    /// `None` for a leaf.
    #[inline]
    pub fn children(self, group: Group) -> Option<[Self; 2]> {
        if self.len <= group.0 {
            return None;
        }
        let shift = group.0.trailing_zeros();
        let leaves = left_leaves(((self.len - 1) >> shift) + 1);
        let left = Self { start: self.start, len: leaves << shift, parents_before: self.parents_before + 1 };
        Some([
            left,
            Self {
                start: self.start + left.len,
                len: self.len - left.len,
                parents_before: self.parents_before + leaves,
            },
        ])
    }

    /// Every node, in pre-order.
    pub fn nodes(self, group: Group) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |node| match node.children(group) {
            Some([left, _]) => Some(left),
            None => self.node_after(*node),
        })
    }

    /// The right child that follows a leaf. It is as long as its sibling, unless it is cut short by the end.
    #[inline]
    fn node_after(self, leaf: Self) -> Option<Self> {
        let start = leaf.range().end;
        let (passed, rest) = (start - self.start, self.range().end - start);
        (rest != 0).then(|| Self { start, len: rest.min(1 << passed.trailing_zeros()), ..leaf })
    }

    pub fn offset(self, kind: Kind) -> u64 {
        HEADER_LEN + PARENT_LEN * self.parents_before + if kind == Kind::Combined { self.start } else { 0 }
    }

    pub fn encoded_len(self, group: Group, kind: Kind) -> u64 {
        PARENT_LEN * (self.leaves(group) - 1) + if kind == Kind::Combined { self.len } else { 0 }
    }
}
