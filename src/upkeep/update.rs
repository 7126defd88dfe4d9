//! Reading the files that a survey calls for, and applying the decision on each to the list.

use std::collections::HashSet;
use std::io::{self, Write};
use std::time::Duration;

use super::decide::{self, Decision, Entry, Evidence, TICK, health_after_reading};
use super::gone::{Departed, Gone};
use super::index::{Basis, Item};
use super::kept_list::{self, Kept, KeptList};
use super::record::{Health, Nanoseconds, Record, Stamp, now};
use super::survey::{Subject, Survey, Task};
use crate::check::{Compared, Listed};
use crate::engine::{Consumer, FileHasher, Hashed, Queue, Reply, Request};
use crate::function::FunctionSet;
use crate::storage::{Opener, ReadError};
use crate::sys;

/// What has become of a file.
pub enum Change<'a> {
    Same,
    New,
    Changed,
    MovedFrom(&'a [u8]),
    /// It should have this digest.
    Failed(&'a [u8]),
    Unreadable(&'a dyn std::fmt::Display),
    Missing,
    Removed,
}

/// Is shown each change, and each reading as soon as it is made.
pub trait Witness {
    /// `digest` is the one that the file has, if it was read.
    fn change(&mut self, name: &[u8], digest: Option<&[u8]>, change: Change<'_>) -> io::Result<()>;

    fn save(&mut self, reading: Item<'_>);

    /// See [`Consumer::waiting`].
    fn waiting(&mut self, bytes: u64);
}

/// A sign that the update is being run in the wrong place or way, and would cost good digests.
#[derive(Debug)]
pub enum Refusal {
    /// Every entry under the folder at this place among those given is gone.
    FolderIsEmpty(usize),
    NoEntryHasAFile,
    NothingVerified,
}

pub struct Update<'a, W> {
    pub list: KeptList,
    pub witness: &'a mut W,
    functions: FunctionSet,
    hasher: FileHasher,
    gone: Gone<'a>,
    /// The lines that have been replaced or dropped since the list was written.
    replaced: Vec<Listed>,
    dropped: Vec<&'a Kept>,
    /// Files that are set aside until all that have only moved have been found.
    lookalikes: Vec<(Subject, Vec<u8>, Record)>,
    survey: Survey,
    /// None of the list's entries has a file here.
    is_misplaced: bool,
    compared: u64,
    verified: u64,
    bytes: u64,
    pub is_list_stale: bool,
}

/// When a file was queued, which is no later than when it was read.
type Tag = (Subject, Nanoseconds);

impl<'a, W: Witness> Update<'a, W> {
    pub fn new(
        list: KeptList,
        mut survey: Survey,
        departed: &'a Departed,
        functions: FunctionSet,
        hasher: FileHasher,
        witness: &'a mut W,
    ) -> Self {
        let exists =
            |entry: &Kept| sys::path_from_bytes(entry.listed.name().into()).is_some_and(|path| path.exists());
        // An entry that is gone may yet be found to have moved.
        let may_have_files = !departed.gone.is_empty()
            || survey.is_inhabited.contains(&true)
            || list.entries.iter().any(exists);
        Self {
            is_misplaced: !list.is_empty() && !may_have_files,
            gone: Gone::new(departed, list.locator.clone()),
            is_list_stale: !survey.respelled.is_empty(),
            replaced: std::mem::take(&mut survey.respelled),
            survey,
            list,
            witness,
            functions,
            hasher,
            dropped: Vec::new(),
            lookalikes: Vec::new(),
            compared: 0,
            verified: 0,
            bytes: 0,
        }
    }

    /// Does all but the scrub. With `prune`, the entries whose files are gone are dropped.
    pub fn apply(&mut self, opener: &Opener, prune: bool) -> io::Result<Result<(), Refusal>> {
        if self.is_misplaced {
            return Ok(Err(Refusal::NoEntryHasAFile));
        }
        for (path, error) in &self.survey.failures {
            self.witness.change(&sys::path_to_bytes(path), None, Change::Unreadable(error))?;
        }
        let start = now();
        let mut settled = std::mem::take(&mut self.survey.to_read);
        let young: Vec<_> = settled
            .extract_if(.., |task| (start - TICK..=start).contains(&{ task.stamp.modified }))
            .collect();
        self.read(settled, opener)?;
        let doubted = std::mem::take(&mut self.survey.to_recheck);
        self.read(doubted, &opener.bypassing_cache())?;
        if let Some(newest) = young.iter().map(|task| task.stamp.modified).max() {
            std::thread::sleep(Duration::from_nanos((newest + TICK - now()).clamp(0, TICK) as u64));
            self.read(young, opener)?;
        }
        self.list.saved = Vec::new();
        self.follow_lookalikes()?;

        let missing: Vec<&Kept> = std::iter::from_fn(|| self.gone.unclaimed.take_next()).flatten().collect();
        if let Some(refusal) = self.refusal(&missing) {
            return Ok(Err(refusal));
        }
        for entry in missing {
            self.witness.change(entry.name(), None, if prune { Change::Removed } else { Change::Missing })?;
            if prune { self.drop_entry(entry) } else { self.list.entries.push(entry.clone()) }
        }
        Ok(Ok(()))
    }

    /// Those that were read longest ago go first, so that a scrub that is cut short starves no file.
    pub fn scrub(&mut self, opener: &Opener) -> io::Result<()> {
        let mut tasks = std::mem::take(&mut self.survey.to_scrub);
        tasks.sort_by_key(|task| self.entry(&task.subject).and_then(|entry| Some(entry.record?.read_at)));
        self.read(tasks, &opener.bypassing_cache())?;
        self.follow_lookalikes()
    }

    fn refusal(&self, missing: &[&Kept]) -> Option<Refusal> {
        let folders: HashSet<usize> =
            missing.iter().filter_map(|entry| entry.folder).map(usize::from).collect();
        if let Some(folder) = folders.into_iter().filter(|&folder| !self.survey.is_inhabited[folder]).min() {
            Some(Refusal::FolderIsEmpty(folder))
        } else if !self.list.is_function_known && self.compared > 0 && self.verified == 0 {
            Some(Refusal::NothingVerified)
        } else {
            None
        }
    }

    pub fn is_index_stale(&self) -> bool {
        self.list.is_index_stale || self.is_list_stale
    }

    pub fn has_history(&self) -> bool {
        !(self.replaced.is_empty() && self.dropped.is_empty())
    }

    pub fn write_history(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut line, dropped) = (Vec::new(), self.dropped.iter().map(|entry| &entry.listed));
        self.replaced.iter().chain(dropped).try_for_each(|entry| self.list.write_line(entry, &mut line, out))
    }

    /// The list, its history and its index are now as they should be.
    pub fn mark_written(&mut self) {
        self.replaced.clear();
        self.dropped.clear();
        self.is_list_stale = false;
        self.list.is_index_stale = false;
    }

    fn read(&mut self, mut tasks: Vec<Task>, opener: &Opener) -> io::Result<()> {
        let mut queue = Queue::new(self.hasher.clone(), opener.clone());
        queue.count_bytes(self.bytes);
        tasks.reverse();
        while let Some(Task { subject, stamp }) = tasks.pop() {
            // The list grows as they are done, and can use their memory.
            if tasks.len().is_multiple_of(1 << 16) {
                tasks.shrink_to_fit();
            }
            let name = self.name_of(&subject);
            let saved = kept_list::find(&self.list.saved, &self.list.locator, name, usize::MAX)
                .map(|place| &self.list.saved[place]);
            // Saved work stands in for a read, unless the point of the read is to see the device.
            if let Some(Kept { listed, record: Some(record), .. }) = saved.filter(|_| !opener.bypasses_cache)
                && (record.stamp, record.health) == (stamp, Health::Good)
            {
                self.judge(subject, listed.digest().into(), *record)?;
            } else if let Some(path) = sys::path_from_bytes(name.into()) {
                queue.push(Request::regular_file(path, &self.functions), (subject, now()), self)?;
            }
        }
        queue.drain(self)
    }

    fn entry(&self, subject: &Subject) -> Option<&Kept> {
        if let Subject::Listed(place) = subject { self.list.entries.get(*place) } else { None }
    }

    fn name_of<'s>(&'s self, subject: &'s Subject) -> &'s [u8] {
        match subject {
            Subject::Listed(place) => self.list.entries[*place].listed.name(),
            Subject::Unlisted { name, .. } => name,
        }
    }

    fn judge(&mut self, subject: Subject, digest: Vec<u8>, record: Record) -> io::Result<()> {
        let name = self.name_of(&subject).to_vec();
        let entry = match self.entry(&subject) {
            None => Entry::None,
            Some(entry) if constant_time_eq::constant_time_eq(entry.listed.digest(), &digest) => {
                Entry::SameDigest
            }
            Some(entry) => Entry::OtherDigest(entry.record),
        };
        let likeness = self.gone.likeness(&name, self.list.algorithm, &digest, record.stamp);
        let evidence = Evidence {
            entry,
            modified: record.stamp.modified,
            read_at: record.read_at,
            list_modified: self.list.modified,
            likeness,
        };
        let decision = decide::decide(evidence);
        self.compared += u64::from(!matches!(entry, Entry::None));
        self.verified += u64::from(matches!(decision, Decision::Same | Decision::Moved));
        self.list.is_index_stale = true;
        let change = match decision {
            Decision::MovedAndFailed => {
                self.lookalikes.push((subject, digest, record));
                return Ok(());
            }
            Decision::Failed => {
                let good =
                    self.entry(&subject).map(|entry| entry.listed.digest().to_vec()).unwrap_or_default();
                return self.fail(subject, &digest, &good, record);
            }
            // Another copy may have taken the entry already.
            Decision::Moved => {
                match self.gone.unclaimed.take_with_digest(self.list.algorithm, &digest).as_deref() {
                    Some(&[old, ..]) => {
                        self.follow(old);
                        Change::MovedFrom(old.listed.name())
                    }
                    _ => Change::New,
                }
            }
            Decision::Same => Change::Same,
            Decision::New => Change::New,
            Decision::Changed => Change::Changed,
        };
        self.set(subject, &digest, record);
        self.witness.change(&name, Some(&digest), change)
    }

    fn follow_lookalikes(&mut self) -> io::Result<()> {
        for (subject, digest, record) in std::mem::take(&mut self.lookalikes) {
            let name = self.name_of(&subject).to_vec();
            let (old, is_taken) =
                self.gone.take_lookalike(&name, record.stamp).expect("it was found to have one");
            if is_taken {
                self.follow(old);
            }
            self.fail(subject, &digest, old.listed.digest(), record)?;
        }
        Ok(())
    }

    fn fail(&mut self, subject: Subject, digest: &[u8], good: &[u8], record: Record) -> io::Result<()> {
        let name = self.name_of(&subject).to_vec();
        self.set(subject, good, Record { health: Health::Failed, ..record });
        self.witness.change(&name, Some(digest), Change::Failed(good))
    }

    /// An entry's file has been found under another name.
    fn follow(&mut self, old: &'a Kept) {
        if let Some(folder) = old.folder {
            self.survey.is_inhabited[usize::from(folder)] = true;
        }
        self.drop_entry(old);
    }

    fn drop_entry(&mut self, old: &'a Kept) {
        self.dropped.push(old);
        self.is_list_stale = true;
    }

    /// The only place where a digest enters the list.
    fn set(&mut self, subject: Subject, digest: &[u8], record: Record) {
        let listed = Listed::new(self.name_of(&subject), digest, self.list.algorithm);
        match subject {
            Subject::Listed(place) => {
                let entry = &mut self.list.entries[place];
                entry.record = Some(record);
                if entry.listed.digest() != digest {
                    self.replaced.push(std::mem::replace(&mut entry.listed, listed));
                    self.is_list_stale = true;
                }
            }
            Subject::Unlisted { folder, .. } => {
                self.list.entries.push(Kept { listed, record: Some(record), folder: Some(folder) });
                self.is_list_stale = true;
            }
        }
    }
}

fn record_of(hashed: &Hashed, queued_at: Nanoseconds) -> Record {
    let stamp = Stamp::of(&hashed.stat);
    Record { stamp, read_at: queued_at, health: health_after_reading(stamp, queued_at, now()) }
}

impl<W: Witness> Consumer<Tag, ()> for Update<'_, W> {
    fn hashed_in_any_order(&mut self, (subject, queued_at): &Tag, hashed: &Hashed) {
        let (name, basis) = match subject {
            Subject::Listed(place) => {
                let listed = &self.list.entries[*place].listed;
                (listed.name(), Basis::Had(listed.digest()))
            }
            Subject::Unlisted { name, .. } => (&name[..], Basis::Absent),
        };
        self.witness.save(Item {
            name,
            digest: &hashed.sums[0].to_vec(),
            record: record_of(hashed, *queued_at),
            basis,
        });
    }

    fn reply(&mut self, (subject, queued_at): Tag, Reply { result, .. }: Reply) -> io::Result<()> {
        let error: ReadError = match result {
            Ok(hashed) => return self.judge(subject, hashed.sums[0].to_vec(), record_of(&hashed, queued_at)),
            Err(error) => error,
        };
        // Its size and time would otherwise hide it from the next run.
        if let Subject::Listed(place) = subject
            && let Some(record) =
                self.list.entries[place].record.as_mut().filter(|record| record.health == Health::Good)
            && matches!(error, ReadError::Read(_))
        {
            record.health = Health::Failed;
            self.list.is_index_stale = true;
        }
        let name = self.name_of(&subject).to_vec();
        self.witness.change(&name, None, Change::Unreadable(&error))
    }

    fn note(&mut self, (): ()) -> io::Result<()> {
        Ok(())
    }

    fn waiting(&mut self, bytes: u64) {
        self.bytes = bytes;
        self.witness.waiting(bytes);
    }
}
