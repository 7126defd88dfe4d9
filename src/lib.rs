//! BLAKE3, BLAKE2 and BLAKE on SIMD lanes and threads: the library under `b3sum` and `b3tree`.
//!
//! ```
//! let digest = b3sum::blake3::hash(b"abc");
//! assert!(digest.to_string().starts_with("6437b3ac"));
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Hash bytes | [`blake3`], [`blake2`], [`blake`] |
//! | Hash files, on all cores | [`engine`] |
//! | Verify a stream as it arrives, find damage, re-hash after an edit | [`bao`] |
//! | Hash one file on many machines | [`parts`] |
//! | Read and write sum lists | [`sumlist`] |
//!
//! Of the default features, `cli` is only for the two programs, and `guests` adds SHA-2, SHA-1 and
//! MD5 to the [`engine`].

// Without the programs, some of what the inner layers offer has no caller.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[macro_use]
mod hasher_traits;

pub mod bao;
pub mod blake;
pub mod blake2;
pub mod blake3;
#[cfg(feature = "cli")]
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod digest;
pub mod engine;
mod function;
mod kernel;
pub mod parts;
mod simd;
mod storage;
pub mod sumlist;
mod sys;
#[cfg(test)]
mod testing;
mod threads;
#[cfg(feature = "cli")]
mod upkeep;
#[cfg(feature = "cli")]
mod walk;

pub use digest::Digest;
pub use function::Algorithm;
pub use kernel::Backend;
pub use threads::Threads;
