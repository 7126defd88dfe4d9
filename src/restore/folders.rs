//! The folders that files are restored into. Nothing is written outside the current one.

use std::collections::HashSet;
use std::fs::{File, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::copies::{Copy, Shelf};
use crate::catalog::only_descends;
use crate::check::Unrestored;
use crate::storage::output::{Place, Syncs, draft_name, hold_signals, remove_drafts};
use crate::sys::rights::{self, Model};
use crate::sys::{self, Access, Folder, written};

pub struct Folders<'a> {
    /// With its links resolved.
    current: PathBuf,
    /// The shelves that lie inside it.
    shelves: Vec<&'a Path>,
    is_dry_run: bool,
    /// The folder of the last file, as the list has it, and a place in that.
    last: Option<(PathBuf, Place)>,
    /// Those that were made for the file in hand.
    made: Vec<PathBuf>,
    /// Those whose true modes would keep us from filling them.
    unlocked: Vec<(PathBuf, Permissions)>,
    cleared: HashSet<u64>,
    keys: RandomState,
}

impl<'a> Folders<'a> {
    pub fn new(shelves: &'a [Shelf], is_dry_run: bool) -> io::Result<Self> {
        let current = Path::new(".").canonicalize()?;
        let inside = shelves.iter().filter_map(|shelf| shelf.path.strip_prefix(&current).ok());
        let shelves = inside.filter(|path| path.file_name().is_some()).collect();
        let (last, made, unlocked, cleared, keys) = Default::default();
        Ok(Self { current, shelves, is_dry_run, last, made, unlocked, cleared, keys })
    }

    /// The same file's path from the current folder. It has only plain names in it, and no link.
    pub fn path_inside(&self, path: &Path) -> Result<PathBuf, Unrestored> {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(Unrestored::NoRegularFile);
        };
        let existing = deepest_existing(folder);
        let missing = folder.strip_prefix(existing).ok().filter(|missing| only_descends(missing));
        // Resolving takes time by the square of the depth.
        let real = if only_descends(existing) && Folder::default().hold_without_links(existing)?.is_some() {
            Some(existing.to_owned())
        } else {
            Path::new(".").join(existing).canonicalize()?.strip_prefix(&self.current).ok().map(Path::to_owned)
        };
        let (real, missing) = real.zip(missing).ok_or(Unrestored::Outside)?;
        Ok(real.iter().chain(missing).filter(|part| *part != ".").chain([name]).collect())
    }

    fn writable_path(&self, path: &Path) -> Result<PathBuf, Unrestored> {
        let inside = self.path_inside(path)?;
        if self.shelves.iter().any(|shelf| inside.starts_with(shelf)) {
            Err(Unrestored::InUse)
        } else {
            Ok(inside)
        }
    }

    /// Removes the drafts that a killed run has left beside a listed file.
    pub fn clear_beside(&mut self, path: &Path) {
        if !self.is_dry_run
            && self.cleared.insert(self.keys.hash_one(path.parent().map(Path::as_os_str)))
            && let Ok(inside) = self.writable_path(path)
            && let folder = deepest_existing(inside.parent().unwrap_or(&inside))
            && let Ok(Some(held)) = Folder::default().hold_without_links(folder)
        {
            remove_drafts(&Place::in_folder(held, folder));
        }
    }

    /// Makes what is missing of a file's folder, like the folders above its copy. A dry run has no place.
    pub fn place_of(&mut self, path: &Path, copy: &Copy<'_>) -> Result<Option<Place>, Unrestored> {
        let Some((listed_folder, name)) = sys::split_folder(path) else {
            return Err(Unrestored::NoRegularFile);
        };
        if let Some((_, place)) = self.last.as_ref().filter(|(last, _)| last == listed_folder) {
            return Ok(Some(place.beside(name)));
        }
        let inside = self.writable_path(path)?;
        let parent = inside.parent().unwrap_or(&inside);
        let mut so_far = deepest_existing(parent).to_owned();
        if self.is_dry_run {
            return Ok(written::expect_writable_folder(&Path::new(".").join(so_far)).map(|()| None)?);
        }
        let missing = Vec::from_iter(parent.strip_prefix(&so_far).unwrap_or(parent).iter().map(Path::new));
        // A link may have been put there since the path was looked at.
        let mut folder = Folder::default().hold_without_links(&so_far)?.ok_or(Unrestored::Outside)?;
        for (level, name) in missing.iter().enumerate() {
            so_far.push(name);
            let (model, is_counterpart) = copy.model_for(&so_far, missing.len() - level);
            self.make(&folder, name, &so_far, &model, is_counterpart)?;
            folder = folder.hold_without_links(name)?.ok_or(Unrestored::Outside)?;
        }
        let place = Place::in_folder(folder, parent).beside(name);
        Ok(Some(self.last.insert((listed_folder.into(), place)).1.clone()))
    }

    /// It gets its name only once it has its rights, as a later run would leave it as it is. Unless the model
    /// is its counterpart, nothing shows whom it was open to, and it is for its owner alone.
    fn make(
        &mut self,
        parent: &Folder,
        name: &Path,
        path: &Path,
        model: &Path,
        is_counterpart: bool,
    ) -> io::Result<()> {
        let draft = path.with_file_name(draft_name());
        let draft_name = Path::new(draft.file_name().unwrap_or_default());
        let _signals = hold_signals();
        parent.make_folder(draft_name, 0o700)?;
        let take_rights = || {
            let (own, model) = (
                parent.open(draft_name, Access::ReadAtOnce)?,
                Folder::default().open(model, Access::ReadAtOnce)?,
            );
            let private = own.metadata()?.permissions();
            let mode = rights::take_all_but_mode(&model, &own, Model::Copy)?;
            let mode = if is_counterpart { mode } else { private };
            own.set_permissions(mode.clone())?;
            let is_locked = written::expect_writable_folder(&draft).is_err();
            is_locked.then(|| own.set_permissions(rights::open_to_owner(&mode)).map(|()| mode)).transpose()
        };
        // It stays private if the model cannot be opened. Some file systems have no modes.
        let true_mode = take_rights().ok().flatten();
        parent.rename(draft_name, name).inspect_err(|_| _ = std::fs::remove_dir(&draft))?;
        self.unlocked.extend(true_mode.map(|mode| (path.into(), mode)));
        self.made.push(path.into());
        Ok(())
    }

    /// The folders that were made for a file stay only if it has been restored.
    pub fn settle(&mut self, is_restored: bool, syncs: &mut Syncs) {
        let made = std::mem::take(&mut self.made);
        if is_restored {
            return made.iter().for_each(|folder| syncs.add_name(folder));
        }
        for folder in made.iter().rev() {
            self.last = None;
            self.unlocked.pop_if(|(path, _)| path == folder);
            let _ = std::fs::remove_dir(folder);
        }
    }

    pub fn finish(self) -> io::Result<()> {
        self.unlocked.into_iter().rev().try_for_each(|(path, mode)| {
            let held = Folder::default().hold_without_links(&path)?.ok_or(ErrorKind::NotADirectory)?;
            let folder: File = held.open(Path::new("."), Access::ReadAtOnce)?;
            folder.set_permissions(mode)
        })
    }
}

fn deepest_existing(folder: &Path) -> &Path {
    folder.ancestors().find(|above| above.symlink_metadata().is_ok()).unwrap_or(Path::new(""))
}
