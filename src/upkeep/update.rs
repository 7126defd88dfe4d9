//! An update from start to end: the order of its steps, and when it writes.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::change::{Change, UpdateObserver};
use super::consent::Consent;
use super::files::Files;
use super::judge::Judge;
use super::kept_list::KeptList;
use super::lines::Kept;
use super::reading::Reader;
use super::record::{Health, Nanoseconds, TICK, now};
use super::refusal::{Refusal, Stop};
use super::revision::Revision;
use super::scope::Scope;
use super::survey::{Survey, Task};
use super::unmounted;
use crate::catalog::{Claim, Top};
use crate::check::{Class, Omission, Tally};
use crate::engine::FileHasher;
use crate::storage::Opener;
use crate::sys;

/// File times come from a clock that lags a little.
const CLOCK_LAG: Nanoseconds = 20_000_000;

pub struct Update<'a> {
    pub tops: &'a [Top],
    /// Whether they were named. If not, this run's filters and folder are not remembered.
    pub are_tops_given: bool,
    /// What the index had before this run.
    pub remembered: &'a Scope,
    pub consent: &'a Consent<'a>,
    pub scrub: Option<Duration>,
    /// No file is begun after this.
    pub deadline: Option<Instant>,
    pub hasher: &'a FileHasher,
    pub opener: &'a Opener,
}

pub struct Summary {
    pub tally: Tally,
    /// What a run without folders will go through from now on, if that lacks some of what it was.
    pub new_scope: Option<Scope>,
    /// The accepted names that cover no entry.
    pub idle_names: Vec<PathBuf>,
    /// How many entries the blanket flags would have taken, if that was too many.
    pub held_back: Option<usize>,
    /// How long the file has waited that has gone unread longest.
    pub longest_wait: Duration,
    /// That is over twice the age of the scrub, or the time was up before any file was read.
    pub is_falling_behind: bool,
}

