//! The algorithms, and the one table of what each allows.

use std::borrow::Cow;
use std::fmt;

/// Makes the enum, `ALL` and `row` out of the one table.
macro_rules! algorithms {
    ($($variant:ident: $name:literal, $title:literal, $default_len:literal, $lengths:ident, [$($feature:ident),*], $strength:ident;)*) => {
        /// A hash algorithm. Hashing with one outside the BLAKE family takes the feature `other-algorithms`.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Algorithm {
            $(#[doc = $title] $variant,)*
        }

        impl Algorithm {
            /// Every algorithm, the BLAKE family first.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            fn row(self) -> &'static Row {
                &[$(Row {
                    name: $name, title: $title, default_len: $default_len,
                    lengths: Lengths::$lengths, features: &[$(Feature::$feature),*], strength: Strength::$strength,
                }),*][self as usize]
            }
        }
    };
}

algorithms! {
    Blake3: "blake3", "BLAKE3", 32, Extendable, [Key, Context, Seek], Blake;
    Blake2b: "blake2b", "BLAKE2b", 64, Parameter, [Key, Salt, Personal, Tree], Blake;
    Blake2s: "blake2s", "BLAKE2s", 32, Parameter, [Key, Salt, Personal, Tree], Blake;
    Blake2bp: "blake2bp", "BLAKE2bp", 64, Parameter, [Key, Salt, Personal], Blake;
    Blake2sp: "blake2sp", "BLAKE2sp", 32, Parameter, [Key, Salt, Personal], Blake;
    Blake224: "blake224", "BLAKE-224", 28, Fixed, [Salt], Blake;
    Blake256: "blake256", "BLAKE-256", 32, Fixed, [Salt], Blake;
    Blake384: "blake384", "BLAKE-384", 48, Fixed, [Salt], Blake;
    Blake512: "blake512", "BLAKE-512", 64, Fixed, [Salt], Blake;
    Sha224: "sha224", "SHA-224", 28, Fixed, [], Sha2;
    Sha256: "sha256", "SHA-256", 32, Fixed, [], Sha2;
    Sha384: "sha384", "SHA-384", 48, Fixed, [], Sha2;
    Sha512: "sha512", "SHA-512", 64, Fixed, [], Sha2;
    Sha1: "sha1", "SHA-1", 20, Fixed, [], Weak;
    Md5: "md5", "MD5", 16, Fixed, [], Weakest;
    Crc32: "crc32", "CRC-32", 4, Fixed, [], Weakest;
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Strength {
    /// For the first two, two files can be made to have the same digest.
    Weakest,
    Weak,
    Sha2,
    Blake,
}

struct Row {
    name: &'static str,
    title: &'static str,
    default_len: u64,
    lengths: Lengths,
    features: &'static [Feature],
    strength: Strength,
}

impl Algorithm {
    /// The name on the command line, such as `blake2b`.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The name in prose, such as `BLAKE2b`. `Display` shows this. In the family, it is also the tag.
    pub fn title(self) -> &'static str {
        self.row().title
    }

    /// The algorithm as people spell it: in any letter case, with or without a hyphen, or as `b3` or `b2`.
    pub fn from_name(name: &str) -> Option<Self> {
        // OpenSSL 3 writes SHA2-256.
        let name = name.to_ascii_lowercase().replacen("sha2-", "sha", 1);
        let halves = name.split_once('-').filter(|(_, number)| number.starts_with(char::is_numeric));
        match &*halves.map_or(name.clone(), |(word, number)| [word, number].concat()) {
            "b3" => Some(Self::Blake3),
            "b2" => Some(Self::Blake2b),
            name => Self::ALL.iter().copied().find(|algorithm| algorithm.name() == name),
        }
    }

    /// The digest's length in bytes, unless another is asked for.
    pub fn default_len(self) -> u64 {
        self.row().default_len
    }

    /// What a tagged line starts with. Outside the family it is GNU's tag.
    pub(crate) fn tag(self) -> Cow<'static, str> {
        if self.strength() == Strength::Blake {
            self.title().into()
        } else {
            self.name().to_ascii_uppercase().into()
        }
    }

    pub(crate) fn strength(self) -> Strength {
        self.row().strength
    }

    /// Whether it detects accidents, but not tampering.
    pub(crate) fn is_weak(self) -> bool {
        self.strength() <= Strength::Weak
    }

    pub(crate) fn lengths(self) -> Lengths {
        self.row().lengths
    }

    pub(crate) fn allows(self, feature: Feature) -> bool {
        self.row().features.contains(&feature)
    }

    /// The lengths of a key, for an algorithm that allows one.
    pub(crate) fn key_lens(self) -> std::ops::RangeInclusive<usize> {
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
