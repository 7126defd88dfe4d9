//! BLAKE3, less what needs a file.

mod digest;
mod hasher;
#[cfg(feature = "std")]
mod io;
#[cfg(feature = "std")]
mod many;
mod mode;
mod output;
mod stateful;
pub(crate) mod subtree;
#[cfg(test)]
mod tests;

pub use digest::{Hash, ParseHashError};
pub use hasher::Hasher;
pub use mode::{CHUNK_LEN, ChainingValue, KEY_LEN, Mode, SubtreeError};
pub use output::OutputReader;
pub use stateful::StatefulHash;

/// The ordinary hash of `input`.
#[inline]
pub fn hash(input: &[u8]) -> Hash {
    Mode::plain().hash(input)
}

/// The keyed hash of `input`: a message authentication code.
#[inline]
pub fn keyed_hash(key: &[u8; KEY_LEN], input: &[u8]) -> Hash {
    Mode::keyed(key).hash(input)
}

/// A key derived from `material`. See [`Mode::derive_key`] for the choice of `context`.
pub fn derive_key(context: &str, material: &[u8]) -> [u8; KEY_LEN] {
    Mode::derive_key(context).hash(material).into()
}
