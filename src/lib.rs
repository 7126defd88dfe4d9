//! BLAKE3, BLAKE2 and BLAKE on SIMD lanes and threads: the library under `b3sum` and `b3tree`.
//!
//! ```
//! let digest = b3sum::blake3::hash(b"abc");
//! assert!(digest.to_hex().starts_with("6437b3ac"));
//! println!("{}", b3sum::blake3::hash_file("Cargo.toml")?);
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Hash bytes | [`blake3`], [`blake2`], [`blake`] |
//! | Hash a file | [`blake3::hash_file`] |
//! | Hash many files, or with another algorithm | [`engine`] |
//! | Check a sum list | `check_list` |
//! | Verify a stream as it arrives, find damage, re-hash after an edit | [`bao`] |
//! | Hash one file on many machines | [`parts`] |
//! | Read and write sum lists | [`sumlist`] |
//!
//! | Feature | By default | Adds |
//! | --- | --- | --- |
//! | `cli` | Yes | The two programs, and `check` |
//! | `check` | Yes | `check_list` |
//! | `guests` | Yes | SHA-2, SHA-1 and MD5, in the [`engine`] and in lists |
//! | `digest` | No | RustCrypto's traits, in `rust_crypto` |
//!
//! On a microcontroller (`target_os = "none"`) there are only the three hashes, which need neither
//! `std` nor a heap. They lack what would: `hash_many`, BLAKE2's `TreeHasher`, threads and `std::io`.
//! Bare x86-64 and AArch64 are not supported, as finding their vector instructions takes a system.

#![cfg_attr(target_os = "none", no_std)]
// Without the programs, some of what the inner layers offer has no caller.
#![cfg_attr(any(not(feature = "cli"), target_os = "none"), allow(dead_code, unused_imports))]

#[macro_use]
mod hasher_traits;

pub mod blake;
pub mod blake2;
pub mod blake3;
mod digest;
mod kernel;
#[cfg(feature = "digest")]
pub mod rust_crypto;
mod simd;

pub use self::digest::Digest;
pub use self::kernel::Backend;

#[cfg(not(target_os = "none"))]
pub mod bao;
#[cfg(all(feature = "check", not(target_os = "none")))]
mod check;
#[cfg(all(feature = "cli", not(target_os = "none")))]
#[doc(hidden)]
pub mod cli;
#[cfg(not(target_os = "none"))]
pub mod engine;
#[cfg(not(target_os = "none"))]
mod function;
#[cfg(not(target_os = "none"))]
pub mod parts;
#[cfg(not(target_os = "none"))]
mod storage;
#[cfg(not(target_os = "none"))]
pub mod sumlist;
#[cfg(not(target_os = "none"))]
mod sys;
#[cfg(not(target_os = "none"))]
mod threads;
#[cfg(all(feature = "cli", not(target_os = "none")))]
mod upkeep;
#[cfg(all(feature = "check", not(target_os = "none")))]
mod walk;

#[cfg(all(feature = "check", not(target_os = "none")))]
pub use self::check::{CheckError, CheckFailure, check_list};
#[cfg(not(target_os = "none"))]
pub use self::{function::Algorithm, threads::Threads};

#[cfg(test)]
mod testing;
