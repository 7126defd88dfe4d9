//! Advice after a failed list, where the cause is plain.

use std::path::Path;

use crate::Algorithm;
use crate::sumlist::Problem;

use super::Tally;
use super::report::{Listed, Malformed};

/// What a list's name may hold, and the algorithm that it suggests.
const FOREIGN_NAMES: [(&str, &str); 6] = [
    ("md5", "MD5"),
    ("sha1", "SHA-1"),
    ("sha224", "SHA-224"),
    ("sha256", "SHA-256"),
    ("sha384", "SHA-384"),
    ("sha512", "SHA-512"),
];

pub const TRY_BLAKE2B: &str = "128 digits with no tag are often BLAKE2b: try -a blake2b";

#[derive(Default)]
pub struct Hints {
    may_be_blake2b: bool,
    has_nul: bool,
    has_no_form: bool,
    /// The last component of a missing name, where a file of that name is here.
    found_here: Option<String>,
}

impl Hints {
    pub fn saw_mismatch(&mut self, Listed { entry, function, .. }: &Listed) {
        self.may_be_blake2b |= entry.algorithm.is_none()
            && function.algorithm() == Algorithm::Blake3
            && entry.digest.len() == 64;
    }

    pub fn saw_missing(&mut self, name: &Path) {
        if self.found_here.is_none() {
            self.found_here = name
                .file_name()
                .filter(|last| Path::new(last).is_file())
                .map(|last| last.display().to_string());
        }
    }

    pub fn saw_malformed(&mut self, why: &Malformed) {
        self.has_nul |= matches!(why, Malformed::Unparsed(Problem::Nul));
        self.has_no_form |=
            matches!(why, Malformed::Unparsed(Problem::Form | Problem::LongLine | Problem::Utf16));
    }

    pub fn advice(&self, list: &Path, tally: &Tally) -> Option<String> {
        let (is_named, shown) = (list.as_os_str() != "-", list.display());
        let name = list.file_name()?.to_string_lossy().to_ascii_lowercase().replace(['-', '_'], "");
        let foreign = FOREIGN_NAMES.iter().find(|(mark, _)| name.contains(mark));
        let advice = match (foreign, &self.found_here) {
            (Some((_, algorithm)), _)
                if tally.verified == 0 && (tally.mismatched != 0 || tally.entries == 0) =>
            {
                format!("by its name, {shown} holds {algorithm} sums, which b3sum does not compute")
            }
            _ if self.may_be_blake2b => TRY_BLAKE2B.into(),
            _ if is_named && tally.entries == 0 && self.has_no_form => {
                format!(
                    "{shown} is no sum list; if it is the download, give its list to -c, or its digest to --expect"
                )
            }
            _ if is_named && tally.entries == 0 && self.has_nul => {
                format!("if the lines of {shown} end in NUL, add -z")
            }
            (_, Some(here)) if tally.verified == 0 || tally.unreadable != 0 => {
                format!("the list has {here} in another folder; to check the one here, use --only {here}")
            }
            _ => return None,
        };
        Some(format!("hint: {advice}"))
    }
}
