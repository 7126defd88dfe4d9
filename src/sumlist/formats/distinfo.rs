//! The lines of a BSD port's `distinfo` that are no entries. Its digests are in ordinary tagged lines.

use crate::sumlist::item::Problem;
use crate::sumlist::line::{Context, Line, split_name_and_digest};

pub fn parse(line: &[u8], _: &Context) -> Option<Result<Line, Problem>> {
    let line = line.trim_ascii_end();
    let number = match (
        line.strip_prefix(b"TIMESTAMP = "),
        line.strip_prefix(b"SIZE (").or(line.strip_prefix(b"Size (")),
    ) {
        (Some(time), _) => Some(time),
        (_, Some(rest)) => {
            split_name_and_digest(rest).map(|(_, size)| size.strip_suffix(b" bytes").unwrap_or(size))
        }
        _ => None,
    };
    let is_revision = line.starts_with(b"$NetBSD") && line.ends_with(b"$");
    let has_number = number.is_some_and(|number| !number.is_empty() && number.iter().all(u8::is_ascii_digit));
    ((has_number || is_revision) && !line.contains(&0)).then_some(Ok(Line::Aside))
}
