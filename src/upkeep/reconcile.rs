//! Holding the names of a list against the files in some folders. No file is read.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use super::record::Seen;
use crate::check::{Compared, Locator, plainest, respell};
use crate::storage::{is_no_such_name, stat_all};
use crate::sys::{self, Kind, Stat};
use crate::walk::{Filter, Found, Walker};

/// How many names are looked up at once.
const LOOKUPS: usize = 8192;

pub struct Disk<'a> {
    pub folders: &'a [PathBuf],
    pub walker: &'a Walker,
    /// Tells the list and the other files that the run writes.
    pub is_own: &'a dyn Fn(&Path, &Stat) -> bool,
}

/// What has become of an entry's file. Each number is the place of a folder among those given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    /// It is in none of the folders, or is left out.
    Outside,
    Present(u16),
    /// It cannot be looked for.
    Hidden(u16),
    Gone(u16),
}

pub struct Unlisted {
    pub name: Box<[u8]>,
    pub folder: u16,
    pub seen: Seen,
}

#[derive(Default)]
pub struct Reconciled {
    /// For each entry.
    pub presences: Vec<Presence>,
    /// The entries that were found under another spelling, with that spelling.
    pub respelled: Vec<(usize, Vec<u8>)>,
    pub unlisted: Vec<Unlisted>,
    pub failures: Vec<(PathBuf, io::Error)>,
    /// How many links and special files no entry names.
    pub passed_over: u64,
}

/// `entries` are in the order of their keys. `meet` is shown each that has a file, once.
pub fn reconcile<T: Compared>(
    entries: &[T],
    locator: &Locator,
    disk: &Disk<'_>,
    meet: &mut dyn FnMut(usize, &Stat),
) -> Reconciled {
    let result = Reconciled { presences: vec![Presence::Outside; entries.len()], ..Reconciled::default() };
    let mut reconciler = Reconciler { entries, locator, disk, meet, result };
    reconciler.walk();
    reconciler.look_up_the_rest();
    reconciler.drop_what_is_answered_for();
    reconciler.result
}

struct Reconciler<'a, T> {
    entries: &'a [T],
    locator: &'a Locator,
    disk: &'a Disk<'a>,
    meet: &'a mut dyn FnMut(usize, &Stat),
    result: Reconciled,
}

