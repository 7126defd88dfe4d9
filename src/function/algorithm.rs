//! The algorithms, and the one table of what each allows.

use std::borrow::Cow;
use std::fmt;
use std::ops::RangeInclusive;

/// A member of the BLAKE family, or one of the [guests](Self::GUESTS).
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
    Sha224,
    Sha256,
    Sha384,
    Sha512,
    Sha1,
    Md5,
}

/// What a recipe can ask for besides a length.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    Key,
    Context,
    Seek,
    Salt,
    Personal,
    Tree,
}

/// The lengths that a digest can have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lengths {
    /// Only the default.
    Fixed,
    /// Up to the default. Each gives a digest of its own, so a tag states the length.
    Parameter,
    /// Any. A shorter digest is the start of a longer one, so a cut digest still matches.
    Extendable,
}

/// How far an algorithm is trusted, where a list has several for one file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Standing {
    Family,
    Sound,
    /// Two files can be made to have the same digest.
    Broken,
}

struct Row {
    name: &'static str,
    title: &'static str,
    default_len: u64,
    lengths: Lengths,
    features: &'static [Feature],
    standing: Standing,
}

impl Algorithm {
    /// The algorithms of other people's lists. Hashing with one takes the `guests` feature.
    pub const GUESTS: &'static [Self] =
        &[Self::Sha224, Self::Sha256, Self::Sha384, Self::Sha512, Self::Sha1, Self::Md5];

    /// Every member of the BLAKE family.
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

    fn row(self) -> Row {
        use Feature::{Context, Key, Personal, Salt, Seek, Tree};
        use Lengths::{Extendable, Fixed, Parameter};
        let row = |name, title, default_len, lengths, features| Row {
            name,
            title,
            default_len,
            lengths,
            features,
            standing: Standing::Family,
        };
        let guest = |name, title, len, standing| Row { standing, ..row(name, title, len, Fixed, &[]) };
        match self {
            Self::Blake3 => row("blake3", "BLAKE3", 32, Extendable, &[Key, Context, Seek]),
            Self::Blake2b => row("blake2b", "BLAKE2b", 64, Parameter, &[Key, Salt, Personal, Tree]),
            Self::Blake2s => row("blake2s", "BLAKE2s", 32, Parameter, &[Key, Salt, Personal, Tree]),
            Self::Blake2bp => row("blake2bp", "BLAKE2bp", 64, Parameter, &[Key, Salt, Personal]),
            Self::Blake2sp => row("blake2sp", "BLAKE2sp", 32, Parameter, &[Key, Salt, Personal]),
            Self::Blake224 => row("blake224", "BLAKE-224", 28, Fixed, &[Salt]),
            Self::Blake256 => row("blake256", "BLAKE-256", 32, Fixed, &[Salt]),
            Self::Blake384 => row("blake384", "BLAKE-384", 48, Fixed, &[Salt]),
            Self::Blake512 => row("blake512", "BLAKE-512", 64, Fixed, &[Salt]),
            Self::Sha224 => guest("sha224", "SHA-224", 28, Standing::Sound),
            Self::Sha256 => guest("sha256", "SHA-256", 32, Standing::Sound),
            Self::Sha384 => guest("sha384", "SHA-384", 48, Standing::Sound),
            Self::Sha512 => guest("sha512", "SHA-512", 64, Standing::Sound),
            Self::Sha1 => guest("sha1", "SHA-1", 20, Standing::Broken),
            Self::Md5 => guest("md5", "MD5", 16, Standing::Broken),
        }
    }

    /// The name on the command line, such as `blake2b`.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The name in prose, such as `BLAKE2b`. `Display` shows this. In the family, it is also the tag.
    pub fn title(self) -> &'static str {
        self.row().title
    }

    /// The algorithm with this name or title, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        let known_as = |algorithm: &Self| {
            [algorithm.name(), algorithm.title()].iter().any(|own| own.eq_ignore_ascii_case(name))
        };
        Self::with_guests().find(known_as)
    }

    /// The digest's length in bytes, unless another is asked for.
    pub fn default_len(self) -> u64 {
        self.row().default_len
    }

    pub(crate) fn with_guests() -> impl Iterator<Item = Self> {
        Self::ALL.iter().chain(Self::GUESTS).copied()
    }

    /// What a tagged line starts with. The guests have GNU's tags.
    pub(crate) fn tag(self) -> Cow<'static, str> {
        if self.standing() == Standing::Family {
            self.title().into()
        } else {
            self.name().to_ascii_uppercase().into()
        }
    }

    pub(crate) fn standing(self) -> Standing {
        self.row().standing
    }

    pub(crate) fn lengths(self) -> Lengths {
        self.row().lengths
    }

    pub(crate) fn allows(self, feature: Feature) -> bool {
        self.row().features.contains(&feature)
    }

    /// The lengths of a key, for an algorithm that allows one.
    pub(crate) fn key_lens(self) -> RangeInclusive<usize> {
        let longest = self.default_len() as usize;
        if self.lengths() == Lengths::Parameter { 1..=longest } else { longest..=longest }
    }

    /// The shortest digest that is taken on trust. A shorter one may have been cut by accident.
    pub(crate) fn shortest_trusted_len(self, is_tagged: bool) -> u64 {
        if is_tagged && self.lengths() != Lengths::Extendable { 16 } else { self.default_len().min(32) }
    }
}

impl Feature {
    /// Its name, and who offers it, to end the sentence "only ... it".
    pub(super) fn description(self) -> (&'static str, &'static str) {
        match self {
            Self::Key => ("keyed mode", "BLAKE3 and BLAKE2 have"),
            Self::Context => ("key derivation", "BLAKE3 has"),
            Self::Seek => ("seekable output", "BLAKE3 has"),
            Self::Salt => ("salt", "BLAKE2 and BLAKE have"),
            Self::Personal => ("personalisation", "BLAKE2 has"),
            Self::Tree => ("tree mode to choose", "BLAKE2b and BLAKE2s have"),
        }
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.title())
    }
}
