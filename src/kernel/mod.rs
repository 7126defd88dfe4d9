//! The compression functions, written once over [`crate::simd::Rows`], and the filling of lanes.

mod backend;
pub mod blake;
pub mod blake2;
pub mod blake3;
mod chain;
mod known_answers;
mod lanes;
mod round;
#[cfg(not(target_os = "none"))]
mod scratch;

pub use backend::Backend;
pub use chain::{Job, MAX_BLOCK};
pub use lanes::run_jobs;
#[cfg(not(target_os = "none"))]
pub use scratch::Scratch;
