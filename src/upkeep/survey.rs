//! What an update must read, going by the names, sizes and times on the disk.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::decide::{Need, Schedule, has_kept_time};
use super::kept_list::KeptList;
use super::lines::Kept;
use super::origins::{Stamps, may_be_origin};
use super::record::{Nanoseconds, Seen, Stamp, nanoseconds_in, now};
use crate::catalog::{Claim, Disk, Presence, Reconciled, Unlisted, Walks, reconcile};
use crate::hashes::blake3::Hasher;
use crate::storage::is_no_such_name;
use crate::storage::output::{is_draft, kept};
use crate::sys::{self, Folder, Kind, Stat};
use crate::walk::{Found, Skipped, Walker};

/// A file that must be read.
pub struct Task {
    pub subject: Subject,
    pub seen: Seen,
}

pub enum Subject {
    /// The entry at this place in the list.
    Listed(usize),
    Unlisted {
        name: Box<[u8]>,
        folder: u16,
    },
}

impl Subject {
    pub fn name<'a>(&'a self, list: &'a KeptList) -> &'a [u8] {
        match self {
            Self::Listed(place) => list.entries[*place].name(),
            Self::Unlisted { name, .. } => name,
        }
    }

    pub fn entry<'a>(&self, list: &'a KeptList) -> Option<&'a Kept> {
        if let Self::Listed(place) = self { list.entries.get(*place) } else { None }
    }
}

#[derive(Default)]
pub struct Survey {
    pub(super) schedule: Schedule,
    pub(super) to_read: Vec<Task>,
    pub(super) to_recheck: Vec<Task>,
    /// These wait until the list is written: the files to scrub, and those in which an earlier run was ended.
    pub(super) to_scrub: Vec<Task>,
    /// Entries that are left alone, but whose files may be among those to be read.
    pub(super) vacated: Vec<Kept>,
    /// The stamps by which a file to be read could be taken for another entry's.
    pub(super) contested: Stamps,
    /// By its stamp, the place of each entry that need not be read, and that a new file may be a copy of.
    pub(super) originals: HashMap<Stamp, usize>,
    /// Entries as they were before their names were mended.
    pub(super) respelled: Vec<Claim>,
    pub(super) failures: Vec<(PathBuf, io::Error)>,
    /// The names of the damaged files that a restore has left. They are not listed.
    pub kept_by_restore: Vec<Vec<u8>>,
    pub(super) unchanged: u64,
    /// When the first of the unchanged files was last read.
    pub(super) oldest_reading: Option<Nanoseconds>,
    pub skipped: Skipped,
    /// How many files and bytes are to be read.
    pub work: (u64, u64),
}

impl Survey {
    /// With `scrub`, the files that have not been read for so long are read too. With `prune`, an excluded entry
    /// counts if its file is gone.
    pub fn of(
        list: &mut KeptList,
        disk: &Disk<'_>,
        walks: Walks<'_>,
        scrub: Option<Duration>,
        prune: bool,
    ) -> Self {
        let schedule =
            Schedule { now: now(), scrub_before: scrub.map(|age| now().saturating_sub(nanoseconds_in(age))) };
        let mut survey = Self { schedule, ..Self::default() };
        let meet = &mut |place, top: u16, stat: &Stat| {
            survey.meet(&list.entries[place], place, stat, &disk.tops[usize::from(top)].walker);
        };
        let unknown = vec![Presence::Outside; list.entries.len()];
        let Reconciled { mut presences, respelled, mut unlisted, failures, skipped, .. } =
            reconcile(&list.entries, unknown, &list.locator, disk, walks, Seen::of, meet);
        for (place, name) in
            respelled.into_iter().filter(|(place, _)| matches!(presences[*place], Presence::Present(_)))
        {
            let claim = &mut list.entries[place].claim;
            survey.respelled.push(std::mem::replace(claim, claim.about(&name)));
        }
        if prune {
            find_excluded_and_gone(list, disk, &mut presences);
        }
        // Such a file would be taken for its original, which has moved and rotted.
        survey.kept_by_restore = unlisted
            .extract_if(.., |file| kept::is_kept(&file.name) || is_draft(&file.name))
            .map(|file| file.name.into())
            .collect();
        survey.find_lost_times(list, &presences);
        survey.add_unlisted(unlisted, list);
        survey.find_contested(list, &presences);
        survey.take_out_the_gone(list, &presences);
        survey.find_originals(list);
        let was_begun = |task: &mut Task| list.begun.contains_key(task.subject.name(list));
        for tasks in
            [&mut survey.to_read, &mut survey.to_recheck].into_iter().filter(|_| !list.begun.is_empty())
        {
            survey.to_scrub.extend(tasks.extract_if(.., was_begun));
        }
        Self { failures, skipped, ..survey }
    }

