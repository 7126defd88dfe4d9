//! The 32-byte digest.

use core::fmt;
use core::str::FromStr;

use arrayvec::ArrayString;
use constant_time_eq::constant_time_eq;

use crate::digest::hex_of;

/// A BLAKE3 digest of the default length. It is compared in constant time, and shown and parsed as hex.
#[derive(Clone, Copy)]
pub struct Hash([u8; 32]);

/// The text was not 64 hexadecimal digits.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("a BLAKE3 hash is 64 hexadecimal digits")]
#[non_exhaustive]
pub struct ParseHashError;

impl Hash {
    /// The digest that has these bytes.
    pub const fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// Parses exactly 64 hexadecimal digits, of either case.
    ///
    /// ```
    /// # use b3sum::blake3::{self, Hash};
    /// let hash = blake3::hash(b"abc");
    /// assert_eq!(Hash::from_hex(hash.to_hex().as_str())?, hash);
    /// # Ok::<(), b3sum::blake3::ParseHashError>(())
    /// ```
    pub fn from_hex(hex: impl AsRef<[u8]>) -> Result<Self, ParseHashError> {
        // The decoder would take a longer text that starts with `0x`.
        let digits = <&[u8; 64]>::try_from(hex.as_ref()).map_err(|_| ParseHashError)?;
        const_hex::decode_to_array(digits).map(Self).map_err(|_| ParseHashError)
    }

    /// The digest in lower-case hexadecimal.
    pub fn to_hex(&self) -> ArrayString<64> {
        hex_of(&self.0)
    }

    /// The digest's bytes. Comparing these is not constant-time.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    fn matches(&self, bytes: &[u8]) -> bool {
        constant_time_eq(self.as_bytes(), bytes)
    }
}

impl From<[u8; 32]> for Hash {
    fn from(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}

impl From<Hash> for [u8; 32] {
    fn from(hash: Hash) -> Self {
        hash.0
    }
}

digest_traits!(Hash);

impl core::hash::Hash for Hash {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl FromStr for Hash {
    type Err = ParseHashError;

    fn from_str(hex: &str) -> Result<Self, ParseHashError> {
        Self::from_hex(hex)
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Hash({self})")
    }
}
