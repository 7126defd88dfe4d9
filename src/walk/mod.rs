//! Folders to names, in the order of a sorted `find`.

mod exclusions;
mod filter;
mod gitignore;
mod glob_index;
mod listing;
pub mod manifest;
mod walker;

#[cfg(feature = "cli")]
pub use exclusions::Exclusions;
pub use filter::Filter;
pub use walker::{Found, Walker};
