//! From a failed verdict to a file that is back, for the files that may be restored.

mod together;

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::copies::{self, Copy, Drafted, Drafter, Shelf};
use super::draft::{Proof, SHORTEST_SOUGHT_DIGEST};
use super::folders::Folders;
use super::stock::{Stock, Tools};
use super::target;
use super::vouched::Vouched;
use crate::catalog::Claim;
use crate::check::{Mender, Restoration, Unrestored, Verdict};
use crate::engine::{FileHasher, OnBytes, Request};
use crate::function::FunctionCache;
use crate::storage::output::{Place, Syncs, Temporary, kept};
use crate::storage::{Input, Opener, ReadError, Source, is_bad_sector, is_no_such_name};
use crate::sys::rights::{self, Model};
use crate::sys::{self, Access, FileId, Folder, Kind, Stat};
use crate::upkeep::Recollection;

pub struct Restorer<'a> {
    shelves: &'a [Shelf],
    /// Taken when a copy is first not found by its name.
    stock: Option<Stock<'a>>,
    hasher: FileHasher,
    opener: Opener,
    functions: FunctionCache,
    indexes: Recollection,
    vouched: Vouched,
    spared: HashSet<FileId>,
    /// A list that has no index must not roll back what another has shown to be edited.
    edited: HashSet<FileId>,
    folders: Folders<'a>,
    syncs: Syncs,
}

/// The file that is being restored.
struct Patient {
    claim: Claim,
    request: Request,
    /// How it stood when it was checked, unless it was missing.
    old: Option<Stat>,
}

impl Patient {
    fn new(claim: Claim, old: Option<Stat>, functions: &mut FunctionCache) -> Self {
        Self { request: claim.request(claim.input(), functions, None), claim, old }
    }
}

/// A draft that has taken its place.
struct Placed {
    path: PathBuf,
    stat: Stat,
    /// Where the file that it replaced now is.
    kept: Option<PathBuf>,
}