impl<T: Compared> Reconciler<'_, T> {
    fn walk(&mut self) {
        let Disk { folders, walker, is_own } = *self.disk;
        let tops = (0..=u16::MAX).zip(folders).filter(|(_, top)| !walker.exclusions.exclude(top));
        let mut walk = tops.flat_map(|(folder, top)| walker.walk(top).map(move |found| (folder, found)));
        let mut next = 0;
        loop {
            let (mut folders, mut paths) = (Vec::new(), Vec::new());
            for (folder, found) in &mut walk {
                match found {
                    Found::File(path) => {
                        folders.push(folder);
                        paths.push(path);
                    }
                    Found::Failed(path, error) => self.result.failures.push((path, error)),
                    Found::Link(path) | Found::Special(path) => {
                        let name = sys::path_to_bytes(&path);
                        self.result.passed_over +=
                            u64::from(find(self.entries, self.locator, &name, next).is_none());
                    }
                    Found::EmptyFolder(_) => {}
                }
                if paths.len() == LOOKUPS {
                    break;
                }
            }
            if paths.is_empty() {
                return;
            }
            for ((stat, path), folder) in
                stat_all(&paths, &walker.threads).into_iter().zip(paths).zip(folders)
            {
                match stat {
                    Ok(stat) if stat.kind != Kind::File || is_own(&path, &stat) => {}
                    Ok(stat) => {
                        let name = sys::path_to_bytes(&path);
                        let place = find(self.entries, self.locator, &name, next);
                        next = place.map_or(next, |place| place + 1);
                        match place.filter(|&place| !self.is_folder(place)) {
                            Some(place) => self.meet(place, folder, &stat),
                            None => self.result.unlisted.push(Unlisted {
                                name: name.into(),
                                folder,
                                seen: Seen::of(&stat),
                            }),
                        }
                    }
                    Err(error) if is_no_such_name(&error) => {}
                    Err(error) => self.result.failures.push((path, error)),
                }
            }
        }
    }

    fn is_folder(&self, place: usize) -> bool {
        self.entries[place].name().ends_with(b"/")
    }

    fn meet(&mut self, place: usize, folder: u16, stat: &Stat) {
        // Folders may overlap.
        if !matches!(self.result.presences[place], Presence::Present(_)) {
            self.result.presences[place] = Presence::Present(folder);
            (self.meet)(place, stat);
        }
    }

    /// The walk does not meet a link, a folder or a misspelt name, and yet a check would find them.
    fn look_up_the_rest(&mut self) {
        let mut scope = Scope::new(self.disk, self.locator);
        let unwalked: HashSet<_> =
            self.result.failures.iter().map(|(path, _)| self.locator.absolute(path)).collect();
        let (mut places, mut paths, mut spoken_for) = (Vec::new(), Vec::new(), HashSet::new());
        for (place, entry) in self.entries.iter().enumerate() {
            if self.result.presences[place] != Presence::Outside {
                continue;
            }
            let Some(written) = sys::path_from_bytes(entry.name().into()) else { continue };
            let found = respell(entry.name()).filter(|found| {
                find(self.entries, self.locator, &sys::path_to_bytes(found), place).is_none()
                    && spoken_for.insert(self.locator.key(found))
            });
            let absolute = self.locator.absolute(found.as_ref().unwrap_or(&written));
            let as_if_mended = |scope: &mut Scope<'_>| {
                let plainest =
                    Some(plainest(entry.name(), false)).filter(|plainest| plainest != entry.name())?;
                scope.folder_of(&self.locator.absolute_name(&plainest)).filter(|_| found.is_none())
            };
            let Some(folder) = scope.folder_of(&absolute).or_else(|| as_if_mended(&mut scope)) else {
                continue;
            };
            if !unwalked.is_empty() && absolute.ancestors().any(|path| unwalked.contains(path)) {
                self.result.presences[place] = Presence::Hidden(folder);
                continue;
            }
            self.result
                .respelled
                .extend(found.as_ref().map(|found| (place, sys::path_to_bytes(found).into())));
            places.push((place, folder));
            paths.push(found.unwrap_or(written));
            if paths.len() == LOOKUPS {
                self.look_up(std::mem::take(&mut places), std::mem::take(&mut paths));
            }
        }
        self.look_up(places, paths);
    }

    fn look_up(&mut self, places: Vec<(usize, u16)>, paths: Vec<PathBuf>) {
        let stats = stat_all(&paths, &self.disk.walker.threads);
        for ((stat, path), (place, folder)) in stats.into_iter().zip(paths).zip(places) {
            let kind = if self.is_folder(place) { Kind::Folder } else { Kind::File };
            match stat {
                Ok(stat) if stat.kind == kind && !(self.disk.is_own)(&path, &stat) => {
                    self.meet(place, folder, &stat)
                }
                Err(error) if !is_no_such_name(&error) => {
                    self.result.presences[place] = Presence::Hidden(folder);
                    self.result.failures.push((path, error));
                }
                _ => self.result.presences[place] = Presence::Gone(folder),
            }
        }
    }

    /// A file is not new if an entry has it in another spelling or has its folder, nor is it new twice.
    fn drop_what_is_answered_for(&mut self) {
        let (locator, Reconciled { respelled, unlisted, .. }) = (self.locator, &mut self.result);
        let spellings = respelled.iter().map(|(_, name)| &name[..]);
        let folders = self.entries.iter().map(T::name).filter(|name| name.ends_with(b"/"));
        let mut known: HashSet<_> =
            spellings.chain(folders).map(|name| locator.absolute_name(name)).collect();
        let tops: Vec<_> = self.disk.folders.iter().map(|top| locator.absolute(top)).collect();
        let distinct: HashSet<&Path> = tops.iter().map(AsRef::as_ref).collect();
        let overlap = distinct.len() < tops.len()
            || tops.iter().any(|top| top.ancestors().skip(1).any(|above| distinct.contains(above)));
        if known.is_empty() && !overlap {
            return;
        }
        unlisted.retain(|file| {
            let absolute = locator.absolute_name(&file.name);
            !absolute.ancestors().any(|path| known.contains(path)) && (!overlap || known.insert(absolute))
        });
    }
}

/// Tells which folder's walk would find a name.
struct Scope<'a> {
    disk: &'a Disk<'a>,
    folders: HashMap<PathBuf, u16>,
    /// Names come in order, so the last is usually the next.
    filter: Option<(u16, Filter)>,
}

impl<'a> Scope<'a> {
    fn new(disk: &'a Disk<'a>, locator: &Locator) -> Self {
        let tops = (0..=u16::MAX).zip(disk.folders).filter(|(_, top)| !disk.walker.exclusions.exclude(top));
        Self {
            disk,
            folders: tops.map(|(folder, top)| (locator.absolute(top), folder)).collect(),
            filter: None,
        }
    }

    fn folder_of(&mut self, absolute: &Path) -> Option<u16> {
        absolute.ancestors().find_map(|top| {
            let (&folder, inside) = (self.folders.get(top)?, absolute.strip_prefix(top).ok()?);
            self.filter.take_if(|(last, _)| *last != folder);
            let new = || (folder, self.disk.walker.filter(&self.disk.folders[usize::from(folder)]));
            (!self.filter.get_or_insert_with(new).1.leaves_out(inside)).then_some(folder)
        })
    }
}

/// The place of a name among entries in the order of their keys. Names mostly come in that order
/// and in the same spelling, so `guess` is tried first.
pub fn find<T: Compared>(entries: &[T], locator: &Locator, name: &[u8], guess: usize) -> Option<usize> {
    if entries.get(guess).is_some_and(|entry| entry.name() == name) {
        return Some(guess);
    }
    let key = locator.key_of_name(name);
    entries.binary_search_by(|entry| locator.key_of_name(entry.name()).cmp(&key)).ok()
}
