//! The keys that are trusted, and the choice of a scheme for each file.

use std::io::{Read, Seek};

use super::error::{KeyError, Refusal};
use super::limits::{LONGEST_ENVELOPE, LONGEST_KEYS, LONGEST_SIGNATURE};
use super::signer::{Opened, Signer};
use super::{minisign, openpgp, signify, ssh, text};

/// Public keys of any of the four kinds. A signature by any one of them is enough.
#[derive(Debug, Default)]
pub struct Keys {
    openpgp: openpgp::Keyring,
    /// These serve for minisign too.
    signify: Vec<signify::Key>,
    ssh: Vec<ssh_key::PublicKey>,
}

impl Keys {
    /// Trusts all the public keys in one file. Prose, and keys that cannot be read, are passed over.
    /// An OpenPGP certificate that is given more than once is revoked if any of its copies is.
    ///
    /// # Errors
    ///
    /// If the file is too long, or has a secret key, or has no public key. Then nothing is added.
    pub fn add(&mut self, file: Vec<u8>) -> Result<(), KeyError> {
        if file.len() as u64 > LONGEST_KEYS {
            return Err(KeyError::TooLong);
        }
        let mut found = Self::default();
        if openpgp::is_binary(&file) {
            found.openpgp.add(file)?;
        } else {
            found.add_text(&text::decode(&file))?;
        }
        if found.openpgp.is_empty() && found.signify.is_empty() && found.ssh.is_empty() {
            return Err(if found.openpgp.has_unreadable_key() {
                KeyError::Unreadable
            } else {
                KeyError::NoKey
            });
        }
        self.openpgp.append(found.openpgp);
        self.signify.extend(found.signify);
        self.ssh.extend(found.ssh);
        Ok(())
    }

    fn add_text(&mut self, file: &[u8]) -> Result<(), KeyError> {
        for line in text::lines(file).map(<[u8]>::trim_ascii_start) {
            if is_secret_key(line) {
                return Err(KeyError::Secret);
            }
            self.signify.extend(signify::Key::parse(line));
            self.ssh.extend(ssh::parse_key(line));
        }
        self.openpgp.add_armoured(file)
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
                minisign::verify(&self.signify, message, &parsed)
            }
            Some(parsed) if parsed.is_embedded() => signify::verify_copy(&self.signify, message, &parsed),
            Some(parsed) => signify::verify(&self.signify, message, &parsed),
            None if openpgp::is_clear_signed(&file) => Err(Refusal::Malformed),
            None if openpgp::is_signature(&file) => openpgp::verify(&self.openpgp, message, &file),
            None => ssh::verify(&self.ssh, message, &file),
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
            Some(signature) => signify::open(&self.signify, &list, &signature),
            None => openpgp::open(&self.openpgp, &list),
        }
    }
}

fn is_secret_key(line: &[u8]) -> bool {
    const LABELS: [&[u8]; 3] = [b"PRIVATE KEY-----", b"PRIVATE KEY BLOCK-----", b"SECRET KEY BLOCK-----"];
    (line.starts_with(b"-----") && LABELS.iter().any(|label| line.ends_with(label)))
        || line.starts_with(b"PuTTY-User-Key-File-")
        || minisign::is_secret_key(line)
        || signify::is_secret_key(line)
}
