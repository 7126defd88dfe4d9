//! OpenPGP. The `pgp` crate parses packets and does the mathematics. Which keys count is decided here.

mod armour;
mod certificate;
mod cleartext;
mod keyring;
mod packets;
mod secp256k1;
mod verify;

pub use cleartext::{is_clear_signed, open};
pub use keyring::Keyring;
pub use packets::is_binary;
pub use verify::{is_signature, verify};
