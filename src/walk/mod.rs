//! Folders to names, in the order of a sorted `find`.

mod exclusions;
mod filter;
mod gitignore;
mod glob_index;
mod listing;
pub mod manifest;
mod skipped;
mod walker;

pub use exclusions::Exclusions;
pub use filter::Filter;
pub use skipped::Skipped;
pub use walker::{Found, Walker};
