//! The files that the programs write. None appears under its name before it is complete.

mod file;
mod list;
mod place;
mod temporary;

pub use file::{OutputFile, is_stdout};
pub use list::{Endangered, ListOutput};