    pub(super) fn tasks(&self) -> impl Iterator<Item = &Task> + Clone {
        self.to_read.iter().chain(&self.to_recheck).chain(&self.to_scrub)
    }

    fn meet(&mut self, entry: &Kept, place: usize, stat: &Stat, walker: &Walker) {
        let folder = (stat.kind == Kind::Folder).then(|| entry.claim.path());
        let seen = folder.map_or_else(|| Seen::of(stat), |folder| seen_as_one(&folder, walker));
        let tasks = match self.schedule.need(entry.record, seen) {
            Need::Nothing => {
                self.oldest_reading =
                    self.oldest_reading.into_iter().chain(entry.record.map(|own| own.read_at)).min();
                return self.unchanged += 1;
            }
            Need::Read => &mut self.to_read,
            Need::Recheck => &mut self.to_recheck,
            Need::Scrub => &mut self.to_scrub,
        };
        tasks.push(Task { subject: Subject::Listed(place), seen });
        self.add_work(stat.len);
    }

    fn find_lost_times(&self, list: &mut KeptList, presences: &[Presence]) {
        let mut is_retimed = vec![false; list.entries.len()];
        for Task { subject, seen } in self.tasks() {
            if let Subject::Listed(place) = *subject {
                is_retimed[place] = !has_kept_time(list.entries[place].record, seen.stamp, list.modified);
            }
        }
        let with = |wanted| {
            let fits = move |&(place, _): &(usize, _)| matches!(presences[place], Presence::Present(_));
            let is_retimed = &is_retimed;
            list.entries
                .iter()
                .enumerate()
                .filter(fits)
                .filter(move |&(place, _)| is_retimed[place] == wanted)
                .map(|(_, entry)| entry)
        };
        list.lost_times.find(with(true), with(false), self.schedule.now);
    }

    /// An entry counts only if no other has its stamp, as some archives give all their files one time.
    fn find_originals(&mut self, list: &KeptList) {
        let is_new = |task: &&Task| task.subject.entry(list).is_none() && task.seen.stamp.len != 0;
        if self.unchanged == 0 || !self.to_read.iter().any(|task| is_new(&task)) {
            return;
        }
        let new: Stamps = self.to_read.iter().filter(is_new).map(|task| task.seen.stamp).collect();
        let mut places = HashMap::new();
        for (place, entry) in list.entries.iter().enumerate().filter(|(_, entry)| entry.folder.is_some()) {
            if let Some(stamp) = entry.record.map(|own| own.stamp).filter(|&stamp| new.has_one_near(stamp)) {
                places.entry(stamp).and_modify(|only| *only = None).or_insert(Some(place));
            }
        }
        self.tasks()
            .filter_map(|task| task.subject.entry(list)?.record)
            .for_each(|own| _ = places.remove(&{ own.stamp }));
        self.originals = places.into_iter().filter_map(|(stamp, place)| Some((stamp, place?))).collect();
    }

    fn add_work(&mut self, len: u64) {
        self.work = (self.work.0 + 1, self.work.1.saturating_add(len));
    }

    fn add_unlisted(&mut self, unlisted: Vec<Unlisted<Seen>>, list: &KeptList) {
        unlisted.iter().for_each(|file| self.add_work(file.seen.stamp.len));
        let task =
            |Unlisted { name, folder, seen }| Task { subject: Subject::Unlisted { name, folder }, seen };
        let mut listed = std::mem::replace(&mut self.to_read, unlisted.into_iter().map(task).collect());
        if !listed.is_empty() {
            self.to_read.append(&mut listed);
            self.to_read
                .sort_unstable_by(|left, right| left.subject.name(list).cmp(right.subject.name(list)));
        }
    }

