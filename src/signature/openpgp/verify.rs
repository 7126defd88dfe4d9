//! Judging the signatures of a document, as far as that can be done without the document.

use std::time::SystemTime;

use pgp::crypto::hash::HashAlgorithm;
use pgp::packet::{Signature, SignatureConfig, SignatureType, SignatureVersion};
use pgp::ser::Serialize;
use pgp::types::{EcdsaPublicParams, KeyVersion, PublicParams, Tag, VerifyingKey};

use super::armour::{self, Part};
use super::certificate::{Certificate, SigningKey};
use super::keyring::Keyring;
use super::signature::{KeyId, created, has_expired, is_sound, issuers, salt};
use super::{packets, secp256k1};
use crate::signature::error::Refusal;
use crate::signature::hash::Hash;
use crate::signature::signer::Signer;
use crate::signature::text;
use crate::signature::verifier::{Candidates, Check, Hashing, Verifier};

pub fn is_signature(file: &[u8]) -> bool {
    if packets::is_binary(file) {
        parse(file).is_some_and(|signatures| !signatures.is_empty())
    } else {
        text::split_at_line(file, &armour::begin_line(armour::SIGNATURE)).is_some()
    }
}

pub fn verifier(keyring: &Keyring, file: &[u8]) -> Result<Verifier, Refusal> {
    let signatures = if packets::is_binary(file) {
        parse(file)
    } else {
        dearmour(file).and_then(|packets| parse(&packets))
    };
    verifier_of(keyring, &signatures.ok_or(Refusal::Malformed)?)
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

pub fn verifier_of(keyring: &Keyring, signatures: &[Signature]) -> Result<Verifier, Refusal> {
    let mut candidates = Candidates::default();
    for signature in signatures {
        let is_of_document = matches!(signature.typ(), Some(SignatureType::Binary | SignatureType::Text));
        // One that is of something else, or names no key, vouches for nothing.
        let Some(id) = issuers(signature).next().filter(|_| is_of_document) else { continue };
        for owner in keyring.owners(id) {
            let unsupported =
                || Refusal::Unsupported(Signer::new("openpgp", const_hex::encode_upper(owner), b""));
            candidates.add(|| prepare(&keyring.certificate(owner).ok_or_else(unsupported)?, id, signature));
        }
        let fingerprints = signature.issuer_fingerprint();
        let longest_id = fingerprints.first().map_or(&id[..], |fingerprint| fingerprint.as_bytes());
        candidates.add_unknown(Signer::new("openpgp", const_hex::encode_upper(longest_id), b""));
    }
    candidates.into_verifier()
}

fn prepare(certificate: &Certificate, id: KeyId, signature: &Signature) -> Result<(Signer, Check), Refusal> {
    let config = signature.config().ok_or(Refusal::Malformed)?;
    let hashing = hashing(config)?;
    if !is_sound(signature) {
        return Err(Refusal::Malformed);
    }
    let (key, signer) = certificate.signing_key(id, created(signature))?;
    if has_expired(signature, SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()) {
        return Err(Refusal::Expired);
    }
    let check = match key {
        SigningKey::Primary(key) => check(key.clone(), signature, hashing),
        SigningKey::Subkey(key) => check(key.clone(), signature, hashing),
    };
    Ok((signer, check?))
}

fn hashing(config: &SignatureConfig) -> Result<Hashing, Refusal> {
    let hash = match config.hash_alg {
        HashAlgorithm::Md5 => return Err(Refusal::WeakHash("MD5")),
        HashAlgorithm::Sha1 => return Err(Refusal::WeakHash("SHA-1")),
        HashAlgorithm::Ripemd160 => return Err(Refusal::WeakHash("RIPEMD-160")),
        HashAlgorithm::Sha224 => Hash::Sha2(28),
        HashAlgorithm::Sha256 => Hash::Sha2(32),
        HashAlgorithm::Sha384 => Hash::Sha2(48),
        HashAlgorithm::Sha512 => Hash::Sha2(64),
        sha3 @ (HashAlgorithm::Sha3_256 | HashAlgorithm::Sha3_512) => Hash::Sha3(sha3),
        _ => return Err(Refusal::Malformed),
    };
    Ok(Hashing { hash, salt: salt(config).into(), is_text: config.typ == SignatureType::Text })
}

/// The crate has one error for every failure, so all that is not a change to the data is ruled out first.
fn check(
    key: impl VerifyingKey + Send + 'static,
    signature: &Signature,
    hashing: Hashing,
) -> Result<Check, Refusal> {
    let signature = secp256k1::normalize(signature.clone(), &key);
    let (Some(config), Some(start), Some(value), Some(suffix)) = (
        signature.config(),
        signature.signed_hash_value(),
        signature.signature().cloned(),
        suffix(&signature),
    ) else {
        return Err(Refusal::Malformed);
    };
    // RSA has had three numbers.
    let is_same_algorithm = config.pub_alg == key.algorithm()
        || matches!((u8::from(config.pub_alg), key.public_params()), (1..=3, PublicParams::RSA(_)));
    if !is_same_algorithm || (key.version() == KeyVersion::V6) != (config.version() == SignatureVersion::V6) {
        return Err(Refusal::Malformed);
    }
    let hash = config.hash_alg;
    if hash.digest_size().is_none_or(|len| len * 8 < fewest_hash_bits(key.public_params())) {
        return Err(Refusal::ShortHash);
    }
    let fits =
        Box::new(move |digest: &[u8]| digest.starts_with(&start) && key.verify(hash, digest, &value).is_ok());
    Ok(Check::Digest { hashing, suffix, fits })
}

/// What is hashed after the data: the signed part of the packet, and a trailer.
fn suffix(signature: &Signature) -> Option<Vec<u8>> {
    let (config, packet) = (signature.config()?, signature.to_bytes().ok()?);
    let len = config.hash_signature_data(&mut config.hash_alg.new_hasher().ok()?).ok()?;
    let signed = match config.version() {
        // Its type and its date.
        SignatureVersion::V2 | SignatureVersion::V3 => packet.get(2..7)?,
        _ => packet.get(..len)?,
    };
    Some([signed, &config.trailer(len).ok()?].concat())
}

/// GnuPG can make some signatures with fewer, though RFC 9580 forbids it.
fn fewest_hash_bits(params: &PublicParams) -> usize {
    match params {
        PublicParams::RSA(_) => 0,
        PublicParams::DSA(params) => params.key.components().q().bits(),
        PublicParams::ECDSA(EcdsaPublicParams::P384 { .. }) => 384,
        PublicParams::ECDSA(EcdsaPublicParams::P521 { .. }) | PublicParams::Ed448(_) => 512,
        _ => 256,
    }
}
