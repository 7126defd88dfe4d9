//! Picking the entries for a few files out of long lists, in one pass.

use std::collections::HashMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::verdict::Uncheckable;
use crate::catalog::{Claim, Locator, Unfit, spelling};
use crate::sys;

/// The ways in which an entry can be a file's, the closest first.
const LIKENESSES: usize = 4;
/// No file has more different digests in the lists than this, and is right.
const MOST_CLAIMS: usize = 16;

pub struct Selection([HashMap<Vec<u8>, Matches>; LIKENESSES]);

#[derive(Default)]
struct Matches {
    /// No two have the same digest.
    claims: Vec<Claim>,
    disagree: bool,
    unfit: Option<Unfit>,
}

impl Selection {
    pub fn new(names: &[PathBuf]) -> Self {
        Self::with_likenesses(names, LIKENESSES - 1)
    }

    /// Also takes an entry for the name that GitHub would make of it.
    pub fn of_download(names: &[PathBuf]) -> Self {
        Self::with_likenesses(names, LIKENESSES)
    }

    fn with_likenesses(names: &[PathBuf], count: usize) -> Self {
        let mut selection = Self(Default::default());
        for name in names {
            for (wanted, key) in selection.0.iter_mut().zip(keys_of_file(name)).take(count) {
                wanted.insert(key, Matches::default());
            }
        }
        selection
    }

    pub fn offer(&mut self, claim: &Claim) {
        // One name may have untagged digests by several algorithms, which look as if they differed.
        let contradicts = |known: &Claim| {
            let is_certain = known.candidates.is_certain() && claim.candidates.is_certain();
            known.is_comparable_with(claim) && (is_certain || known.name() != claim.name())
        };
        for matches in self.matching(claim.name(), claim.is_escaped()) {
            if matches
                .claims
                .iter()
                .any(|known| known.digest() == claim.digest() && known.is_comparable_with(claim))
            {
                continue;
            }
            matches.disagree |= matches.claims.len() == MOST_CLAIMS || matches.claims.iter().any(contradicts);
            matches.claims.extend((matches.claims.len() < MOST_CLAIMS).then(|| claim.clone()));
        }
    }

    pub fn offer_unfit(&mut self, name: &[u8], why: &Unfit) {
        for matches in self.matching(name, false) {
            matches.unfit = Some(why.clone());
        }
    }

    fn matching(&mut self, name: &[u8], is_escaped: bool) -> impl Iterator<Item = &mut Matches> {
        self.0.iter_mut().zip(keys(name, is_escaped)).filter_map(|(wanted, key)| wanted.get_mut(&key))
    }

    /// The entries for a file that was selected, under the names that the lists have.
    pub fn entries_for(&self, file: &Path) -> Result<&[Claim], Uncheckable> {
        for (wanted, key) in self.0.iter().zip(keys_of_file(file)) {
            let Some(Matches { claims, disagree, unfit }) = wanted.get(&key) else { continue };
            if *disagree {
                let mut names = Vec::from_iter(claims.iter().map(|claim| claim.name().to_vec()));
                names.dedup();
                return Err(Uncheckable::EntriesDiffer(names));
            }
            if !claims.is_empty() {
                return Ok(claims);
            }
            if let Some(why) = unfit {
                return Err(Uncheckable::Unfit(why.clone()));
            }
        }
        Err(Uncheckable::NoEntry)
    }
}

/// The selected names, any of which may be that of a folder. Each has whether an entry has been found under it.
pub struct Folders(HashMap<Box<[u8]>, bool>);

impl Folders {
    pub fn new(names: &[PathBuf], locator: &Locator) -> Self {
        Self(names.iter().map(|name| (locator.key(name), false)).collect())
    }

    /// Whether an entry is under one of them, and not selected by its own name.
    pub fn take_in(&mut self, locator: &Locator, name: &[u8]) -> bool {
        let (key, mut is_under) = (locator.key_of_name(name), false);
        let ends = memchr::memrchr2_iter(b'/', MAIN_SEPARATOR as u8, &key).filter(|&end| end != 0);
        for end in ends.chain((!key.starts_with(b"/") && !key.is_empty()).then_some(0)) {
            if let Some(has_entries) = self.0.get_mut(&key[..end]) {
                (*has_entries, is_under) = (true, true);
            }
        }
        is_under && !self.0.contains_key(&*key)
    }

    pub fn has_covered(&self, locator: &Locator, name: &Path) -> bool {
        self.0.get(&locator.key(name)) == Some(&true)
    }
}

/// All the entries that can be a file's have this in common with it.
pub fn loosest_key(name: &[u8], is_escaped: bool) -> Vec<u8> {
    let [.., last] = keys(name, is_escaped);
    last
}

/// Whether the entry is in a folder that the name of the file does not have.
pub fn is_in_other_folder(entry: &Claim, file: &Path) -> bool {
    let ([_, listed, last, _], [_, own, ..]) = (keys(entry.name(), entry.is_escaped()), keys_of_file(file));
    listed != last && listed != own
}

fn keys_of_file(file: &Path) -> [Vec<u8>; LIKENESSES] {
    let [exact, plainest, last, _] = keys(&sys::path_to_bytes(file), false);
    [exact, plainest, last.clone(), last]
}

/// The name as written, the name in any spelling, its last component, and that with dots for blanks.
fn keys(name: &[u8], is_escaped: bool) -> [Vec<u8>; LIKENESSES] {
    let plainest = without_idle_parts(&spelling::plainest(name, is_escaped));
    let last = plainest.rsplit(|&byte| byte == b'/').next().unwrap_or_default().to_vec();
    let dotted = last.iter().copied().map(spelling::dot_for_blank).collect();
    [without_idle_parts(name), plainest, last, dotted]
}

/// Drops each `.` and each repeated slash.
fn without_idle_parts(name: &[u8]) -> Vec<u8> {
    let parts: Vec<_> =
        name.split(|&byte| byte == b'/').filter(|part| !matches!(part, [] | [b'.'])).collect();
    let root = if name.starts_with(b"/") { &b"/"[..] } else { b"" };
    [root, &parts.join(&b'/')].concat()
}
