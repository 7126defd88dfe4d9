//! Keys and signatures in signify's form, made without that program.

use data_encoding::BASE64;
use ed25519_dalek::{Signer, SigningKey};

/// Each number is another key.
#[derive(Debug, Clone, Copy)]
pub struct Key(pub u8);

impl Key {
    fn file(self, value: &[u8]) -> String {
        format!("untrusted comment: test\n{}\n", BASE64.encode(&[b"Ed", &[self.0; 8][..], value].concat()))
    }

    pub fn public(self) -> String {
        self.file(SigningKey::from_bytes(&[self.0; 32]).verifying_key().as_bytes())
    }

    pub fn sign(self, message: impl AsRef<[u8]>) -> String {
        self.file(&SigningKey::from_bytes(&[self.0; 32]).sign(message.as_ref()).to_bytes())
    }

    /// The list with its signature in it.
    pub fn embed(self, list: &str) -> String {
        self.sign(list) + list
    }
}
