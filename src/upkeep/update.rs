//! An update from start to end: the order of its steps, and when it writes.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::accepted::Accepted;
use super::files::Files;
use super::kept_list::KeptList;
use super::lines::Kept;
use super::reading::Reader;
use super::record::{Nanoseconds, TICK, now};
use super::refusal::{Refusal, Stop};
use super::revision::{Change, Revision, Sink};
use super::survey::Survey;
use super::unmounted;
use crate::catalog::{Claim, Disk};
use crate::check::{Class, Omission, Tally};
use crate::engine::FileHasher;
use crate::storage::Opener;
use crate::sys;

/// File times come from a clock that lags a little.
const CLOCK_LAG: Nanoseconds = 20_000_000;

/// What the user allows to leave the list.
pub struct Consent<'a> {
    /// The digests of files that look edited.
    pub edits: bool,
    /// Those of these files, and of the files in these folders.
    pub names: &'a [PathBuf],
    /// Those of files that are gone.
    pub prune: bool,
}

pub struct Update<'a> {
    pub disk: &'a Disk<'a>,
    pub consent: Consent<'a>,
    pub hasher: &'a FileHasher,
    pub opener: &'a Opener,
}

impl<'a> Update<'a> {
    /// Also returns the accepted names that cover no entry.
    pub fn run(
        &self,
        list: KeptList,
        mut survey: Survey,
        files: &mut Files,
        sink: &mut dyn Sink,
    ) -> Result<(Tally, Vec<&'a PathBuf>), Stop> {
        let sink = &mut Tallied { sink, tally: Tally::default() };
        sink.tally.add_many(Class::Omitted(Omission::Unchanged), survey.unread);
        if list.is_in_doubt
            && list.entries.iter().any(|entry| entry.folder.is_some())
            && survey.gone.iter().next().is_none()
        {
            return Err(Refusal::NothingVerified.into());
        }
        let has_losses = survey.gone.iter().next().is_some();
        let is_new = list.is_empty() && !has_losses;
        let has_files =
            is_new || list.entries.iter().any(|entry| entry.folder.is_some() || entry.claim.path().exists());
        // An entry that is gone may yet be found to have moved.
        if !has_files && !has_losses {
            let renamed = unmounted::renamed_folder(
                self.disk.folders,
                list.entries.iter().map(|entry| entry.claim.path()),
            );
            return Err(renamed
                .map_or(Refusal::NoEntryHasAFile, |(old, new)| Refusal::Renamed(old, new))
                .into());
        }
        for (path, error) in &survey.failures {
            sink.change(&sys::path_to_bytes(path), None, Change::Unreadable(error))?;
        }
        let (functions, listed_before, mut bytes) = (list.functions.clone(), list.entries.len(), 0);
        let reader = Reader { functions: &functions, hasher: self.hasher, walker: self.disk.walker };
        let from_device = self.opener.bypassing_cache();
        let opener = if survey.schedule.scrub_before.is_some() { &from_device } else { self.opener };
        let (mut settled, doubted) =
            (std::mem::take(&mut survey.to_read), std::mem::take(&mut survey.to_recheck));
        let accepted = Accepted::new(self.consent.names, list.locator.clone());
        let mut revision = Revision::new(list, survey, self.consent.edits, &accepted, files, sink);

        let start = now();
        let young: Vec<_> = settled
            .extract_if(.., |task| (start - TICK..=start).contains(&{ task.seen.stamp.modified }))
            .collect();
        reader.read(settled, opener, &mut bytes, &mut revision)?;
        reader.read(doubted, &from_device, &mut bytes, &mut revision)?;
        if let Some(newest) = young.iter().map(|task| task.seen.stamp.modified).max() {
            let wait = (newest + TICK - now()).min(TICK) + CLOCK_LAG;
            std::thread::sleep(Duration::from_nanos(wait.max(0) as u64));
            reader.read(young, opener, &mut bytes, &mut revision)?;
        }
        revision.judge_strays()?;
        if let Some(refusal) = self.refusal(&revision, listed_before, has_files) {
            revision.files.discard_work();
            return Err(refusal.into());
        }
        let covered = revision.list.entries.iter().chain(revision.survey.gone.iter());
        let idle = accepted.idle(covered.filter(|entry| entry.folder.is_some()).map(Kept::name));
        revision.judge_missing(self.consent.prune)?;
        if revision.list.is_empty() {
            return Err(Refusal::NothingToList.into());
        }
        // A scrub may be cut short night after night, so the list does not wait for it.
        commit(&mut revision)?;

        // Those that were read longest ago go first, so that a scrub that is cut short starves no file.
        let mut due = std::mem::take(&mut revision.survey.to_scrub);
        due.sort_by_key(|task| Some(task.subject.entry(&revision.list)?.record?.read_at));
        reader.read(due, &from_device, &mut bytes, &mut revision)?;
        revision.judge_strays()?;
        commit(&mut revision)?;
        // The list is up to date, even if no file had to be read for that.
        sink.tally.add(Class::Recorded);
        sink.tally.add_many(Class::Uncheckable, idle.len() as u64);
        Ok((sink.tally, idle))
    }

