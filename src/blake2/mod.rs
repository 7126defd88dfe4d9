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
mod nodes;
mod parallel;
mod params;
#[cfg(test)]
mod tests;
#[cfg(not(target_os = "none"))]
mod tree;

pub use hasher::Hasher;
pub use parallel::ParallelHasher;
pub use params::{ParamError, Params};
#[cfg(not(target_os = "none"))]
pub use tree::TreeHasher;

/// Chooses BLAKE2b: 64-bit words, and digests and keys of up to 64 bytes.
#[derive(Debug, Clone, Copy)]
pub enum B {}

/// Chooses BLAKE2s: 32-bit words, and digests and keys of up to 32 bytes.
#[derive(Debug, Clone, Copy)]
pub enum S {}

/// [`B`] or [`S`].
pub trait Variant: sealed::HasWord + Copy + Send + Sync + 'static {
    /// The longest digest, and the longest key, in bytes.
    const MAX_LEN: usize;
}

impl Variant for B {
    const MAX_LEN: usize = 64;
}

impl Variant for S {
    const MAX_LEN: usize = 32;
}

mod sealed {
    pub trait HasWord {
        type Word: crate::kernel::blake2::Blake2Word;
    }

    impl HasWord for super::B {
        type Word = u64;
    }

    impl HasWord for super::S {
        type Word = u32;
    }
}

type NodeJob<'a, V> = crate::kernel::Job<'a, crate::kernel::blake2::Position<<V as sealed::HasWord>::Word>>;
