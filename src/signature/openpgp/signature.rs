//! What a signature packet says of itself.

use pgp::crypto::hash::HashAlgorithm;
use pgp::packet::{
    Signature, SignatureConfig, SignatureVersion, SignatureVersionSpecific, SubpacketData, SubpacketType,
};
use pgp::types::{Fingerprint, KeyDetails, KeyVersion};

pub type KeyId = [u8; 8];

pub fn hashed(signature: &Signature) -> impl Iterator<Item = &SubpacketData> {
    signature
        .config()
        .into_iter()
        .flat_map(|config| config.hashed_subpackets())
        .map(|subpacket| &subpacket.data)
}

/// Whether it has a date, is not of MD5, and insists on nothing that is not understood here.
pub fn is_sound(signature: &Signature) -> bool {
    let Some(config) = signature.config() else { return false };
    let mut critical =
        config.hashed_subpackets().chain(config.unhashed_subpackets()).filter(|sub| sub.is_critical);
    signature.created().is_some()
        && config.hash_alg != HashAlgorithm::Md5
        && !critical.any(|subpacket| {
            matches!(
                subpacket.typ(),
                SubpacketType::Notation | SubpacketType::Experimental(_) | SubpacketType::Other(_)
            )
        })
}

pub fn created(signature: &Signature) -> u64 {
    signature.created().map_or(0, |time| time.as_secs().into())
}

pub fn has_expired(signature: &Signature, time: u64) -> bool {
    let lifetime = signature.signature_expiration_time().and_then(|lifetime| lifetime.as_secs());
    lifetime.is_some_and(|lifetime| time >= created(signature) + u64::from(lifetime))
}

pub fn key_id(key: &dyn KeyDetails) -> KeyId {
    key.legacy_key_id().as_ref().try_into().unwrap_or_default()
}

/// As in GnuPG, a self-signature must give the key id, which only version 6 does without.
pub fn claims_to_be_by(signature: &Signature, id: KeyId) -> bool {
    issuers(signature).next() == Some(id)
        && (signature.version() == SignatureVersion::V6 || !signature.issuer_key_id().is_empty())
}

/// The key that a signature says that it is by, once for each time that it says so.
pub fn issuers(signature: &Signature) -> impl Iterator<Item = KeyId> {
    let id_in = |fingerprint: &Fingerprint| match fingerprint.version()? {
        KeyVersion::V4 => fingerprint.as_bytes().last_chunk().copied(),
        _ => fingerprint.as_bytes().first_chunk().copied(),
    };
    let ids = signature.issuer_key_id().into_iter().map(|id| id.as_ref().try_into().unwrap_or_default());
    ids.chain(signature.issuer_fingerprint().into_iter().filter_map(id_in))
}

/// What is hashed before the data.
pub fn salt(config: &SignatureConfig) -> &[u8] {
    match &config.version_specific {
        SignatureVersionSpecific::V6 { salt } => salt,
        _ => &[],
    }
}
