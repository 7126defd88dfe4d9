//! One line, in any of the forms that tools write.

use data_encoding::{BASE64, HEXLOWER_PERMISSIVE};

use super::item::Problem;
use super::tag::{self, LONGEST_TAG, Tag};
use crate::function::Algorithm;

const BOM: &[u8] = "\u{feff}".as_bytes();

pub enum Line {
    Nothing,
    Header(Tag),
    /// A comment that holds only this name.
    BareHeader(Algorithm),
    Bare(Vec<u8>),
    Named {
        tag: Option<Tag>,
        digest: Vec<u8>,
        name: Vec<u8>,
        escaped: bool,
        may_have_mode: bool,
    },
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

pub fn parse(line: &[u8]) -> Result<Line, Problem> {
    let line = strip_boms(line).trim_ascii_start();
    match line {
        [] => return Ok(Line::Nothing),
        // Zeros that start in a comment would take the entries under them into it.
        [b'#' | b';', ..] if line.contains(&0) => return Err(Problem::Nul),
        [b'#' | b';', ..] => {
            let header = tag::parse_header(line).map(Line::Header);
            return Ok(header
                .or_else(|| tag::parse_bare_header(line).map(Line::BareHeader))
                .unwrap_or(Line::Nothing));
        }
        _ => {}
    }
    let (escaped, line) = strip_escape_mark(line);
    if let Some((tag, name, digest)) = split_tagged(line) {
        return Ok(Line::Named {
            tag: Some(tag::parse(tag)?),
            digest: decode_digest(digest)?,
            name: decode_name(name, escaped)?,
            escaped,
            may_have_mode: false,
        });
    }
    let (digest, rest) = line.split_at(first_blank(line).unwrap_or(line.len()));
    // Many short words are valid base64. Only tools write that, and they use the standard separator.
    let is_prose = digest.len() < 16 && !digest.iter().all(u8::is_ascii_hexdigit);
    let name = match rest {
        _ if is_prose && !matches!(rest, [b' ', b' ' | b'*', _, ..]) => return Err(Problem::Form),
        [] | [_] | b"  " => return decode_digest(digest).map(Line::Bare).map_err(|_| Problem::Form),
        [b' ', b' ', name @ ..] | [_, b'*', name @ ..] | [_, name @ ..] => name,
    };

    let digest =
        decode_digest(digest).map_err(|problem| if digest.len() < 16 { Problem::Form } else { problem })?;
    let may_have_mode = matches!(rest, [b' ', b'U' | b'^', _, ..]);
    Ok(Line::Named { tag: None, digest, name: decode_name(name, escaped)?, escaped, may_have_mode })
}

/// Splits `TAG (name) = digest`.
fn split_tagged(line: &[u8]) -> Option<(&str, &[u8], &[u8])> {
    let open = memchr::memchr(b'(', line)?;
    let tag = line[..open].strip_suffix(b" ").unwrap_or(&line[..open]);
    let in_tag = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_/".contains(byte);
    if tag.len() > LONGEST_TAG || !tag.iter().all(in_tag) || tag.iter().all(u8::is_ascii_hexdigit) {
        return None;
    }
    let (name, digest) = split_name_and_digest(&line[open + 1..])?;
    Some((std::str::from_utf8(tag).ok()?, name, digest.trim_ascii_end()))
}

/// Splits `name) = digest`. No digest holds a parenthesis, so the last one ends the name.
pub fn split_name_and_digest(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let close = memchr::memrchr(b')', text)?;
    Some((&text[..close], trim_blanks(trim_blanks(&text[close + 1..]).strip_prefix(b"=")?)))
}

/// Reads a digest in hex of either case, or in padded base64. Text that could be both is hex.
pub fn decode_digest(text: &[u8]) -> Result<Vec<u8>, Problem> {
    if text.is_empty() {
        return Err(Problem::Digest);
    }
    if let Ok(digest) = HEXLOWER_PERMISSIVE.decode(text) {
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
    BASE64.decode(text).ok().filter(|digest| !is_damaged_hex && is_one_digest(digest)).ok_or(Problem::Digest)
}

fn decode_name(name: &[u8], escaped: bool) -> Result<Vec<u8>, Problem> {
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
