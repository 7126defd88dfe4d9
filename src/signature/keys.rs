//! The keys that are trusted, and the choice of a scheme for each file.

use std::io::{Read, Seek};

use super::error::{KeyError, Refusal};
use super::key_file::PublicKeys;
use super::limits::{LONGEST_ENVELOPE, LONGEST_SIGNATURE};
use super::signer::{Opened, Signer};
use super::{minisign, openpgp, signify, ssh, text};

/// Public keys of any of the four kinds. A signature by any one of them is enough.
#[derive(Debug, Default)]
pub struct Keys(PublicKeys);

impl Keys {
    /// Trusts all the public keys in one file. Prose, and whole keys of a kind that we lack, are passed over.
    /// An OpenPGP key is revoked if any file revokes it, in a copy of it or in a revocation certificate.
    ///
    /// # Errors
    ///
    /// If the file is too long, is damaged anywhere, has a secret key, or has no public key or revocation.
    /// Then nothing is added.
    pub fn add(&mut self, file: Vec<u8>) -> Result<(), KeyError> {
        PublicKeys::read(file).map(|found| self.0.append(found))
    }

    /// Who signed all of `message`, which is read from its start, perhaps more than once.
    /// Memory is bounded: only minisign's legacy form holds the message, up to [`LONGEST_ENVELOPE`] bytes.
    ///
    /// # Errors
    ///
    /// If no signature in the file is a good one by one of these keys.
    pub fn verify_detached(
        &self,
        message: &mut (impl Read + Seek),
        signature: &[u8],
    ) -> Result<Signer, Refusal> {
        if signature.len() as u64 > LONGEST_SIGNATURE {
            return Err(Refusal::SignatureTooLong);
        }
        let file = text::decode(signature);
        match signify::Signature::parse(&file) {
            Some(parsed) if minisign::is_signature(&parsed) => {
                minisign::verify(&self.0.signify, message, &parsed)
            }
            Some(parsed) if parsed.is_embedded() => signify::verify_copy(&self.0.signify, message, &parsed),
            Some(parsed) => signify::verify(&self.0.signify, message, &parsed),
            None if openpgp::is_clear_signed(&file) => Err(Refusal::Malformed),
            None if openpgp::is_signature(&file) => openpgp::verify(&self.0.openpgp, message, &file),
            None => ssh::verify(&self.0.ssh, message, &file),
        }
    }

    /// Verifies a list that holds its own signature, and parts what was signed from what was not.
    ///
    /// # Errors
    ///
    /// If the list is longer than [`LONGEST_ENVELOPE`], or has no good signature by one of these keys.
    pub fn open_envelope(&self, list: &[u8]) -> Result<Opened, Refusal> {
        if list.len() as u64 > LONGEST_ENVELOPE {
            return Err(Refusal::ListTooLong);
        }
        let list = text::decode(list);
        match signify::Signature::parse(&list) {
            Some(signature) => signify::open(&self.0.signify, &list, &signature),
            None => openpgp::open(&self.0.openpgp, &list),
        }
    }
}
