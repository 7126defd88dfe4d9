//! The keys that are trusted, and the choice of a scheme for each file.

use std::io::{ErrorKind, Read, Seek};

use super::error::{KeyError, Refusal};
use super::key_file::PublicKeys;
use super::limits::{LONGEST_ENVELOPE, LONGEST_SIGNATURE};
use super::signer::{Opened, Signer};
use super::verifier::Verifier;
use super::{foreign, minisign, openpgp, signify, ssh, text};

const PIECE_LEN: usize = 64 << 10;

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

    /// Starts to verify a detached signature, or a file of several, of data that is yet to be read.
    ///
    /// # Errors
    ///
    /// If no data could make any signature in the file a good one by one of these keys.
    pub fn verifier(&self, signature: &[u8]) -> Result<Verifier, Refusal> {
        let start = &signature[..signature.len().min(LONGEST_SIGNATURE as usize)];
        let other_scheme = || foreign::signature(&text::decode(start)).map(Refusal::OtherScheme);
        if start.len() < signature.len() {
            return Err(other_scheme().unwrap_or(Refusal::SignatureTooLong));
        }
        let file = text::decode(signature);
        match signify::Signature::parse(&file) {
            Some(parsed) if minisign::is_signature(&parsed) => minisign::verifier(&self.0.signify, &parsed),
            Some(parsed) => signify::verifier(&self.0.signify, &parsed),
            None if openpgp::is_clear_signed(&file) => Err(Refusal::Malformed),
            None if openpgp::is_signature(&file) => openpgp::verifier(&self.0.openpgp, &file),
            None if ssh::is_signature(&file) => ssh::verifier(&self.0.ssh, &file),
            None => Err(other_scheme().unwrap_or(Refusal::Malformed)),
        }
    }

    /// Who signed all of `message`, which is read once, from its start.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or no signature in the file is a good one by one of these keys.
    pub fn verify_detached(
        &self,
        message: &mut (impl Read + Seek),
        signature: &[u8],
    ) -> Result<Signer, Refusal> {
        let (mut verifier, mut piece) = (self.verifier(signature)?, vec![0; PIECE_LEN]);
        message.rewind().map_err(Refusal::Io)?;
        loop {
            match message.read(&mut piece) {
                Ok(0) => return verifier.finish(),
                Ok(len) => verifier.update(&piece[..len]),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Refusal::Io(error)),
            }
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