    /// A sign that the update is being run in the wrong place or way, and would cost good digests.
    fn refusal(&self, revision: &Revision<'_>, listed_before: usize, has_files: bool) -> Option<Refusal> {
        let (list, of_nothing) = (&revision.list, revision.list.functions.first().hash(b""));
        let stayed = list.entries[..listed_before].iter().filter(|entry| entry.folder.is_some());
        let found = stayed.map(|entry| &entry.claim).chain(&revision.moved);
        let missing = revision.survey.gone.iter().map(|entry| &entry.claim);
        // An empty file may be a marker on the mount point, and any empty file passes for one that has moved.
        let counted = |listed: &&Claim| !of_nothing.matches(listed.digest());
        let (missing, found) =
            (missing.filter(counted).map(Claim::name), found.filter(counted).map(Claim::name));
        if let Some(folder) = unmounted::first_emptied(self.disk.folders, &list.locator, missing, found) {
            Some(Refusal::Unmounted(folder.clone()))
        } else if !has_files && !revision.has_followed {
            Some(Refusal::NoEntryHasAFile)
        } else if let Some(name) = &revision.of_other_algorithm {
            Some(Refusal::MixedAt(name.clone()))
        } else if list.is_in_doubt
            || !list.is_function_known && revision.has_compared && !revision.has_verified
        {
            Some(Refusal::NothingVerified)
        } else {
            None
        }
    }
}

/// Counts each change on its way to the sink.
struct Tallied<'a> {
    sink: &'a mut dyn Sink,
    tally: Tally,
}

impl Sink for Tallied<'_> {
    fn change(&mut self, name: &[u8], digest: Option<&[u8]>, change: Change<'_>) -> io::Result<()> {
        self.tally.add(change.class());
        self.sink.change(name, digest, change)
    }

    fn waiting(&mut self, bytes: u64) {
        self.sink.waiting(bytes);
    }
}

/// Each file is on the disk before the next is touched. So after a crash at any point, every digest is
/// in the list or its history, and the index tells no lie.
fn commit(revision: &mut Revision<'_>) -> io::Result<()> {
    let Revision { list, files, replaced, moved, .. } = revision;
    files.expect_work_saved()?;
    let history = [std::mem::take(replaced), std::mem::take(moved)];
    if history.iter().any(|lines| !lines.is_empty()) {
        files.add_history(list.line_end(), |out| list.write_lines(history.iter().flatten(), out))?;
    }
    drop(history);
    if std::mem::take(&mut list.is_stale) {
        files.replace_list(|out| list.write(out))?;
        list.is_index_stale = true;
    }
    if std::mem::take(&mut list.is_index_stale) {
        list.damage.forget_listed(list.entries.iter().map(Kept::digest));
        files.replace_index(|header, out| list.write_index(header, out))?;
    }
    Ok(())
}
