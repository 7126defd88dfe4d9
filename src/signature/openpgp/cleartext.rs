//! Clear-signed lists. The body is made from the very lines that are hashed, so it holds nothing unsigned.

use pgp::crypto::hash::HashAlgorithm;
use pgp::packet::Signature;

use super::keyring::Keyring;
use super::{armour, verify};
use crate::signature::error::Refusal;
use crate::signature::limits::LONGEST_SIGNATURE;
use crate::signature::signer::Opened;
use crate::signature::text;

const BEGIN: &str = "-----BEGIN PGP SIGNED MESSAGE-----";

pub fn is_clear_signed(list: &[u8]) -> bool {
    text::split_at_line(list, BEGIN).is_some()
}

/// A clear-signed list, read as far as its signature.
pub struct Cleartext<'a> {
    before: &'a [u8],
    hashes: Vec<HashAlgorithm>,
    first_line: u64,
    pub body: Vec<u8>,
    /// All that follows the signature's BEGIN line.
    rest: &'a [u8],
}

impl<'a> Cleartext<'a> {
    pub fn parse(list: &'a [u8]) -> Option<Self> {
        let (before, mut rest) = text::split_at_line(list, BEGIN)?;
        let hashes = take_headers(&mut rest)?;
        let first_line = text::lines(&list[..list.len() - rest.len()]).count() as u64 + 1;
        let body = take_body(&mut rest)?;
        Some(Self { before, hashes, first_line, body, rest })
    }
}

pub fn open(keyring: &Keyring, list: &[u8]) -> Result<Opened, Refusal> {
    let Cleartext { before, hashes, first_line, body, rest } =
        Cleartext::parse(list).ok_or(Refusal::Malformed)?;
    let (packets, mut after) = armour::read(rest, armour::SIGNATURE).map_err(|_| Refusal::Malformed)?;
    if text::take_line(&mut after).is_some_and(|end_of_line| !text::trim_end(end_of_line).is_empty()) {
        return Err(Refusal::Malformed);
    }
    if packets.len() as u64 > LONGEST_SIGNATURE {
        return Err(Refusal::SignatureTooLong);
    }
    let mut signatures = verify::parse(&packets).ok_or(Refusal::Malformed)?;
    signatures.retain(|signature| is_announced(signature, &hashes));
    let signer = verify::verifier_of(keyring, &signatures)?.verify(&signed_form(&body))?;
    Ok(Opened { signer, body, outside: [before, after].concat(), first_line })
}

/// The hashes that they name. No other header is allowed, as it would look like signed text.
fn take_headers(rest: &mut &[u8]) -> Option<Vec<HashAlgorithm>> {
    let mut hashes = Vec::new();
    loop {
        let line = str::from_utf8(text::trim_end(text::take_line(rest)?)).ok()?;
        if line.is_empty() {
            return Some(hashes);
        }
        for name in line.strip_prefix("Hash: ")?.split(',').map(|name| name.trim_matches(' ')) {
            let hash = name.parse().ok().filter(|hash: &HashAlgorithm| hash.to_string() == name)?;
            if !hashes.contains(&hash) {
                hashes.push(hash);
            }
        }
    }
}

/// Takes the text, and the BEGIN line of the signature.
fn take_body(rest: &mut &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    loop {
        let line = text::take_line(rest)?;
        if line.starts_with(b"-----") {
            return (text::trim_end(line) == armour::begin_line(armour::SIGNATURE).as_bytes())
                .then_some(body);
        }
        body.extend(text::trim_end(line.strip_prefix(b"- ").unwrap_or(line)));
        body.push(b'\n');
    }
}

/// The lines with CRLF between them, and nothing after the last.
fn signed_form(body: &[u8]) -> Vec<u8> {
    let mut signed = Vec::with_capacity(body.len());
    for line in text::lines(body) {
        signed.extend(line);
        signed.extend(b"\r\n");
    }
    signed.truncate(signed.len().saturating_sub(2));
    signed
}

/// The header is optional since RFC 9580.
fn is_announced(signature: &Signature, hashes: &[HashAlgorithm]) -> bool {
    hashes.is_empty() || signature.hash_alg().is_some_and(|hash| hashes.contains(&hash))
}
