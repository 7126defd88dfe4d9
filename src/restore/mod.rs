//! Getting files back: finding a good copy, and combining damaged ones.
//!
//! ```text
//! a failed verdict -> Restorer -+-> each copy in turn ----------------+-> a draft that verifies -> its place
//!                               +-> Blend: majority -> search: BLAKE3 +
//! ```
//!
//! Whatever the way, the bytes go into a draft, and only a draft that has the listed digest gets the file's name.

mod blend;
mod copies;
mod draft;
mod restorer;
mod search;
mod stretches;
mod target;

pub use copies::Shelf;
pub use restorer::Restorer;