impl Update<'_> {
    pub fn run(
        &self,
        mut list: KeptList,
        mut survey: Survey,
        files: &mut Files,
        observer: &mut dyn UpdateObserver,
    ) -> Result<Summary, Stop> {
        let has_files = self.refuse_at_once(&list)?;
        let scope = self.scope_after(&list, files)?;
        list.is_index_stale |= !scope.is_same_as(self.remembered);
        // If this run is ended, the next must know where to go on, and which times were lost.
        if self.remembered.tops.is_empty() {
            files.save_scope(&scope);
        }
        list.lost_times.items().for_each(|item| files.save(item));
        let to_scrub: HashSet<_> = survey
            .to_scrub
            .iter()
            .filter(|_| !list.begun.is_empty())
            .map(|task| task.subject.name(&list).to_vec())
            .collect();
        list.begun.retain(|name, _| to_scrub.contains(&**name));
        for task in survey
            .to_scrub
            .iter()
            .filter(|task| !list.begun.is_empty() && list.begun.contains_key(task.subject.name(&list)))
        {
            if let Some(waited) =
                Some(waited_since(last_read(task, &list))).filter(|&waited| self.is_overdue(waited))
            {
                observer.overdue(task.subject.name(&list), waited);
            }
        }

        list.is_stale = !survey.respelled.is_empty();
        let (replaced, failures) =
            (std::mem::take(&mut survey.respelled), std::mem::take(&mut survey.failures));
        let mut revision =
            Revision { list, files, observer, tally: Tally::default(), moved: Vec::new(), replaced };
        for (path, error) in &failures {
            revision.tell(&sys::path_to_bytes(path), None, Change::Unreadable(error))?;
        }
        let mut judge = Judge::new(revision, survey, self.consent);
        let mut reader = Reader { tops: self.tops, hasher: self.hasher, bytes: 0 };
        let from_device = self.opener.bypassing_cache().until(self.deadline);
        self.read_changes(&mut reader, &from_device, &mut judge)?;
        // While a new or changed file is unread, what depends on the others is left to the next run.
        let (is_whole, start) = (judge.unread.is_empty(), judge.survey.schedule.now);
        if is_whole {
            // What an earlier run has read waits for no scrub, as that may be cut short night after night.
            judge.settle_pending(|reading| reading.record().read_at >= start)?;
        }
        if let Some(refusal) = self.refusal(&judge, has_files) {
            judge.revision.files.discard_work();
            return Err(refusal.into());
        }
        let covered = judge.revision.list.all().chain(judge.pending.iter().map(|reading| &reading.file));
        let idle_names = self.consent.idle(covered.filter(|entry| entry.folder.is_some()).map(Kept::name));
        judge.settle_losses()?;
        if judge.revision.list.is_empty() && judge.survey.to_scrub.is_empty() {
            return Err(Refusal::NothingToList.into());
        }
        commit(&mut judge, &scope)?;

        // Those that were tried longest ago go first, so that a scrub that is cut short starves no file.
        let (mut due, list) = (std::mem::take(&mut judge.survey.to_scrub), &judge.revision.list);
        due.sort_by_cached_key(|task| {
            list.begun.get(task.subject.name(list)).copied().unwrap_or(last_read(task, list))
        });
        reader.read(due, &from_device, &mut judge)?;
        let unread = std::mem::take(&mut judge.unread);
        // A file that is only due for a scrub has no bearing on the others.
        let (changed, due): (Vec<_>, Vec<_>) = unread
            .into_iter()
            .partition(|task| !is_whole || task.subject.entry(&judge.revision.list).is_none());
        judge.unread = changed;
        if is_whole {
            judge.settle_pending(|_| false)?;
        }
        judge.settle_losses()?;
        judge.unread.extend(due);
        if judge.revision.list.is_empty() {
            return Err(Refusal::NothingToList.into());
        }
        let has_read_none = reader.bytes == 0
            && !judge.unread.is_empty()
            && judge.revision.tally.recorded + judge.revision.tally.ok == 0;
        let longest_wait = leave_to_next_run(&mut judge)?;
        commit(&mut judge, &scope)?;

        let mut tally = judge.revision.tally;
        tally.add_many(Class::Omitted(Omission::Unchanged), judge.survey.unchanged);
        tally.add_many(Class::Uncheckable, idle_names.len() as u64);
        // The list is up to date, even if no file had to be read for that.
        tally.add(Class::Recorded);
        let held_back = judge.is_disaster().then_some(judge.blanket_count);
        Ok(Summary {
            tally,
            new_scope: (!scope.keeps_all_of(self.remembered)).then_some(scope),
            idle_names,
            held_back,
            longest_wait,
            is_falling_behind: has_read_none || self.is_overdue(longest_wait),
        })
    }

    /// A scrub of all files sets no pace to keep.
    fn is_overdue(&self, waited: Duration) -> bool {
        self.scrub.is_some_and(|age| !age.is_zero() && waited / 2 > age)
    }

    fn scope_after(&self, list: &KeptList, files: &Files) -> io::Result<Scope> {
        let has_entries = |top: &Top| {
            let folder = HashSet::from([list.locator.absolute(&top.path)]);
            top.path.exists()
                || list
                    .locator
                    .above_none(folder, list.all().filter(|entry| entry.folder.is_none()).map(Kept::name))
                    .is_empty()
        };
        self.remembered.after_run(
            if self.are_tops_given { self.tops } else { &[] },
            &files.home,
            &list.locator,
            has_entries,
        )
    }

    /// Reads the files that are new, have changed, or have failed before.
    fn read_changes(
        &self,
        reader: &mut Reader<'_>,
        from_device: &Opener,
        judge: &mut Judge<'_>,
    ) -> io::Result<()> {
        let opener =
            &if self.scrub.is_some() { from_device.clone() } else { self.opener.until(self.deadline) };
        let (mut settled, start) = (std::mem::take(&mut judge.survey.to_read), now());
        let young: Vec<_> = settled
            .extract_if(.., |task| (start - TICK..=start).contains(&{ task.seen.stamp.modified }))
            .collect();
        reader.read(settled, opener, judge)?;
        reader.read(std::mem::take(&mut judge.survey.to_recheck), from_device, judge)?;
        if let Some(newest) =
            young.iter().map(|task| task.seen.stamp.modified).max().filter(|_| !opener.is_out_of_time())
        {
            let wait = (newest + TICK - now()).min(TICK) + CLOCK_LAG;
            std::thread::sleep(Duration::from_nanos(wait.max(0) as u64));
        }
        reader.read(young, opener, judge)?;
        // The young ones may have cast doubt on more.
        reader.read(std::mem::take(&mut judge.survey.to_recheck), from_device, judge)
    }

    /// Returns whether any entry has a file, or the list is new.
    fn refuse_at_once(&self, list: &KeptList) -> Result<bool, Refusal> {
        let has_losses = list.gone.iter().next().is_some();
        if list.is_in_doubt && list.entries.iter().any(|entry| entry.folder.is_some()) && !has_losses {
            return Err(Refusal::NothingVerified);
        }
        let has_files = list.is_empty()
            || list.entries.iter().any(|entry| entry.folder.is_some() || entry.claim.path().exists());
        // An entry that is gone may yet be found to have moved.
        if has_files || has_losses {
            return Ok(has_files);
        }
        let renamed =
            unmounted::renamed_folder(self.tops, list.entries.iter().map(|entry| entry.claim.path()));
        Err(renamed.map_or(Refusal::NoEntryHasAFile, |(old, new)| Refusal::Renamed(old, new)))
    }

    /// A sign that the update is being run in the wrong place or way, and would cost good digests.
    fn refusal(&self, judge: &Judge<'_>, has_files: bool) -> Option<Refusal> {
        let (list, may_have_moved) = (&judge.revision.list, judge.may_have_moved());
        let gone = |is_undecided| {
            let may_have_moved = &may_have_moved;
            list.gone.iter().filter(move |entry| may_have_moved(entry) == is_undecided)
        };
        let stayed = list.entries[..judge.stayed].iter().filter(|entry| entry.folder.is_some());
        let found = stayed.chain(gone(true)).map(|entry| &entry.claim).chain(&judge.revision.moved);
        // An empty file may be a marker on the mount point, and any empty file passes for one that has moved.
        let of_nothing = list.functions.first().hash(b"");
        let counted = |listed: &&Claim| !of_nothing.matches(listed.digest());
        let missing = gone(false).map(|entry| &entry.claim).filter(counted).map(Claim::name);
        if let Some(folder) = unmounted::first_emptied(
            self.tops,
            &list.locator,
            missing,
            found.filter(counted).map(Claim::name),
        ) {
            Some(Refusal::Unmounted(folder.clone()))
        } else if !has_files && !judge.has_followed {
            Some(Refusal::NoEntryHasAFile)
        } else if let Some(name) = &judge.of_other_algorithm {
            Some(Refusal::MixedAt(name.clone()))
        } else if list.is_in_doubt || !list.is_function_known && judge.has_compared && !judge.has_verified {
            Some(Refusal::NothingVerified)
        } else {
            None
        }
    }
}

