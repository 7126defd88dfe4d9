//! BLAKE3, BLAKE2 and BLAKE, on SIMD lanes and threads.

pub mod blake3;
mod kernel;
mod simd;

pub use kernel::Backend;
#[cfg(test)]
mod testing;
