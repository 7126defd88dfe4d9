//! A sidecar in any dress: one digest among the words of `certutil`, `Get-FileHash`, `gpg --print-md` or a person.

use super::line::{Context, decode_hex, strip_boms};
use super::signed::{SIGNIFY_COMMENT, why_not_prose};

/// A longer list is no sidecar.
pub const LONGEST: usize = 4 << 10;
/// Names and sizes can look like fewer digits.
const FEWEST_DIGITS: usize = 32;

/// The one digest in a text that has no ordinary entry, and that is more than a digest on its own.
pub fn digest_in(text: &[u8], context: &Context) -> Option<Vec<u8>> {
    let lines = || text.split(|byte| b"\r\n".contains(byte)).map(|line| strip_boms(line).trim_ascii());
    // A signed list has rules of its own for what counts.
    let is_armour = |line: &[u8]| line.starts_with(b"-----BEGIN ") || line.starts_with(SIGNIFY_COMMENT);
    if lines().any(|line| is_armour(line) || why_not_prose(line, context).is_some()) {
        return None;
    }
    let said = lines().filter(|line| !matches!(line, [b'#' | b';', ..]));
    let words: Vec<_> = said
        .flat_map(|line| line.split(|byte| byte.is_ascii_whitespace() || b"\",".contains(byte)))
        .filter(|word| !word.is_empty())
        .collect();
    let mut runs = runs_of_hex(&words).into_iter().filter(|run| run.len() >= FEWEST_DIGITS);
    runs.next().filter(|_| words.len() > 1 && runs.next().is_none()).and_then(|run| decode_hex(&run))
}

/// Whether the text has the name where those programs put it: before a colon, or at the end of a path and a line.
pub fn is_about(text: &[u8], name: &[u8]) -> bool {
    memchr::memmem::find_iter(text, name).any(|at| {
        let (before, after) = (strip_boms(&text[..at]), &text[at + name.len()..]);
        let is_in_path = matches!(before, [.., b'/' | b'\\']);
        let starts_name = is_in_path || matches!(before, [] | [.., b'\n']) || before.ends_with(b" hash of ");
        let ends_line =
            after.split(|&byte| byte == b'\n').next().is_some_and(|rest| rest.trim_ascii().is_empty());
        starts_name && after.starts_with(b":") || is_in_path && ends_line
    })
}

/// Joins groups of one length, and a shorter one that ends them, as when a digest is wrapped.
fn runs_of_hex(words: &[&[u8]]) -> Vec<Vec<u8>> {
    let (mut runs, mut group_len) = (Vec::<Vec<u8>>::new(), 0);
    for word in words {
        // A label may be joined to the digest, as in `sha256:…`.
        let value = word.rsplit(|byte| b":=".contains(byte)).next().unwrap_or_default();
        match runs.last_mut() {
            _ if value.is_empty() || !value.iter().all(u8::is_ascii_hexdigit) => group_len = 0,
            Some(run) if value.len() == word.len() && value.len() <= group_len => {
                run.extend(value);
                group_len = if value.len() == group_len { group_len } else { 0 };
            }
            _ => {
                runs.push(value.into());
                group_len = value.len();
            }
        }
    }
    runs
}
