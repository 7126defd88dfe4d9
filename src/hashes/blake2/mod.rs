//! BLAKE2b and BLAKE2s, their parallel forms bp and sp, and their tree mode.
//!
//! ```
//! use b3sum::blake2::{B, Hasher, Params};
//!
//! let params = Params::<B>::new().digest_len(20)?.key(b"secret")?.personal(b"example")?;
//! let mut hasher = Hasher::new(&params);
//! hasher.update(b"a").update(b"bc");
//! assert_eq!(hasher.finalize(), params.hash(b"abc"));
//! # Ok::<(), b3sum::blake2::ParamError>(())
//! ```

mod hasher;
#[cfg(feature = "std")]
mod many;
mod nodes;
mod parallel;
mod params;
#[cfg(test)]
mod tests;
#[cfg(feature = "std")]
mod tree;
mod variant;

pub use hasher::Hasher;
pub use parallel::ParallelHasher;
pub use params::{ParamError, Params};
#[cfg(feature = "std")]
pub use tree::TreeHasher;
pub use variant::{B, S, Variant};
