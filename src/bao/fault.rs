//! Why input did not verify.

use std::io;

/// What is wrong, as far as that can be told. Offsets are in the content unless they say otherwise.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Fault {
    #[error(
        "the hash does not match the tree's root at offset 0: the hash is wrong, or the start of the tree is damaged"
    )]
    Root,
    #[error(
        "the data at offset 0 does not match the hash: the hash is wrong, or the data or its length is damaged"
    )]
    OnlyLeaf,
    /// `tree_offset` is in the outboard, encoding or slice.
    #[error(
        "the tree is damaged at its byte {tree_offset}, or its length or group size is wrong, so the {len} bytes at offset {offset} cannot be checked"
    )]
    Tree { tree_offset: u64, offset: u64, len: u64 },
    /// An update would have kept a value that is not that of the bytes below it.
    #[error(
        "the tree, at its byte {tree_offset}, does not fit the {len} bytes at offset {offset}: it is damaged, or they have changed too"
    )]
    Unconfirmed { tree_offset: u64, offset: u64, len: u64 },
    /// A repair would have overwritten all of it.
    #[error("next to nothing in it is right, so it seems to be another file; to replace it, empty it first")]
    AnotherFile,
    #[error("the data is damaged in the {len} bytes at offset {offset}")]
    Data { offset: u64, len: u64 },
    #[error(
        "the data is damaged in its last {len} bytes, at offset {offset}, or the length in the tree is wrong"
    )]
    LastLeaf { offset: u64, len: u64 },
    #[error(
        "the tree is damaged in {places} places, or its length or group size is wrong, so {len} bytes in all cannot be checked, the first at offset {offset}"
    )]
    TreeInPlaces { places: u64, offset: u64, len: u64 },
    #[error(
        "the data ends too early, within the bytes from offset {offset} on, or the length in the tree is wrong"
    )]
    DataCutShort { offset: u64 },
    #[error(
        "the tree ends too early, at its byte {tree_offset}, so the data from offset {offset} on cannot be checked"
    )]
    TreeCutShort { tree_offset: u64, offset: u64 },
    #[error("the tree is damaged: it starts with an impossible length, {0}")]
    Length(u64),
    #[error("more data follows the end, which is at offset {offset}")]
    DataAfterEnd { offset: u64 },
    #[error("the tree has bytes after its end, at its byte {tree_offset}")]
    TreeAfterEnd { tree_offset: u64 },
}

impl From<Fault> for io::Error {
    fn from(fault: Fault) -> Self {
        Self::new(io::ErrorKind::InvalidData, fault)
    }
}
