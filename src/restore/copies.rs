//! The copies of one file, and making a draft of them that verifies.

use std::fs::File;
use std::path::{Component, Path, PathBuf};

use super::draft::{Draft, Proof};
use crate::catalog::{Claim, spelling};
use crate::check::{Unrestored, Verdict};
use crate::engine::{FileHasher, OnBytes, Request};
use crate::storage::output::{Place, Temporary};
use crate::storage::{Input, Opener, Source, is_no_such_name};
use crate::sys::{FileId, Kind, Stat};

const PRIVATE_MODE: u16 = 0o600;

/// A folder that may hold copies.
pub struct Shelf {
    /// As the user gave it.
    pub shown: PathBuf,
    /// Absolute, and with its links resolved.
    pub path: PathBuf,
}

/// A regular file on a shelf.
pub struct Copy<'a> {
    pub shelf: &'a Shelf,
    pub path: PathBuf,
    /// Whether it was found by its name, and not by its content.
    pub has_listed_name: bool,
    /// Its name, if that is in another spelling than the list's.
    pub respelt: Option<PathBuf>,
}

impl Copy<'_> {
    /// The folder on the shelf that is most like a missing one, which is so many levels above the file,
    /// and whether it may be that very folder under another name.
    pub fn model_for(&self, missing: &Path, levels_up: usize) -> (PathBuf, bool) {
        let (top, namesake) = (&self.shelf.path, self.shelf.path.join(missing));
        if !self.has_listed_name && namesake.is_dir() {
            return (namesake, true);
        }
        let Some(above) = self.path.ancestors().nth(levels_up).filter(|above| above.starts_with(top)) else {
            return (top.clone(), false);
        };
        let is_still_here = || above.strip_prefix(top).is_ok_and(Path::is_dir);
        (above.into(), self.has_listed_name || !is_still_here())
    }
}

/// `damaged` is the file itself, which is no copy.
pub fn by_name<'a>(
    shelves: &'a [Shelf],
    name: &Path,
    is_escaped: bool,
    damaged: Option<FileId>,
) -> Vec<Copy<'a>> {
    let (mut copies, mut seen) = (Vec::new(), Vec::from_iter(damaged));
    for shelf in shelves {
        let found = spelling::finder(is_escaped)(&shelf.path.join(name));
        let respelt =
            found.as_ref().and_then(|found| found.strip_prefix(&shelf.path).ok()).map(Path::to_owned);
        let mut path = found.unwrap_or_else(|| shelf.path.join(name));
        let mut stat = Stat::at(&path);
        // `cp -a photos backup` may have made `backup` itself the copy of `photos`.
        if stat.is_err() && path.symlink_metadata().is_err_and(|error| is_no_such_name(&error)) {
            path = shelf.path.join(PathBuf::from_iter(
                name.components().filter(|part| *part != Component::CurDir).skip(1),
            ));
            stat = Stat::at(&path);
        }
        let id = match stat {
            Ok(Stat { kind: Kind::File, id, .. }) => id,
            // Opening it will say why it cannot be looked at.
            Err(error) if !is_no_such_name(&error) => None,
            _ => continue,
        };
        // The same file twice would have two votes.
        if id.is_none_or(|id| !seen.contains(&id)) {
            seen.extend(id);
            copies.push(Copy { shelf, path, has_listed_name: true, respelt });
        }
    }
    copies
}

pub struct Drafter<'a> {
    pub claim: &'a Claim,
    pub request: &'a Request,
    pub hasher: &'a FileHasher,
    pub opener: &'a Opener,
    /// Drafts are made beside this. Without it, a whole copy is only read, and a blend is made among temporary files.
    pub place: Option<Place>,
    /// Whether the file that is replaced has.
    pub had_holes: bool,
}

pub struct Drafted {
    pub proof: Proof,
    /// The draft, and the copy that it is made after. Only if there was a place for it.
    pub files: Option<(Temporary, Source)>,
    pub from: Vec<PathBuf>,
    pub is_combined: bool,
}

impl Drafter<'_> {
    /// `None` if the copy is not right.
    pub fn copy_whole(&self, copy: &Copy<'_>, on_bytes: OnBytes<'_>) -> Result<Option<Drafted>, Unrestored> {
        let opened = self.opener.open_regular(&Input::path(&copy.path));
        let mut source = opened.map_err(|error| Unrestored::CopyUnopened(copy.shelf.shown.clone(), error))?;
        let drafted =
            |proof, files| Drafted { proof, files, from: vec![copy.shelf.shown.clone()], is_combined: false };
        let Some(place) = &self.place else {
            let verdict =
                Verdict::of(self.claim.clone(), self.hasher.answer(self.request, source, on_bytes), None);
            return Ok(verdict.into_ok().map(|proof| drafted(proof, None)));
        };
        let temporary = Temporary::create(place, PRIVATE_MODE)?;
        let proof = self.draft_in(&temporary.file, [&source]).fill_from(&mut source, on_bytes)?;
        Ok(proof.map(|proof| drafted(proof, Some((temporary, source)))))
    }

    /// Combines the copies and the damaged file. `None` if that makes fewer than two.
    pub fn blend(
        &self,
        copies: &[Copy<'_>],
        damaged: Option<&Path>,
        on_bytes: OnBytes<'_>,
    ) -> Result<Option<Drafted>, Unrestored> {
        let opener = self.opener.for_many_at_once();
        let open = |path: &Path| opener.open_regular(&Input::path(path)).ok();
        let (mut from, mut sources): (Vec<_>, Vec<_>) =
            copies.iter().filter_map(|copy| Some((copy.shelf.shown.clone(), open(&copy.path)?))).unzip();
        from.dedup();
        // It goes last, so that where it alone differs it loses a tie, as it is known to be wrong.
        sources.extend(damaged.and_then(open));
        if sources.len() < 2 {
            return Ok(None);
        }
        let place = self.place.clone().map_or_else(Place::for_temporary_files, Ok)?;
        let (temporary, aside) =
            (Temporary::create(&place, PRIVATE_MODE)?, Temporary::create(&place, PRIVATE_MODE)?);
        let proof = self.draft_in(&temporary.file, &sources).blend(&mut sources, &aside.file, on_bytes)?;
        let files = self.place.as_ref().map(|_| (temporary, sources.remove(0)));
        Ok(Some(Drafted { proof, files, from, is_combined: true }))
    }

    fn draft_in<'d, 's>(
        &'d self,
        file: &'d File,
        sources: impl IntoIterator<Item = &'s Source>,
    ) -> Draft<'d> {
        let keeps_holes = self.had_holes || sources.into_iter().any(|source| source.stat().has_holes());
        Draft { file, keeps_holes, claim: self.claim, request: self.request, hasher: self.hasher }
    }
}
