//! Folders to names, in the order of a sorted `find`.

mod exclusions;
mod listing;
mod walker;

pub use exclusions::Exclusions;
pub use walker::{Found, Walker};
