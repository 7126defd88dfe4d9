//! BLAKE3: hash, keyed hash and key derivation, with output of any length.
//!
//! ```
//! use b3sum::blake3::{self, Hasher};
//!
//! let mut hasher = Hasher::new();
//! hasher.update(b"a").update(b"bc");
//! assert_eq!(hasher.finalize(), blake3::hash(b"abc"));
//!
//! let mut long = [0; 100];
//! hasher.finalize_xof().fill(&mut long);
//! assert_eq!(long[..32], *hasher.finalize().as_bytes());
//! ```

mod digest;
mod hasher;
#[cfg(not(target_os = "none"))]
mod many;
mod mode;
mod output;
mod stateful;
pub(crate) mod subtree;
#[cfg(test)]
mod tests;

pub use digest::{Hash, ParseHashError};
pub use hasher::Hasher;
pub use mode::{ChainingValue, Mode, SubtreeError};
pub use output::OutputReader;
pub use stateful::StatefulHash;

#[cfg(not(target_os = "none"))]
#[doc(inline)]
pub use crate::engine::one_call::hash_file;

/// The bytes in a chunk, the leaf of the hash's tree.
pub const CHUNK_LEN: usize = crate::kernel::blake3::CHUNK_LEN;
/// The bytes in a key.
pub const KEY_LEN: usize = 32;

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
