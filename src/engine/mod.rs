//! Inputs in, digests out in the same order, for any algorithm and on all threads.
//!
//! For one file, [`digest_file`](crate::digest_file) is simpler. A `Vec` collects the outcomes here; a [`Sink`] of
//! your own can take each as it comes.
//!
//! ```
//! use b3sum::Algorithm;
//! use b3sum::engine::{Engine, Function, Input, Options, Recipe};
//!
//! let function = Function::new(Algorithm::Blake2b, 64, &Recipe::default())?;
//! let (mut engine, mut outcomes) = (Engine::new(Options::default()), Vec::new());
//! for name in ["Cargo.toml", "README.md"] {
//!     engine.push(&function, Input::path(name), (), &mut outcomes)?;
//! }
//! engine.drain(&mut outcomes)?;
//! # assert_eq!(outcomes.len(), 2);
//! for outcome in outcomes {
//!     let name = outcome.input.name().to_owned();
//!     let sum = outcome.sum()?;
//!     println!("{sum}  {}", name.display());
//! #   assert_eq!(sum, *blake2b_simd::blake2b(&std::fs::read(name)?).as_bytes());
//! }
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
