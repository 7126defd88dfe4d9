//! From a failed verdict to a file that is back, for the files that may be restored.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::copies::{self, Copy, Drafted, Drafter, Shelf};
use super::draft::Proof;
use super::target;
use crate::catalog::Claim;
use crate::check::{Mender, Restoration, Unrestored, Verdict};
use crate::engine::{FileHasher, OnBytes};
use crate::function::FunctionCache;
use crate::storage::output::{Place, Syncs, Temporary, kept};
use crate::storage::{Input, Opener, ReadError, Source, is_no_such_name};
use crate::sys::{self, Access, FileId, Folder, Kind, Stat, written};

pub struct Restorer<'a> {
    shelves: &'a [Shelf],
    is_dry_run: bool,
    hasher: FileHasher,
    opener: Opener,
    functions: FunctionCache,
    /// The only folder that is written to, with its links resolved.
    current: PathBuf,
    /// The files that are right by some entry. No other entry may replace them.
    vouched: HashSet<u64>,
    keys: RandomState,
    /// Files are read ahead of their turn, so a verdict on one of these may be out of date.
    replaced: HashSet<FileId>,
    spared: HashSet<FileId>,
    /// The folder of the last file, as the list has it, and a place in that.
    last_folder: Option<(PathBuf, Place)>,
    syncs: Syncs,
}

impl Mender for Restorer<'_> {
    fn spare(&mut self, file: Option<FileId>) {
        self.spared.extend(file);
    }

    fn mend(&mut self, mut verdict: Verdict, on_bytes: OnBytes<'_>) -> (Verdict, Option<Unrestored>) {
        let stale = match &verdict {
            Verdict::Ok(claim, hashed) | Verdict::Differs(claim, hashed) => {
                hashed.stat.id.is_some_and(|id| self.replaced.contains(&id)).then_some(claim)
            }
            Verdict::Missing(claim, _) | Verdict::Unreadable(claim, _) => {
                self.is_vouched(&claim.path()).then_some(claim)
            }
            _ => None,
        };
        if let Some(claim) = stale {
            verdict = self.check(claim, on_bytes);
        }
        let restored = match &verdict {
            Verdict::Ok(claim, hashed) => {
                self.vouched.insert(self.key(&claim.path(), &hashed.stat));
                return (verdict, None);
            }
            Verdict::Unreadable(_, ReadError::Changed) => Err(Unrestored::Changed),
            Verdict::Differs(claim, hashed) => self.restore(claim, Some(hashed.stat), on_bytes),
            Verdict::Missing(claim, _) => self.restore(claim, None, on_bytes),
            Verdict::Unreadable(claim, error) if !error.is_out_of_descriptors() => {
                self.restore(claim, Stat::at(&claim.path()).ok(), on_bytes)
            }
            _ => return (verdict, None),
        };
        match restored {
            Ok(((claim, _), restoration)) => (Verdict::Restored(claim, restoration), None),
            Err(why) => (verdict, Some(why)),
        }
    }
}

impl<'a> Restorer<'a> {
    /// Call it in the folder that names are taken from.
    pub fn new(
        shelves: &'a [Shelf],
        is_dry_run: bool,
        hasher: FileHasher,
        opener: Opener,
        functions: FunctionCache,
    ) -> io::Result<Self> {
        let (current, (vouched, keys, replaced, spared, last_folder, syncs)) =
            (Path::new(".").canonicalize()?, Default::default());
        Ok(Self {
            shelves,
            is_dry_run,
            hasher,
            opener,
            functions,
            current,
            vouched,
            keys,
            replaced,
            spared,
            last_folder,
            syncs,
        })
    }

    /// Waits until all that was restored is on the disk.
    pub fn finish(self) -> io::Result<()> {
        self.syncs.finish()
    }

    /// Hard links are different files here, as each can be restored on its own.
    fn key(&self, path: &Path, stat: &Stat) -> u64 {
        match stat.id.filter(|_| stat.links == 1) {
            Some(id) => self.keys.hash_one(id),
            None => self.keys.hash_one(path.canonicalize().ok()),
        }
    }

    fn is_vouched(&self, path: &Path) -> bool {
        Stat::at(path).is_ok_and(|stat| self.vouched.contains(&self.key(path, &stat)))
    }

    fn check(&mut self, claim: &Claim, on_bytes: OnBytes<'_>) -> Verdict {
        let request = claim.request(claim.input(), &mut self.functions, None);
        let result = self
            .opener
            .open_regular(&request.input)
            .and_then(|source| self.hasher.answer(&request, source, on_bytes));
        Verdict::of(claim.clone(), result, None)
    }