    fn find_contested(&mut self, list: &KeptList, presences: &[Presence]) {
        let tasks = || self.to_read.iter().chain(&self.to_recheck);
        let to_read: Stamps = tasks().map(|task| task.seen.stamp).collect();
        let stamp_of = |entry: &Kept| {
            let record = entry.record.filter(|&record| may_be_origin(record))?;
            to_read.has_one_near(record.stamp).then_some(record.stamp)
        };
        let replaced = tasks()
            .filter_map(|task| stamp_of(task.subject.entry(list)?).filter(|&own| own != task.seen.stamp));
        let absent = list.entries.iter().zip(presences).filter_map(|(entry, presence)| match presence {
            Presence::Gone(_) => stamp_of(entry),
            Presence::Outside => {
                let now = || Some(Stamp::of(&Stat::at(&entry.claim.path()).ok()?));
                stamp_of(entry)
                    .filter(|&own| now() != Some(own))
                    .inspect(|_| self.vacated.push(entry.clone()))
            }
            Presence::Present(_) | Presence::Hidden(_) => None,
        });
        self.contested = replaced.chain(absent).collect();
    }

    fn take_out_the_gone(&mut self, list: &mut KeptList, presences: &[Presence]) {
        let mut gone_places = Vec::new();
        for (place, (entry, presence)) in list.entries.iter_mut().zip(presences).enumerate() {
            if let Presence::Present(folder) | Presence::Hidden(folder) | Presence::Gone(folder) = *presence {
                entry.folder = Some(folder);
            }
            gone_places.extend(matches!(presence, Presence::Gone(_)).then_some(place));
        }
        let mut presences = presences.iter();
        for entry in list.entries.extract_if(.., |_| matches!(presences.next(), Some(Presence::Gone(_)))) {
            list.gone.add(entry);
        }
        list.entries.shrink_to_fit();
        // Those that stay have closed up, and the tasks must follow them.
        for task in self.to_read.iter_mut().chain(&mut self.to_recheck).chain(&mut self.to_scrub) {
            if let Subject::Listed(place) = &mut task.subject {
                *place -= gone_places.partition_point(|gone| gone < place);
            }
        }
    }
}

fn find_excluded_and_gone(list: &KeptList, disk: &Disk<'_>, presences: &mut [Presence]) {
    let tops = (0..=u16::MAX).zip(disk.tops).filter(|(_, top)| !top.is_excluded());
    let tops: HashMap<_, _> = tops.map(|(number, top)| (list.locator.absolute(&top.path), number)).collect();
    for (entry, presence) in list.entries.iter().zip(presences).filter(|(_, own)| **own == Presence::Outside)
    {
        if let Some(&top) =
            list.locator.absolute_name(entry.name()).ancestors().find_map(|above| tops.get(above))
            && entry.claim.path().symlink_metadata().is_err_and(|error| is_no_such_name(&error))
            && entry.claim.respelling().is_none()
        {
            *presence = Presence::Gone(top);
        }
    }
}

/// A listed folder has the latest times of all that is in it, and for a size, a digest of their names and stamps.
fn seen_as_one(folder: &Path, walker: &Walker) -> Seen {
    let (mut all, mut modified, mut changed) = (Hasher::new(), i64::MIN, i64::MIN);
    for found in walker.walk_for_manifest(folder) {
        let (path, stat) = match &found {
            Found::File(path) => (path, Stat::at(path)),
            Found::Link(path) | Found::Special(path) | Found::EmptyFolder(path) => {
                (path, Folder::default().stat_without_following(path))
            }
            Found::Failed(path, error) => (path, Err(error.kind().into())),
        };
        // What cannot be looked at must be read, which will say why.
        let seen = stat
            .map_or(Seen { stamp: Stamp { len: 0, modified }, changed: i64::MAX }, |stat| Seen::of(&stat));
        all.update(&sys::path_to_bytes(path)).update(b"\0");
        all.update(&seen.stamp.len.to_le_bytes()).update(&seen.stamp.modified.to_le_bytes());
        (modified, changed) = (modified.max(seen.stamp.modified), changed.max(seen.changed));
    }
    let mut len = [0; 8];
    all.finalize_xof().fill(&mut len);
    Seen { stamp: Stamp { len: u64::from_le_bytes(len), modified }, changed }
}
