//! The algorithms, by name.

use std::fmt;

/// A member of the BLAKE family.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Algorithm {
    Blake3,
    Blake2b,
    Blake2s,
    Blake2bp,
    Blake2sp,
    Blake224,
    Blake256,
    Blake384,
    Blake512,
}

impl Algorithm {
    /// Every algorithm.
    pub const ALL: &'static [Self] = &[
        Self::Blake3,
        Self::Blake2b,
        Self::Blake2s,
        Self::Blake2bp,
        Self::Blake2sp,
        Self::Blake224,
        Self::Blake256,
        Self::Blake384,
        Self::Blake512,
    ];

    fn facts(self) -> (&'static str, &'static str, u64) {
        match self {
            Self::Blake3 => ("blake3", "BLAKE3", 32),
            Self::Blake2b => ("blake2b", "BLAKE2b", 64),
            Self::Blake2s => ("blake2s", "BLAKE2s", 32),
            Self::Blake2bp => ("blake2bp", "BLAKE2bp", 64),
            Self::Blake2sp => ("blake2sp", "BLAKE2sp", 32),
            Self::Blake224 => ("blake224", "BLAKE-224", 28),
            Self::Blake256 => ("blake256", "BLAKE-256", 32),
            Self::Blake384 => ("blake384", "BLAKE-384", 48),
            Self::Blake512 => ("blake512", "BLAKE-512", 64),
        }
    }

    /// The name on the command line, such as `blake2b`.
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// The name in prose and in tags, such as `BLAKE2b`. `Display` shows this.
    pub fn title(self) -> &'static str {
        self.facts().1
    }

    /// The algorithm with this name or title, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        let known_as = |algorithm: &Self| {
            [algorithm.name(), algorithm.title()].iter().any(|own| own.eq_ignore_ascii_case(name))
        };
        Self::ALL.iter().copied().find(known_as)
    }

    /// The digest's length in bytes, unless another is asked for.
    pub fn default_len(self) -> u64 {
        self.facts().2
    }

    pub(crate) fn is_blake2(self) -> bool {
        matches!(self, Self::Blake2b | Self::Blake2s | Self::Blake2bp | Self::Blake2sp)
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.title())
    }
}
