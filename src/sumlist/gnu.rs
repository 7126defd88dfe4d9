//! One line as GNU's `b2sum`, `sha256sum` and their kin read it: fewer forms, and one algorithm.

use super::item::{Entry, Item, Problem};
use super::line::{
    decode_hex, first_blank, split_name_and_digest, strip_boms, strip_escape_mark, trim_blanks, unescape,
};
use crate::function::{Algorithm, Lengths};

/// `one_blank` remembers whether the first untagged line had one blank before its name, or a
/// blank and a mode mark. Later lines are read the same way, as a name may start with either.
pub fn parse(line: &[u8], algorithm: Algorithm, one_blank: &mut Option<bool>) -> Option<Item> {
    let line = strip_boms(line.strip_suffix(b"\r").unwrap_or(line));
    if matches!(line, [] | [b'#', ..]) {
        return None;
    }
    Some(entry(line, algorithm, one_blank).map_or(Item::Malformed(Problem::Form), Item::Entry))
}

fn entry(line: &[u8], algorithm: Algorithm, one_blank: &mut Option<bool>) -> Option<Entry> {
    let (escaped, line) = strip_escape_mark(trim_blanks(line));
    let lens = match algorithm.lengths() {
        Lengths::Fixed => algorithm.default_len()..=algorithm.default_len(),
        Lengths::Parameter => 1..=algorithm.default_len(),
        Lengths::Extendable => 1..=u64::MAX,
    };
    let decode = |hex| decode_hex(hex).filter(|digest| lens.contains(&(digest.len() as u64)));
    let after_tag = line.strip_prefix(algorithm.tag().as_bytes());
    let (name, digest) = if let Some(rest) = after_tag {
        let full_bits = 8 * algorithm.default_len();
        let (bits, rest) = if algorithm.lengths() == Lengths::Fixed {
            (full_bits, rest)
        } else {
            split_bits(rest, full_bits)?
        };
        let (name, digest) =
            split_name_and_digest(rest.strip_prefix(b" ").unwrap_or(rest).strip_prefix(b"(")?)?;
        (
            name,
            decode(digest)
                .filter(|digest| algorithm == Algorithm::Blake3 || 8 * digest.len() as u64 == bits)?,
        )
    } else {
        let blank = first_blank(line)?;
        let (digest, rest) = (decode(&line[..blank])?, &line[blank + 1..]);
        // Only `b2sum` takes a line that ends there, and it looks for a file with no name.
        if rest.is_empty() && algorithm.lengths() == Lengths::Fixed {
            return None;
        }
        let has_mark = matches!(rest, [b' ' | b'*', _, ..]);
        match *one_blank.get_or_insert(!has_mark) {
            true => (rest, digest),
            false => (rest.get(1..).filter(|_| has_mark)?, digest),
        }
    };
    Some(Entry {
        may_have_mode: false,
        algorithm: Some(algorithm),
        tagged: after_tag.is_some(),
        digest,
        name: unescape(name, escaped).ok()?,
        escaped,
    })
}

fn split_bits(text: &[u8], default: u64) -> Option<(u64, &[u8])> {
    let Some(text) = text.strip_prefix(b"-") else { return Some((default, text)) };
    let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let digits = std::str::from_utf8(digits).ok().filter(|digits| !digits.starts_with('0'))?;
    Some((digits.parse().ok()?, rest))
}
