//! Every algorithm behind one interface, and the table of what each allows.

mod algorithm;
mod cache;
#[cfg_attr(not(feature = "other-algorithms"), path = "no_other.rs")]
mod other;
mod prepared;
mod recipe;
mod set;
mod state;
mod sum;

pub use algorithm::{Algorithm, Lengths, Strength};
pub use cache::FunctionCache;
pub use prepared::Function;
pub use recipe::{FunctionError, Recipe, TreeShape};
pub use set::{FunctionSet, Hashers};
pub use sum::Sum;
