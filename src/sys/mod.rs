//! What differs between operating systems. Each call has a plain fallback.
#![allow(unsafe_code)]

mod buffer;
pub mod cache;
mod descriptors;
pub mod disk;
#[cfg(any(target_os = "macos", all(test, target_os = "linux")))]
mod fat;
mod file;
mod file_id;
mod folder;
mod limits;
pub mod mapping;
#[cfg(target_os = "linux")]
mod only_regular;
#[cfg(feature = "cli")]
pub mod process;
#[cfg(feature = "cli")]
pub mod rights;
mod stat;
mod stdio;
#[cfg(feature = "cli")]
pub mod written;

pub use buffer::Buffer;
pub use descriptors::{Closer, make_table_private};
pub use file::{ReadAt, Traffic, fill, path_from_bytes, path_to_bytes, split_folder};
pub use file_id::FileId;
pub use folder::{Access, Folder};
#[cfg(test)]
pub use limits::raised_open_file_limit;
pub use limits::{address_space_limit, is_out_of_descriptors, open_file_limit};
pub use stat::{Change, Kind, Stat};
pub use stdio::{Blocking, has_input_soon, stderr, stdin, stdout};
