//! What the name of a list says.

use std::path::{Path, PathBuf};

use crate::function::Algorithm;
use crate::sys::{self, FileId};

/// A name such as `SHA256SUMS.asc`, `app_1.2_checksums.txt` or `app.tgz.sha512`.
#[derive(Debug)]
pub struct ListName {
    pub algorithm: Option<Algorithm>,
    /// What stands before its last word, as `app.tgz` does.
    pub named_after: Option<PathBuf>,
}

impl ListName {
    /// `None` if the name does not say that it is a list.
    pub fn of(path: &Path) -> Option<Self> {
        let whole = path.file_name()?.as_encoded_bytes();
        let lower = whole.to_ascii_lowercase();
        let name = without_number(&lower, b".", b"");
        let name = name.strip_suffix(b".asc").unwrap_or(name);
        let name = without_number(name.strip_suffix(b".txt").unwrap_or(name), b"(", b")").trim_ascii_end();
        let separator_in = |text: &[u8]| text.iter().rposition(|byte| b".-_".contains(byte));
        let after = |separator: Option<usize>| &name[separator.map_or(0, |at| at + 1)..];
        let mut separator = separator_in(name);
        let mut word = String::from_utf8_lossy(after(separator)).into_owned();
        // SHA-256 and SHA256_SUMS are one word each.
        if let Some(before) = separator.filter(|&at| name[at] != b'.').map(|at| separator_in(&name[..at]))
            && let joined =
                String::from_utf8_lossy(after(before)).replace(['-', '_'], "").replace("check", "")
            && joined.starts_with("sha")
            && algorithm_in(&joined).is_some()
        {
            (separator, word) = (before, joined);
        }
        let algorithm = match &*word {
            "checksum" | "checksums" | "sums" | "digests" | "hashes" | "distinfo" => None,
            "sfv" if is_sfv(path) => Some(Algorithm::Crc32),
            "shasums256" => Some(Algorithm::Sha256),
            "shasums512" => Some(Algorithm::Sha512),
            // Such a word ends many names by chance.
            "b2" | "b3" if separator.is_none_or(|at| name[at] != b'.') => return None,
            _ => Some(algorithm_in(&word)?),
        };
        let named_after =
            separator.filter(|&at| at != 0).and_then(|at| sys::path_from_bytes(whole[..at].into()));
        Some(Self { algorithm, named_after })
    }

    pub fn algorithm_of(path: &Path) -> Option<Algorithm> {
        Self::of(path)?.algorithm
    }
}

pub fn is_sfv(list: &Path) -> bool {
    let name = list.file_name().unwrap_or_default().as_encoded_bytes().to_ascii_lowercase();
    let name = without_number(&name, b".", b"");
    name.strip_suffix(b".asc").or(name.strip_suffix(b".txt")).unwrap_or(name).ends_with(b".sfv")
}

fn algorithm_in(word: &str) -> Option<Algorithm> {
    Algorithm::from_name(word.strip_suffix("sums").or(word.strip_suffix("sum")).unwrap_or(word))
}

/// A second download gets ` (1)` or `.1`.
fn without_number<'n>(name: &'n [u8], before: &[u8], after: &[u8]) -> &'n [u8] {
    let stripped = || {
        let rest = name.strip_suffix(after)?;
        let digits = rest.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        rest[..rest.len() - digits].strip_suffix(before).filter(|_| (1..=2).contains(&digits))
    };
    stripped().unwrap_or(name)
}

/// The file beside a list that the list is named after, if `listed` has its name and yet opens another.
/// `-c dir/f.b3` opens `./f`, though it is nearly always meant for `dir/f`.
pub fn namesake(list: &Path, named_after: &Path, listed: &Path) -> Option<PathBuf> {
    let has_its_name = listed.strip_prefix(".").unwrap_or(listed).as_os_str() == named_after.as_os_str();
    let namesake = has_its_name.then(|| list.with_file_name(named_after))?;
    (namesake.is_file() && FileId::at(&namesake) != FileId::at(listed)).then_some(namesake)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_word_says_anything() {
        let lists = [
            ("d/SHA256SUMS.asc", "sha256", ""),
            ("SHASUMS256.txt.asc", "sha256", ""),
            ("sha1sum.TXT.1", "sha1", ""),
            ("b2sums (2).txt", "blake2b", ""),
            ("SHA256", "sha256", ""),
            ("x.SHA-256", "sha256", "x"),
            ("app_sha512_checksums.txt", "sha512", "app"),
            ("App.tgz.SHA512", "sha512", "App.tgz"),
            ("app.tgz.b3.txt", "blake3", "app.tgz"),
            ("manifest-md5.txt", "md5", "manifest"),
            ("Fedora-40-CHECKSUM", "", "Fedora-40"),
            ("checksums.txt", "", ""),
            ("Album.SFV", "crc32", "Album"),
        ];
        for (list, algorithm, file) in lists {
            let name = ListName::of(list.as_ref()).unwrap();
            assert_eq!(name.algorithm.map_or("", Algorithm::name), algorithm, "{list}");
            assert_eq!(name.named_after.unwrap_or_default(), Path::new(file), "{list}");
        }
        for other in ["SHA256SUMS.sig", "b3", "plan-b2.txt", "mysha256", "sha256.c", "sha256.2024", ".txt"] {
            assert!(ListName::of(other.as_ref()).is_none(), "{other}");
        }
    }
}
