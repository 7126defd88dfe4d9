//! Checking that packets of keys are whole, and finding their revocations.
//!
//! A revocation is believed without being verified. Its hash may be one that the crate will not use, a
//! designated revoker's key is seldom at hand, and a false one can only make a check fail.
//!
//! Damage must not hide one either. It could turn a revocation into another packet, make the packet before it
//! long enough to swallow it, or change the key that it is about. So every packet must be of a kind that belongs
//! here, a signature must parse to its last byte, a key must fit one of its signatures, and a revocation must fit
//! what it follows, as nothing else may if it is read as one. That takes no public-key operation: a signature shows the first two bytes of its hash.

use std::ops::Range;
use std::slice;

use pgp::crypto::hash::HashAlgorithm;
use pgp::packet::{Packet, Signature, SignatureType, SignatureVersion};
use pgp::types::{
    EcdhPublicParams, EcdsaPublicParams, EddsaLegacyPublicParams, KeyDetails, PublicParams, Tag,
};
use sha1::{Digest as _, Sha1};

use super::packets::Frame;
use super::signature::{KeyId, salt};
use crate::signature::error::Damage;

/// The type of signature by which a key approves of others' certifications.
const APPROVAL: u8 = 0x16;

/// What is known of one copy of a certificate without verifying it.
pub struct Summary {
    pub range: Range<usize>,
    /// The primary key and then the subkeys, less those of a version that we lack.
    /// It is empty if the primary key is of such a version.
    pub keys: Vec<Key>,
}

pub struct Key {
    pub id: KeyId,
    pub fingerprint: Vec<u8>,
    pub is_revoked: bool,
}

#[derive(Default)]
pub struct Contents {
    pub certificates: Vec<Summary>,
    /// Revocations that are apart from their keys, as in a revocation certificate.
    pub loose: Vec<Signature>,
}

/// A key, subkey, user id or attribute, with the signatures that follow it.
struct Component<'a> {
    frame: &'a Frame<'a>,
    signatures: Vec<Parsed<'a>>,
}

struct Parsed<'a> {
    frame: &'a Frame<'a>,
    signature: Signature,
    /// The crate cannot hash a signature of version 5.
    can_be_hashed: bool,
}

pub fn check(frames: &[Frame]) -> Result<Contents, Damage> {
    let mut contents = Contents::default();
    for certificate in frames.chunk_by(|_, next| next.tag() != Tag::PublicKey) {
        let (before_any_key, components) = components(certificate)?;
        for Parsed { signature, .. } in before_any_key {
            if signature.typ() != Some(SignatureType::KeyRevocation) {
                return Err(Damage::Misplaced);
            }
            contents.loose.push(signature);
        }
        if let (Some(primary), Some(last)) = (components.first(), certificate.last()) {
            let keys = keys(primary.frame, &components, &mut contents.loose)?;
            contents.certificates.push(Summary { range: primary.frame.range.start..last.range.end, keys });
        }
    }
    Ok(contents)
}

/// Returns the signatures that follow no component, too.
fn components<'a>(frames: &'a [Frame]) -> Result<(Vec<Parsed<'a>>, Vec<Component<'a>>), Damage> {
    let (mut before_any_key, mut components) = (Vec::new(), Vec::<Component>::new());
    for frame in frames {
        match frame.tag() {
            Tag::PublicKey => components.push(Component { frame, signatures: Vec::new() }),
            Tag::PublicSubkey | Tag::UserId | Tag::UserAttribute if !components.is_empty() => {
                components.push(Component { frame, signatures: Vec::new() });
            }
            Tag::Signature => components
                .last_mut()
                .map_or(&mut before_any_key, |component| &mut component.signatures)
                .push(parse_signature(frame)?),
            _ if says_nothing_of_keys(frame) => {}
            _ => return Err(Damage::Misplaced),
        }
    }
    Ok((before_any_key, components))
}

fn says_nothing_of_keys(frame: &Frame) -> bool {
    match frame.tag() {
        Tag::Marker => frame.body == b"PGP",
        // GnuPG's own notes take up to 12 bytes, of which the last is the length of a URL that follows.
        Tag::Trust => frame.body.get(11).is_none_or(|&len| frame.body.len() == 12 + usize::from(len)),
        Tag::Padding | Tag::UnassignedNonCritical(_) | Tag::Experimental(_) => frame
            .parse_as_signature(SignatureType::KeyRevocation)
            .is_none_or(|signature| signature.config().is_none()),
        _ => false,
    }
}

