//! The names that lists give to algorithms.

use super::item::Problem;
use crate::function::Algorithm;

/// Shorter than 16 bytes in base64, so that no digest of ordinary length reads as a tag.
pub const LONGEST_TAG: usize = 23;
/// Checksums that other tools name in a `# NAME HASH` header.
const FOREIGN_HEADERS: [&str; 9] =
    ["MD", "SHA", "RMD", "RIPEMD", "WHIRLPOOL", "STREEBOG", "SM3", "TIGER", "CRC"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tag {
    Ours { algorithm: Algorithm, bits: Option<u64> },
    Foreign(String),
}

impl Tag {
    /// The same, but a guest is one of ours.
    pub fn with_guests(self) -> Self {
        let Self::Foreign(name) = &self else { return self };
        // OpenSSL 3 writes SHA2-256.
        match Algorithm::from_name(&name.to_ascii_uppercase().replace("SHA2-", "SHA")) {
            Some(algorithm) => Self::Ours { algorithm, bits: None },
            None => self,
        }
    }
}

/// Reads a tag such as `BLAKE2b-256`, in any letter case.
pub fn parse(tag: &str) -> Result<Tag, Problem> {
    if !tag.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("blake")) {
        return Ok(Tag::Foreign(tag.into()));
    }
    if let Some(algorithm) = Algorithm::from_name(tag) {
        return Ok(Tag::Ours { algorithm, bits: None });
    }
    let (name, bits) = tag.split_at(tag.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    // Old OpenSSL writes BLAKE2b512, with no dash.
    let algorithm = Algorithm::from_name(name.strip_suffix('-').unwrap_or(name)).ok_or(Problem::Tag)?;
    Ok(Tag::Ours { algorithm, bits: Some(bits.parse().map_err(|_| Problem::Tag)?) })
}

/// The algorithm that a comment such as Gentoo's `# SHA512 HASH` sets for the lines below it.
pub fn parse_header(comment: &[u8]) -> Option<Tag> {
    let comment = std::str::from_utf8(comment.strip_prefix(b"#")?).ok()?.to_ascii_uppercase();
    let [name, "HASH"] = comment.split_ascii_whitespace().collect::<Vec<_>>()[..] else { return None };
    // Every entry below gets a copy of the name.
    if name.len() > LONGEST_TAG {
        return None;
    }
    let is_known = |tag: &Tag| {
        matches!(tag, Tag::Ours { .. }) || FOREIGN_HEADERS.iter().any(|known| name.starts_with(known))
    };
    parse(name).ok().filter(is_known)
}

/// The algorithm that a comment such as `# sha256` names.
pub fn parse_bare_header(comment: &[u8]) -> Option<Algorithm> {
    let name = std::str::from_utf8(comment.strip_prefix(b"#")?.trim_ascii())
        .ok()
        .filter(|name| name.len() <= LONGEST_TAG)?;
    match parse(name).ok()?.with_guests() {
        Tag::Ours { algorithm, .. } => Some(algorithm),
        Tag::Foreign(_) => None,
    }
}
