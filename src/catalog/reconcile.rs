//! Holding the names of a list against the files in some folders. No file is read.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use super::claim::Claim;
use super::locator::Locator;
use super::spelling::plainest;
use crate::storage::{is_no_such_name, stat_all};
use crate::sys::{self, Kind, Stat};
use crate::threads::Threads;
use crate::threads::ahead::Lead;
use crate::walk::{Filter, Found, Skipped, Walker};

/// How many names are looked up at once.
const LOOKUPS: usize = 8192;

/// A folder, and how it is walked.
#[derive(Debug, Clone)]
pub struct Top {
    pub path: PathBuf,
    pub walker: Walker,
}

impl Top {
    pub fn is_excluded(&self) -> bool {
        self.walker.exclusions.exclude_named(&self.path)
    }
}

pub struct Disk<'a> {
    pub tops: &'a [Top],
    pub threads: &'a Threads,
    /// Whether a name that has no file is tried in other spellings.
    pub mends_names: bool,
    /// Tells the list and the other files that the run writes.
    pub is_own: &'a dyn Fn(&Path, &Stat) -> bool,
}

/// What the walks of a [`Disk`] find, each with the place of its folder.
pub type Walks<'a> = &'a mut dyn Iterator<Item = (u16, Found)>;

impl Disk<'_> {
    /// The walks go on while `work` gets ready for them.
    pub fn walking<R>(&self, work: impl FnOnce(Walks<'_>) -> R) -> R {
        let tops = (0..=u16::MAX).zip(self.tops).filter(|(_, top)| !top.is_excluded());
        let walks =
            tops.flat_map(|(folder, top)| top.walker.walk(&top.path).map(move |found| (folder, found)));
        self.threads.run_ahead(Lead::Long, walks, |(_, found)| found.path_len(), work)
    }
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

pub struct Unlisted<S> {
    pub name: Box<[u8]>,
    pub folder: u16,
    /// What the caller keeps of its stat.
    pub seen: S,
}

pub struct Reconciled<S> {
    /// For each entry.
    pub presences: Vec<Presence>,
    /// The entries that were found under another spelling, with that spelling.
    pub respelled: Vec<(usize, Vec<u8>)>,
    pub unlisted: Vec<Unlisted<S>>,
    pub failures: Vec<(PathBuf, io::Error)>,
    /// The links that an entry names, or leads through.
    pub listed_links: Vec<PathBuf>,
    /// The other links, and the special files.
    pub skipped: Skipped,
}

/// `entries` are in the order of their keys, and `presences` has what is known of them already. `meet` is shown
/// each other one that has a file, once, with its folder.
pub fn reconcile<T: AsRef<Claim>, S>(
    entries: &[T],
    presences: Vec<Presence>,
    locator: &Locator,
    disk: &Disk<'_>,
    walks: Walks<'_>,
    see: fn(&Stat) -> S,
    meet: &mut dyn FnMut(usize, u16, &Stat),
) -> Reconciled<S> {
    let (respelled, unlisted, failures, listed_links) = Default::default();
    let skipped = Skipped::among(disk.tops.iter().map(|top| &top.path));
    let result = Reconciled { presences, respelled, unlisted, failures, listed_links, skipped };
    let folders = entries.iter().map(T::as_ref).filter(|claim| claim.is_of_folder());
    let listed_folders = folders.map(|claim| locator.absolute_name(claim.name())).collect();
    let mut reconciler = Reconciler { entries, listed_folders, locator, disk, see, meet, result };
    reconciler.take_walked(walks);
    reconciler.look_up_the_rest();
    reconciler.drop_repeats();
    reconciler.result
}

struct Reconciler<'a, T, S> {
    entries: &'a [T],
    /// An entry answers for each as a whole, so nothing in it is unlisted.
    listed_folders: HashSet<PathBuf>,
    locator: &'a Locator,
    disk: &'a Disk<'a>,
    see: fn(&Stat) -> S,
    meet: &'a mut dyn FnMut(usize, u16, &Stat),
    result: Reconciled<S>,
}

