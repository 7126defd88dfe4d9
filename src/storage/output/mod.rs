//! The files that the programs write. None appears under its name before it is complete.

mod file;
mod place;
mod temporary;

pub use file::{Fallback, OutputFile, is_stdout, put_in_place, replace};
pub use place::Place;
