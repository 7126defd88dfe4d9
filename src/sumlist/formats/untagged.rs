//! `DIGEST  name`, as GNU's tools write it, or a digest alone.

use crate::sumlist::item::Problem;
use crate::sumlist::line::{
    Context, Line, decode_digest, decode_name, first_blank, strip_escape_mark, trim_blanks,
};

pub fn parse(line: &[u8], context: &Context) -> Option<Result<Line, Problem>> {
    let (escaped, line) = strip_escape_mark(line);
    let (digest, rest) = line.split_at(first_blank(line).unwrap_or(line.len()));
    // Many short words are valid base64. Only tools write that, and they use the standard separator.
    let is_short = digest.len() < 16;
    let is_prose = is_short && !digest.iter().all(u8::is_ascii_hexdigit);
    let name = match rest {
        _ if is_prose && !matches!(rest, [b' ', b' ' | b'*', _, ..]) => return None,
        [] | [_] | b"  " => return Some(Ok(Line::Bare(decode_digest(digest).ok()?))),
        [_, b' ' | b'\t', ..] if context.is_manifest => trim_blanks(rest),
        [b' ', b' ', name @ ..] | [_, b'*', name @ ..] | [_, name @ ..] => name,
    };
    let may_have_mode = matches!(rest, [b' ', b'U' | b'^', _, ..]);
    let digest = Some(decode_digest(digest)).filter(|decoded| decoded.is_ok() || !is_short)?;
    Some(digest.and_then(|digest| {
        Ok(Line::Named { tag: None, digest, name: decode_name(name, escaped)?, escaped, may_have_mode })
    }))
}