impl Mender for Restorer<'_> {
    fn spare(&mut self, file: Option<FileId>) {
        self.spared.extend(file);
    }

    fn add_list(&mut self, folder: &Folder, path: &Path, list: &Stat) {
        self.indexes.add_list(folder, path, list);
    }

    fn mend(
        &mut self,
        verdict: Verdict,
        list: Option<FileId>,
        on_bytes: OnBytes<'_>,
    ) -> (Verdict, Option<Unrestored>) {
        let verdict = self.up_to_date(verdict, on_bytes);
        let restored = match &verdict {
            Verdict::Ok(claim, hashed) => {
                self.vouched.add(&claim.path(), &hashed.stat);
                return (verdict, None);
            }
            Verdict::Differs(claim, hashed) if self.vouched.has(&claim.path(), &hashed.stat) => {
                Err(Unrestored::Contradicted)
            }
            Verdict::Differs(claim, hashed) => {
                match self.indexes.is_edited(list, claim, &hashed.sums[0].to_vec(), &hashed.stat) {
                    _ if hashed.stat.id.is_some_and(|id| self.edited.contains(&id)) => {
                        Err(Unrestored::Edited)
                    }
                    Ok(true) => {
                        self.edited.extend(hashed.stat.id);
                        Err(Unrestored::Edited)
                    }
                    Ok(false) => self.restore(claim, Some(hashed.stat), on_bytes),
                    Err(error) => Err(error.into()),
                }
            }
            Verdict::Missing(claim, _) => self.restore(claim, None, on_bytes),
            Verdict::Unreadable(claim, ReadError::Read(error)) if is_bad_sector(error) => {
                self.restore(claim, Stat::at(&claim.path()).ok(), on_bytes)
            }
            Verdict::Unreadable(claim, error) => Err(match error {
                ReadError::Changed => Unrestored::Changed,
                _ if error.is_no_such_name()
                    || Stat::at(&claim.path()).is_ok_and(|stat| stat.kind != Kind::File) =>
                {
                    Unrestored::NoRegularFile
                }
                _ => Unrestored::NotDamaged,
            }),
            _ => return (verdict, None),
        };
        match (restored, verdict) {
            (Ok(((claim, _), restoration)), _) => (Verdict::Restored(claim, restoration), None),
            (Err(why @ Unrestored::Edited), Verdict::Differs(claim, hashed)) => {
                (Verdict::Edited(claim, hashed), Some(why))
            }
            (Err(why), verdict) => (verdict, Some(why)),
        }
    }

    fn restore_together(&mut self, missing: &[&Claim], on_bytes: OnBytes<'_>) -> Vec<Option<Verdict>> {
        self.restore_on_all_cores(missing, on_bytes)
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
        let (stock, indexes, vouched, spared, edited, syncs) = Default::default();
        let folders = Folders::new(shelves, is_dry_run)?;
        Ok(Self {
            shelves,
            stock,
            hasher,
            opener,
            functions,
            indexes,
            vouched,
            spared,
            edited,
            folders,
            syncs,
        })
    }

    /// Waits until all that was restored is on the disk.
    pub fn finish(self) -> io::Result<()> {
        self.folders.finish().and(self.syncs.finish())
    }

    /// Checks the file again if this run may have replaced it since it was read.
    fn up_to_date(&mut self, verdict: Verdict, on_bytes: OnBytes<'_>) -> Verdict {
        let (claim, stat) = match &verdict {
            Verdict::Ok(claim, hashed) | Verdict::Differs(claim, hashed) => (claim, Some(&hashed.stat)),
            Verdict::Missing(claim, _) | Verdict::Unreadable(claim, _) => (claim, None),
            _ => return verdict,
        };
        let path = claim.path();
        self.folders.clear_beside(&path);
        if self.vouched.may_have_replaced(&path, stat) { self.check(claim, on_bytes) } else { verdict }
    }

    /// From the device, as the cache may have the old content under another spelling of the name.
    fn check(&mut self, claim: &Claim, on_bytes: OnBytes<'_>) -> Verdict {
        let request = claim.request(claim.input(), &mut self.functions, None);
        let source = self.opener.bypassing_cache().open_regular(&request.input);
        Verdict::of(
            claim.clone(),
            source.and_then(|source| self.hasher.answer(&request, source, on_bytes)),
            None,
        )
    }

    fn restore(
        &mut self,
        claim: &Claim,
        old: Option<Stat>,
        on_bytes: OnBytes<'_>,
    ) -> Result<(Proof, Restoration), Unrestored> {
        let path = self.expect_replaceable(claim, old)?;
        let name = self.name_on_shelves(&path)?;
        let copies = copies::by_name(self.shelves, &name, claim.is_escaped(), old.and_then(|old| old.id));
        // A list from another system has a name that only the copy can tell how to spell.
        let respelt = copies.first().and_then(|first| first.respelt.as_ref()).filter(|_| old.is_none());
        let claim = claim.respelled(&sys::path_to_bytes(respelt.unwrap_or(&path)));
        let patient = Patient::new(claim, old, &mut self.functions);
        let restored = self
            .draft(&patient, &name, copies, on_bytes)
            .and_then(|drafted| self.install(&patient, drafted, on_bytes));
        self.folders.settle(restored.is_ok(), &mut self.syncs);
        restored
    }

    fn name_on_shelves(&self, path: &Path) -> Result<PathBuf, Unrestored> {
        if path.is_absolute() { self.folders.path_inside(path) } else { Ok(path.into()) }
    }

    fn expect_replaceable(&self, claim: &Claim, old: Option<Stat>) -> Result<PathBuf, Unrestored> {
        let Input::Path(path) = claim.input() else { return Err(Unrestored::NoRegularFile) };
        match (Folder::default().stat_without_following(&path), old) {
            _ if claim.is_of_folder() => Err(Unrestored::NoRegularFile),
            (Ok(now), _) if now.kind != Kind::File => Err(Unrestored::NoRegularFile),
            (Ok(Stat { id: Some(id), .. }), _)
                if self.spared.contains(&id) || self.opener.is_output(Some(id)) =>
            {
                Err(Unrestored::InUse)
            }
            (Ok(now), _) if self.vouched.has(&path, &now) => Err(Unrestored::Contradicted),
            (Err(error), _) if !is_no_such_name(&error) => Err(error.into()),
            (Ok(_), Some(_)) | (Err(_), None) => Ok(path),
            _ => Err(Unrestored::Changed),
        }
    }

    /// Of the first copy by its name that is whole; or of any file that has its content; or of damaged copies.
    fn draft(
        &mut self,
        patient: &Patient,
        name: &Path,
        mut copies: Vec<Copy<'a>>,
        on_bytes: OnBytes<'_>,
    ) -> Result<Drafted, Unrestored> {
        let mut why = if copies.is_empty() {
            Unrestored::NoCopy(self.shelves[0].shown.join(name))
        } else {
            Unrestored::NoGoodCopy
        };
        for copy in &copies {
            match self.drafter(patient, copy)?.copy_whole(copy, on_bytes) {
                Ok(None) => {}
                Ok(Some(drafted)) => return Ok(drafted),
                Err(unopened @ Unrestored::CopyUnopened(..)) => why = unopened,
                Err(failure) => return Err(failure),
            }
        }

        let Patient { claim, old, .. } = patient;
        if claim.digest().len() >= SHORTEST_SOUGHT_DIGEST {
            let len = self.indexes.len_and_time(claim).map(|(len, _)| len).or(old.map(|old| old.len));
            let stock = self.stock.get_or_insert_with(|| Stock::of(self.shelves, on_bytes));
            let tools = Tools { hasher: &self.hasher, opener: &self.opener, functions: &mut self.functions };
            let found = stock.find(claim, len, tools, on_bytes);
            if copies.is_empty() {
                let namesakes =
                    name.file_name().zip(len).into_iter().flat_map(|(name, len)| stock.namesakes(name, len));
                // The same file twice would have two votes.
                let mut seen = HashSet::from([old.and_then(|old| old.id)]);
                copies.extend(namesakes.filter(|copy| seen.insert(FileId::at(&copy.path))));
            }
            if let Some(copy) = found
                && let model = copies.first().filter(|first| first.has_listed_name)
                && let Some(mut drafted) =
                    self.drafter(patient, model.unwrap_or(&copy))?.copy_whole(&copy, on_bytes)?
            {
                // A copy of the very name has the file's rights, though it has lost its content.
                let namesake =
                    model.and_then(|model| self.opener.open_regular(&Input::path(&model.path)).ok());
                drafted.files = drafted.files.map(|(draft, source)| (draft, namesake.unwrap_or(source)));
                return Ok(drafted);
            }
        }

        // Without hard links, a run that is cut short can leave the file only where it is kept.
        let damaged = if old.is_some() { Some(claim.path()) } else { kept::last_of(&claim.path()) };
        let Some(first) = copies.first() else { return Err(why) };
        self.drafter(patient, first)?.blend(&copies, damaged.as_deref(), on_bytes)?.ok_or(why)
    }

    fn drafter<'d>(
        &'d mut self,
        Patient { claim, request, old }: &'d Patient,
        copy: &Copy<'_>,
    ) -> Result<Drafter<'d>, Unrestored> {
        let (place, had_holes) =
            (self.folders.place_of(&claim.path(), copy)?, old.is_some_and(|old| old.has_holes()));
        Ok(Drafter { claim, request, hasher: &self.hasher, opener: &self.opener, place, had_holes })
    }

    fn install(
        &mut self,
        patient: &Patient,
        drafted: Drafted,
        on_bytes: OnBytes<'_>,
    ) -> Result<(Proof, Restoration), Unrestored> {
        let Drafted { proof, files, from, is_combined } = drafted;
        let mut restoration = Restoration { from, is_combined, kept: None };
        let Some((draft, copy)) = files else { return Ok((proof, restoration)) };
        let placed = self.put_in_place(patient, draft, &copy)?;
        self.record(&patient.claim, patient.old, &placed);
        restoration.kept = placed.kept;
        if self.opener.bypasses_cache && self.check(&proof.0, on_bytes).into_ok().is_none() {
            return Err(Unrestored::ReadBackWrong);
        }
        Ok((proof, restoration))
    }

    fn put_in_place(&self, patient: &Patient, draft: Temporary, copy: &Source) -> Result<Placed, Unrestored> {
        let (file, place) =
            (draft.file.clone(), draft.place_beside(patient.claim.path().file_name().unwrap_or_default()));
        self.give_attributes(patient, &draft, copy, &place)?;
        self.syncs.add_content(&file)?;
        let kept = target::put_in_place(draft, &place, patient.old.as_ref())?;
        Ok(Placed { path: place.shown(), stat: Stat::of(&file)?, kept })
    }

    fn record(&mut self, claim: &Claim, old: Option<Stat>, placed: &Placed) {
        self.vouched.add_restored(&claim.path(), &placed.stat, old.and_then(|old| old.id));
        self.syncs.add_name(&placed.path);
    }

    fn give_attributes(
        &self,
        patient: &Patient,
        draft: &Temporary,
        copy: &Source,
        place: &Place,
    ) -> io::Result<()> {
        let mode = match patient.old {
            Some(_) => rights::take_all_but_mode(
                &place.folder.open(&place.name, Access::ReadAtOnce)?,
                &draft.file,
                Model::Replaced,
            ),
            None => rights::take_all_but_mode(copy.file(), &draft.file, Model::Copy),
        }?;
        let remembered = self.indexes.len_and_time(&patient.claim).map(|(_, time)| time);
        // Some file systems have neither.
        let _ = remembered
            .map_or_else(|| copy.file().metadata()?.modified(), Ok)
            .and_then(|time| draft.file.set_modified(time));
        let _ = draft.file.set_permissions(mode);
        Ok(())
    }
}
