//! Keeping a list up to date: reading only what has changed, and replacing a digest only when told to.
//!
//! [`KeptList`] is the list with what its index remembers. A [`Survey`] holds it against the disk
//! without reading any file. An [`Update`] reads what it must, decides, and has [`Files`] write the result.

mod accepted;
mod damage;
mod decide;
mod files;
mod identify;
pub mod index;
mod journal;
mod kept_list;
mod lines;
mod origins;
mod reading;
mod record;
mod refusal;
mod revision;
mod side_files;
mod survey;
mod unmounted;
mod update;

pub use files::Files;
pub use identify::Trial;
pub use kept_list::KeptList;
pub use lines::Wishes;
pub use refusal::{Refusal, Stop};
pub use revision::{Change, Sink};
pub use side_files::side_files;
pub use survey::Survey;
pub use update::{Consent, Update};