fn parse_signature<'a>(frame: &'a Frame) -> Result<Parsed<'a>, Damage> {
    let can_be_hashed = !frame.body.starts_with(&[5]);
    match if can_be_hashed { frame.parse() } else { frame.parse_as_version_4() } {
        Some(Packet::Signature(signature)) if signature.config().is_some() => {
            Ok(Parsed { frame, signature, can_be_hashed })
        }
        _ => Err(Damage::Signature),
    }
}

fn keys(primary: &Frame, components: &[Component], loose: &mut Vec<Signature>) -> Result<Vec<Key>, Damage> {
    let (mut keys, mut lacks_primary) = (Vec::new(), false);
    for component in components {
        let (frame, is_primary) = (component.frame, component.frame.tag() == Tag::PublicKey);
        let covering = if is_primary { components } else { slice::from_ref(component) };
        if !is_whole(frame, fits_of(primary, covering)) {
            return Err(Damage::Key);
        }
        let is_revoked = is_revoked(primary, component, loose)?;
        if is_primary || frame.tag() == Tag::PublicSubkey {
            let key = identify(frame.body).map(|(id, fingerprint)| Key { id, fingerprint, is_revoked });
            lacks_primary |= is_primary && key.is_none();
            keys.extend(key);
        }
    }
    Ok(if lacks_primary { Vec::new() } else { keys })
}

/// A key's id and fingerprint. Those of versions before 4 can be forged, and the crate lacks version 5.
/// The crate would have to parse the key, which for DSA is slow.
fn identify(body: &[u8]) -> Option<(KeyId, Vec<u8>)> {
    match body.first()? {
        4 => {
            let fingerprint = Sha1::digest(hashed_key(body));
            Some((*fingerprint.last_chunk()?, fingerprint.to_vec()))
        }
        6 => {
            let fingerprint = HashAlgorithm::Sha256.digest(&hashed_key(body)).ok()?;
            Some((*fingerprint.first_chunk()?, fingerprint))
        }
        _ => None,
    }
}

/// For each signature on these components, whether it fits.
fn fits_of(primary: &Frame, components: &[Component]) -> impl Iterator<Item = Option<bool>> {
    components.iter().flat_map(move |component| {
        component.signatures.iter().map(move |parsed| parsed.fits(primary, component.frame))
    })
}

/// `fits` is of the signatures that cover this packet.
fn is_whole(frame: &Frame, fits: impl Iterator<Item = Option<bool>>) -> bool {
    let is_understood = || frame.parse().is_some_and(|packet| is_understood(&packet));
    // Real keyrings have user ids with only misplaced signatures.
    if matches!(frame.tag(), Tag::UserId | Tag::UserAttribute) && is_understood() {
        return true;
    }
    let (mut has_misfit, mut has_unknown) = (false, false);
    for fit in fits {
        match fit {
            Some(true) => return true,
            Some(false) => has_misfit = true,
            None => has_unknown = true,
        }
    }
    is_key_of_version_5(frame) || (has_unknown || !has_misfit) && is_understood()
}

/// Any bytes would parse as a user id, or as a key of an unknown algorithm or curve.
fn is_understood(packet: &Packet) -> bool {
    let params = match packet {
        Packet::PublicKey(primary) => primary.public_params(),
        Packet::PublicSubkey(subkey) => subkey.public_params(),
        // If it has swallowed a packet, it has a zero.
        Packet::UserId(user) => return !user.id().contains(&0),
        _ => return true,
    };
    !matches!(
        params,
        PublicParams::Unknown { .. }
            | PublicParams::ECDH(EcdhPublicParams::Unsupported { .. })
            | PublicParams::ECDSA(EcdsaPublicParams::Unsupported { .. })
            | PublicParams::EdDSALegacy(EddsaLegacyPublicParams::Unsupported { .. })
    )
}

