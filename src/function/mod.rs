//! Every algorithm behind one interface, and the table of what each allows.

mod algorithm;
#[cfg(feature = "other-algorithms")]
mod guest;
mod prepared;
mod recipe;
mod set;
mod state;
mod sum;

pub use algorithm::{Algorithm, Lengths, Standing};
pub use prepared::Function;
pub use recipe::{FunctionError, Recipe, TreeShape};
pub use set::{FunctionCache, FunctionSet, Hashers};
pub use sum::Sum;
