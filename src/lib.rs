//! BLAKE3, BLAKE2 and BLAKE, on SIMD lanes and threads.

#[macro_use]
mod hasher_traits;

mod algorithm;
pub mod bao;
pub mod blake;
pub mod blake2;
pub mod blake3;
mod digest;
pub mod engine;
mod kernel;
mod simd;
pub mod sumlist;
#[doc(hidden)]
pub mod sys;
#[cfg(test)]
mod testing;
mod threads;

pub use algorithm::Algorithm;
pub use digest::Digest;
pub use kernel::Backend;
pub use threads::Threads;