/// After its date and algorithm, such a key has the length of the rest.
fn is_key_of_version_5(frame: &Frame) -> bool {
    matches!(frame.tag(), Tag::PublicKey | Tag::PublicSubkey)
        && matches!(*frame.body, [5, _, _, _, _, _, a, b, c, d, ref rest @ ..]
            if u32::from_be_bytes([a, b, c, d]) as usize == rest.len())
}

/// Whether a revocation follows this key or subkey. Those that belong to another key are added to `loose`.
fn is_revoked(primary: &Frame, component: &Component, loose: &mut Vec<Signature>) -> Result<bool, Damage> {
    use SignatureType::*;
    let (tag, mut is_revoked) = (component.frame.tag(), false);
    for parsed in &component.signatures {
        let may_fit = || parsed.fits(primary, component.frame) != Some(false);
        match (parsed.signature.typ(), tag) {
            (Some(KeyRevocation), Tag::PublicKey) | (Some(SubkeyRevocation), Tag::PublicSubkey)
                if may_fit() =>
            {
                is_revoked = true;
            }
            // A revocation certificate was appended to the file.
            (Some(KeyRevocation), _) if tag != Tag::PublicKey => loose.push(parsed.signature.clone()),
            (Some(CertRevocation), _) if may_fit() => {}
            (Some(KeyRevocation | SubkeyRevocation | CertRevocation), _) => return Err(Damage::Revocation),
            _ if parsed.was_revocation(primary, component.frame) => return Err(Damage::Revocation),
            // Real keyrings have these out of place. They count only where they can be verified.
            (Some(CertGeneric | CertPersona | CertCasual | CertPositive | Other(APPROVAL)), _)
            | (Some(Key | SubkeyBinding | KeyBinding), _) => {}
            _ => return Err(Damage::Misplaced),
        }
    }
    Ok(is_revoked)
}

impl Parsed<'_> {
    /// Whether it fits only as a revocation, so that its type has been changed.
    fn was_revocation(&self, primary: &Frame, subject: &Frame) -> bool {
        let fits_as = |kind, subject| {
            let retyped = self.frame.parse_as_signature(kind).map(|signature| Parsed { signature, ..*self });
            retyped.and_then(|retyped| retyped.fits(primary, subject)) == Some(true)
        };
        // The certifications of a user id may be legion, and a revocation certificate is seldom put after them.
        let follows_a_key = matches!(subject.tag(), Tag::PublicKey | Tag::PublicSubkey);
        follows_a_key
            && self.fits(primary, subject) == Some(false)
            && (fits_as(SignatureType::KeyRevocation, primary)
                || fits_as(SignatureType::SubkeyRevocation, subject))
    }

    fn fits(&self, primary: &Frame, subject: &Frame) -> Option<bool> {
        let mut hashed = hashed_key(primary.body);
        let len = (subject.body.len() as u32).to_be_bytes();
        match subject.tag() {
            Tag::PublicKey => {}
            Tag::PublicSubkey => hashed.extend(hashed_key(subject.body)),
            _ if self.signature.version() == SignatureVersion::V3 => hashed.extend(subject.body),
            Tag::UserId => hashed.extend([&[0xb4], &len[..], subject.body].concat()),
            _ => hashed.extend([&[0xd1], &len[..], subject.body].concat()),
        }
        self.can_be_hashed.then(|| fits(&self.signature, &hashed))?
    }
}

/// The body of a key packet, as a signature covers it.
pub fn hashed_key(body: &[u8]) -> Vec<u8> {
    let len = (body.len() as u32).to_be_bytes();
    match body {
        [5, ..] => [&[0x9a], &len[..], body].concat(),
        [6, ..] => [&[0x9b], &len[..], body].concat(),
        _ => [&[0x99], &len[2..], body].concat(),
    }
}

/// Whether the signature's hash starts as one of these bytes would. `None` if its hash cannot be computed.
pub fn fits(signature: &Signature, hashed: &[u8]) -> Option<bool> {
    let config = signature.config()?;
    let mut hasher = config.hash_alg.new_hasher().ok()?;
    hasher.update(salt(config));
    hasher.update(hashed);
    let len = config.hash_signature_data(&mut hasher).ok()?;
    hasher.update(&config.trailer(len).ok()?);
    Some(hasher.finalize().starts_with(&signature.signed_hash_value()?))
}
