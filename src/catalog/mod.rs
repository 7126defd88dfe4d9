//! What a list means: its name, each line's algorithm, and the file that each name stands for.
//!
//! ```text
//! bytes -> ListFile -> items -> Claims -> claims -+-> a check, one by one
//!                                                 +-> reconcile, against the disk
//!                                                 +-> diff, against another list
//! ```
//!
//! Every mode reads its lists through [`Claims`], so that no two can disagree on a line.

mod bag;
mod candidates;
mod claim;
mod claims;
mod compare;
mod confinement;
pub mod counter;
pub mod diff;
pub mod folder_side;
mod list_file;
mod list_name;
mod locator;
mod mixed;
#[cfg(feature = "cli")]
mod new_list;
mod one_read;
mod reconcile;
mod rules;
#[cfg(feature = "cli")]
pub mod sidecar;
#[cfg(feature = "signatures")]
pub mod signature_files;
pub mod spelling;
mod statement;

pub use candidates::Candidates;
pub use claim::Claim;
pub use claims::{Claims, Origin};
pub use compare::Comparison;
pub use confinement::{Confinement, only_descends};
pub use list_file::{Event, ListFile, holds_entries};
pub use list_name::{ListName, is_sfv, namesake};
pub use locator::Locator;
#[cfg(feature = "cli")]
pub use new_list::{Endangered, NewList};
pub use one_read::JointRequest;
pub use reconcile::{Disk, Presence, Reconciled, Top, Unlisted, Walks, find, reconcile, sort_by_key};
pub use rules::{LengthRule, Rules, Unfit};
pub use statement::{Flaw, Malformed, Statement};
