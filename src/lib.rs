//! BLAKE3, BLAKE2 and BLAKE, on SIMD lanes and threads.

#[macro_use]
mod hasher_traits;

pub mod blake;
pub mod blake2;
pub mod blake3;
mod digest;
mod kernel;
mod simd;
#[cfg(test)]
mod testing;

pub use digest::Digest;
pub use kernel::Backend;
