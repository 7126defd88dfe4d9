//! Verified streaming in the Bao format, and finding, repairing and re-hashing parts of a file.
//!
//! An *encoding* is the content's length as 8 little-endian bytes, then its BLAKE3 tree in
//! pre-order: a parent is its children's two chaining values, and a leaf is its bytes. An
//! *outboard* leaves the content out. A *slice* keeps only the nodes on the way to a range.
//!
//! Input that does not verify gives an [`std::io::Error`] that holds a [`Fault`].
//!
//! ```
//! use std::io::{Cursor, Read};
//! use b3sum::bao::{self, Decoder, Kind, Options};
//!
//! let (content, options) = (vec![7; 5000], Options::default());
//! let mut encoding = Cursor::new(Vec::new());
//! let hash = bao::encode(&content[..], 5000, &mut encoding, Kind::Combined, &options)?;
//! assert_eq!(hash, b3sum::blake3::hash(&content));
//!
//! let mut decoded = Vec::new();
//! Decoder::new(&encoding.get_ref()[..], hash, &options).read_to_end(&mut decoded)?;
//! assert_eq!(decoded, content);
//! # Ok::<(), std::io::Error>(())
//! ```

mod checker;
mod decode;
mod encode;
mod fault;
mod layout;
mod levels;
mod options;
mod pipeline;
mod plan;
mod slice;
mod source;
#[cfg(feature = "cli")]
mod spool;
#[cfg(test)]
mod tests;
mod update;
mod verify;

pub use decode::Decoder;
pub use encode::{encode, encode_stream};
pub use fault::Fault;
pub use layout::{Group, Kind};
pub use options::Options;
pub use slice::{slice, slice_outboard};
#[cfg(feature = "cli")]
pub(crate) use spool::spool_outboard;
pub use update::update;
pub use verify::{ensure_intact, repair, verify};
pub(crate) use {encode::encode_from, source::Cursor, verify::Patient, verify::verify_from};
