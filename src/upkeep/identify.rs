//! Finding out which of its candidates a list is in, where no index tells.

use std::collections::HashSet;

use super::lines::Kept;
use crate::catalog::{Candidates, Claim, Disk};
use crate::engine::FileHasher;
use crate::function::{Algorithm, FunctionCache};
use crate::storage::{Input, Opener};
use crate::sys::Stat;
use crate::walk::Found;
use crate::walk::manifest::Describer;

/// The file that decides is read twice, so the smallest of this many goes first.
const CHOICES: usize = 64;

pub struct Trial<'a> {
    pub disk: &'a Disk<'a>,
    pub hasher: &'a FileHasher,
    pub opener: &'a Opener,
}

impl Trial<'_> {
    /// Reads files until one has a listed digest: first those that are listed, and then any, as all may have moved.
    pub(super) fn algorithm_of(
        &self,
        entries: &[Kept],
        candidates: Candidates,
        cache: &mut FunctionCache,
    ) -> Option<Algorithm> {
        let algorithms: Vec<_> = candidates.iter().collect();
        let functions = cache.get_all(&algorithms, entries.first()?.digest().len() as u64).ok()?;
        let describer = Describer::new(&self.disk.tops.first()?.walker, self.hasher, self.opener);
        let algorithm_of = |input: Input, is_folder, is_listed: &dyn Fn(&[u8]) -> bool| {
            let hashed = match is_folder {
                true => describer.digest(input.name(), &functions, &mut |_| {}),
                false => self.hasher.hash(self.opener.open_regular(&input).ok()?, &functions, &mut |_| {}),
            };
            Some(algorithms[hashed.ok()?.sums.iter().position(|sum| is_listed(sum.as_bytes()))?])
        };
        let path_of = |claim: &Claim| claim.respelling().unwrap_or_else(|| claim.path());
        let by_name = entries.chunks(CHOICES).find_map(|entries| {
            let mut claims: Vec<&Claim> = entries.iter().map(Kept::as_ref).collect();
            claims.sort_by_cached_key(|claim| {
                (claim.is_of_folder(), Stat::at(&path_of(claim)).ok().map(|stat| stat.len))
            });
            claims.into_iter().find_map(|claim| {
                algorithm_of(Input::Path(path_of(claim)), claim.is_of_folder(), &|digest| {
                    digest == claim.digest()
                })
            })
        });
        by_name.or_else(|| {
            let digests: HashSet<_> = entries.iter().map(Kept::digest).collect();
            self.disk.tops.iter().flat_map(|top| top.walker.walk(&top.path)).find_map(|found| {
                let Found::File(path) = found else { return None };
                algorithm_of(Input::Path(path), false, &|digest| digests.contains(digest))
            })
        })
    }
}
