//! The three hashes: their modes, parameters, tree shapes and incremental hashers.

pub mod blake;
pub mod blake2;
pub mod blake3;
mod blocks;
#[cfg(feature = "other-algorithms")]
pub mod others;
#[cfg(feature = "std")]
pub mod together;
