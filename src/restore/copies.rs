//! The copies of one file, and making a draft of them that verifies.

use std::fs::File;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::draft::{Draft, Proof};
use crate::catalog::{Claim, spelling};
use crate::check::{Unrestored, Verdict};
use crate::engine::{FileHasher, OnBytes, Request};
use crate::storage::output::{Place, Temporary};
use crate::storage::{Eviction, Input, Opener, Source, is_no_such_name};
use crate::sys::{FileId, Kind, Stat};

const PRIVATE_MODE: u16 = 0o600;

/// A folder that may hold copies.
pub struct Shelf {
    /// As the user gave it.
    pub shown: PathBuf,
    /// Absolute, and with its links resolved.
    pub path: PathBuf,
}

/// A regular file of the same name on a shelf.
pub struct Copy<'a> {
    pub shelf: &'a Shelf,
    pub path: PathBuf,
    /// Its name, if that is in another spelling than the list's.
    pub respelt: Option<PathBuf>,
}

/// `damaged` is the file itself, which is no copy.
pub fn find<'a>(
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
            copies.push(Copy { shelf, path, respelt });
        }
    }
    copies
}

pub struct Drafter<'a> {
    pub claim: &'a Claim,
    pub request: Request,
    pub hasher: &'a FileHasher,
    pub opener: &'a Opener,
    /// Drafts are made beside this. Without it, a whole copy is only read, and a blend is made among temporary files.
    pub place: Option<&'a Place>,
}

pub struct Drafted {
    pub proof: Proof,
    /// The draft, and the copy whose time and mode it should get. Only if there was a place for it.
    pub files: Option<(Temporary, Source)>,
    pub from: Vec<PathBuf>,
    pub is_combined: bool,
}

impl Drafter<'_> {
    /// The first copy that is whole, or else a blend of them all and of the file that `damaged` finds.
    pub fn draft(
        &self,
        copies: &[Copy<'_>],
        damaged: impl FnOnce() -> Option<PathBuf>,
        on_bytes: OnBytes<'_>,
    ) -> Result<Drafted, Unrestored> {
        let mut why = Unrestored::NoGoodCopy;
        for copy in copies {
            match self.opener.open_regular(&Input::path(&copy.path)) {
                Ok(source) => {
                    if let Some(drafted) = self.try_whole(copy, source, on_bytes)? {
                        return Ok(drafted);
                    }
                }
                Err(error) => why = Unrestored::CopyUnopened(copy.shelf.shown.clone(), error),
            }
        }
        let open = |path: &Path| Opener::default().open_regular(&Input::path(path)).ok();
        let (from, mut sources): (Vec<_>, Vec<_>) =
            copies.iter().filter_map(|copy| Some((copy.shelf.shown.clone(), open(&copy.path)?))).unzip();
        // It goes last, so that where it alone differs it loses a tie, as it is known to be wrong.
        sources.extend(damaged().as_deref().and_then(open));
        if sources.len() < 2 {
            return Err(why);
        }
        let evict = |source: &Source| source.file().try_clone().and_then(|file| Eviction::start(file.into()));
        let _evictions = sources
            .iter()
            .filter(|_| self.opener.bypasses_cache)
            .map(evict)
            .collect::<io::Result<Vec<_>>>()?;
        let place = self.place.cloned().map_or_else(Place::for_temporary_files, Ok)?;
        let (temporary, aside) =
            (Temporary::create(&place, PRIVATE_MODE)?, Temporary::create(&place, PRIVATE_MODE)?);
        let files: Vec<_> = sources.iter().map(|source| (source.file(), source.stat().len)).collect();
        let proof = self.draft_in(&temporary.file).blend(&files, &aside.file, on_bytes)?;
        Ok(Drafted {
            proof,
            files: self.place.map(|_| (temporary, sources.remove(0))),
            from,
            is_combined: true,
        })
    }

    fn try_whole(
        &self,
        copy: &Copy<'_>,
        mut source: Source,
        on_bytes: OnBytes<'_>,
    ) -> io::Result<Option<Drafted>> {
        let drafted =
            |proof, files| Drafted { proof, files, from: vec![copy.shelf.shown.clone()], is_combined: false };
        let Some(place) = self.place else {
            let verdict =
                Verdict::of(self.claim.clone(), self.hasher.answer(&self.request, source, on_bytes), None);
            return Ok(verdict.into_ok().map(|proof| drafted(proof, None)));
        };
        let temporary = Temporary::create(place, PRIVATE_MODE)?;
        let proof = self.draft_in(&temporary.file).fill_from(&mut source, on_bytes)?;
        Ok(proof.map(|proof| drafted(proof, Some((temporary, source)))))
    }

    fn draft_in<'d>(&'d self, file: &'d File) -> Draft<'d> {
        Draft { file, claim: self.claim, request: &self.request, hasher: self.hasher }
    }
}