impl<T: AsRef<Claim>, S> Reconciler<'_, T, S> {
    fn take_walked(&mut self, walks: Walks<'_>) {
        let (mut batch, mut paths, mut next) = (Vec::new(), Vec::new(), 0);
        for (folder, found) in walks {
            match found {
                Found::File(path) => {
                    let place = find(self.entries, self.locator, &sys::path_to_bytes(&path), next);
                    next = place.map_or(next, |place| place + 1);
                    let place = place.filter(|&place| !self.entries[place].as_ref().is_of_folder());
                    let is_known = |place: usize| self.result.presences[place] != Presence::Outside;
                    if !place.map_or_else(|| self.is_in_listed_folder(&path), is_known) {
                        batch.push((place, folder));
                        paths.push(path);
                    }
                }
                Found::Link(path) if self.is_listed_through(&path) => self.result.listed_links.push(path),
                Found::Link(path) | Found::Special(path) if self.is_in_listed_folder(&path) => {}
                Found::Link(path) => {
                    self.result.skipped.add_link(path, &self.disk.tops[usize::from(folder)].path)
                }
                Found::Special(_) => self.result.skipped.harmless += 1,
                Found::Failed(path, error) => self.result.failures.push((path, error)),
                Found::EmptyFolder(_) => {}
            }
            if paths.len() == LOOKUPS {
                self.look_at(std::mem::take(&mut batch), std::mem::take(&mut paths));
            }
        }
        self.look_at(batch, paths);
    }

    /// Each walked file comes with the place of its entry, if it has one, and that of its folder.
    fn look_at(&mut self, batch: Vec<(Option<usize>, u16)>, paths: Vec<PathBuf>) {
        let stats = stat_all(&paths, self.disk.threads);
        for ((stat, path), (place, folder)) in stats.into_iter().zip(paths).zip(batch) {
            match (stat, place) {
                (Ok(stat), _) if stat.kind != Kind::File || (self.disk.is_own)(&path, &stat) => {}
                (Ok(stat), Some(place)) => self.meet(place, folder, &stat),
                (Ok(stat), None) => {
                    let name = sys::path_to_bytes(&path).into();
                    self.result.unlisted.push(Unlisted { name, folder, seen: (self.see)(&stat) });
                }
                (Err(error), _) if is_no_such_name(&error) => {}
                (Err(error), _) => self.result.failures.push((path, error)),
            }
        }
    }

    fn is_in_listed_folder(&self, path: &Path) -> bool {
        !self.listed_folders.is_empty()
            && self.locator.absolute(path).ancestors().any(|folder| self.listed_folders.contains(folder))
    }

    fn is_listed_through(&self, link: &Path) -> bool {
        let key = self.locator.key(link);
        let inside = [&key[..], b"/"].concat();
        let first_inside = self.entries.partition_point(|entry| *key_of(entry, self.locator) < *inside);
        find(self.entries, self.locator, &key, 0).is_some()
            || self
                .entries
                .get(first_inside)
                .is_some_and(|entry| key_of(entry, self.locator).starts_with(&inside))
    }

    fn meet(&mut self, place: usize, folder: u16, stat: &Stat) {
        // Folders may overlap.
        if !matches!(self.result.presences[place], Presence::Present(_)) {
            self.result.presences[place] = Presence::Present(folder);
            (self.meet)(place, folder, stat);
        }
    }

    /// The walk does not meet a link, a folder or a misspelt name, and yet a check would find them.
    fn look_up_the_rest(&mut self) {
        let mut scope = Scope::new(self.disk, self.locator);
        let unwalked: HashSet<_> =
            self.result.failures.iter().map(|(path, _)| self.locator.absolute(path)).collect();
        let (mut places, mut paths, mut spoken_for) = (Vec::new(), Vec::new(), HashMap::new());
        for (place, entry) in self.entries.iter().map(T::as_ref).enumerate() {
            if self.result.presences[place] != Presence::Outside {
                continue;
            }
            // One file never answers for two names.
            let (written, own_key) = (entry.path(), key_of(entry, self.locator));
            let found = self.disk.mends_names.then(|| entry.respelling()).flatten().filter(|found| {
                find(self.entries, self.locator, &sys::path_to_bytes(found), place).is_none()
                    && *spoken_for.entry(self.locator.key(found)).or_insert(own_key.clone()) == own_key
            });
            self.result
                .respelled
                .extend(found.as_ref().map(|found| (place, sys::path_to_bytes(found).into())));
            let absolute = self.locator.absolute(found.as_ref().unwrap_or(&written));
            let as_if_mended = |scope: &mut Scope<'_>| {
                let plainest = Some(plainest(entry.name(), entry.is_escaped()))
                    .filter(|plainest| plainest != entry.name())?;
                scope.folder_of(&self.locator.absolute_name(&plainest)).filter(|_| found.is_none())
            };
            let Some(folder) = scope.folder_of(&absolute).or_else(|| as_if_mended(&mut scope)) else {
                continue;
            };
            if !unwalked.is_empty() && absolute.ancestors().any(|path| unwalked.contains(path)) {
                self.result.presences[place] = Presence::Hidden(folder);
                continue;
            }
            places.push((place, folder));
            paths.push(found.unwrap_or(written));
            if paths.len() == LOOKUPS {
                self.look_up(std::mem::take(&mut places), std::mem::take(&mut paths));
            }
        }
        self.look_up(places, paths);
    }

    fn look_up(&mut self, places: Vec<(usize, u16)>, paths: Vec<PathBuf>) {
        let stats = stat_all(&paths, self.disk.threads);
        for ((stat, path), (place, folder)) in stats.into_iter().zip(paths).zip(places) {
            let kind = if self.entries[place].as_ref().is_of_folder() { Kind::Folder } else { Kind::File };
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

    /// A file is not unlisted if an entry has it in another spelling, nor is it so twice.
    fn drop_repeats(&mut self) {
        let (locator, Reconciled { respelled, unlisted, .. }) = (self.locator, &mut self.result);
        let mut known: HashSet<_> = respelled.iter().map(|(_, name)| locator.absolute_name(name)).collect();
        let tops: Vec<_> = self.disk.tops.iter().map(|top| locator.absolute(&top.path)).collect();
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
        let tops = (0..=u16::MAX).zip(disk.tops).filter(|(_, top)| !top.is_excluded());
        Self {
            disk,
            folders: tops.map(|(folder, top)| (locator.absolute(&top.path), folder)).collect(),
            filter: None,
        }
    }

    fn folder_of(&mut self, absolute: &Path) -> Option<u16> {
        absolute.ancestors().find_map(|top| {
            let (&folder, inside) = (self.folders.get(top)?, absolute.strip_prefix(top).ok()?);
            self.filter.take_if(|(last, _)| *last != folder);
            let top = &self.disk.tops[usize::from(folder)];
            let new = || (folder, top.walker.filter(&top.path));
            (!self.filter.get_or_insert_with(new).1.leaves_out(inside)).then_some(folder)
        })
    }
}

/// The place of a name among entries in the order of their keys. Names mostly come in that order
/// and in the same spelling, so `guess` is tried first.
pub fn find<T: AsRef<Claim>>(entries: &[T], locator: &Locator, name: &[u8], guess: usize) -> Option<usize> {
    if entries.get(guess).is_some_and(|entry| entry.as_ref().name() == name) {
        return Some(guess);
    }
    let key = locator.key_of_name(name);
    entries.binary_search_by(|entry| key_of(entry, locator).cmp(&key)).ok()
}

/// Returns whether any two may have one key.
pub fn sort_by_key<T: AsRef<Claim>>(entries: &mut [T], locator: &Locator) -> bool {
    // Most lists are in order and have no repeats, which takes only one key for each entry to see.
    let is_ready =
        entries.iter().map(|entry| key_of(entry, locator)).is_sorted_by(|left, right| left < right);
    if !is_ready {
        entries.sort_by(|left, right| key_of(left, locator).cmp(&key_of(right, locator)));
    }
    !is_ready
}

fn key_of<'e>(entry: &'e impl AsRef<Claim>, locator: &Locator) -> Cow<'e, [u8]> {
    locator.key_of_name(entry.as_ref().name())
}
