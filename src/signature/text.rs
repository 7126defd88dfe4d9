//! Text files as editors and shells save them.

use std::borrow::Cow;

use data_encoding::BASE64;
use encoding_rs::{Encoding, UTF_8};

/// The file without its byte order mark, and in UTF-8 if it was in UTF-16.
pub fn decode(file: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(file) {
        None => Cow::Borrowed(file),
        Some((encoding, mark_len)) if encoding == UTF_8 => Cow::Borrowed(&file[mark_len..]),
        Some((encoding, mark_len)) => {
            Cow::Owned(encoding.decode_without_bom_handling(&file[mark_len..]).0.into_owned().into_bytes())
        }
    }
}

/// Takes the first line off `rest`, and returns it without its LF or CRLF.
pub fn take_line<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    if rest.is_empty() {
        return None;
    }
    let len = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
    let line = &rest[..len];
    *rest = rest.get(len + 1..).unwrap_or_default();
    Some(line.strip_suffix(b"\r").unwrap_or(line))
}

/// The lines, each without the blanks at its end.
pub fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || take_line(&mut text).map(trim_end))
}

/// Files that were joined may have left a byte order mark at the start of a line.
pub fn trim_start(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_start()
}

/// Unlike `trim_ascii_end`, this keeps form feeds, which an OpenPGP signature covers.
pub fn trim_end(mut line: &[u8]) -> &[u8] {
    while let [start @ .., b' ' | b'\t' | b'\r'] = line {
        line = start;
    }
    line
}

/// The text before the first line that is `wanted`, and the text after that line.
pub fn split_at_line<'a>(text: &'a [u8], wanted: &str) -> Option<(&'a [u8], &'a [u8])> {
    memchr::memmem::find_iter(text, wanted).find_map(|start| {
        let (before, mut after) = text.split_at(start);
        let starts_line = before.last().is_none_or(|&byte| byte == b'\n');
        (starts_line && trim_end(take_line(&mut after)?) == wanted.as_bytes()).then_some((before, after))
    })
}

/// The bytes of a line of Base64, if there are exactly `LEN`.
pub fn base64<const LEN: usize>(line: &[u8]) -> Option<[u8; LEN]> {
    let line = trim_end(line);
    (line.len() == BASE64.encode_len(LEN)).then(|| BASE64.decode(line).ok()?.try_into().ok())?
}

pub fn contains(text: &[u8], wanted: &str) -> bool {
    memchr::memmem::find(text, wanted.as_bytes()).is_some()
}
