//! Restoring many missing files at once. Each thread takes a few from one folder.
//!
//! Only the simple case is done here, where the first copy by its name is whole. Nothing is replaced, so the
//! order does not matter. Whatever fails is tried again at its turn, which says why.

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
use crate::threads::sharing::{self, ALL_THREADS_LEN};
use crate::threads::{Threads, limits};

/// Entries that follow each other in one folder, each with its place among all that are missing.
struct Group<'c> {
    folder: Place,
    entries: Vec<(usize, &'c Claim)>,
}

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
        let (mut verdicts, threads) =
            (Vec::from_iter(missing.iter().map(|_| None)), self.hasher.threads.clone());
        let Some(pool) = self.is_worth_threads(missing).then(|| threads.pool()).flatten() else {
            return verdicts;
        };
        let (groups, mut all) = (self.make_folders(missing), Vec::new());
        let (restorer, share_len) = (&*self, sharing::files_in_a_share(missing.len(), threads.count()));
        pool.in_place_scope_fifo(|scope| {
            let (sender, results) = channel();
            for Group { folder, entries } in &groups {
                for share in entries.chunks(share_len) {
                    let sender = sender.clone();
                    scope.spawn_fifo(move |_| _ = sender.send(restorer.restore_share(folder, share)));
                }
            }
            drop(sender);
            for share in results {
                on_bytes(share.iter().map(|(_, restored)| restored.placed.stat.len).sum());
                all.extend(share);
            }
        });
        drop(groups);
        all.sort_unstable_by_key(|&(index, _)| index);
        for (index, Restored { claim, from, placed }) in all {
            self.record(&claim, None, &placed);
            verdicts[index] =
                Some(Verdict::Restored(claim, Restoration { from, is_combined: false, kept: None }));
        }
        self.folders.settle(&mut self.syncs);
        verdicts
    }

    /// Several readers would make the head of a spinning disk seek between them.
    fn is_worth_threads(&self, missing: &[&Claim]) -> bool {
        let copies = Vec::from_iter(missing.iter().map(|claim| self.shelves[0].path.join(claim.path())));
        missing.len() > 1
            && !self.opener.bypasses_cache
            && Medium::of_cold_files(&Vec::from_iter(copies.iter().map(Path::new)), false) != Medium::Spinning
    }

    /// Leaves out a name that comes a second time, and the folders that there are no descriptors to hold.
    fn make_folders<'c>(&mut self, missing: &[&'c Claim]) -> Vec<Group<'c>> {
        let mut names = HashSet::new();
        let mut entries = Vec::from_iter(missing.iter().copied().enumerate());
        entries.retain(|(_, claim)| names.insert(self.vouched.name_key(&claim.path())));
        let folder_of = |claim: &Claim| sys::split_folder(&claim.path()).map(|(folder, _)| folder.to_owned());
        let most_folders = limits().files_for_each(2, 2 * self.hasher.threads.count());
        let group = |entries: &[(usize, &'c Claim)]| {
            let (path, copy) =
                entries.iter().find_map(|(_, claim)| Some((claim.path(), self.simple_copy(claim)?)))?;
            self.folders.clear_beside(&path);
            Some(Group { folder: self.folders.place_of(&path, &copy).ok()??, entries: entries.into() })
        };
        let by_folder = entries.chunk_by(|(_, one), (_, next)| folder_of(one) == folder_of(next));
        by_folder.filter_map(group).take(most_folders).collect()
    }

    fn restore_share(&self, folder: &Place, share: &[(usize, &Claim)]) -> Vec<(usize, Restored)> {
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
        share.iter().filter_map(|&(index, claim)| Some((index, restore(claim)?))).collect()
    }

    /// The first copy of a missing file, if it is spelled as listed, and is too small to deserve all the threads.
    fn simple_copy(&self, claim: &Claim) -> Option<Copy<'a>> {
        let name = self.name_on_shelves(&claim.path()).ok()?;
        let first = copies::by_name(self.shelves, &name, claim.is_escaped(), None).into_iter().next()?;
        (first.respelt.is_none() && Stat::at(&first.path).ok()?.len < ALL_THREADS_LEN).then_some(first)
    }
}
