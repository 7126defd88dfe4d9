//! The compression functions, written once over [`crate::simd::Rows`], and the filling of lanes.

mod backend;
pub mod blake3;
mod chain;
mod lanes;
mod round;

pub use backend::Backend;
pub use chain::Job;
pub use lanes::run_jobs;
