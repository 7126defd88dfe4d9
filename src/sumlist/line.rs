//! What one line can say, and the pieces that lines of all formats are made of.

use data_encoding::{BASE64, BASE64URL};

use super::item::Problem;
use super::tag::Tag;

const BOM: &[u8] = "\u{feff}".as_bytes();

pub enum Line {
    Nothing,
    Header(Tag),
    /// It is no entry, but belongs to a format that we do not write.
    Aside,
    Columns(Columns),
    Bare(Vec<u8>),
    Named {
        tag: Option<Tag>,
        digest: Vec<u8>,
        name: Vec<u8>,
        escaped: bool,
        may_have_mode: bool,
    },
}

impl Line {
    pub fn tagged(tag: Tag, digest: Vec<u8>, name: Vec<u8>) -> Self {
        Self::Named { tag: Some(tag), digest, name, escaped: false, may_have_mode: false }
    }
}

/// What the user, the list's name and its earlier lines say of how to read a line.
#[derive(Debug, Default)]
pub struct Context {
    /// The length of digest that was asked for.
    pub chosen_len: Option<u64>,
    pub is_sfv: bool,
    /// In a BagIt manifest, any run of blanks ends the digest.
    pub is_manifest: bool,
    pub columns: Option<Columns>,
}

/// How many digests each of hashdeep's lines has, and the one that counts.
#[derive(Debug)]
pub struct Columns {
    pub count: usize,
    pub strongest: usize,
    pub tag: Tag,
}

pub fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub fn first_blank(text: &[u8]) -> Option<usize> {
    memchr::memchr2(b' ', b'\t', text)
}

pub fn trim_blanks(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| is_blank(byte)).count()..]
}

/// Joined lists have a byte order mark wherever one of them began.
pub fn strip_boms(mut line: &[u8]) -> &[u8] {
    while let Some(rest) = line.strip_prefix(BOM) {
        line = rest;
    }
    line
}

/// Whether the line starts with the mark of an escaped name, and the rest of it.
pub fn strip_escape_mark(line: &[u8]) -> (bool, &[u8]) {
    line.strip_prefix(b"\\").map_or((false, line), |rest| (true, rest))
}

/// Splits `name) = digest`. No digest holds a parenthesis, so the last one ends the name.
pub fn split_name_and_digest(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let close = memchr::memrchr(b')', text)?;
    Some((&text[..close], trim_blanks(trim_blanks(&text[close + 1..]).strip_prefix(b"=")?)))
}

pub fn decode_hex(text: &[u8]) -> Option<Vec<u8>> {
    // The crate would skip a leading `0x`.
    const_hex::decode(text).ok().filter(|bytes| 2 * bytes.len() == text.len())
}

/// Reads a digest in hex of either case, or in padded base64 of either alphabet. Text that could be both is hex.
pub fn decode_digest(text: &[u8]) -> Result<Vec<u8>, Problem> {
    if text.is_empty() {
        return Err(Problem::Digest);
    }
    if let Some(digest) = decode_hex(text) {
        return Ok(digest);
    }
    if text.iter().all(u8::is_ascii_hexdigit) {
        return Err(Problem::OddDigits);
    }
    // Hex with a slip or two in it can be valid base64, but real base64 is two thirds other symbols.
    let is_damaged_hex =
        text.len() >= 64 && text.iter().filter(|byte| !byte.is_ascii_hexdigit()).count() <= 2;
    // The crate would also take several digests joined, each with its padding.
    let is_one_digest = |digest: &Vec<u8>| {
        BASE64.encode_len(digest.len()) == text.len() && !text[..text.len() - 2].contains(&b'=')
    };
    BASE64
        .decode(text)
        .or_else(|_| BASE64URL.decode(text))
        .ok()
        .filter(|digest| !is_damaged_hex && is_one_digest(digest))
        .ok_or(Problem::Digest)
}

pub fn decode_name(name: &[u8], escaped: bool) -> Result<Vec<u8>, Problem> {
    if name.is_empty() { Err(Problem::NoName) } else { unescape(name, escaped) }
}

pub fn unescape(name: &[u8], escaped: bool) -> Result<Vec<u8>, Problem> {
    if name.contains(&0) {
        return Err(Problem::Nul);
    }
    if !escaped {
        return Ok(name.to_vec());
    }
    let (mut bytes, mut plain) = (name.iter(), Vec::with_capacity(name.len()));
    while let Some(&byte) = bytes.next() {
        plain.push(match byte {
            b'\\' => match bytes.next() {
                Some(b'\\') => b'\\',
                Some(b'n') => b'\n',
                Some(b'r') => b'\r',
                _ => return Err(Problem::Escape),
            },
            _ => byte,
        });
    }
    Ok(plain)
}
