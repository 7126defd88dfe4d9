//! What the tests of signatures share.

use super::{Keys, Refusal, Signer};
use crate::testing::{noise, pieces};

pub const LIST: &[u8] = include_bytes!("../../tests/fixtures/keys/list");

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/keys/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn keys(files: &[&[u8]]) -> Keys {
    let mut keys = Keys::default();
    files.iter().for_each(|file| keys.add(file.to_vec()).unwrap());
    keys
}

/// Streams the data in pieces of many lengths, which depend on the signature.
pub fn verify(keys: &Keys, data: &[u8], signature: &[u8]) -> Result<Signer, Refusal> {
    let mut verifier = keys.verifier(signature)?;
    let lengths: Vec<_> =
        noise(signature.len()).iter().map(|&byte| (1 << (byte % 16) >> 1) % (data.len() / 4 + 1)).collect();
    pieces(data, &lengths).into_iter().for_each(|piece| verifier.update(piece));
    verifier.finish()
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Refusal>, words: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(words) && message.contains("signature"), "{message}");
}

/// The same text, as editors and shells may save it.
pub fn savings(file: &[u8]) -> Vec<Vec<u8>> {
    let text = str::from_utf8(file).unwrap();
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        file.to_vec(),
        text.trim_end().into(),
        format!("\n{text}\n\n").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
    ]
}
