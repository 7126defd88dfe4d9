//! The files that the programs write. None appears under its name before it is complete.

mod file;
mod footprint;
pub mod kept;
mod place;
mod syncs;
mod temporary;

pub use file::{Fallback, OutputFile, is_stdout, put_in_place, replace};
pub use footprint::Footprint;
pub use place::Place;
pub use syncs::Syncs;
pub use temporary::{Temporary, draft_name, hold_signals, is_draft, remove_drafts};
