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
//! | Hash a file | [`blake3::hash_file`]; in any algorithm, [`digest_file`] |
//! | Hash many files, or with a key | [`engine`] |
//! | Verify a download, as `b3sum --verify` does | `verify_download` |
//! | Check a sum list | `check_list`, `check_signed_list` |
//! | Find out who signed some bytes | `signature` |
//! | Verify a stream as it arrives, find damage, re-hash after an edit | [`bao`] |
//! | Hash one file on many machines | [`parts`] |
//! | Read and write sum lists | [`sumlist`] |
//!
//! The crate of this name on crates.io is another, so depend on a clone or its URL. To leave out the programs and
//! what only they need, turn off the default features, and name those that you want:
//!
//! ```toml
//! [dependencies]
//! b3sum = { path = "../b3sum", default-features = false, features = ["other-algorithms"] }
//! ```
//!
//! | Feature | By default | Adds |
//! | --- | --- | --- |
//! | `std` | Yes | Everything but the three hashes, and for those vector instructions, threads and `std::io` |
//! | `check` | Yes | `check_list` |
//! | `signatures` | Yes | `signature`'s keys, `check_signed_list` and `verify_download` |
//! | `other-algorithms` | Yes | SHA-2, SHA-1, MD5 and CRC-32, for files and in lists |
//! | `cli` | Yes | The two programs |
//! | `digest` | Yes | RustCrypto's traits, in `rust_crypto` |
//!
//! Without `std` the three hashes need no heap, so they run on a microcontroller. They then lack
//! `hash_many` and BLAKE2's `TreeHasher`.

#![cfg_attr(not(feature = "std"), no_std)]
// Much that is private is only for the programs, and the build with them finds what is truly unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[macro_use]
mod standard_traits;

pub mod blake3;
mod digest;
mod hashes;
mod kernel;
#[cfg(feature = "digest")]
pub mod rust_crypto;
mod simd;
#[cfg(test)]
mod testing;

pub use self::digest::Digest;
pub use self::hashes::{blake, blake2};
pub use self::kernel::Backend;

#[cfg(feature = "std")]
pub mod bao;
#[cfg(feature = "check")]
mod catalog;
#[cfg(feature = "check")]
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "std")]
pub mod engine;
#[cfg(feature = "std")]
mod function;
#[cfg(feature = "std")]
pub mod parts;
#[cfg(feature = "cli")]
mod restore;
#[cfg(feature = "check")]
pub mod signature;
#[cfg(feature = "std")]
mod storage;
#[cfg(feature = "std")]
pub mod sumlist;
#[cfg(feature = "std")]
mod sys;
#[cfg(feature = "std")]
mod threads;
#[cfg(feature = "cli")]
mod upkeep;
#[cfg(feature = "check")]
mod walk;

#[cfg(feature = "check")]
pub use self::check::{CheckError, CheckFailure, NotSigned, check_list};
#[cfg(feature = "signatures")]
pub use self::check::{
    download::{Evidence, VerifyError, VerifyOptions, verify_download},
    signed::check_signed_list,
};
#[cfg(feature = "std")]
pub use self::{
    engine::one_call::{FileError, digest_file},
    function::Algorithm,
    storage::ChangeError,
    threads::Threads,
};
