//! Keeping a list up to date: reading only what has changed, and replacing a digest only when told to.
//!
//! [`KeptList`] is the list with what its index remembers. A [`Survey`] holds it against the disk
//! without reading any file. An [`Update`] reads what it must, has a judge decide, and has [`Files`] write the result.

mod change;
mod clues;
mod consent;
mod damage;
mod decide;
mod files;
mod identify;
pub mod index;
mod journal;
mod judge;
mod kept_list;
mod lines;
mod lost_times;
mod origins;
mod reading;
mod recollection;
mod record;
mod refusal;
mod revision;
mod scope;
mod side_files;
mod survey;
mod unmounted;
mod update;

pub use change::{Change, UpdateObserver};
pub use consent::Consent;
pub use files::Files;
pub use identify::Trial;
pub use kept_list::KeptList;
pub use lines::Wishes;
pub use recollection::Recollection;
pub use refusal::{Refusal, Stop};
pub use scope::{Scope, original, rival, start_of_names};
pub use side_files::side_files;
pub use survey::Survey;
pub use update::{Summary, Update};
