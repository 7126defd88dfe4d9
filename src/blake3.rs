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

#[cfg(feature = "std")]
pub use crate::engine::one_call::hash_file;
pub use crate::hashes::blake3::{
    CHUNK_LEN, ChainingValue, Hash, Hasher, KEY_LEN, Mode, OutputReader, ParseHashError, StatefulHash,
    SubtreeError, derive_key, hash, keyed_hash,
};
