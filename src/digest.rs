//! A digest of up to 64 bytes.

use core::fmt::{self, Write};

use arrayvec::ArrayString;
use constant_time_eq::constant_time_eq;

use crate::simd::Word;

/// A BLAKE2 or BLAKE digest. It is compared in constant time, and shown as hex.
#[derive(Clone, Copy)]
pub struct Digest {
    bytes: [u8; Self::MAX_LEN],
    len: u8,
}

impl Digest {
    pub(crate) const MAX_LEN: usize = 64;

    /// The first `len` bytes of a chaining value, little-endian.
    #[inline]
    pub(crate) fn from_words<W: Word, const N: usize>(words: &[W; N], len: usize) -> Self {
        let mut bytes = [0; Self::MAX_LEN];
        W::write_all(words, &mut bytes);
        Self { bytes, len: len as u8 }
    }

    /// The digest's bytes. Comparing these is not constant-time.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }

    /// The digest in lower-case hexadecimal.
    pub fn to_hex(&self) -> ArrayString<128> {
        hex_of(self.as_bytes())
    }

    fn matches(&self, bytes: &[u8]) -> bool {
        constant_time_eq(self.as_bytes(), bytes)
    }
}

/// `DIGITS` must be at least twice the number of bytes.
pub(crate) fn hex_of<const DIGITS: usize>(bytes: &[u8]) -> ArrayString<DIGITS> {
    let mut hex = ArrayString::new();
    write!(hex, "{:x}", const_hex::display(bytes)).expect("there is room for two digits a byte");
    hex
}

digest_traits!(Digest);

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Digest({self})")
    }
}
