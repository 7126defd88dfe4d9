//! `--verify`: a file against every list beside it that has an entry for it.

mod lists;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use self::lists::Search;
pub use self::lists::{Download, Obstacle, Witness};
use super::signed::Trust;
use super::verdict::Verdict;
use crate::catalog::{Claim, OneRead, Rules};
use crate::engine::{FileHasher, Hashed, OnBytes};
use crate::function::{Algorithm, Recipe};
use crate::storage::{Input, Opener, ReadError};

pub struct Downloads<'a> {
    pub rules: &'a Rules,
    pub trust: Option<Trust<'a>>,
    pub hasher: &'a FileHasher,
    pub opener: Opener,
    pub recipe: &'a Recipe,
}

impl Downloads<'_> {
    /// What the lists say of each file, in the order given. Each list is read once.
    pub fn look_up(&self, files: &[PathBuf]) -> Vec<Download> {
        let mut by_folder = BTreeMap::<_, Vec<_>>::new();
        let mut downloads: Vec<_> = files.iter().map(|file| Download::new(file)).collect();
        for (file, download) in files.iter().zip(&mut downloads) {
            by_folder.entry(file.parent().unwrap_or(Path::new(""))).or_default().push(download);
        }
        let search = Search { rules: self.rules, trust: self.trust, recipe: self.recipe };
        by_folder.into_iter().for_each(|(folder, downloads)| search.through(folder, downloads));
        downloads
    }

    /// A verdict for each witness, all from one read. There must be a witness.
    pub fn judge(
        &self,
        file: &Path,
        witnesses: &[Witness],
        on_bytes: OnBytes<'_>,
    ) -> Result<Vec<Verdict>, ReadError> {
        let claims: Vec<_> = witnesses.iter().map(|witness| &witness.claim).collect();
        // The other candidates cost nothing unless the likeliest fails.
        let likeliest = self.verdicts(file, &claims, |claim| vec![claim.algorithm()], on_bytes)?;
        let has_others = |verdict: &Verdict| matches!(verdict, Verdict::Differs(claim, _) if !claim.candidates.is_certain());
        if likeliest.iter().any(has_others) {
            return self.verdicts(file, &claims, |claim| claim.candidates.iter().collect(), on_bytes);
        }
        Ok(likeliest)
    }

    fn verdicts(
        &self,
        file: &Path,
        claims: &[&Claim],
        algorithms_of: impl Fn(&Claim) -> Vec<Algorithm>,
        on_bytes: OnBytes<'_>,
    ) -> Result<Vec<Verdict>, ReadError> {
        let kinds_of = |claim: &Claim| {
            Vec::from_iter(algorithms_of(claim).into_iter().map(|one| (one, claim.digest().len() as u64)))
        };
        let one_read = OneRead::new(claims.iter().flat_map(|claim| kinds_of(claim)), self.recipe);
        let source = self.opener.open_regular(&Input::path(file))?;
        let all = self.hasher.hash(source, &one_read.functions, on_bytes)?;
        let verdict = |&claim: &&Claim| {
            let pick = |kind| one_read.pick(&all.sums, kind).clone();
            let mut sums = Vec::from_iter(kinds_of(claim).into_iter().map(pick));
            let second_sums = sums.split_off(1);
            Verdict::of(claim.clone(), Ok(Hashed { sums, second_sums, ..all }), None)
        };
        Ok(claims.iter().map(verdict).collect())
    }
}
