//! What a list is kept for: where its names start, and each folder with its filters. The index remembers it.

use std::io;
use std::path::{Component, Path, PathBuf};

use super::index::{self, Item};
use super::refusal::Stop;
use super::side_files::{SideFile, naming};
use crate::catalog::{Locator, Top};
use crate::storage::output::Place;
use crate::sys::{self, FileId};
use crate::threads::Threads;
use crate::walk::{Exclusions, Walker};

#[derive(Debug, Clone, Default)]
pub struct Scope {
    /// From the list's own folder, so that a copy of the whole works too.
    pub base: PathBuf,
    pub tops: Vec<Top>,
}

impl Scope {
    /// It has no folders if the index has none, as those before version 3 do not.
    pub(super) fn remembered(index: &SideFile, threads: &Threads) -> Result<Self, Stop> {
        let Some(mut reader) = index.open_index()? else { return Ok(Self::default()) };
        let (mut scope, path_of) =
            (Self::default(), |name: &[u8]| sys::path_from_bytes(name.into()).unwrap_or_default());
        let mut take = |item: Item<'_>| {
            match (item, scope.tops.last_mut()) {
                (Item::Base(base), _) => scope = Self { base: path_of(base), tops: Vec::new() },
                (Item::Folder { path, follows_links, obeys_gitignore }, _) => {
                    let walker = Walker {
                        follow: follows_links,
                        obeys_gitignore,
                        threads: threads.clone(),
                        ..Walker::default()
                    };
                    scope.tops.push(Top { path: path_of(path), walker });
                }
                (Item::Exclusion(glob), Some(top)) => {
                    top.walker.exclusions = top
                        .walker
                        .exclusions
                        .and(&Exclusions::new(&[String::from_utf8_lossy(glob).into()]).unwrap_or_default());
                }
                (_, last) => return last.is_some(),
            }
            false
        };
        naming(&index.place, || reader.read_until(&mut take))?;
        Ok(scope)
    }

    /// Write it as one block, so that no damage can leave just a part of it.
    pub(super) fn write(&self, mut add: impl FnMut(Item<'_>)) {
        add(Item::Base(&sys::path_to_bytes(&self.base)));
        for Top { path, walker } in &self.tops {
            let path = &sys::path_to_bytes(path);
            add(Item::Folder { path, follows_links: walker.follow, obeys_gitignore: walker.obeys_gitignore });
            walker.exclusions.globs().for_each(|glob| add(Item::Exclusion(glob.as_bytes())));
        }
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|scope| {
            let mut writer = index::Writer::default();
            scope.write(|item| writer.add(item));
            writer.take_block()
        });
        own == other
    }

    /// Whether it has each folder of an older one, in the same place.
    pub(super) fn keeps_all_of(&self, old: &Self) -> bool {
        old.tops.iter().all(|top| self.base == old.base && self.tops.iter().any(|own| own.path == top.path))
    }

    /// The scope after a run on `tops` from the current folder. `home` is the real folder of the list.
    /// The other folders stay, as long as `has_entries` says so, but none is kept twice.
    pub(super) fn after_run(
        &self,
        tops: &[Top],
        home: &Path,
        locator: &Locator,
        has_entries: impl Fn(&Top) -> bool,
    ) -> io::Result<Self> {
        let is_same = |left: &Top, right: &Top| locator.absolute(&left.path) == locator.absolute(&right.path);
        let is_given = |top: &Top| tops.iter().any(|given| is_same(given, top));
        let stays = |old: &&Top| {
            !is_given(old) && !tops.iter().any(|given| walks_into(given, old)) && has_entries(old)
        };
        let others = Vec::from_iter(self.tops.iter().filter(stays));
        let is_needed = |given: &&Top| {
            self.tops.iter().any(|old| is_same(old, given))
                || !others.iter().any(|old| walks_into(old, given))
        };
        let mut all = Vec::from_iter(tops.iter().filter(is_needed).chain(others.iter().copied()).cloned());
        // The order of the folders is that of the list's lines.
        all.sort_by_key(|top| self.tops.iter().position(|old| is_same(old, top)).unwrap_or(usize::MAX));
        // Absolute names say nothing of where the others start.
        let says_base = self.tops.is_empty() || tops.iter().any(|top| top.path.is_relative());
        let base =
            if says_base { way_between(home, &Path::new(".").canonicalize()?) } else { self.base.clone() };
        Ok(Self { base, tops: all })
    }
}

/// The real folder in which the names of a kept list start, if they are relative, and one of its folders is there.
pub fn start_of_names(list: &Path) -> Option<PathBuf> {
    let list = Place::of(list).ok()??;
    let [index, _] = SideFile::of(&list);
    let Scope { base, tops } = Scope::remembered(&index, &Threads::new(1)).ok()?;
    let start = Path::new(".").join(list.beside(base).shown()).canonicalize().ok()?;
    tops.iter().any(|top| top.path.is_relative() && start.join(&top.path).is_dir()).then_some(start)
}

/// Whether a walk of one folder goes through all of the other.
fn walks_into(outer: &Top, inner: &Top) -> bool {
    let real = |top: &Top| top.path.canonicalize().ok();
    let inside = real(outer)
        .zip(real(inner))
        .and_then(|(outer, inner)| Some(inner.strip_prefix(outer).ok()?.join("any")));
    inside.is_some_and(|inside| !outer.walker.filter(&outer.path).leaves_out(&inside))
}

/// A relative path, unless the two have not even a root in common.
fn way_between(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(left, right)| left == right).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir).filter(|_| shared != 0);
    up.chain(to.components().skip(shared)).collect()
}

/// A kept list of this name in the current folder, or in or just above one of the folders.
pub fn rival(list: &Path, tops: &[Top]) -> Option<PathBuf> {
    let name = list.file_name()?;
    [list.into(), name.into()]
        .into_iter()
        .chain(near(name.as_ref(), tops))
        .find(|path| index_of(path).is_some())?
        .canonicalize()
        .ok()
}

/// The list that one in `home` is a copy of: it is in or just above one of the folders, and its names start here too.
pub fn original(list: &Path, home: &Path, tops: &[Top]) -> Option<PathBuf> {
    let here = FileId::at(Path::new("."));
    let is_twin = |other: &PathBuf| {
        let scope = index_of(other).and_then(|index| Scope::remembered(&index, &Threads::default()).ok());
        let has_our_base = |scope: Scope| {
            let is_absolute = !scope.tops.is_empty() && scope.tops.iter().all(|top| top.path.is_absolute());
            let is_ours = |top: &Top| tops.iter().any(|own| own.path == top.path);
            scope.tops.iter().any(is_ours)
                && (is_absolute
                    || other.parent().and_then(|home| FileId::at(&home.join(&scope.base))) == here)
        };
        other.parent() != Some(home) && scope.is_some_and(has_our_base)
    };
    near(list.file_name()?.as_ref(), tops).filter_map(|path| path.canonicalize().ok()).find(is_twin)
}

fn near(name: &Path, tops: &[Top]) -> impl Iterator<Item = PathBuf> {
    tops.iter().flat_map(move |top| [top.path.join(name), top.path.join("..").join(name)])
}

fn index_of(list: &Path) -> Option<SideFile> {
    let [index, _] = SideFile::of(&Place::of(list).ok().flatten().filter(|_| list.is_file())?);
    index.id().map(|_| index)
}
