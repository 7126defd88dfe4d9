//! OpenBSD's signify. Its public keys and the first two lines of its signatures are minisign's too.

use std::collections::HashSet;

use ed25519_dalek::VerifyingKey;

use super::error::Refusal;
use super::signer::{Opened, Signer};
use super::text;
use super::verifier::{Candidates, Check, Verifier};

pub const ED25519: &[u8; 2] = b"Ed";
const COMMENT: &str = "untrusted comment: ";

#[derive(Debug, Clone)]
pub struct Key {
    id: [u8; 8],
    point: VerifyingKey,
}

impl Key {
    pub fn parse(line: &[u8]) -> Option<Self> {
        let bytes = text::base64::<42>(line)?;
        let (id, point) = bytes.strip_prefix(ED25519)?.split_first_chunk()?;
        // Anyone can sign for a weak key.
        let point = VerifyingKey::try_from(point).ok().filter(|point| !point.is_weak())?;
        Some(Self { id: *id, point })
    }
}

/// Whether the line is meant to be a key, though it may be mangled. `previous` is the line before it.
pub fn is_meant_as_key(previous: &[u8], line: &[u8]) -> bool {
    let is_one_word = !line.iter().any(u8::is_ascii_whitespace);
    previous.starts_with(COMMENT.as_bytes()) || line.starts_with(b"RW") && line.len() >= 40 && is_one_word
}

pub fn is_secret_key(line: &[u8]) -> bool {
    text::base64::<104>(line).is_some_and(|bytes| bytes.starts_with(b"EdBK"))
}

/// The first two lines of a signature file, and what follows them.
pub struct Signature<'a> {
    pub algorithm: [u8; 2],
    key_id: [u8; 8],
    pub value: [u8; 64],
    pub rest: &'a [u8],
}

impl<'a> Signature<'a> {
    pub fn parse(file: &'a [u8]) -> Option<Self> {
        let mut rest = file.trim_ascii_start().strip_prefix(COMMENT.as_bytes())?;
        text::take_line(&mut rest).filter(|comment| !comment.contains(&0))?;
        let bytes = text::base64::<74>(text::take_line(&mut rest)?)?;
        let (&algorithm, bytes) = bytes.split_first_chunk()?;
        let (&key_id, value) = bytes.split_first_chunk()?;
        Some(Self { algorithm, key_id, value: value.try_into().ok()?, rest })
    }

    /// Whether it is of the message itself, and not of a hash of it.
    pub fn is_of_whole_message(&self) -> bool {
        &self.algorithm == ED25519
    }

    pub fn is_embedded(&self) -> bool {
        !self.rest.trim_ascii().is_empty()
    }

    /// Tries each key that has the signature's id, as nothing makes ids unique.
    pub fn verifier(
        &self,
        kind: &'static str,
        keys: &[Key],
        prepare: impl Fn(VerifyingKey, Signer) -> Result<(Signer, Check), Refusal>,
    ) -> Result<Verifier, Refusal> {
        let signer = Signer::new(kind, format!("{:016X}", u64::from_le_bytes(self.key_id)), b"");
        let (mut candidates, mut tried) = (Candidates::default(), HashSet::new());
        for key in keys.iter().filter(|key| key.id == self.key_id && tried.insert(key.point)) {
            candidates.add(|| prepare(key.point, signer.clone()));
        }
        candidates.add_unknown(signer);
        candidates.into_verifier()
    }

    pub fn of_whole_message(&self, point: &VerifyingKey) -> Result<Check, Refusal> {
        let verifier = point.verify_stream(&self.value.into()).map_err(|_| Refusal::Malformed)?;
        Ok(Check::Whole(Box::new(verifier)))
    }
}

/// An embedded text is not looked at. OpenBSD publishes `SHA256` beside a `SHA256.sig` that has a copy of it.
pub fn verifier(keys: &[Key], signature: &Signature) -> Result<Verifier, Refusal> {
    if !signature.is_of_whole_message() {
        return Err(Refusal::Malformed);
    }
    signature.verifier("signify", keys, |point, signer| Ok((signer, signature.of_whole_message(&point)?)))
}

pub fn open(keys: &[Key], list: &[u8], signature: &Signature) -> Result<Opened, Refusal> {
    let signer = verifier(keys, signature)?.verify(signature.rest)?;
    let lines_before = text::lines(&list[..list.len() - signature.rest.len()]).count();
    Ok(Opened {
        signer,
        body: signature.rest.to_vec(),
        outside: Vec::new(),
        first_line: lines_before as u64 + 1,
    })
}
