//! Opening inputs, getting their bytes in the way and the order that suit their device, and knowing
//! whether what was read can be trusted.

mod direct;
pub mod disk_order;
mod error;
mod eviction;
mod folder_cache;
mod holes;
mod input;
#[cfg(feature = "check")]
mod lookups;
mod medium;
mod opener;
#[cfg(feature = "cli")]
pub mod output;
mod salvage;
mod scan;
mod small;
mod source;
#[cfg(test)]
mod tests;
mod uncached;
mod view;

pub use error::ReadError;
pub use folder_cache::FolderCache;
pub use input::Input;
pub use medium::Medium;
pub use opener::Opener;
pub use salvage::{is_bad_sector, salvage};
pub use small::{LONGEST_SMALL_FILE, Skip, SmallFile, SmallFiles, Wanted};
pub use source::{LaterRead, Source, read_consistently};
pub use view::{Race, View};
#[cfg(feature = "check")]
pub use {
    error::{Role, is_no_such_name},
    lookups::stat_all,
};
#[cfg(feature = "cli")]
pub use {eviction::Eviction, input::is_dash, salvage::SECTOR_LEN, source::ReadLater};
