//! Opening inputs, getting their bytes in the way and the order that suit their device, and knowing
//! whether what was read can be trusted.

mod direct;
pub mod disk_order;
mod error;
mod eviction;
mod folder_cache;
mod holes;
mod input;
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

pub use error::{ChangeError, ReadError, Role, is_no_such_name};
pub use eviction::Eviction;
pub use folder_cache::FolderCache;
pub use input::{Input, is_dash};
pub use lookups::stat_all;
pub use medium::Medium;
pub use opener::Opener;
pub use salvage::{BadSector, SECTOR_LEN, is_bad_sector, salvage};
pub use small::{LONGEST_SMALL_FILE, Skip, SmallFile, SmallFiles, Wanted};
pub use source::{LaterRead, ReadLater, Source, read_consistently};
pub use uncached::CachedUntilBad;
pub use view::{Race, View};
