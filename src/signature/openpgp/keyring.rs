//! Certificates, kept as the bytes that they came in until a signature names one.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use pgp::packet::Signature;
use pgp::types::Tag;

use super::certificate::Certificate;
use super::integrity;
use super::packets;
use super::signature::{self, KeyId};
use crate::signature::error::KeyError;

type Fingerprint = Vec<u8>;

/// All the copies of one certificate.
#[derive(Default)]
struct Copies {
    places: Vec<(Arc<Vec<u8>>, Range<usize>)>,
    /// The keys and subkeys that any of them revokes.
    revoked: BTreeSet<KeyId>,
}

#[derive(Default)]
pub struct Keyring {
    /// By the fingerprint of the primary key.
    certificates: BTreeMap<Fingerprint, Copies>,
    /// The certificates in which each key or subkey is.
    owners: BTreeMap<KeyId, BTreeSet<Fingerprint>>,
    /// Revocations that came apart from their keys.
    loose: Vec<Signature>,
    has_unsupported_key: bool,
}

impl Keyring {
    pub fn is_empty(&self) -> bool {
        self.certificates.is_empty() && self.loose.is_empty()
    }

    /// Whether a whole certificate of a kind that we lack was set aside.
    pub fn has_unsupported_key(&self) -> bool {
        self.has_unsupported_key
    }

    pub fn add(&mut self, packets: Vec<u8>) -> Result<(), KeyError> {
        let source = Arc::new(packets);
        let frames = packets::frames(&source)?;
        if frames.iter().any(|frame| matches!(frame.tag(), Tag::SecretKey | Tag::SecretSubkey)) {
            return Err(KeyError::Secret);
        }
        let contents = integrity::check(&frames)?;
        self.loose.extend(contents.loose);
        for summary in contents.certificates {
            let Some(primary) = summary.keys.first() else {
                self.has_unsupported_key = true;
                continue;
            };
            let fingerprint = &primary.fingerprint;
            let copies = self.certificates.entry(fingerprint.clone()).or_default();
            copies.places.push((source.clone(), summary.range));
            for key in &summary.keys {
                self.owners.entry(key.id).or_default().insert(fingerprint.clone());
                copies.revoked.extend(key.is_revoked.then_some(key.id));
            }
        }
        Ok(())
    }

    pub fn append(&mut self, other: Self) {
        for (fingerprint, more) in other.certificates {
            let copies = self.certificates.entry(fingerprint).or_default();
            copies.places.extend(more.places);
            copies.revoked.extend(more.revoked);
        }
        for (id, owners) in other.owners {
            self.owners.entry(id).or_default().extend(owners);
        }
        self.loose.extend(other.loose);
    }

    /// The certificates that have a key or subkey with this id.
    pub fn owners(&self, id: KeyId) -> impl Iterator<Item = &Fingerprint> {
        self.owners.get(&id).into_iter().flatten()
    }

    /// A certificate, made from all of its copies. `None` if the crate cannot parse its primary key.
    pub fn certificate(&self, fingerprint: &Fingerprint) -> Option<Certificate> {
        let (copies, mut frames) = (self.certificates.get(fingerprint)?, Vec::new());
        for (source, range) in &copies.places {
            frames.extend(packets::frames(&source[range.clone()]).ok()?);
        }
        let mut certificate = Certificate::merge(&frames, copies.revoked.clone())?;
        let (id, hashed) = (certificate.id(), integrity::hashed_key(frames.first()?.body));
        // Either is enough, as damage to one leaves the other.
        let is_about_it = |revocation: &Signature| {
            signature::issuers(revocation).any(|issuer| issuer == id)
                || integrity::fits(revocation, &hashed) == Some(true)
        };
        if self.loose.iter().any(is_about_it) {
            certificate.revoke();
        }
        Some(certificate)
    }
}

impl fmt::Debug for Keyring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.certificates.keys().map(const_hex::encode_upper)).finish()
    }
}
