//! One file hashed in parts, on many machines or at many times, to its ordinary BLAKE3 digest.
//!
//! A range of whole chunks is a few subtrees of BLAKE3's tree. A [`PartHasher`] hashes them to a
//! [`Record`], which is one line of text and holds no content. [`join`] adds the parents above them.
//!
//! ```
//! use b3sum::parts::{self, PartHasher, Record};
//!
//! let file = vec![7; 5000];
//! let mut lines = Vec::new();
//! for range in [3072..5000, 0..3072] {
//!     let mut hasher = PartHasher::new(range.start as u64, 5000)?;
//!     lines.push(hasher.update(&file[range]).finalize()?.to_string());
//! }
//! let records: Vec<Record> = lines.iter().map(|line| line.parse()).collect::<Result<_, _>>()?;
//! assert_eq!(parts::join(records)?, b3sum::blake3::hash(&file));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Where the parts come from a file that could change, give each record the file's modification time
//! with [`Record::with_time`]. [`join`] then refuses parts of two states of it.

mod hasher;
mod joining;
mod ranges;
mod record;
#[cfg(test)]
mod tests;

pub use hasher::PartHasher;
pub use joining::{JoinError, Misfit, join};
pub(crate) use ranges::check_range;
pub use ranges::{RangeError, shard};
pub use record::{ParseRecordError, Record};
