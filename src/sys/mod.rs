//! What differs between operating systems. Each call has a plain fallback.
//!
//! The two programs need this, so it is `pub`; it is not part of the library's interface.
#![allow(unsafe_code)]

mod buffer;
mod file;
pub(crate) mod mapping;
mod nearby;
#[cfg(feature = "cli")]
pub mod process;
mod stdio;

pub(crate) use buffer::Buffer;
pub use file::{
    FileId, copy_access, expect_unchanged, fill, is_block_device, is_pipe, link_unnamed, path_from_bytes,
    path_to_bytes, unnamed_file_in, widen_pipe,
};
pub(crate) use file::{
    ReadAt, address_space_limit, advise_sequential, is_out_of_descriptors, open_file_limit,
};
pub(crate) use nearby::{Facts, Nearby};
pub use stdio::{Blocking, has_input_soon, stderr, stdin, stdout};
