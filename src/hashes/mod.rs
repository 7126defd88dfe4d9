//! The three hashes: their modes, parameters, tree shapes and incremental hashers.

pub mod blake;
pub mod blake2;
pub mod blake3;
