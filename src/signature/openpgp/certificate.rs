//! Whether a certificate lets one of its keys sign.
//!
//! The newest self-signature speaks for all of a key's life, as exported keys seldom keep the older ones.
//! A revocation counts whatever its date and reason, as a thief can date a signature as they like.
//! Self-signatures may use SHA-1, and keys may be DSA. `rpgpie` ignores both if made after February 2023.

use std::cmp::Reverse;

use pgp::crypto::hash::HashAlgorithm;
use pgp::packet::{
    Packet, PublicKey, PublicSubkey, Signature, SignatureType, SignatureVersion, SubpacketData,
    SubpacketType, UserId,
};
use pgp::types::{KeyDetails, KeyVersion, PublicParams, Tag};

use super::{packets, secp256k1};
use crate::signature::error::Refusal;
use crate::signature::signer::Signer;

pub type KeyId = [u8; 8];

pub struct Certificate {
    primary: PublicKey,
    /// Direct signatures and revocations of the primary key.
    of_primary: Vec<Signature>,
    users: Vec<(UserId, Vec<Signature>)>,
    subkeys: Vec<(PublicSubkey, Vec<Signature>)>,
}

pub enum SigningKey<'a> {
    Primary(&'a PublicKey),
    Subkey(&'a PublicSubkey),
}

/// What the signatures that follow are about.
#[derive(Clone, Copy)]
enum Subject {
    User(usize),
    Subkey(usize),
    Other,
}

impl Certificate {
    /// Joins the copies of one certificate. Packets that cannot be parsed are left out.
    pub fn merge<'a>(copies: impl Iterator<Item = &'a [u8]>) -> Option<Self> {
        let mut all = copies.flat_map(|copy| {
            packets::frames(copy).map(move |(tag, range)| (tag, packets::parse(&copy[range])))
        });
        let (_, Some(Packet::PublicKey(primary))) = all.next()? else { return None };
        let id = key_id(&primary);
        let mut merged = Self { primary, of_primary: Vec::new(), users: Vec::new(), subkeys: Vec::new() };
        let mut subject = Subject::Other;
        for packet in all {
            match packet {
                (_, Some(Packet::Signature(signature))) => merged.add_signature(signature, subject, id),
                (_, Some(Packet::UserId(user))) => {
                    subject = Subject::User(index_of(&mut merged.users, user, |a, b| a.id() == b.id()));
                }
                (_, Some(Packet::PublicSubkey(subkey))) => {
                    let is_same = |a: &PublicSubkey, b: &PublicSubkey| a.fingerprint() == b.fingerprint();
                    subject = Subject::Subkey(index_of(&mut merged.subkeys, subkey, is_same));
                }
                (Tag::PublicKey | Tag::PublicSubkey | Tag::UserId | Tag::UserAttribute, _) => {
                    subject = Subject::Other
                }
                _ => {}
            }
        }
        Some(merged)
    }

    /// Others' certifications of user ids, which are most of a keyring, are dropped.
    fn add_signature(&mut self, signature: Signature, subject: Subject, primary_id: KeyId) {
        let signatures = match (signature.typ(), subject) {
            (Some(SignatureType::Key | SignatureType::KeyRevocation), _) => &mut self.of_primary,
            (_, Subject::User(index)) if claims_to_be_by(&signature, primary_id) => &mut self.users[index].1,
            (_, Subject::Subkey(index)) => &mut self.subkeys[index].1,
            _ => return,
        };
        signatures.push(secp256k1::normalize(signature, &self.primary));
    }

    /// The key or subkey with this id, if it could sign at `time`, and whose it is.
    pub fn signing_key(&self, id: KeyId, time: u64) -> Result<(SigningKey<'_>, Signer), Refusal> {
        let users = self.certified_users(time);
        let name = users.iter().find(|(_, signature)| signature.is_primary()).or(users.first());
        let fingerprint = const_hex::encode_upper(self.primary.fingerprint().as_bytes());
        let signer = Signer::new("OpenPGP", fingerprint, name.map_or(b"", |(user, _)| user.id()));
        let direct = newest(&self.of_primary, time, |signature| {
            signature.typ() == Some(SignatureType::Key) && signature.verify_key(&self.primary).is_ok()
        });
        let own: Vec<_> = direct.into_iter().chain(users.iter().map(|&(_, signature)| signature)).collect();
        match self.judge(id, time, &own) {
            Ok(key) => Ok((key, signer)),
            Err(refusal) => Err(refusal(signer)),
        }
    }

    /// `own` are the self-signatures of the primary key. The first that speaks of a property decides it.
    fn judge(&self, id: KeyId, time: u64, own: &[&Signature]) -> Result<SigningKey<'_>, Objection> {
        if self.is_revoked() {
            return Err(Refusal::Revoked);
        }
        check_usable(&self.primary, own, time)?;
        if key_id(&self.primary) == id {
            return if may_sign(own) {
                Ok(SigningKey::Primary(&self.primary))
            } else {
                Err(Refusal::MayNotSign)
            };
        }
        let Some((subkey, signatures)) = self.subkeys.iter().find(|(subkey, _)| key_id(subkey) == id) else {
            return Err(Refusal::Unbound);
        };
        let is = |typ, signature: &Signature| {
            signature.typ() == Some(typ) && signature.verify_subkey_binding(&self.primary, subkey).is_ok()
        };
        if signatures.iter().any(|signature| is(SignatureType::SubkeyRevocation, signature)) {
            return Err(Refusal::Revoked);
        }
        let binding = newest(signatures, time, |signature| {
            claims_to_be_by(signature, key_id(&self.primary)) && is(SignatureType::SubkeyBinding, signature)
        });
        check_usable(subkey, binding.as_slice(), time)?;
        if !may_sign(binding.as_slice()) {
            return Err(Refusal::MayNotSign);
        }
        // Without the subkey's consent, anyone could claim it, and so its signatures.
        let back = binding.and_then(Signature::embedded_signature);
        match &back.map(|back| secp256k1::normalize(back.clone(), subkey)) {
            Some(back)
                if is_sound(back) && back.verify_primary_key_binding(subkey, &self.primary).is_ok() =>
            {
                Ok(SigningKey::Subkey(subkey))
            }
            _ => Err(Refusal::Unbound),
        }
    }

    /// The user ids that are not revoked, each with its self-signature, newest first.
    fn certified_users(&self, time: u64) -> Vec<(&UserId, &Signature)> {
        let mut users = Vec::new();
        for (user, signatures) in &self.users {
            let last = newest(signatures, time, |signature| {
                signature.verify_certification(&self.primary, Tag::UserId, user).is_ok()
            });
            let certification = last.filter(|last| last.typ() != Some(SignatureType::CertRevocation));
            users.extend(certification.map(|signature| (user, signature)));
        }
        users.sort_by_key(|(_, signature)| Reverse(created(signature)));
        users
    }

    fn is_revoked(&self) -> bool {
        let mut revocations =
            self.of_primary.iter().filter(|signature| signature.typ() == Some(SignatureType::KeyRevocation));
        revocations.any(|revocation| {
            revocation.verify_key(&self.primary).is_ok()
                || issuer(revocation).is_some_and(|id| self.may_be_revoked_by(id))
        })
    }

    /// A designated revoker's key is seldom at hand, so a revocation in its name is believed.
    fn may_be_revoked_by(&self, id: KeyId) -> bool {
        self.of_primary.iter().chain(self.users.iter().flat_map(|(_, signatures)| signatures)).flat_map(hashed).any(
            |data| matches!(data, SubpacketData::RevocationKey(revoker) if revoker.fingerprint.ends_with(&id)),
        )
    }
}

