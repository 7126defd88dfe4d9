//! Comparing a list with the names, sizes and times on disk. No file is read.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use super::decide::{Need, need};
use super::gone::Departed;
use super::kept_list::{self, Kept, KeptList};
use super::record::{Health, Nanoseconds, Stamp};
use crate::check::{Compared, Listed, respell};
use crate::storage::{is_no_such_name, stat_all};
use crate::sys::{self, Kind, Stat};
use crate::walk::{Found, Walker};

/// How many names are looked up at once.
const LOOKUPS: usize = 8192;

pub struct Scope<'a> {
    pub folders: &'a [PathBuf],
    pub walker: &'a Walker,
    /// Tells the list and the other files that the run writes.
    pub is_own: &'a dyn Fn(&Path, &Stat) -> bool,
    /// Files that were last read before this are read again.
    pub scrub_before: Option<Nanoseconds>,
}

/// A file that must be read.
pub struct Task {
    pub subject: Subject,
    pub stamp: Stamp,
}

pub enum Subject {
    /// The entry at this place in the list.
    Listed(usize),
    Unlisted {
        name: Box<[u8]>,
        folder: u16,
    },
}

#[derive(Default)]
pub struct Survey {
    pub(super) to_read: Vec<Task>,
    pub(super) to_recheck: Vec<Task>,
    pub(super) to_scrub: Vec<Task>,
    departed: Departed,
    /// Entries as they were before their names were mended.
    pub(super) respelled: Vec<Listed>,
    pub(super) failures: Vec<(PathBuf, io::Error)>,
    /// For each folder, whether any of its entries has a file.
    pub(super) is_inhabited: Vec<bool>,
    pub unread: u64,
    pub passed_over: u64,
}

impl Survey {
    pub fn of(list: &mut KeptList, scope: &Scope<'_>) -> (Self, Departed) {
        let mut survey = Self { is_inhabited: vec![false; scope.folders.len()], ..Self::default() };
        for (folder, top) in (0..).zip(scope.folders) {
            survey.walk(list, scope, folder, top);
        }
        // Folders may overlap.
        let key = |task: &Task| match &task.subject {
            Subject::Unlisted { name, .. } => Some(list.locator.key_of_name(name).into_owned()),
            Subject::Listed(_) => None,
        };
        if scope.folders.len() > 1 {
            let mut seen = HashSet::new();
            survey.to_read.retain(|task| key(task).is_none_or(|key| seen.insert(key)));
        }
        survey.take_out_the_gone(list, scope);
        let departed = std::mem::take(&mut survey.departed);
        (survey, departed)
    }

    /// How many files and bytes are to be read.
    pub fn work(&self) -> (u64, u64) {
        let tasks = self.to_read.iter().chain(&self.to_recheck).chain(&self.to_scrub);
        tasks.fold((0, 0), |(files, bytes), task| (files + 1, task.stamp.len.saturating_add(bytes)))
    }

    fn walk(&mut self, list: &mut KeptList, scope: &Scope<'_>, folder: u16, top: &Path) {
        let (mut walk, mut next) = (scope.walker.walk(top), 0);
        loop {
            let mut paths = Vec::new();
            for found in &mut walk {
                match found {
                    Found::File(path) => paths.push(path),
                    Found::Failed(path, error) => self.failures.push((path, error)),
                    Found::Link(_) | Found::Special(_) => self.passed_over += 1,
                    Found::EmptyFolder(_) => {}
                }
                if paths.len() == LOOKUPS {
                    break;
                }
            }
            if paths.is_empty() {
                return;
            }
            for (stat, path) in stat_all(&paths, &scope.walker.threads).into_iter().zip(paths) {
                match stat {
                    Ok(stat) if stat.kind != Kind::File || (scope.is_own)(&path, &stat) => {}
                    Ok(stat) => {
                        let name = sys::path_to_bytes(&path);
                        let place = kept_list::find(&list.entries, &list.locator, &name, next);
                        next = place.map_or(next, |place| place + 1);
                        let stamp = Stamp::of(&stat);
                        match place {
                            Some(place) => self.meet(list, place, stamp, folder, scope),
                            None => self.to_read.push(Task {
                                subject: Subject::Unlisted { name: name.into(), folder },
                                stamp,
                            }),
                        }
                    }
                    Err(error) if is_no_such_name(&error) => {}
                    Err(error) => self.failures.push((path, error)),
                }
            }
        }
    }

