//! The compression functions, written once over [`crate::simd::Rows`], and the filling of lanes.

mod backend;
pub mod blake;
pub mod blake2;
pub mod blake3;
#[cfg(feature = "std")]
mod blake_lanes;
mod chain;
mod choice;
mod known_answers;
mod lanes;
#[cfg(feature = "other-algorithms")]
pub mod md5;
#[cfg(feature = "std")]
mod measured;
#[cfg(feature = "std")]
mod race;
mod round;
#[cfg(feature = "std")]
mod scratch;
#[cfg(feature = "other-algorithms")]
pub mod sha2;
#[cfg(feature = "std")]
mod together;
#[cfg(not(feature = "std"))]
mod unmeasured;
#[cfg(feature = "other-algorithms")]
mod word_lanes;
mod work;

pub use backend::Backend;
pub use chain::{Job, MAX_BLOCK};
pub use lanes::run_jobs;
pub use work::{Member, Work};
#[cfg(feature = "std")]
pub use {
    scratch::Scratch,
    together::{Iterated, Message, compress_together},
};
