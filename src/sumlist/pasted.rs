//! A digest as people paste it.

use super::line::decode_digest;
use crate::function::Algorithm;

/// Longer groups are several digests.
const LONGEST_GROUP: usize = 16;

/// Splits the algorithm off `ALG:DIGEST`, or off SRI's `sha512-BASE64`.
pub fn split_algorithm(text: &str) -> (Option<Algorithm>, &str) {
    let split_at = |(at, _)| Some((Algorithm::from_name(text[..at].trim())?, &text[at + 1..]));
    let is_grouped_hex =
        text.trim().len() >= 3 * 16 - 1 && text.trim().split(':').all(|group| group.len() == 2);
    // Hex in groups can start with `b2:` or `b3:`.
    let found = text.match_indices([':', '-']).filter(|_| !is_grouped_hex).filter_map(split_at).next_back();
    found.map_or((None, text), |(algorithm, digest)| (Some(algorithm), digest))
}

/// Hex or padded base64, or hex in groups with blanks or colons between.
pub fn decode(text: &str) -> Option<Vec<u8>> {
    let groups: Vec<_> =
        text.split(|c: char| c.is_whitespace() || c == ':').filter(|group| !group.is_empty()).collect();
    let is_like_first = |group: &&str| {
        group.len() == groups[0].len()
            && group.len() <= LONGEST_GROUP
            && group.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    (groups.len() == 1 || groups.iter().all(is_like_first))
        .then(|| decode_digest(groups.concat().as_bytes()).ok())?
}
