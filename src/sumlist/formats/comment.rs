//! Empty lines and comments. One that names an algorithm is a header for the lines below it.

use crate::sumlist::item::Problem;
use crate::sumlist::line::{Context, Line};
use crate::sumlist::tag::{self, LONGEST_TAG, Tag};

/// Checksums that other tools name in a `# NAME HASH` header.
const FOREIGN_HEADERS: [&str; 9] =
    ["MD", "SHA", "RMD", "RIPEMD", "WHIRLPOOL", "STREEBOG", "SM3", "TIGER", "CRC"];

pub fn parse(line: &[u8], _: &Context) -> Option<Result<Line, Problem>> {
    Some(match line {
        // Zeros that start in a comment would take the entries under them into it.
        [b'#' | b';', ..] if line.contains(&0) => Err(Problem::Nul),
        [b'#', comment @ ..] => Ok(header(comment).map_or(Line::Nothing, Line::Header)),
        [] | [b';', ..] => Ok(Line::Nothing),
        _ => return None,
    })
}

/// Such as `sha256`, or Gentoo's `SHA512 HASH`.
fn header(comment: &[u8]) -> Option<Tag> {
    let comment = str::from_utf8(comment).ok()?.to_ascii_uppercase();
    let (name, says_hash) = match comment.split_ascii_whitespace().take(3).collect::<Vec<_>>()[..] {
        [name] => (name, false),
        [name, "HASH"] => (name, true),
        _ => return None,
    };
    let is_known = |tag: &Tag| {
        matches!(tag, Tag::Ours { .. })
            || says_hash && FOREIGN_HEADERS.iter().any(|known| name.starts_with(known))
    };
    // Every entry below gets a copy of the name.
    (name.len() <= LONGEST_TAG).then(|| tag::parse(name).ok())?.filter(is_known)
}
