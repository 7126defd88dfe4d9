//! The two programs: flags, wording and outputs. It is no part of the library's interface.

pub mod b3sum;
pub mod b3tree;
mod console;
mod flags;
#[cfg(test)]
mod generated;
mod progress;

pub use crate::sys::process::{ExitWhenFull, start};
pub use crate::upkeep::index::fuzz as fuzz_index;
