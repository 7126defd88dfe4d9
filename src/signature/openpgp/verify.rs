//! Finding one good signature of a document among those in a file.

use std::io::{self, ErrorKind, Read};
use std::time::SystemTime;

use pgp::crypto::hash::HashAlgorithm;
use pgp::crypto::public_key::PublicKeyAlgorithm;
use pgp::packet::{Signature, SignatureType};
use pgp::types::Tag;

use super::armour::{self, Part};
use super::certificate::{Certificate, SigningKey};
use super::keyring::Keyring;
use super::signature::{KeyId, created, has_expired, is_sound, issuers};
use super::{packets, secp256k1};
use crate::signature::error::Refusal;
use crate::signature::limits::MOST_TRIES;
use crate::signature::message::Message;
use crate::signature::signer::Signer;
use crate::signature::text;

pub fn is_signature(file: &[u8]) -> bool {
    if packets::is_binary(file) {
        parse(file).is_some_and(|signatures| !signatures.is_empty())
    } else {
        text::split_at_line(file, &armour::begin_line(armour::SIGNATURE)).is_some()
    }
}

pub fn verify(keyring: &Keyring, message: &mut dyn Message, file: &[u8]) -> Result<Signer, Refusal> {
    let signatures = if packets::is_binary(file) {
        parse(file)
    } else {
        dearmour(file).and_then(|packets| parse(&packets))
    };
    verify_any(keyring, message, &signatures.ok_or(Refusal::Malformed)?)
}

/// The packets of all the blocks, or `None` if one is damaged.
fn dearmour(file: &[u8]) -> Option<Vec<u8>> {
    let mut packets = Vec::new();
    for (_, part) in armour::parts(file, armour::SIGNATURE) {
        if let Part::Block(block) = part {
            packets.extend(block.ok()?);
        }
    }
    Some(packets)
}

/// `None` if there is anything but signatures, or one is damaged.
pub fn parse(bytes: &[u8]) -> Option<Vec<Signature>> {
    let mut signatures = Vec::new();
    for frame in packets::frames(bytes).ok()? {
        match frame.tag() {
            Tag::Marker | Tag::Padding => {}
            Tag::Signature => signatures.push(frame.parse()?.try_into().ok()?),
            _ => return None,
        }
    }
    Some(signatures)
}

/// If none is good, what is wrong with one by a known key says more than that another's key is unknown.
pub fn verify_any(
    keyring: &Keyring,
    message: &mut dyn Message,
    signatures: &[Signature],
) -> Result<Signer, Refusal> {
    let (mut of_known_key, mut of_unknown_key, mut tries) = (None, None, 0);
    for signature in signatures {
        let is_of_document = matches!(signature.typ(), Some(SignatureType::Binary | SignatureType::Text));
        let Some(id) = issuers(signature).next().filter(|_| is_of_document) else { continue };
        for certificate in keyring.find(id) {
            let certificate = certificate.map_err(|_| Refusal::Malformed)?;
            if tries == MOST_TRIES {
                return Err(Refusal::TooMany);
            }
            tries += 1;
            match verify_one(&certificate, id, message, signature) {
                outcome @ (Ok(_) | Err(Refusal::Io(_))) => return outcome,
                Err(refusal) => of_known_key = of_known_key.or(Some(refusal)),
            }
        }
        of_unknown_key.get_or_insert_with(|| {
            let fingerprints = signature.issuer_fingerprint();
            let longest_id = fingerprints.first().map_or(&id[..], |fingerprint| fingerprint.as_bytes());
            Refusal::UnknownKey(Signer::new("OpenPGP", const_hex::encode_upper(longest_id), b""))
        });
    }
    Err(of_known_key.or(of_unknown_key).unwrap_or(Refusal::Malformed))
}

fn verify_one(
    certificate: &Certificate,
    id: KeyId,
    message: &mut dyn Message,
    signature: &Signature,
) -> Result<Signer, Refusal> {
    match signature.hash_alg() {
        Some(HashAlgorithm::Md5) => return Err(Refusal::WeakHash("MD5")),
        Some(HashAlgorithm::Sha1) => return Err(Refusal::WeakHash("SHA-1")),
        Some(HashAlgorithm::Ripemd160) => return Err(Refusal::WeakHash("RIPEMD-160")),
        _ if has_short_hash(signature) => return Err(Refusal::ShortHash),
        _ if !is_sound(signature) => return Err(Refusal::Malformed),
        _ => {}
    }
    let (key, signer) = certificate.signing_key(id, created(signature))?;
    message.rewind().map_err(Refusal::Io)?;
    let mut watched = Watched { message, error: None };
    let outcome = match key {
        SigningKey::Primary(key) => secp256k1::normalize(signature.clone(), key).verify(key, &mut watched),
        SigningKey::Subkey(key) => secp256k1::normalize(signature.clone(), key).verify(key, &mut watched),
    };
    if let Some(error) = watched.error {
        return Err(Refusal::Io(error));
    }
    outcome.map_err(|_| Refusal::Changed)?;
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    if has_expired(signature, now) { Err(Refusal::Expired) } else { Ok(signer) }
}

/// GnuPG can make such a signature, though RFC 9580 forbids it.
fn has_short_hash(signature: &Signature) -> bool {
    signature.config().is_some_and(|config| {
        matches!(config.pub_alg, PublicKeyAlgorithm::EdDSALegacy | PublicKeyAlgorithm::Ed25519)
            && config.hash_alg.digest_size().is_some_and(|bytes| bytes < 32)
    })
}

/// Keeps a failure to read, so that it is not taken for a bad signature.
struct Watched<'a> {
    message: &'a mut dyn Message,
    error: Option<io::Error>,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.message.read(buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(self.error.insert(error).kind().into()),
                read => return read,
            }
        }
    }
}
