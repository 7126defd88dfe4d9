//! Sum lists: bytes to entries, and entries to bytes. It opens no file.
//!
//! ```
//! use b3sum::sumlist::{Item, Reader, Syntax};
//!
//! let mut reader = Reader::new(Syntax::Lines);
//! reader.feed(b"# a comment\r\nBLAKE2s-16 (notes.txt) = 0aFF\r\n");
//! reader.finish();
//! let Some((2, Item::Entry(entry))) = reader.next_item() else { panic!() };
//! assert_eq!((&entry.name[..], &entry.digest[..]), (&b"notes.txt"[..], &[0x0a, 0xff][..]));
//! ```

mod dressed;
mod form;
mod formats;
mod gnu;
mod item;
mod line;
pub(crate) mod pasted;
mod reader;
mod signed;
mod split;
mod tag;
#[cfg(test)]
mod tests;
mod text;
mod write;

pub(crate) use form::Form;
pub use item::{Entry, Item, Problem};
pub use line::decode_digest;
pub use reader::{Reader, Syntax};
pub(crate) use write::needs_escape;
pub use write::{Encoding, Format, Layout, escape};
