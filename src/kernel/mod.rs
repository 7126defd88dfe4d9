//! The compression functions, written once over [`crate::simd::Rows`], and the filling of lanes.

mod backend;
pub mod blake;
pub mod blake2;
pub mod blake3;
mod chain;
mod choice;
mod known_answers;
mod lanes;
mod round;
#[cfg(feature = "std")]
mod scratch;

pub use backend::Backend;
pub use chain::{Job, MAX_BLOCK};
pub use lanes::run_jobs;
#[cfg(feature = "std")]
pub use scratch::Scratch;
