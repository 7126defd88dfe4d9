//! `name CRC32`. Much prose looks like that, so it counts only in a list that is named `.sfv`.

use crate::function::Algorithm;
use crate::sumlist::item::Problem;
use crate::sumlist::line::{Context, Line, decode_hex, decode_name, is_blank};
use crate::sumlist::tag::Tag;

pub fn parse(line: &[u8], context: &Context) -> Option<Result<Line, Problem>> {
    if !context.is_sfv || line.starts_with(b";") {
        return None;
    }
    let line = line.trim_ascii_end();
    let (name, digest) = line.split_at(line.iter().rposition(is_blank)?);
    let Some(digest) = decode_hex(&digest[1..]).filter(|digest| digest.len() == 4) else {
        // A name may start with `#`, so such a line could be a damaged entry.
        return line.starts_with(b"#").then_some(Err(Problem::Sfv));
    };
    let tag = Tag::Ours { algorithm: Algorithm::Crc32, bits: None };
    Some(decode_name(name.trim_ascii_end(), false).map(|name| Line::tagged(tag, digest, name)))
}
