//! Restoring the missing files of one folder on all cores.
//!
//! Only the simple case is done here: the folder is there, and a file's first copy by its name is whole. No folder is made,
//! nothing is replaced, and no name comes twice, so the result is that of taking them in turn. Whatever fails is tried
//! again at its turn, which says why.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::channel;

use super::{Patient, Placed, Restorer};
use crate::catalog::Claim;
use crate::check::{Restoration, Verdict};
use crate::engine::{FileHasher, OnBytes};
use crate::restore::copies::{self, Copy, Drafted, Drafter};
use crate::storage::Medium;
use crate::storage::output::Place;
use crate::sys::{self, Stat};
use crate::threads::Threads;
use crate::threads::sharing::{self, ALL_THREADS_LEN};

struct Restored {
    claim: Claim,
    from: Vec<PathBuf>,
    placed: Placed,
}

impl<'a> Restorer<'a> {
    pub(super) fn restore_on_all_cores(
        &mut self,
        missing: &[&Claim],
        on_bytes: OnBytes<'_>,
    ) -> Vec<Option<Verdict>> {
        let Some((folder, claims)) = self.first_in_one_folder(missing) else { return vec![None] };
        let (mut all, threads) = (Vec::from_iter(claims.iter().map(|_| None)), self.hasher.threads.clone());
        if let Some(pool) = (!self.are_on_a_spinning_disk(claims)).then(|| threads.pool()).flatten() {
            let (restorer, folder) = (&*self, &folder);
            let share_len = sharing::files_in_a_share(claims.len(), threads.count());
            pool.in_place_scope_fifo(|scope| {
                let (sender, bytes) = channel();
                for (share, results) in claims.chunks(share_len).zip(all.chunks_mut(share_len)) {
                    let sender = sender.clone();
                    scope
                        .spawn_fifo(move |_| _ = sender.send(restorer.restore_share(folder, share, results)));
                }
                drop(sender);
                bytes.into_iter().for_each(on_bytes);
            });
        }
        let verdict = |restored| {
            let Restored { claim, from, placed } = restored?;
            self.record(&claim, None, &placed);
            Some(Verdict::Restored(claim, Restoration { from, is_combined: false, kept: None }))
        };
        all.into_iter().map(verdict).collect()
    }

    /// The first claims, if several can be taken together, and their folder.
    fn first_in_one_folder<'m, 'c>(&mut self, missing: &'m [&'c Claim]) -> Option<(Place, &'m [&'c Claim])> {
        let first =
            missing.first().filter(|_| !self.opener.bypasses_cache && !self.hasher.threads.is_one())?.path();
        let (folder, mut names) = (sys::split_folder(&first)?.0, HashSet::new());
        if !Path::new(".").join(folder).is_dir() {
            return None;
        }
        // This comes before the count, or each file that has no simple copy would go through all the names after it.
        let copy = self.simple_copy(missing[0])?;
        self.folders.clear_beside(&first);
        let place = self.folders.place_of(&first, &copy).ok()??;
        let can_join = |claim: &&&Claim| {
            let path = claim.path();
            // A backslash may prove to stand for a slash.
            sys::split_folder(&path).is_some_and(|(own, _)| own.as_os_str() == folder.as_os_str())
                && !claim.name().contains(&b'\\')
                && names.insert(self.vouched.name_key(&path))
        };
        let count = missing.iter().take_while(can_join).count();
        (count > 1).then(|| (place, &missing[..count]))
    }

    /// Several readers would make its head seek between them.
    fn are_on_a_spinning_disk(&self, claims: &[&Claim]) -> bool {
        let copies = Vec::from_iter(claims.iter().map(|claim| self.shelves[0].path.join(claim.path())));
        Medium::of_cold_files(&Vec::from_iter(copies.iter().map(Path::new)), false) == Medium::Spinning
    }

    /// Returns the bytes that it has restored.
    fn restore_share(&self, folder: &Place, share: &[&Claim], results: &mut [Option<Restored>]) -> u64 {
        let (hasher, mut functions) =
            (FileHasher { threads: Threads::new(1), mmap: false }, self.functions.clone());
        let mut restore = |claim: &Claim| {
            let copy = self.simple_copy(claim)?;
            let patient @ Patient { claim, request, .. } = &Patient::new(claim.clone(), None, &mut functions);
            let (opener, place) = (&self.opener, Some(folder.clone()));
            let drafter = Drafter { claim, request, hasher: &hasher, opener, place, had_holes: false };
            let Drafted { proof: (claim, _), files, from, .. } =
                drafter.copy_whole(&copy, &mut |_| {}).ok()??;
            let (draft, source) = files?;
            Some(Restored { claim, from, placed: self.put_in_place(patient, draft, &source).ok()? })
        };
        for (claim, result) in share.iter().zip(&mut *results) {
            *result = restore(claim);
        }
        results.iter().flatten().map(|restored| restored.placed.stat.len).sum()
    }

    /// The first copy of a missing file, if it is spelled as listed, and is too small to deserve all the threads.
    fn simple_copy(&self, claim: &Claim) -> Option<Copy<'a>> {
        let name = self.name_on_shelves(&claim.path()).ok()?;
        let first = copies::by_name(self.shelves, &name, claim.is_escaped(), None).into_iter().next()?;
        (first.respelt.is_none() && Stat::at(&first.path).ok()?.len < ALL_THREADS_LEN).then_some(first)
    }
}
