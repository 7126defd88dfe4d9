//! What each line of a list comes to.

use std::path::PathBuf;

use super::claim::Claim;
use super::rules::Unfit;
use crate::storage::ReadError;
use crate::sumlist::Problem;

/// Each number is a line's.
pub enum Statement {
    Claim(u64, Claim),
    /// Its name lacks the prefix that was to be taken off.
    Unprefixed(u64, Claim),
    /// A claim of a stronger algorithm, in the same list, answers for its file.
    Covered(u64),
    Flaw(Flaw),
    /// A signed part starts here.
    Signed,
    /// The next read would wait, so finish and show what is queued first.
    Stalled,
}

#[derive(Debug)]
pub enum Flaw {
    Malformed(u64, Malformed),
    /// Nothing follows this or the next.
    Broken(u64, Problem),
    Unreadable(ReadError),
}

#[derive(Debug)]
pub enum Malformed {
    /// With the line itself, if the reader keeps that.
    Unparsed(Problem, Vec<u8>),
    /// The line reads well, and yet cannot be checked. The digest is left out if the line has a tag.
    Unfit {
        name: Vec<u8>,
        digest: Vec<u8>,
        why: Unfit,
    },
    OnlyBlanks,
    /// With BagIt's escapes undone, the name is that of an earlier line.
    AmbiguousEscape,
    /// Perl's `shasum` made the digest of the file as text, or as bits, and not of its bytes.
    OtherMode,
    /// The list is one digest, and has no name to take the file's from.
    Nameless,
    /// The list is one digest, and its signature says that it is the sidecar of this other file.
    SignedFor(PathBuf),
    /// This system has no file names that are not UTF-8.
    NotUtf8,
    /// A tool that could not write the real name has put U+FFFD in its place.
    ReplacementCharacter,
}

impl Statement {
    /// About the bytes that it holds.
    pub fn weight(&self) -> usize {
        match self {
            Self::Claim(_, claim) | Self::Unprefixed(_, claim) => claim.name().len() + claim.digest().len(),
            Self::Flaw(Flaw::Malformed(_, Malformed::Unfit { name, digest, .. })) => {
                name.len() + digest.len()
            }
            Self::Flaw(Flaw::Malformed(_, Malformed::Unparsed(_, text))) => text.len(),
            _ => 0,
        }
    }
}
