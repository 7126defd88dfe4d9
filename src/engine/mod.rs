//! Inputs in, digests out in the same order, for any algorithm and on all threads.
//!
//! ```
//! use b3sum::engine::{Engine, Function, Input, Recipe};
//! use b3sum::Algorithm;
//!
//! let function = Function::new(Algorithm::Blake3, 32, &Recipe::default())?;
//! let sum = Engine::<(), ()>::new(Default::default()).hash(&function, &Input::path("Cargo.toml"), &mut |_| {})?;
//! assert!(sum.matches(b3sum::blake3::hash(&std::fs::read("Cargo.toml")?).as_bytes()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod file;
mod job;
mod queue;
mod released;
mod request;
mod scheduler;
mod stream;
mod sweep;
#[cfg(test)]
mod tests;

pub(crate) use file::FileHasher;
pub(crate) use queue::{Consumer, Queue};
pub use released::{Engine, Input, Options, Outcome, Sink};
pub(crate) use request::{Hashed, Reply, Request};

pub use crate::function::{Function, FunctionError, Recipe, Sum, TreeShape};
