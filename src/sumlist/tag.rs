//! The names that lists give to algorithms.

use super::item::Problem;
use crate::function::Algorithm;

/// Shorter than 16 bytes in base64, so that no digest of ordinary length reads as a tag.
pub const LONGEST_TAG: usize = 23;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tag {
    Ours { algorithm: Algorithm, bits: Option<u64> },
    Foreign(String),
}

/// Reads a tag such as `BLAKE2b-256`, in any letter case.
pub fn parse(tag: &str) -> Result<Tag, Problem> {
    if let Some(algorithm) = Algorithm::from_name(tag) {
        return Ok(Tag::Ours { algorithm, bits: None });
    }
    if !tag.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("blake")) {
        return Ok(Tag::Foreign(tag.into()));
    }
    let (name, bits) = tag.split_at(tag.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    // Old OpenSSL writes BLAKE2b512, with no dash.
    let algorithm = Algorithm::from_name(name.strip_suffix('-').unwrap_or(name)).ok_or(Problem::Tag)?;
    Ok(Tag::Ours { algorithm, bits: Some(bits.parse().map_err(|_| Problem::Tag)?) })
}
