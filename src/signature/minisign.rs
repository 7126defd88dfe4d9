//! minisign: signify's signature, usually of a hash, and then a comment that is signed too.

use data_encoding::BASE64;
use minisign_verify::PublicKey;

use super::error::Refusal;
use super::limits::LONGEST_ENVELOPE;
use super::message::{self, Message};
use super::signer::Signer;
use super::signify::{COMMENT, Key, Signature};
use super::text;

pub fn is_secret_key(line: &[u8]) -> bool {
    text::base64::<158>(line).is_some_and(|bytes| bytes.starts_with(b"Ed"))
}

/// Whether it is minisign's, and not signify's.
pub fn is_signature(signature: &Signature) -> bool {
    !signature.is_of_whole_message() || signature.rest.starts_with(b"trusted comment: ")
}

pub fn verify(keys: &[Key], message: &mut dyn Message, signature: &Signature) -> Result<Signer, Refusal> {
    let parsed = parse(signature).ok_or(Refusal::Malformed)?;
    signature.find_signer("minisign", keys, |key| {
        let Ok(key) = PublicKey::from_base64(&BASE64.encode(&key.to_bytes())) else { return Ok(false) };
        if signature.is_of_whole_message() {
            let whole = message::read_whole(message, LONGEST_ENVELOPE)?.ok_or(Refusal::ListTooLong)?;
            let allow_legacy = true;
            return Ok(key.verify(&whole, &parsed, allow_legacy).is_ok());
        }
        let mut verifier = key.verify_stream(&parsed).map_err(|_| Refusal::Malformed)?;
        message::stream(message, |piece| verifier.update(piece))?;
        Ok(verifier.finalize().is_ok())
    })
}

fn parse(signature: &Signature) -> Option<minisign_verify::Signature> {
    let mut rest = signature.rest;
    // Blanks at the end of the trusted comment are signed.
    let trusted_comment = text::take_line(&mut rest)?;
    let of_comment = BASE64.encode(&text::base64::<64>(text::take_line(&mut rest)?)?);
    let clean = [COMMENT.as_bytes(), signature.encoded, trusted_comment, of_comment.as_bytes()].join(&b'\n');
    minisign_verify::Signature::decode(str::from_utf8(&clean).ok()?).ok()
}
