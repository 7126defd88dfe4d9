//! However armour and clear-signed text are edited, only the text that was signed passes, and no key is un-revoked.
#![no_main]

use std::io::Cursor;
use std::sync::LazyLock;

use b3sum::signature::{Keys, detached_kind, envelope_text, is_envelope};

const LIST: &[u8] = include_bytes!("../../../tests/fixtures/keys/list");
const CLEAR_SIGNED: &[u8] = include_bytes!("../../../tests/fixtures/keys/list.asc");
const SIGNATURE: &[u8] = include_bytes!("../../../tests/fixtures/keys/good.sig.asc");
const KEY: &[u8] = include_bytes!("../../../tests/fixtures/keys/good.gpg");
const REVOKED: &[u8] = include_bytes!("../../../tests/fixtures/keys/revoked.asc");

static KEYS: LazyLock<Keys> = LazyLock::new(trusting_the_key);

fn trusting_the_key() -> Keys {
    let mut keys = Keys::default();
    keys.add(KEY.into()).unwrap();
    keys
}

/// Each four bytes of `edits` are an operation, a place and a value.
fn edited(file: &[u8], edits: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    for &[operation, low, high, value] in edits.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([low, high])) % (file.len() + 1);
        let span = at..file.len().min(at + usize::from(value));
        match operation % 5 {
            0 => file.get_mut(at).into_iter().for_each(|byte| *byte = value),
            1 => file.insert(at, value),
            2 => file.insert(at, b"\n\r\t -=:"[usize::from(value) % 7]),
            3 => drop(file.drain(span)),
            _ => drop(file.splice(at..at, file[span].to_vec())),
        }
    }
    file
}

fn check_envelope(list: &[u8]) {
    let text = envelope_text(list);
    if let Ok(opened) = KEYS.open_envelope(list) {
        assert!(opened.body == LIST && text.as_deref() == Some(LIST) && is_envelope(list));
    }
}

fn check_signature(signature: &[u8]) {
    if KEYS.verify_detached(&mut Cursor::new(LIST), signature).is_ok() {
        assert!(detached_kind(signature).is_some());
    }
    assert!(KEYS.verify_detached(&mut Cursor::new(&LIST[1..]), signature).is_err());
}

/// A file that is refused adds nothing, and one that is taken keeps the revocation of its untouched block.
fn check_keys(before: &[u8], after: &[u8]) {
    let mut keys = trusting_the_key();
    let is_taken = keys.add([before, REVOKED, after].concat()).is_ok();
    assert_eq!(keys.verify_detached(&mut Cursor::new(LIST), SIGNATURE).is_err(), is_taken);
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [mode, rest @ ..] = data else { return };
    match mode % 6 {
        0 => check_envelope(&edited(CLEAR_SIGNED, rest)),
        1 => check_signature(&edited(SIGNATURE, rest)),
        2 => check_keys(&edited(REVOKED, rest), b""),
        3 => check_keys(b"", &edited(REVOKED, rest)),
        4 => {
            let mut keys = Keys::default();
            if keys.add(edited(KEY, rest)).is_ok() {
                assert!(keys.verify_detached(&mut Cursor::new(&LIST[1..]), SIGNATURE).is_err());
            }
        }
        _ => {
            check_envelope(rest);
            check_signature(rest);
            check_keys(b"", rest);
        }
    }
});
