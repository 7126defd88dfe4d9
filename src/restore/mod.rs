//! Getting files back: finding a good copy, and combining damaged ones.
//!
//! ```text
//! a failed verdict -> Restorer -+-> each copy of that name -----------+-> a draft that verifies -> its place
//!                               +-> Stock: any file of that content --+
//!                               +-> Blend: majority -> search: BLAKE3 +
//! ```
//!
//! Whatever the way, the bytes go into a draft, and only a draft that has the listed digest gets the file's name.

mod blend;
mod copies;
mod draft;
mod folders;
mod restorer;
mod search;
mod stock;
mod stretches;
mod target;
mod vouched;

pub use copies::Shelf;
pub use restorer::Restorer;
