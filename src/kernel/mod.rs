//! The compression functions, written once over [`crate::simd::Rows`], and the filling of lanes.

mod backend;
pub mod blake;
pub mod blake2;
pub mod blake3;
mod chain;
mod choice;
mod known_answers;
mod lanes;
#[cfg(feature = "std")]
mod measured;
#[cfg(feature = "std")]
mod race;
mod round;
#[cfg(feature = "std")]
mod scratch;
#[cfg(not(feature = "std"))]
mod unmeasured;
mod work;

pub use backend::Backend;
pub use chain::{Job, MAX_BLOCK};
pub use lanes::run_jobs;
#[cfg(feature = "std")]
pub use scratch::Scratch;
#[cfg(feature = "cli")]
pub use work::{Member, Work};
