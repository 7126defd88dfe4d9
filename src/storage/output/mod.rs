//! The files that the programs write. None appears under its name before it is complete.

mod file;
mod footprint;
mod place;
mod temporary;

pub use file::{Fallback, OutputFile, is_stdout, put_in_place, replace};
pub use footprint::Footprint;
pub use place::Place;
