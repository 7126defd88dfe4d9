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
mod function;
mod input;
mod pieces;
mod queue;
mod state;
mod stream;
mod sum;
#[cfg(test)]
mod tests;

pub use function::{Function, FunctionError, Recipe, TreeShape};
pub use input::Input;
pub use queue::{Engine, Options, Outcome, Sink};
pub use sum::Sum;

/// Is told of each run of bytes as it is hashed.
type OnBytes<'a> = &'a mut dyn FnMut(u64);
