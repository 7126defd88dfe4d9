//! What an update must read, going by the names, sizes and times on the disk.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::decide::{Need, Schedule};
use super::kept_list::KeptList;
use super::lines::Kept;
use super::origins::{Stamps, may_be_origin};
use super::record::{Seen, Stamp, now};
use crate::catalog::{Claim, Comparison, Disk, Presence, Reconciled, Unlisted, reconcile};
use crate::hashes::blake3::Hasher;
use crate::storage::output::kept;
use crate::sys::{self, Folder, Kind, Stat};
use crate::walk::Skipped;
use crate::walk::{Found, Walker};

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
    pub(super) to_scrub: Vec<Task>,
    /// The entries whose files are gone. They have been taken out of the list.
    pub(super) gone: Comparison<Kept>,
    /// Entries that are left alone, but whose files may be among those to be read.
    pub(super) vacated: Vec<Kept>,
    /// The stamps by which a file to be read could be taken for another entry's.
    pub(super) contested: Stamps,
    /// Entries as they were before their names were mended.
    pub(super) respelled: Vec<Claim>,
    pub(super) failures: Vec<(PathBuf, io::Error)>,
    /// The names of the damaged files that a restore has left. They are not listed.
    pub kept_by_restore: Vec<Vec<u8>>,
    pub unread: u64,
    pub skipped: Skipped,
    /// How many files and bytes are to be read.
    pub work: (u64, u64),
}

impl Survey {
    /// With `scrub`, the files that have not been read for so long are read too.
    pub fn of(list: &mut KeptList, disk: &Disk<'_>, scrub: Option<Duration>) -> Self {
        let ago = |age: Duration| now().saturating_sub(age.as_nanos().try_into().unwrap_or(i64::MAX));
        let schedule = Schedule { now: now(), scrub_before: scrub.map(ago) };
        let mut survey = Self { schedule, gone: Comparison::new(list.locator.clone()), ..Self::default() };
        let meet = &mut |place, stat: &Stat| survey.meet(&list.entries[place], place, stat, disk.walker);
        let unknown = vec![Presence::Outside; list.entries.len()];
        let Reconciled { presences, respelled, mut unlisted, failures, skipped, .. } =
            reconcile(&list.entries, unknown, &list.locator, disk, Seen::of, meet);
        for (place, name) in
            respelled.into_iter().filter(|(place, _)| matches!(presences[*place], Presence::Present(_)))
        {
            let claim = &mut list.entries[place].claim;
            survey.respelled.push(std::mem::replace(claim, claim.about(&name)));
        }
        // Such a file would be taken for its original, which has moved and rotted.
        survey.kept_by_restore =
            unlisted.extract_if(.., |file| kept::is_kept(&file.name)).map(|file| file.name.into()).collect();
        survey.add_unlisted(unlisted, list);
        survey.find_contested(list, &presences);
        survey.take_out_the_gone(list, &presences);
        Self { failures, skipped, ..survey }
    }

    fn meet(&mut self, entry: &Kept, place: usize, stat: &Stat, walker: &Walker) {
        let folder = (stat.kind == Kind::Folder).then(|| entry.claim.path());
        let seen = folder.map_or_else(|| Seen::of(stat), |folder| seen_as_one(&folder, walker));
        let tasks = match self.schedule.need(entry.record, seen) {
            Need::Nothing => return self.unread += 1,
            Need::Read => &mut self.to_read,
            Need::Recheck => &mut self.to_recheck,
            Need::Scrub => &mut self.to_scrub,
        };
        tasks.push(Task { subject: Subject::Listed(place), seen });
        self.add_work(stat.len);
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
            self.gone.add(entry);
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