/// For a new file, when it came.
fn last_read(task: &Task, list: &KeptList) -> Nanoseconds {
    task.subject.entry(list).and_then(|entry| entry.record).map_or(task.seen.changed, |own| own.read_at)
}

fn waited_since(time: Nanoseconds) -> Duration {
    Duration::from_nanos(now().saturating_sub(time).max(0) as u64)
}

/// Reports what has no verdict yet, and returns how long the longest unread file has waited.
fn leave_to_next_run(judge: &mut Judge<'_>) -> io::Result<Duration> {
    judge.tell_pending()?;
    let Judge { revision, unread, pending, survey, .. } = judge;
    let mut oldest = survey.oldest_reading.unwrap_or(i64::MAX);
    for task in &*unread {
        let name = task.subject.name(&revision.list).to_vec();
        // A file that has failed stays so, even if there was no time to read it again.
        match task.subject.entry(&revision.list).filter(|entry| entry.has(Health::Failed)).cloned() {
            Some(entry) => revision.tell(&name, None, Change::Failed(entry.digest()))?,
            None => {
                oldest = oldest.min(last_read(task, &revision.list));
                revision.tell(&name, None, Change::Postponed)?;
            }
        }
    }
    let (mut lost_times, list) = (std::mem::take(&mut revision.list.lost_times), &revision.list);
    let undecided = unread
        .iter()
        .filter_map(|task| task.subject.entry(list))
        .chain(pending.iter().filter_map(|one| one.entry(list)));
    let has_closed =
        lost_times.keep_for(undecided.chain(list.entries.iter().filter(|entry| entry.folder.is_none())));
    revision.list.lost_times = lost_times;
    revision.list.is_index_stale |= has_closed;
    Ok(waited_since(oldest))
}

/// Each file is on the disk before the next is touched. So after a crash at any point, every digest is
/// in the list or its history, and the index tells no lie.
fn commit(judge: &mut Judge<'_>, scope: &Scope) -> io::Result<()> {
    let Revision { list, files, replaced, moved, .. } = &mut judge.revision;
    files.expect_work_saved()?;
    if list.is_empty() {
        return Ok(());
    }
    let history = [std::mem::take(replaced), std::mem::take(moved), list.take_orphans()];
    if history.iter().any(|lines| !lines.is_empty()) {
        files.add_history(list.line_end(), |out| list.write_lines(history.iter().flatten(), out))?;
    }
    drop(history);
    if std::mem::take(&mut list.is_stale) {
        files.replace_list(|out| list.write(out))?;
        list.is_index_stale = true;
    }
    if std::mem::take(&mut list.is_index_stale) {
        list.damage.forget_listed(list.entries.iter().chain(list.gone.iter()).map(Kept::digest));
        let undecided = judge.pending.iter().map(|reading| reading.item(list));
        files.replace_index(|header, out| list.write_index(header, scope, undecided, out))?;
    }
    Ok(())
}
