//! Recognising what people give as a key or a signature and we cannot use, so that it can be named.

use data_encoding::BASE64;

use super::error::{KeyError, Scheme};
use super::{openpgp, text};

/// What a file is that holds no key of ours.
pub fn key(file: &[u8]) -> Option<KeyError> {
    let has = |wanted| text::contains(file, wanted);
    let start = file.trim_ascii_start();
    let start = start[..start.len().min(1024)].to_ascii_lowercase();
    if start.starts_with(b"<") && ["<!doctype html", "<html"].iter().any(|tag| text::contains(&start, tag)) {
        Some(KeyError::WebPage)
    } else if has("-----BEGIN CERTIFICATE-----") || matches!(file, [0x30, 0x82, _, _, 0x30, 0x81 | 0x82, ..])
    {
        Some(KeyError::X509)
    } else if has("-----BEGIN PUBLIC KEY-----") || has("-----BEGIN RSA PUBLIC KEY-----") {
        Some(KeyError::Pem)
    } else {
        None
    }
}

/// What a file is that is no detached signature of ours. Its start is enough.
pub fn signature(file: &[u8]) -> Option<Scheme> {
    const IN_BUNDLES: [&str; 3] =
        ["application/vnd.dev.sigstore.bundle", "\"base64Signature\"", "\"rekorBundle\""];
    if file.trim_ascii_start().starts_with(b"{") && IN_BUNDLES.iter().any(|mark| text::contains(file, mark)) {
        return Some(Scheme::Sigstore);
    }
    let encoded: Vec<u8> = text::lines(file).flatten().copied().collect();
    if is_ecdsa_in_der(file) || BASE64.decode(&encoded).is_ok_and(|der| is_ecdsa_in_der(&der)) {
        return Some(Scheme::Cosign);
    }
    openpgp::message_scheme(file)
}

/// Whether it is one sequence that starts with an integer.
fn is_ecdsa_in_der(bytes: &[u8]) -> bool {
    matches!(bytes, [0x30, 0x81, len, rest @ ..] | [0x30, len, rest @ ..]
        if usize::from(*len) == rest.len() && rest.starts_with(&[2]))
}
