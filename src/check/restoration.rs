//! What became of an attempt to put a file right.

use std::io;
use std::path::PathBuf;

use crate::function::Algorithm;
use crate::storage::ReadError;

/// How a file was put right.
pub struct Restoration {
    /// The folders of the copies, as the user gave them.
    pub from: Vec<PathBuf>,
    /// Whether every copy was damaged.
    pub is_combined: bool,
    /// Where the file that it replaced now is.
    pub kept: Option<PathBuf>,
}

/// Why a file that failed stays as it is.
#[derive(Debug, thiserror::Error)]
pub enum Unrestored {
    #[error("it looks edited; to roll it back all the same, name it with --only")]
    Edited,
    #[error("it may be whole, as it is not the disk that keeps it from being read")]
    NotDamaged,
    #[error("no copy was found, neither {0:?} nor any of its size or name")]
    NoCopy(PathBuf),
    #[error("its only copy is not right either")]
    NoGoodCopy,
    #[error("its copy in {0:?} cannot be opened: {1}")]
    CopyUnopened(PathBuf, ReadError),
    #[error(
        "no copy is right, nor is what most of them agree on; with a {0} digest, no other combination can be tried"
    )]
    NoMajority(Algorithm),
    #[error("no copy is right, nor is what most of them agree on, and the digest is too short to search by")]
    ShortDigest,
    #[error("no copy is right, nor is any combination of them: they may be damaged in the same place")]
    NoCombination,
    #[error(
        "no copy is right, and they differ in too many stretches to try each combination; another copy may help"
    )]
    TooManyStretches,
    #[error("no copy is right, and none has the bytes at offset {0}")]
    Lost(u64),
    #[error("its name leads outside the folder that is being restored, which -C sets")]
    Outside,
    #[error("this run reads or writes it, or it is among the copies")]
    InUse,
    #[error("it is no regular file")]
    NoRegularFile,
    #[error("it has changed since it was checked")]
    Changed,
    #[error("another entry has another digest for it, which it matches")]
    Contradicted,
    #[error("what was written did not read back right, so the disk may be failing")]
    ReadBackWrong,
    #[error(transparent)]
    Failed(#[from] io::Error),
}
