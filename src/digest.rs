//! A digest of up to 64 bytes.

use std::fmt;

use constant_time_eq::constant_time_eq;
use data_encoding::HEXLOWER;

use crate::simd::Word;

/// A BLAKE2 or BLAKE digest. It is compared in constant time, and shown as hex.
#[derive(Clone, Copy, Eq)]
pub struct Digest {
    bytes: [u8; Self::MAX_LEN],
    len: u8,
}

impl Digest {
    pub(crate) const MAX_LEN: usize = 64;

    /// The first `len` bytes of a chaining value, little-endian.
    #[inline]
    pub(crate) fn from_words<W: Word>(words: &[W; 8], len: usize) -> Self {
        let mut bytes = [0; Self::MAX_LEN];
        W::write_all(words, &mut bytes);
        Self { bytes, len: len as u8 }
    }

    /// The digest's bytes. Comparing these is not constant-time.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }
}

impl PartialEq for Digest {
    fn eq(&self, other: &Self) -> bool {
        constant_time_eq(self.as_bytes(), other.as_bytes())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&HEXLOWER.encode(self.as_bytes()))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Digest({self})")
    }
}
