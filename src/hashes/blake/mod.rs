//! BLAKE, the SHA-3 finalist, in its final version of 14 and 16 rounds.
//!
//! ```
//! use b3sum::blake::{Hasher, Size};
//!
//! let digest = Hasher::new(Size::Bits256).update(&[0]).finalize();
//! assert!(digest.to_string().starts_with("0ce8d4ef4dd7cd8d"));
//! ```

#[cfg(feature = "std")]
mod lanes;
mod state;
#[cfg(test)]
mod tests;

use self::state::State;
use crate::digest::Digest;
use crate::kernel::Backend;
use crate::kernel::blake2::Blake2Word;

/// SHA-384 has the same.
pub(super) const IV_384: [u64; 8] = [
    0xcbbb9d5dc1059ed8,
    0x629a292a367cd507,
    0x9159015a3070dd17,
    0x152fecd8f70e5939,
    0x67332667ffc00b31,
    0x8eb44a8768581511,
    0xdb0c2e0d64f98fa7,
    0x47b5481dbefa4fa4,
];

/// Which of the four functions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// BLAKE-224, with a salt of 16 bytes.
    Bits224,
    /// BLAKE-256, with a salt of 16 bytes.
    Bits256,
    /// BLAKE-384, with a salt of 32 bytes.
    Bits384,
    /// BLAKE-512, with a salt of 32 bytes.
    Bits512,
}

impl Size {
    fn salt_len(self) -> usize {
        match self {
            Self::Bits224 | Self::Bits256 => 16,
            Self::Bits384 | Self::Bits512 => 32,
        }
    }
}

/// The salt does not have the one length that the function takes.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the salt must be {expected} bytes, not {found}")]
pub struct SaltError {
    expected: usize,
    found: usize,
}

/// Hashes input that arrives in pieces.
#[derive(Clone)]
pub struct Hasher {
    state: ByWord,
    backend: Backend,
}

#[derive(Clone)]
enum ByWord {
    Narrow(State<u32>),
    Wide(State<u64>),
}

impl Hasher {
    /// A hasher with a salt of zeros.
    #[inline]
    pub fn new(size: Size) -> Self {
        Self::salted(size, &[0; 32])
    }

    /// A hasher with a salt, which must be full length.
    pub fn with_salt(size: Size, salt: &[u8]) -> Result<Self, SaltError> {
        if salt.len() != size.salt_len() {
            return Err(SaltError { expected: size.salt_len(), found: salt.len() });
        }
        Ok(Self::salted(size, salt))
    }

    #[inline]
    fn salted(size: Size, salt: &[u8]) -> Self {
        let state = match size {
            Size::Bits224 => ByWord::Narrow(State::new(IV_384.map(|word| word as u32), salt, 28)),
            Size::Bits256 => ByWord::Narrow(State::new(u32::IV, salt, 32)),
            Size::Bits384 => ByWord::Wide(State::new(IV_384, salt, 48)),
            Size::Bits512 => ByWord::Wide(State::new(u64::IV, salt, 64)),
        };
        Self { state, backend: Backend::best() }
    }

    /// The same hasher on another back end.
    #[must_use]
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Adds input.
    pub fn update(&mut self, input: &[u8]) -> &mut Self {
        match &mut self.state {
            ByWord::Narrow(state) => state.update(self.backend, input),
            ByWord::Wide(state) => state.update(self.backend, input),
        }
        self
    }

    /// The digest of the input so far. More may be added afterwards.
    pub fn finalize(&self) -> Digest {
        match &self.state {
            ByWord::Narrow(state) => state.finalize(self.backend),
            ByWord::Wide(state) => state.finalize(self.backend),
        }
    }
}

hasher_traits!(Hasher);
