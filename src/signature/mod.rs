//! Who signed a file: OpenPGP, minisign, signify and SSH signatures.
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

// A check names signers and errors without the feature too. Only the schemes need its crates.
mod error;
#[cfg(feature = "signatures")]
mod foreign;
#[cfg(feature = "signatures")]
mod hash;
#[cfg(feature = "signatures")]
mod key_file;
#[cfg(feature = "signatures")]
mod keys;
#[cfg(feature = "signatures")]
mod kind;
mod limits;
#[cfg(feature = "signatures")]
mod line_ends;
#[cfg(feature = "signatures")]
mod minisign;
#[cfg(feature = "signatures")]
mod openpgp;
mod signer;
#[cfg(feature = "signatures")]
mod signify;
#[cfg(feature = "signatures")]
mod ssh;
#[cfg(all(test, feature = "signatures"))]
mod testing;
#[cfg(all(test, feature = "signatures"))]
mod tests;
#[cfg(feature = "signatures")]
mod text;
#[cfg(feature = "signatures")]
mod verifier;

pub use error::{Damage, KeyError, Refusal, Scheme};
#[cfg(feature = "signatures")]
pub use keys::Keys;
#[cfg(feature = "signatures")]
pub use kind::{Kind, detached_kind, envelope_text, is_envelope, is_pasted_key};
pub use limits::{LONGEST_ENVELOPE, LONGEST_KEYS, LONGEST_SIGNATURE};
pub use signer::{Opened, Signer};
#[cfg(feature = "signatures")]
pub use verifier::Verifier;
