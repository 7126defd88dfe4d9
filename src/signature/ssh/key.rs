//! A line with an SSH public key, as in a `.pub` file or in `allowed_signers`.

use data_encoding::BASE64;
use ssh_key::{Algorithm, PublicKey};

use crate::signature::error::KeyError;

/// A signature for another purpose, such as a git commit, must not pass for that of a file.
pub const NAMESPACE: &str = "file";
/// The length of the shortest key, in Base64.
const SHORTEST: usize = 68;
/// In `authorized_keys`, these stand where `allowed_signers` has its principals.
const FLAGS: [&str; 3] = ["cert-authority", "restrict", "verify-required"];

#[derive(Debug)]
pub struct Key {
    pub public: PublicKey,
    /// Its principals, or else its comment.
    pub name: String,
    pub may_sign_files: bool,
}

impl Key {
    /// `None` if the line is a comment or prose. `number` is the line's, for an error.
    pub fn parse(line: &[u8], number: u64) -> Result<Option<Self>, KeyError> {
        let line = String::from_utf8_lossy(line);
        let words: Vec<_> = line.split([' ', '\t']).filter(|word| !word.is_empty()).collect();
        // Every key starts with the length of its algorithm's name, and so with three zeros.
        let is_key = |pair: &[&str]| {
            pair[1].starts_with("AAAA") && (is_algorithm(pair[0]) || pair[1].len() >= SHORTEST)
        };
        let (before, algorithm, encoded, comment) = match words.windows(2).position(is_key) {
            _ if line.starts_with('#') => return Ok(None),
            Some(at) => (words[..at].join(" "), words[at], words[at + 1], words[at + 2..].join(" ")),
            None if words.first().is_some_and(|word| is_algorithm(word)) => {
                return Err(KeyError::BadLine(number));
            }
            None => return Ok(None),
        };
        let public = decode(algorithm, encoded).ok_or(KeyError::BadLine(number))?;
        if before.is_empty() {
            return Ok(Some(Self { public, name: comment, may_sign_files: true }));
        }
        let (principals, may_sign_files) = parse_terms(&before).ok_or(KeyError::SshOption(number))?;
        Ok(Some(Self { public, name: principals.into(), may_sign_files }))
    }
}

fn is_algorithm(word: &str) -> bool {
    Algorithm::new(word).is_ok_and(|algorithm| !matches!(algorithm, Algorithm::Other(_)))
}

fn decode(algorithm: &str, encoded: &str) -> Option<PublicKey> {
    let bytes = BASE64.decode(encoded.as_bytes()).ok()?;
    let key = PublicKey::from_bytes(&bytes).ok()?;
    (key.algorithm().as_str() == algorithm && key.to_bytes().ok()? == bytes).then_some(key)
}

/// The principals, and whether the key may sign files. `None` if anything else stands before the key.
fn parse_terms(terms: &str) -> Option<(&str, bool)> {
    let (principals, options) = match terms.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => terms.split_once(' ').unwrap_or((terms, "")),
    };
    if !are_principals(principals) {
        return None;
    }
    if options.is_empty() {
        return Some((principals, true));
    }
    let (option, value) = options.trim_start().split_once('=')?;
    let patterns =
        value.strip_prefix('"')?.strip_suffix('"').filter(|patterns| !patterns.contains(['"', '\\']))?;
    option.eq_ignore_ascii_case("namespaces").then(|| (principals, allows_files(patterns)))
}

/// They must name someone, and must not be options, a marker such as `@revoked`, or a label in prose.
fn are_principals(list: &str) -> bool {
    let is_option = |word: &str| FLAGS.contains(&word) || word.starts_with("no-") && !word.contains('@');
    let is_name =
        |word: &str| word.starts_with(|first: char| first.is_alphanumeric() || "*?_".contains(first));
    !list.contains(['=', '"'])
        && !list.ends_with(':')
        && !list.to_ascii_lowercase().split(',').any(is_option)
        && list.split(',').any(is_name)
}

/// Some pattern must match, and none that starts with `!`.
fn allows_files(patterns: &str) -> bool {
    let mut all = patterns.split(',');
    all.clone().any(matches_namespace)
        && !all.any(|pattern| pattern.strip_prefix('!').is_some_and(matches_namespace))
}

/// In a pattern, `*` is any text and `?` any character.
fn matches_namespace(pattern: &str) -> bool {
    // For each length, whether the pattern so far matches that much of the namespace.
    let mut matched = [false; NAMESPACE.len() + 1];
    matched[0] = true;
    for symbol in pattern.bytes() {
        matched = std::array::from_fn(|len| match symbol {
            b'*' => matched[..=len].contains(&true),
            _ => len > 0 && matched[len - 1] && [b'?', NAMESPACE.as_bytes()[len - 1]].contains(&symbol),
        });
    }
    matched[NAMESPACE.len()]
}
