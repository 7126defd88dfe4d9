//! The files that the programs write. None appears under its name before it is complete.

mod file;
mod list;
mod place;
mod side_files;
mod temporary;

pub use file::{OutputFile, is_stdout, replace};
pub use list::{Endangered, ListOutput};
pub use place::Place;
pub use side_files::{HISTORY_COMMENT, side_files, side_paths};
