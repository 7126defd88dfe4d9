//! OpenPGP. The `pgp` crate parses packets and does the mathematics. Which keys count is decided here.

pub mod armour;
mod certificate;
mod cleartext;
mod integrity;
pub mod keybox;
mod keyring;
mod message;
mod packets;
mod secp256k1;
mod signature;
#[cfg(test)]
mod tests;
mod verify;

pub use cleartext::{Cleartext, is_clear_signed, open};
pub use keyring::Keyring;
pub use message::message_scheme;
pub use packets::is_binary;
pub use verify::{is_signature, verifier};
