//! minisign: signify's signature, usually of a hash, and then a comment that is signed too.

use super::error::Refusal;
use super::hash::Hash;
use super::signify::{Key, Signature};
use super::text;
use super::verifier::{Check, Verifier};

const OF_BLAKE2B: &[u8; 2] = b"ED";
const TRUSTED_COMMENT: &[u8] = b"trusted comment: ";

pub fn is_secret_key(line: &[u8]) -> bool {
    text::base64::<158>(line).is_some_and(|bytes| bytes.starts_with(b"Ed"))
}

/// Whether it is minisign's, and not signify's.
pub fn is_signature(signature: &Signature) -> bool {
    !signature.is_of_whole_message() || signature.rest.starts_with(TRUSTED_COMMENT)
}

pub fn verifier(keys: &[Key], signature: &Signature) -> Result<Verifier, Refusal> {
    let (comment, of_comment) = trusted_comment(signature.rest).ok_or(Refusal::Malformed)?;
    if !signature.is_of_whole_message() && &signature.algorithm != OF_BLAKE2B {
        return Err(Refusal::Malformed);
    }
    let value = signature.value;
    signature.verifier("minisign", keys, |point, signer| {
        if point.verify_strict(&[&value[..], comment].concat(), &of_comment.into()).is_err() {
            return Err(Refusal::Altered(signer));
        }
        let check = if signature.is_of_whole_message() {
            signature.of_whole_message(&point)?
        } else {
            let fits = Box::new(move |digest: &[u8]| point.verify_strict(digest, &value.into()).is_ok());
            Check::Digest { hashing: Hash::Blake2b.into(), suffix: Vec::new(), fits }
        };
        Ok((signer.with_trusted_comment(comment), check))
    })
}

/// The comment and its signature. Blanks at the end of the comment are signed, and it need not be UTF-8.
fn trusted_comment(mut rest: &[u8]) -> Option<(&[u8], [u8; 64])> {
    let comment = text::take_line(&mut rest)?.strip_prefix(TRUSTED_COMMENT)?;
    Some((comment, text::base64(text::take_line(&mut rest)?)?))
}