/// A refusal that lacks only the name of its key.
type Objection = fn(Signer) -> Refusal;

fn check_usable(key: &impl KeyDetails, own: &[&Signature], time: u64) -> Result<(), Objection> {
    let birth = u64::from(key.created_at().as_secs());
    let lifetime = own.iter().find_map(|signature| signature.key_expiration_time()?.as_secs());
    if !is_supported(key) {
        Err(Refusal::Unsupported)
    } else if own.is_empty() {
        Err(Refusal::Unbound)
    } else if time < birth {
        Err(Refusal::OlderThanKey)
    } else if lifetime.is_some_and(|lifetime| time >= birth + u64::from(lifetime)) {
        Err(Refusal::KeyExpired)
    } else {
        Ok(())
    }
}

/// The ids and fingerprints of older versions can be forged. The crate lacks the Brainpool curves.
fn is_supported(key: &impl KeyDetails) -> bool {
    matches!(key.version(), KeyVersion::V4 | KeyVersion::V6)
        && !matches!(key.public_params(), PublicParams::ECDSA(params) if !params.is_supported())
}

/// Keys from before there were flags may do anything.
fn may_sign(own: &[&Signature]) -> bool {
    let mut flags = own.iter().flat_map(|signature| hashed(signature)).filter_map(|data| match data {
        SubpacketData::KeyFlags(flags) => Some(flags),
        _ => None,
    });
    flags.next().is_none_or(|flags| flags.sign())
}

/// The newest that is genuine, unless it had expired at `time`. Older ones are not verified.
fn newest(
    signatures: &[Signature],
    time: u64,
    is_genuine: impl Fn(&Signature) -> bool,
) -> Option<&Signature> {
    let mut sound: Vec<_> = signatures.iter().filter(|signature| is_sound(signature)).collect();
    sound.sort_by_key(|signature| created(signature));
    sound
        .into_iter()
        .rfind(|signature| is_genuine(signature))
        .filter(|signature| !has_expired(signature, time))
}

fn index_of<T>(all: &mut Vec<(T, Vec<Signature>)>, new: T, is_same: impl Fn(&T, &T) -> bool) -> usize {
    all.iter().position(|(old, _)| is_same(old, &new)).unwrap_or_else(|| {
        all.push((new, Vec::new()));
        all.len() - 1
    })
}

fn hashed(signature: &Signature) -> impl Iterator<Item = &SubpacketData> {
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

pub fn key_id(key: &impl KeyDetails) -> KeyId {
    key.legacy_key_id().as_ref().try_into().unwrap_or_default()
}

/// As in GnuPG, a self-signature must give the key id, which only version 6 does without.
fn claims_to_be_by(signature: &Signature, id: KeyId) -> bool {
    issuer(signature) == Some(id)
        && (signature.version() == SignatureVersion::V6 || !signature.issuer_key_id().is_empty())
}

/// The key that a signature says that it is by.
pub fn issuer(signature: &Signature) -> Option<KeyId> {
    if let Some(id) = signature.issuer_key_id().first() {
        return id.as_ref().try_into().ok();
    }
    let fingerprint = *signature.issuer_fingerprint().first()?;
    match fingerprint.version()? {
        KeyVersion::V4 => fingerprint.as_bytes().last_chunk().copied(),
        _ => fingerprint.as_bytes().first_chunk().copied(),
    }
}
