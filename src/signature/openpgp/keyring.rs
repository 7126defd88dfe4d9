//! Certificates, kept as the bytes that they came in until a signature names one.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use pgp::packet::Packet;
use pgp::types::{KeyDetails, Tag};

use super::certificate::{Certificate, KeyId, key_id};
use super::{armour, packets};
use crate::signature::error::KeyError;

/// The packets of one copy of a certificate.
struct Place {
    source: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Place {
    fn packets(&self) -> &[u8] {
        &self.source[self.range.clone()]
    }
}

type Fingerprint = Vec<u8>;

#[derive(Default)]
pub struct Keyring {
    /// By the fingerprint of the primary key.
    copies: BTreeMap<Fingerprint, Vec<Place>>,
    /// The certificates in which each key or subkey is.
    owners: BTreeMap<KeyId, BTreeSet<Fingerprint>>,
    /// Signatures that come before any key, as in a revocation certificate.
    loose: Vec<Place>,
    has_unreadable_key: bool,
}

impl Keyring {
    pub fn is_empty(&self) -> bool {
        self.copies.is_empty()
    }

    pub fn has_unreadable_key(&self) -> bool {
        self.has_unreadable_key
    }

    pub fn add_armoured(&mut self, file: &[u8]) -> Result<(), KeyError> {
        armour::blocks(file, armour::KEYS).into_iter().try_for_each(|packets| self.add(packets))
    }

    pub fn add(&mut self, packets: Vec<u8>) -> Result<(), KeyError> {
        let source = Arc::new(packets);
        let (mut start, mut end) = (0, 0);
        for (tag, range) in packets::frames(&source) {
            match tag {
                Tag::SecretKey | Tag::SecretSubkey => return Err(KeyError::Secret),
                Tag::PublicKey => {
                    self.index(Place { source: source.clone(), range: start..range.start });
                    start = range.start;
                }
                _ => {}
            }
            end = range.end;
        }
        // A certificate that breaks off may have lost a revocation. A stray line break is no such damage.
        let unread = &source[end..];
        let next_is_key = matches!(unread, [0x98..=0x9a | 0xc6, ..]);
        if unread.trim_ascii().is_empty() || next_is_key {
            self.index(Place { source: source.clone(), range: start..end });
        }
        Ok(())
    }

    fn index(&mut self, place: Place) {
        let bytes = place.packets();
        let mut frames = packets::frames(bytes);
        let Some((tag, first)) = frames.next() else { return };
        let primary = match packets::parse(&bytes[first]) {
            Some(Packet::PublicKey(primary)) => primary,
            Some(Packet::Signature(_)) => {
                drop(frames);
                return self.loose.push(place);
            }
            _ => {
                self.has_unreadable_key |= tag == Tag::PublicKey;
                return;
            }
        };
        let fingerprint = primary.fingerprint().as_bytes().to_vec();
        let subkeys = frames.filter(|(tag, _)| *tag == Tag::PublicSubkey);
        let subkey_ids = subkeys.filter_map(|(_, range)| match packets::parse(&bytes[range])? {
            Packet::PublicSubkey(subkey) => Some(key_id(&subkey)),
            _ => None,
        });
        for id in subkey_ids.chain([key_id(&primary)]) {
            self.owners.entry(id).or_default().insert(fingerprint.clone());
        }
        self.copies.entry(fingerprint).or_default().push(place);
    }

    pub fn append(&mut self, other: Self) {
        for (fingerprint, places) in other.copies {
            self.copies.entry(fingerprint).or_default().extend(places);
        }
        for (id, owners) in other.owners {
            self.owners.entry(id).or_default().extend(owners);
        }
        self.loose.extend(other.loose);
    }

    /// The certificates with a key or subkey of this id, each made from all of its copies.
    pub fn find(&self, id: KeyId) -> impl Iterator<Item = Certificate> {
        self.owners.get(&id).into_iter().flatten().filter_map(|fingerprint| {
            Certificate::merge(self.copies.get(fingerprint)?.iter().chain(&self.loose).map(Place::packets))
        })
    }
}

impl fmt::Debug for Keyring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.copies.keys().map(const_hex::encode_upper)).finish()
    }
}
