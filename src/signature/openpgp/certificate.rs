//! Whether a certificate lets one of its keys sign.
//!
//! The newest self-signature speaks for all of a key's life, as exported keys seldom keep the older ones.
//! A revocation counts whatever its date and reason, as a thief can date a signature as they like.
//! Self-signatures may use SHA-1, and keys may be DSA. `rpgpie` ignores both if made after February 2023.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use pgp::packet::{Packet, PublicKey, PublicSubkey, Signature, SignatureType, SubpacketData, UserId};
use pgp::types::{KeyDetails, PublicParams, Tag};
use rsa::traits::PublicKeyParts;

use super::packets::Frame;
use super::secp256k1;
use super::signature::{KeyId, claims_to_be_by, created, has_expired, hashed, is_sound, key_id};
use crate::signature::error::Refusal;
use crate::signature::limits::FEWEST_KEY_BITS;
use crate::signature::signer::Signer;

pub struct Certificate {
    primary: PublicKey,
    /// Signatures of the primary key alone.
    direct: Vec<Signature>,
    users: Vec<(UserId, Vec<Signature>)>,
    subkeys: Vec<(PublicSubkey, Vec<Signature>)>,
    revoked: BTreeSet<KeyId>,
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
    /// Joins the copies of one certificate, which have passed `integrity::check`.
    pub fn merge(frames: &[Frame], revoked: BTreeSet<KeyId>) -> Option<Self> {
        let Some(Packet::PublicKey(primary)) = frames.first()?.parse() else { return None };
        let id = key_id(&primary);
        let mut merged =
            Self { primary, direct: Vec::new(), users: Vec::new(), subkeys: Vec::new(), revoked };
        let (mut users, mut subkeys, mut subject) = (BTreeMap::new(), BTreeMap::new(), Subject::Other);
        for frame in frames {
            match (frame.tag(), frame.parse()) {
                (_, Some(Packet::Signature(signature))) => merged.add_signature(signature, subject, id),
                (_, Some(Packet::UserId(user))) => {
                    let index = users.entry(frame.body).or_insert_with(|| push(&mut merged.users, user));
                    subject = Subject::User(*index);
                }
                (_, Some(Packet::PublicSubkey(subkey))) => {
                    let index =
                        subkeys.entry(frame.body).or_insert_with(|| push(&mut merged.subkeys, subkey));
                    subject = Subject::Subkey(*index);
                }
                (Tag::PublicKey | Tag::PublicSubkey | Tag::UserId | Tag::UserAttribute, _) => {
                    subject = Subject::Other
                }
                _ => {}
            }
        }
        Some(merged)
    }

    pub fn id(&self) -> KeyId {
        key_id(&self.primary)
    }

    pub fn revoke(&mut self) {
        self.revoked.insert(self.id());
    }

    /// Others' certifications of user ids, which are most of a keyring, have no say in whether a key may sign.
    fn add_signature(&mut self, signature: Signature, subject: Subject, primary_id: KeyId) {
        let signatures = match (signature.typ(), subject) {
            (Some(SignatureType::Key), _) => &mut self.direct,
            (_, Subject::User(index)) if claims_to_be_by(&signature, primary_id) => &mut self.users[index].1,
            (Some(SignatureType::SubkeyBinding), Subject::Subkey(index)) => &mut self.subkeys[index].1,
            _ => return,
        };
        signatures.push(secp256k1::normalize(signature, &self.primary));
    }

    /// The key or subkey with this id, if it could sign at `time`, and whose it is.
    pub fn signing_key(&self, id: KeyId, time: u64) -> Result<(SigningKey<'_>, Signer), Refusal> {
        let users = self.certified_users(time);
        let name = users.iter().find(|(_, signature)| signature.is_primary()).or(users.first());
        let fingerprint = const_hex::encode_upper(self.primary.fingerprint().as_bytes());
        let signer = Signer::new("openpgp", fingerprint, name.map_or(b"", |(user, _)| user.id()));
        let direct = newest(&self.direct, time, |signature| signature.verify_key(&self.primary).is_ok());
        let own: Vec<_> = direct.into_iter().chain(users.iter().map(|&(_, signature)| signature)).collect();
        Ok((self.judge(id, time, &own, &signer)?, signer))
    }

    /// `own` are the self-signatures of the primary key. The first that speaks of a property decides it.
    fn judge(
        &self,
        id: KeyId,
        time: u64,
        own: &[&Signature],
        signer: &Signer,
    ) -> Result<SigningKey<'_>, Refusal> {
        if self.revoked.contains(&self.id()) || self.revoked.contains(&id) {
            return Err(Refusal::Revoked(signer.clone()));
        }
        check_usable(&self.primary, own, time, signer)?;
        if self.id() == id {
            return if may_sign(own) {
                Ok(SigningKey::Primary(&self.primary))
            } else {
                Err(Refusal::MayNotSign(signer.clone()))
            };
        }
        let Some((subkey, signatures)) = self.subkeys.iter().find(|(subkey, _)| key_id(subkey) == id) else {
            return Err(Refusal::Unbound(signer.clone()));
        };
        let binding = newest(signatures, time, |signature| {
            claims_to_be_by(signature, self.id())
                && signature.verify_subkey_binding(&self.primary, subkey).is_ok()
        });
        check_usable(subkey, binding.as_slice(), time, signer)?;
        if !may_sign(binding.as_slice()) {
            return Err(Refusal::MayNotSign(signer.clone()));
        }
        // Without the subkey's consent, anyone could claim it, and so its signatures.
        let back = binding.and_then(Signature::embedded_signature);
        match &back.map(|back| secp256k1::normalize(back.clone(), subkey)) {
            Some(back)
                if is_sound(back) && back.verify_primary_key_binding(subkey, &self.primary).is_ok() =>
            {
                Ok(SigningKey::Subkey(subkey))
            }
            _ => Err(Refusal::Unbound(signer.clone())),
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
}

fn check_usable(
    key: &impl KeyDetails,
    own: &[&Signature],
    time: u64,
    signer: &Signer,
) -> Result<(), Refusal> {
    let birth = u64::from(key.created_at().as_secs());
    let lifetime = own.iter().find_map(|signature| signature.key_expiration_time()?.as_secs());
    if !is_supported(key) {
        Err(Refusal::Unsupported(signer.clone()))
    } else if let Some(bits) = modulus_bits(key).filter(|&bits| bits < FEWEST_KEY_BITS) {
        Err(Refusal::ShortKey(bits, signer.clone()))
    } else if own.is_empty() {
        Err(Refusal::Unbound(signer.clone()))
    } else if time < birth {
        Err(Refusal::OlderThanKey(signer.clone()))
    } else if lifetime.is_some_and(|lifetime| time >= birth + u64::from(lifetime)) {
        Err(Refusal::KeyExpired(signer.clone()))
    } else {
        Ok(())
    }
}

/// The crate lacks the Brainpool curves.
fn is_supported(key: &impl KeyDetails) -> bool {
    !matches!(key.public_params(), PublicParams::ECDSA(params) if !params.is_supported())
}

fn modulus_bits(key: &impl KeyDetails) -> Option<usize> {
    match key.public_params() {
        PublicParams::RSA(params) => Some(params.key.n().bits()),
        PublicParams::DSA(params) => Some(params.key.components().p().bits()),
        _ => None,
    }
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

/// Returns its index.
fn push<T>(all: &mut Vec<(T, Vec<Signature>)>, new: T) -> usize {
    all.push((new, Vec::new()));
    all.len() - 1
}
