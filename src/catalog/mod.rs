//! What a list means: its name, each line's algorithm, and the file that each name stands for.
//!
//! ```text
//! bytes -> ListFile -> items -> Claims -> claims -+-> a check, one by one
//!                                                 +-> reconcile, against the disk
//!                                                 +-> diff, against another list
//! ```
//!
//! Every mode reads its lists through [`Claims`], so that no two can disagree on a line.

mod candidates;
mod claim;
mod claims;
mod compare;
mod confinement;
#[cfg(feature = "cli")]
pub mod diff;
#[cfg(feature = "cli")]
pub mod folder_side;
mod list_file;
mod list_name;
mod locator;
mod mixed;
#[cfg(feature = "cli")]
mod new_list;
#[cfg(feature = "cli")]
mod one_read;
mod reconcile;
mod rules;
#[cfg(feature = "cli")]
pub mod sidecar;
pub mod spelling;
mod statement;

pub use candidates::Candidates;
pub use claim::Claim;
pub use claims::{Claims, Origin};
pub use compare::Comparison;
pub use confinement::Confinement;
pub use list_file::ListFile;
pub use list_name::{ListName, namesake};
pub use locator::Locator;
pub use reconcile::{Disk, Presence, Reconciled, reconcile, sort_by_key};
pub use rules::{Rules, Unfit};
pub use statement::{Flaw, Malformed, Statement};
#[cfg(feature = "cli")]
pub use {
    list_file::Event,
    list_name::is_sfv,
    new_list::{Endangered, NewList},
    one_read::OneRead,
    reconcile::{Unlisted, find},
    rules::LengthRule,
};
