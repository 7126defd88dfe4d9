//! Keeping a list up to date: reading only what has changed, and never taking rot for an edit.
//!
//! [`KeptList`] is the list with the records of its index. A [`Survey`] compares it with the disk
//! without reading any file, and an [`Update`] reads what must be, and decides. Nothing here writes a file.

mod decide;
mod gone;
pub mod index;
mod kept_list;
mod record;
mod side_files;
mod survey;
mod update;

pub use kept_list::{KeptList, Unkeepable, Wishes};
pub use record::now;
pub use side_files::{HISTORY_COMMENT, side_files, side_paths};
pub use survey::{Scope, Survey};
pub use update::{Change, Refusal, Update, Witness};
