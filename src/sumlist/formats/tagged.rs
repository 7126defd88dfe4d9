//! `TAG (name) = DIGEST`, as BSD's tools and OpenSSL write it.

use crate::sumlist::item::Problem;
use crate::sumlist::line::{
    Context, Line, decode_digest, decode_name, split_name_and_digest, strip_escape_mark,
};
use crate::sumlist::tag::{self, LONGEST_TAG};

pub fn parse(line: &[u8], _: &Context) -> Option<Result<Line, Problem>> {
    let (escaped, line) = strip_escape_mark(line);
    let open = memchr::memchr(b'(', line)?;
    let tag = line[..open].trim_ascii_end();
    let in_tag = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_/".contains(byte);
    // Two blanks after a short digest in base64 are the standard separator, and not padding.
    let is_padded_word = open - tag.len() > 1 && !tag.first()?.is_ascii_uppercase();
    if tag.len() > LONGEST_TAG
        || !tag.iter().all(in_tag)
        || tag.iter().all(u8::is_ascii_hexdigit)
        || is_padded_word
    {
        return None;
    }
    let (tag, (name, digest)) = (str::from_utf8(tag).ok()?, split_name_and_digest(&line[open + 1..])?);
    Some(tag::parse(tag).and_then(|tag| {
        let (digest, name) = (decode_digest(digest.trim_ascii_end())?, decode_name(name, escaped)?);
        Ok(Line::Named { tag: Some(tag), digest, name, escaped, may_have_mode: false })
    }))
}
