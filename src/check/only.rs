//! Picking the entries for a few files out of long lists, in one pass.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::claim::Claim;
use super::spelling;
use super::verdict::{Refusal, Unfit};
use crate::function::{Algorithm, Standing};
use crate::sys;

/// The ways in which an entry can be a file's, the closest first.
const LIKENESSES: usize = 3;

pub struct Selection([HashMap<Vec<u8>, Candidates>; LIKENESSES]);

#[derive(Default)]
struct Candidates {
    /// One for each algorithm and length.
    claims: Vec<Claim>,
    disagree: bool,
    unfit: Option<Unfit>,
}

impl Selection {
    pub fn new(names: &[PathBuf]) -> Self {
        let mut selection = Self(Default::default());
        for name in names {
            for (wanted, key) in selection.0.iter_mut().zip(keys_of_file(name)) {
                wanted.insert(key, Candidates::default());
            }
        }
        selection
    }

    pub fn offer(&mut self, claim: &Claim) {
        for candidates in self.matching(&claim.name, claim.is_escaped) {
            match candidates.claims.iter().find(|known| known.is_comparable_with(claim)) {
                Some(known) => candidates.disagree |= known.digest != claim.digest,
                None => candidates.claims.push(claim.clone()),
            }
        }
    }

    pub fn offer_unfit(&mut self, name: &[u8], why: &Unfit) {
        for candidates in self.matching(name, false) {
            candidates.unfit = Some(why.clone());
        }
    }

    fn matching(&mut self, name: &[u8], is_escaped: bool) -> impl Iterator<Item = &mut Candidates> {
        self.0.iter_mut().zip(keys(name, is_escaped)).filter_map(|(wanted, key)| wanted.get_mut(&key))
    }

    /// What the lists claim of a file that was selected, now under its name.
    pub fn claims_about(&self, file: &Path, chosen: Option<Algorithm>) -> Result<Vec<Claim>, Refusal> {
        for (wanted, key) in self.0.iter().zip(keys_of_file(file)) {
            let Candidates { claims, disagree, unfit } = &wanted[&key];
            if *disagree {
                return Err(Refusal::EntriesDiffer);
            }
            if !claims.is_empty() {
                return Ok(claims
                    .iter()
                    .filter(|claim| !is_answered_for(claim, claims, chosen))
                    .map(|claim| claim.clone().about(sys::path_to_bytes(file).into()))
                    .collect());
            }
            if let Some(why) = unfit {
                return Err(Refusal::Unfit(why.clone()));
            }
        }
        Err(Refusal::NoEntry)
    }
}

/// As within one list, an entry of the BLAKE family answers for those of other algorithms. One that
/// may be of either kind gives way only to the same digest.
fn is_answered_for(claim: &Claim, all: &[Claim], chosen: Option<Algorithm>) -> bool {
    let is_of_family = |claim: &Claim| claim.function().algorithm().standing() == Standing::Family;
    !is_of_family(claim)
        && chosen != Some(claim.function().algorithm())
        && all
            .iter()
            .any(|other| is_of_family(other) && (!claim.is_in_doubt() || other.digest == claim.digest))
}

fn keys_of_file(file: &Path) -> [Vec<u8>; LIKENESSES] {
    keys(&sys::path_to_bytes(file), false)
}

/// The name as written, the name in any spelling, and its last component.
fn keys(name: &[u8], is_escaped: bool) -> [Vec<u8>; LIKENESSES] {
    let plainest = without_idle_parts(&spelling::plainest(name, is_escaped));
    let last = plainest.rsplit(|&byte| byte == b'/').next().unwrap_or_default().into();
    [without_idle_parts(name), plainest, last]
}

/// Drops each `.` and each repeated slash.
fn without_idle_parts(name: &[u8]) -> Vec<u8> {
    let parts: Vec<_> =
        name.split(|&byte| byte == b'/').filter(|part| !matches!(part, [] | [b'.'])).collect();
    let root = if name.starts_with(b"/") { &b"/"[..] } else { b"" };
    [root, &parts.join(&b'/')].concat()
}
