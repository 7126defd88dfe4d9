//! OpenBSD's signify. Its public keys and the first two lines of its signatures are minisign's too.

use std::io::Cursor;

use ed25519_dalek::VerifyingKey;

use super::error::Refusal;
use super::message::{self, Message};
use super::signer::{Opened, Signer};
use super::text;

const ED25519: &[u8; 2] = b"Ed";
pub const COMMENT: &str = "untrusted comment: ";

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

    pub fn to_bytes(&self) -> Vec<u8> {
        [&ED25519[..], &self.id, self.point.as_bytes()].concat()
    }
}

pub fn is_secret_key(line: &[u8]) -> bool {
    text::base64::<104>(line).is_some_and(|bytes| bytes.starts_with(b"EdBK"))
}

/// The first two lines of a signature file, and what follows them.
pub struct Signature<'a> {
    algorithm: [u8; 2],
    key_id: [u8; 8],
    value: [u8; 64],
    /// The second line.
    pub encoded: &'a [u8],
    pub rest: &'a [u8],
}

impl<'a> Signature<'a> {
    pub fn parse(file: &'a [u8]) -> Option<Self> {
        let mut rest = file.trim_ascii_start().strip_prefix(COMMENT.as_bytes())?;
        text::take_line(&mut rest).filter(|comment| !comment.contains(&0))?;
        let encoded = text::trim_end(text::take_line(&mut rest)?);
        let bytes = text::base64::<74>(encoded)?;
        let (&algorithm, bytes) = bytes.split_first_chunk()?;
        let (&key_id, value) = bytes.split_first_chunk()?;
        Some(Self { algorithm, key_id, value: value.try_into().ok()?, encoded, rest })
    }

    /// Whether it is of the message itself, and not of a hash of it.
    pub fn is_of_whole_message(&self) -> bool {
        &self.algorithm == ED25519
    }

    pub fn is_embedded(&self) -> bool {
        !self.rest.trim_ascii().is_empty()
    }

    /// Tries each key that has the signature's id, as nothing makes ids unique.
    pub fn find_signer(
        &self,
        kind: &'static str,
        keys: &[Key],
        mut is_by: impl FnMut(&Key) -> Result<bool, Refusal>,
    ) -> Result<Signer, Refusal> {
        let signer = Signer::new(kind, format!("{:016X}", u64::from_le_bytes(self.key_id)), b"");
        let mut refusal = Refusal::UnknownKey(signer.clone());
        for key in keys.iter().filter(|key| key.id == self.key_id) {
            if is_by(key)? {
                return Ok(signer);
            }
            refusal = Refusal::Changed;
        }
        Err(refusal)
    }
}

pub fn verify(keys: &[Key], message: &mut dyn Message, signature: &Signature) -> Result<Signer, Refusal> {
    if !signature.is_of_whole_message() {
        return Err(Refusal::Malformed);
    }
    signature.find_signer("signify", keys, |key| {
        let Ok(mut verifier) = key.point.verify_stream(&signature.value.into()) else { return Ok(false) };
        message::stream(message, |piece| verifier.update(piece))?;
        Ok(verifier.finalize_and_verify().is_ok())
    })
}

/// OpenBSD publishes `SHA256` beside a `SHA256.sig` that embeds a copy of it.
pub fn verify_copy(
    keys: &[Key],
    message: &mut dyn Message,
    signature: &Signature,
) -> Result<Signer, Refusal> {
    let signer = verify(keys, &mut Cursor::new(signature.rest), signature)?;
    let whole = message::read_whole(message, signature.rest.len() as u64)?;
    if whole.as_deref() == Some(signature.rest) { Ok(signer) } else { Err(Refusal::Changed) }
}

pub fn open(keys: &[Key], list: &[u8], signature: &Signature) -> Result<Opened, Refusal> {
    let signer = verify(keys, &mut Cursor::new(signature.rest), signature)?;
    let lines_before = text::lines(&list[..list.len() - signature.rest.len()]).count();
    Ok(Opened {
        signer,
        body: signature.rest.to_vec(),
        outside: Vec::new(),
        first_line: lines_before as u64 + 1,
    })
}