    /// An entry has its file.
    fn meet(&mut self, list: &mut KeptList, place: usize, stamp: Stamp, folder: u16, scope: &Scope<'_>) {
        self.is_inhabited[usize::from(folder)] = true;
        let entry = &mut list.entries[place];
        if entry.folder.is_some() {
            return;
        }
        entry.folder = Some(folder);
        // A scrub that was cut short may have found it to differ.
        let saved = kept_list::find(&list.saved, &list.locator, entry.listed.name(), usize::MAX);
        if let Some((record, reading)) =
            entry.record.as_mut().zip(saved.and_then(|saved| list.saved[saved].record))
            && record.health == Health::Good
            && record.stamp.modified == reading.stamp.modified
        {
            record.health = Health::Failed;
        }
        if entry
            .record
            .is_some_and(|record| record.health == Health::Failed && record.stamp.modified != stamp.modified)
        {
            self.departed.displaced.push(entry.clone());
        }
        let task = Task { subject: Subject::Listed(place), stamp };
        match need(entry.record.as_ref(), stamp, scope.scrub_before) {
            Need::Nothing => self.unread += 1,
            Need::Read => self.to_read.push(task),
            Need::Recheck => self.to_recheck.push(task),
            Need::Scrub => self.to_scrub.push(task),
        }
    }

    fn take_out_the_gone(&mut self, list: &mut KeptList, scope: &Scope<'_>) {
        let tops: Vec<PathBuf> = scope.folders.iter().map(|top| list.locator.absolute(top)).collect();
        let mut is_gone = vec![false; list.entries.len()];
        self.find_misspelt(list, scope);
        let failed: HashSet<_> = self.failures.iter().map(|(path, _)| list.locator.absolute(path)).collect();
        for (entry, is_gone) in
            list.entries.iter_mut().zip(&mut is_gone).filter(|(entry, _)| entry.folder.is_none())
        {
            let Some(path) = sys::path_from_bytes(entry.listed.name().into()) else { continue };
            let absolute = list.locator.absolute(&path);
            let under =
                (0..).zip(&tops).find_map(|(folder, top)| Some((folder, absolute.strip_prefix(top).ok()?)));
            let Some((folder, inside)) = under else { continue };
            let top = &scope.folders[usize::from(folder)];
            if absolute.ancestors().any(|path| failed.contains(path)) {
                self.is_inhabited[usize::from(folder)] = true;
            } else if !scope.walker.filter(top).leaves_out(inside) {
                entry.folder = Some(folder);
                *is_gone = true;
            }
        }
        // Those that stay close up, and the tasks must follow them.
        let mut gone_before = Vec::with_capacity(is_gone.len());
        let mut is_gone = is_gone.into_iter();
        let mut count = 0u32;
        let takes = |_: &mut Kept| {
            gone_before.push(count);
            let is_gone = is_gone.next() == Some(true);
            count += u32::from(is_gone);
            is_gone
        };
        self.departed.gone = list.entries.extract_if(.., takes).collect();
        list.entries.shrink_to_fit();
        for task in self.to_read.iter_mut().chain(&mut self.to_recheck).chain(&mut self.to_scrub) {
            if let Subject::Listed(place) = &mut task.subject {
                *place -= gone_before[*place] as usize;
            }
        }
    }

    /// Pairs entries that have no file with unlisted files that have their names in another spelling.
    fn find_misspelt(&mut self, list: &mut KeptList, scope: &Scope<'_>) {
        let mut misspelt = HashMap::new();
        for (place, entry) in list.entries.iter().enumerate().filter(|(_, entry)| entry.folder.is_none()) {
            if let Some(found) = respell(entry.listed.name()) {
                misspelt.entry(list.locator.key(&found)).or_insert(place);
            }
        }
        if misspelt.is_empty() {
            return;
        }
        for task in std::mem::take(&mut self.to_read) {
            if let Subject::Unlisted { name, folder } = &task.subject
                && let Some(place) = misspelt.remove(&*list.locator.key_of_name(name))
            {
                let listed = &mut list.entries[place].listed;
                self.respelled
                    .push(std::mem::replace(listed, Listed::new(name, listed.digest(), listed.algorithm)));
                self.meet(list, place, task.stamp, *folder, scope);
            } else {
                self.to_read.push(task);
            }
        }
    }
}
