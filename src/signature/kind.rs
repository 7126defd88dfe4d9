//! Telling signatures from lists, and one kind from another. Nothing is verified here.

use super::limits::{LONGEST_ENVELOPE, LONGEST_SIGNATURE};
use super::{minisign, openpgp, signify, ssh, text};

/// A scheme of signatures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// OpenPGP, armoured or binary.
    OpenPgp,
    /// minisign, in either of its forms.
    Minisign,
    /// OpenBSD's signify.
    Signify,
    /// That of `ssh-keygen -Y sign`.
    Ssh,
}

impl Kind {
    /// The command that checks such a signature.
    pub fn tool(self) -> &'static str {
        match self {
            Self::OpenPgp => "gpg --verify",
            Self::Minisign => "minisign -V",
            Self::Signify => "signify -V",
            Self::Ssh => "ssh-keygen -Y verify",
        }
    }
}

/// The kind of detached signature that this file is. A list that holds its own signature is none.
pub fn detached_kind(bytes: &[u8]) -> Option<Kind> {
    if bytes.len() as u64 > LONGEST_SIGNATURE {
        return None;
    }
    let file = text::decode(bytes);
    match signify::Signature::parse(&file) {
        Some(signature) if minisign::is_signature(&signature) => Some(Kind::Minisign),
        Some(signature) => (!signature.is_embedded()).then_some(Kind::Signify),
        None if openpgp::is_clear_signed(&file) => None,
        None if openpgp::is_signature(&file) => Some(Kind::OpenPgp),
        None => ssh::is_signature(&file).then_some(Kind::Ssh),
    }
}

/// Whether the list that starts so is clear-signed, or has signify's embedded signature.
/// Only the first [`LONGEST_ENVELOPE`] bytes are looked at.
pub fn is_envelope(start: &[u8]) -> bool {
    let list = text::decode(&start[..start.len().min(LONGEST_ENVELOPE as usize)]);
    match signify::Signature::parse(&list) {
        Some(signature) => signature.is_embedded() && !minisign::is_signature(&signature),
        None => openpgp::is_clear_signed(&list),
    }
}

/// The text in a list that holds its own signature, as [`Opened::body`](super::Opened::body) would have it.
/// It is `None` for any other file, and for one that is longer than [`LONGEST_ENVELOPE`].
pub fn envelope_text(list: &[u8]) -> Option<Vec<u8>> {
    if list.len() as u64 > LONGEST_ENVELOPE || !is_envelope(list) {
        return None;
    }
    let list = text::decode(list);
    match signify::Signature::parse(&list) {
        Some(signature) => Some(signature.rest.to_vec()),
        None => openpgp::Cleartext::parse(&list).map(|cleartext| cleartext.body),
    }
}

/// Whether this is a minisign or signify public key itself, as it is pasted from a web page, and not a file's name.
pub fn is_pasted_key(text: &[u8]) -> bool {
    text::base64::<42>(text.trim_ascii()).is_some_and(|key| key.starts_with(signify::ED25519))
}
