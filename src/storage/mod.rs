//! Opening inputs, and knowing whether what was read from them can be trusted.

mod error;
mod folder_cache;
mod opener;
mod operand;
mod source;

pub use error::{ReadError, Role, is_no_such_name};
pub use folder_cache::FolderCache;
pub use opener::Opener;
pub use operand::{Operand, is_dash};
pub use source::{Source, read_consistently};
