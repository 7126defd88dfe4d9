//! Inputs in, digests out in the same order, for any algorithm and on all threads.
//!
//! For one file in BLAKE3, [`hash_file`](crate::blake3::hash_file) is simpler.
//!
//! ```
//! use b3sum::engine::{Engine, Function, Input, Recipe};
//! use b3sum::Algorithm;
//!
//! let function = Function::new(Algorithm::Blake2b, 64, &Recipe::default())?;
//! let sum = Engine::<(), ()>::new(Default::default()).hash(&function, &Input::path("Cargo.toml"), &mut |_| {})?;
//! println!("{sum}  Cargo.toml");
//! # let expected = b3sum::blake2::Params::<b3sum::blake2::B>::new().hash(&std::fs::read("Cargo.toml")?);
//! # assert_eq!(sum, *expected.as_bytes());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod file;
mod job;
mod lanes;
pub(crate) mod one_call;
mod queue;
mod request;
mod scheduler;
mod stream;
mod sweep;
#[cfg(test)]
mod tests;

pub(crate) use file::FileHasher;
pub use queue::{Engine, Options, Sink};
pub use request::Outcome;
pub(crate) use request::{Hashed, OnBytes, Request, SecondTry};

pub use crate::function::{Function, FunctionError, Recipe, Sum, TreeShape};
pub use crate::storage::Input;
