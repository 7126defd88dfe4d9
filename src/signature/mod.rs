//! Who signed a list: OpenPGP, minisign, signify and SSH signatures.
//!
//! Everything here takes bytes, and returns the [`Signer`] or a [`Refusal`]. No other program, keyring,
//! agent or network is used, so a key is trusted if and only if it was given to [`Keys::add`].
//!
//! ```no_run
//! use std::{fs, io::Cursor};
//!
//! use b3sum::signature::Keys;
//!
//! let mut keys = Keys::default();
//! keys.add(fs::read("KEYS")?)?;
//! // Read once, so that the bytes that were verified are the bytes that are used.
//! let list = fs::read("SHA256SUMS")?;
//! let signer = keys.verify_detached(&mut Cursor::new(&list), &fs::read("SHA256SUMS.asc")?)?;
//! println!("signed by {signer}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod key_file;
mod keys;
mod kind;
mod limits;
mod message;
mod minisign;
mod openpgp;
mod signer;
mod signify;
mod ssh;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod text;

pub use error::{Damage, KeyError, Refusal};
pub use keys::Keys;
pub use kind::{Kind, detached_kind, envelope_text, is_envelope};
pub use limits::{LONGEST_ENVELOPE, LONGEST_KEYS, LONGEST_SIGNATURE};
pub use signer::{Opened, Signer};