    /// `old` is how the file stood when it was checked, unless it was missing.
    fn restore(
        &mut self,
        claim: &Claim,
        old: Option<Stat>,
        on_bytes: OnBytes<'_>,
    ) -> Result<(Proof, Restoration), Unrestored> {
        let Input::Path(mut path) = claim.input() else { return Err(Unrestored::NoRegularFile) };
        match (Folder::default().stat_without_following(&path), old) {
            _ if claim.is_of_folder() => return Err(Unrestored::NoRegularFile),
            (Ok(now), _) if now.kind != Kind::File => return Err(Unrestored::NoRegularFile),
            (Ok(Stat { id: Some(id), .. }), _)
                if self.spared.contains(&id) || self.opener.is_output(Some(id)) =>
            {
                return Err(Unrestored::InUse);
            }
            (Ok(now), _) if self.vouched.contains(&self.key(&path, &now)) => {
                return Err(Unrestored::Contradicted);
            }
            (Err(error), _) if !is_no_such_name(&error) => return Err(error.into()),
            (Ok(_), Some(_)) | (Err(_), None) => {}
            _ => return Err(Unrestored::Changed),
        }
        let name = if path.is_absolute() { target::path_inside(&path, &self.current)? } else { path.clone() };
        let copies = copies::find(self.shelves, &name, claim.is_escaped(), old.and_then(|old| old.id));
        let first = copies.first().ok_or_else(|| Unrestored::NoCopy(self.shelves[0].shown.join(&name)))?;
        // A list from another system has a name that only the copy can tell how to spell.
        path = first.respelt.clone().filter(|_| old.is_none()).unwrap_or(path);
        let (claim, mut made) = (claim.respelled(&sys::path_to_bytes(&path)), Vec::new());
        let restored = self
            .place_of(&path, first, &mut made)
            .and_then(|place| self.fill(&claim, place, old, &copies, on_bytes));
        if restored.is_ok() {
            made.iter().try_for_each(|folder| self.syncs.add_name(folder))?;
        } else if !made.is_empty() {
            self.last_folder = None;
            made.iter().rev().for_each(|folder| _ = std::fs::remove_dir(folder));
        }
        restored
    }

    /// A dry run has none. `made` gets the folders that it takes.
    fn place_of(
        &mut self,
        path: &Path,
        copy: &Copy<'_>,
        made: &mut Vec<PathBuf>,
    ) -> Result<Option<Place>, Unrestored> {
        let Some((folder, name)) = sys::split_folder(path) else { return Err(Unrestored::NoRegularFile) };
        if let Some((_, place)) = self.last_folder.as_ref().filter(|(last, _)| last == folder) {
            return Ok(Some(place.beside(name)));
        }
        let inside = target::path_inside(path, &self.current)?;
        let is_on = |shelf: &Shelf| {
            shelf
                .path
                .strip_prefix(&self.current)
                .is_ok_and(|own| own.file_name().is_some() && inside.starts_with(own))
        };
        if self.shelves.iter().any(is_on) {
            return Err(Unrestored::InUse);
        }
        if self.is_dry_run {
            let existing = inside.ancestors().skip(1).find(|above| above.exists()).unwrap_or(Path::new("."));
            return Ok(written::expect_writable_folder(existing).map(|()| None)?);
        }
        // A private folder must not come back open to all.
        let place = target::hold_folder(&inside, made, |levels_up| {
            written::mode_for_folder_like(copy.path.ancestors().nth(levels_up))
        })?;
        Ok(Some(self.last_folder.insert((folder.into(), place)).1.clone()))
    }

    fn fill(
        &mut self,
        claim: &Claim,
        place: Option<Place>,
        old: Option<Stat>,
        copies: &[Copy<'_>],
        on_bytes: OnBytes<'_>,
    ) -> Result<(Proof, Restoration), Unrestored> {
        let (path, request) = (claim.path(), claim.request(claim.input(), &mut self.functions, None));
        let drafter =
            Drafter { claim, request, hasher: &self.hasher, opener: &self.opener, place: place.as_ref() };
        // Without hard links, a run that is cut short can leave the file only where it is kept.
        let Drafted { proof, files, from, is_combined } = drafter.draft(
            copies,
            || if old.is_some() { Some(path) } else { kept::last_of(&path) },
            on_bytes,
        )?;
        let mut restoration = Restoration { from, is_combined, kept: None };
        if let Some((files, place)) = files.zip(place) {
            restoration.kept = self.install(files, &place, old)?;
            if self.opener.bypasses_cache && self.check(&proof.0, on_bytes).into_ok().is_none() {
                return Err(Unrestored::ReadBackWrong);
            }
        }
        Ok((proof, restoration))
    }

    /// Returns where the old file is kept.
    fn install(
        &mut self,
        (draft, model): (Temporary, Source),
        place: &Place,
        old: Option<Stat>,
    ) -> Result<Option<PathBuf>, Unrestored> {
        let file = Arc::clone(&draft.file);
        let replaced = old.and_then(|_| place.folder.open(&place.name, Access::ReadAtOnce).ok());
        written::take_after(&file, model.file(), replaced)?;
        self.syncs.add_content(&file)?;
        let kept = target::put_in_place(draft, place, old.as_ref())?;
        self.replaced.extend(old.and_then(|old| old.id));
        self.vouched.insert(self.key(&place.shown(), &Stat::of(&file)?));
        self.syncs.add_name(&place.shown())?;
        Ok(kept)
    }
}
