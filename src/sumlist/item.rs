//! What a list can hold.

use crate::function::Algorithm;

/// One file's digest.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// From the line's tag, or else from the nearest header above it, which may be only a comment.
    pub algorithm: Option<Algorithm>,
    /// Whether the line itself has a tag.
    pub tagged: bool,
    /// Never empty.
    pub digest: Vec<u8>,
    /// With escapes undone. It holds no NUL.
    pub name: Vec<u8>,
    /// Whether the line starts with `\`.
    pub escaped: bool,
    /// Whether the name starts with `U` or `^`, where Perl's `shasum` would put the mark of a mode.
    pub(crate) may_have_mode: bool,
}

/// What one line says. Blank lines and comments say nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Item {
    /// A digest and a name.
    Entry(Entry),
    /// The list is this one digest, for the file that the list is named after. Its name is empty,
    /// unless the list had to say it.
    Sidecar(Entry),
    /// An entry of an algorithm that is no [`Algorithm`].
    Foreign {
        /// As the list names it.
        algorithm: String,
        /// The file's name.
        name: Vec<u8>,
    },
    /// A line of a list that holds only names.
    Name(Vec<u8>),
    /// A signed body starts here. The signature is not checked.
    Signed,
    /// The line cannot be read. Later ones may.
    Malformed(Problem),
    /// The list cannot be read from here on.
    Broken(Problem),
}

/// Why a line or a list cannot be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Problem {
    #[error("Invalid check line format: expected 'DIGEST  NAME' or 'TAG (NAME) = DIGEST'")]
    Form,
    #[error("Invalid hex: the digest is neither hex nor padded base64")]
    Digest,
    #[error("Invalid hash length: an odd number of hex digits")]
    OddDigits,
    #[error("Invalid hash length: the tag gives another number of bits than the digest has")]
    TagLength,
    #[error("Invalid check line format: the tag names no member of the BLAKE family")]
    Tag,
    #[error("Invalid check line format: a digest with no file name")]
    NoName,
    #[error("Invalid check line format: expected 'NAME CRC32', or a comment that starts with ';'")]
    Sfv,
    #[error("Null character in path")]
    Nul,
    #[error("Invalid backslash escape")]
    Escape,
    #[error("an entry outside the signed part of the list")]
    Unsigned,
    #[error("the signed list is cut off before the end of its signature")]
    CutOff,
    #[error("a line is longer than 1 MiB, so this is no sum list")]
    LongLine,
    #[error("the list starts as UTF-16, but is damaged or cut off")]
    Utf16,
}
