//! What each reading does to the list.

use std::io;

use constant_time_eq::constant_time_eq;

use super::accepted::Accepted;
use super::decide::{Cause, Need, cause};
use super::files::Files;
use super::index::{Basis, FileItem, Item};
use super::kept_list::KeptList;
use super::lines::Kept;
use super::origins::{self, Origin, Stray, may_be_origin};
use super::record::{Health, Record, Seen, Stamp, TICK};
use super::survey::{Subject, Survey, Task};
use crate::catalog::{Candidates, Claim};
use crate::check::Class;
use crate::engine::SecondTry;
use crate::function::Sum;
use crate::storage::ReadError;

/// What a file was found to hold.
pub struct Reading {
    pub digest: Vec<u8>,
    pub record: Record,
    /// Its digests under the list's other candidates, if they were tried.
    pub others: Vec<Sum>,
}

/// What has become of a file.
pub enum Change<'a> {
    Same,
    New,
    MovedFrom(&'a [u8]),
    /// It looks edited, and the list still has this digest.
    Edited(&'a [u8]),
    /// The list now has its new digest.
    Accepted,
    /// It should have this digest.
    Failed(&'a [u8]),
    Unreadable(&'a dyn std::fmt::Display),
    Missing,
    Removed,
}

impl Change<'_> {
    pub fn class(&self) -> Class {
        match self {
            Self::Same => Class::Ok,
            Self::New | Self::MovedFrom(_) | Self::Accepted | Self::Removed => Class::Recorded,
            Self::Edited(_) | Self::Failed(_) => Class::Differs,
            Self::Unreadable(_) => Class::Unreadable,
            Self::Missing => Class::Gone,
        }
    }
}

pub trait Sink {
    /// `digest` is the one that the file has, if it was read.
    fn change(&mut self, name: &[u8], digest: Option<&[u8]>, change: Change<'_>) -> io::Result<()>;

    /// See [`crate::engine::Sink::waiting`].
    fn waiting(&mut self, bytes: u64);
}

pub struct Revision<'a> {
    pub list: KeptList,
    pub survey: Survey,
    pub files: &'a mut Files,
    pub sink: &'a mut dyn Sink,
    accepts_edits: bool,
    accepted: &'a Accepted<'a>,
    /// Files that may be damaged forms of other entries. They wait until all the rest have been read.
    strays: Vec<(Subject, Reading)>,
    /// The lines that have left the list since it was written: those whose own files have new names, and the rest.
    pub moved: Vec<Claim>,
    pub replaced: Vec<Claim>,
    /// The first file that has its digest by another algorithm than the rest.
    pub of_other_algorithm: Option<Vec<u8>>,
    pub has_compared: bool,
    pub has_verified: bool,
    pub has_followed: bool,
}

impl<'a> Revision<'a> {
    pub fn new(
        mut list: KeptList,
        mut survey: Survey,
        accepts_edits: bool,
        accepted: &'a Accepted<'a>,
        files: &'a mut Files,
        sink: &'a mut dyn Sink,
    ) -> Self {
        list.is_stale = !survey.respelled.is_empty();
        Self {
            replaced: std::mem::take(&mut survey.respelled),
            list,
            survey,
            files,
            sink,
            accepts_edits,
            accepted,
            strays: Vec::new(),
            moved: Vec::new(),
            of_other_algorithm: None,
            has_compared: false,
            has_verified: false,
            has_followed: false,
        }
    }

    /// Call it once every file that has only moved has taken its entry.
    pub fn judge_strays(&mut self) -> io::Result<()> {
        let strays = std::mem::take(&mut self.strays);
        let Self { list, survey, .. } = self;
        list.damage.forget_listed(list.entries.iter().chain(survey.gone.iter()).map(Kept::digest));
        let Self { list, survey, .. } = &*self;
        let described: Vec<_> = strays
            .iter()
            .map(|(subject, Reading { digest, record, .. })| Stray {
                name: subject.name(list),
                digest,
                stamp: record.stamp,
            })
            .collect();
        let origins =
            survey.gone.iter().chain(&survey.vacated).filter(|_| !strays.is_empty()).filter_map(|entry| {
                Some(Origin {
                    claim: &entry.claim,
                    record: entry.record.filter(|&record| may_be_origin(record))?,
                })
            });
        let traced = origins::trace(&described, origins.collect());
        let good_digests: Vec<Option<Vec<u8>>> = traced
            .into_iter()
            .zip(&strays)
            .map(|(origin, (subject, reading))| {
                origin.map(Claim::digest).or_else(|| self.known_good_digest(subject, reading)).map(Vec::from)
            })
            .collect();
        for ((subject, reading), good) in strays.into_iter().zip(good_digests) {
            self.settle(subject, reading, good)?;
        }
        self.list.saved = Vec::new();
        Ok(())
    }

    /// With `prune`, the entries whose files are gone are dropped.
    pub fn judge_missing(&mut self, prune: bool) -> io::Result<()> {
        for entry in self.survey.gone.take_all() {
            self.sink.change(entry.name(), None, if prune { Change::Removed } else { Change::Missing })?;
            self.list.is_stale |= prune;
            if prune { self.replaced.push(entry.claim) } else { self.list.entries.push(entry) }
        }
        Ok(())
    }

    /// What a file should hold, if the index knows it for a damaged one.
    fn known_good_digest(&self, subject: &Subject, reading: &Reading) -> Option<&[u8]> {
        // The list may have lost its line, or never got it.
        let earlier = || {
            let saved =
                self.list.saved(subject.name(&self.list)).filter(|_| subject.entry(&self.list).is_none())?;
            let Record { stamp, health, .. } = saved.record?;
            let is_binding =
                health == Health::Failed || health == Health::Good && stamp == reading.record.stamp;
            (is_binding && saved.digest() != reading.digest).then(|| saved.digest())
        };
        self.list.damage.good_digest(&reading.digest).or_else(earlier)
    }

    fn judge_reading(&mut self, subject: Subject, reading: Reading) -> io::Result<()> {
        let Reading { digest, record, .. } = &reading;
        if let Some(entry) = subject.entry(&self.list) {
            self.has_compared = true;
            if constant_time_eq(entry.digest(), digest) {
                self.has_verified = true;
                let record = confirming(entry, *record);
                return self.enter(subject, Reading { record, ..reading }, Change::Same);
            }
            if reading.others.iter().any(|sum| sum.matches(entry.digest())) {
                self.of_other_algorithm.get_or_insert_with(|| entry.name().into());
                return Ok(());
            }
            self.vacate(&entry.clone(), record.stamp);
        } else if let Some(old) = self.follow(digest, record.stamp) {
            self.has_verified = true;
            let record = confirming(&old, *record);
            self.enter(subject, Reading { record, ..reading }, Change::MovedFrom(old.name()))?;
            self.drop_moved(old, record.stamp);
            return Ok(());
        }
        if self.survey.contested.has_one_near(record.stamp)
            || self.known_good_digest(&subject, &reading).is_some()
        {
            self.strays.push((subject, reading));
            return Ok(());
        }
        self.settle(subject, reading, None)
    }

    /// Takes out an entry that is gone and has this digest, for a file with this stamp.
    fn follow(&mut self, digest: &[u8], stamp: Stamp) -> Option<Kept> {
        let old = self.survey.gone.take_with_digest(digest, Candidates::only(self.list.algorithm))?;
        // This may be a copy, and the file itself somewhere else.
        self.vacate(&old, stamp);
        Some(old)
    }

    /// A file with another time may only be a copy, and so is no sign that the entry's disk is there.
    fn drop_moved(&mut self, old: Kept, stamp: Stamp) {
        let is_itself =
            old.record.is_none_or(|own| { own.stamp.modified }.abs_diff(stamp.modified) <= TICK as u64);
        self.has_followed = true;
        if is_itself { &mut self.moved } else { &mut self.replaced }.push(old.claim);
    }

    /// A file with this stamp has taken the entry's place.
    fn vacate(&mut self, entry: &Kept, stamp: Stamp) {
        if entry.record.is_some_and(|own| own.stamp != stamp && self.survey.contested.has_one_near(own.stamp))
        {
            self.survey.vacated.push(entry.clone());
        }
    }

    /// Decides on a file that differs or is new. `origin` is the digest that it is a damaged form of.
    fn settle(&mut self, subject: Subject, reading: Reading, origin: Option<Vec<u8>>) -> io::Result<()> {
        let is_accepted = self.accepted.covers(subject.name(&self.list));
        let Subject::Listed(place) = subject else {
            let Some(good) = origin else { return self.enter(subject, reading, Change::New) };
            // An empty file is too weak a sign that the entry's own is not simply missing.
            let stamp = reading.record.stamp;
            let old = if stamp.len == 0 { None } else { self.follow(&good, stamp) };
            old.into_iter().for_each(|old| self.drop_moved(old, stamp));
            return if is_accepted {
                self.enter(subject, reading, Change::Accepted)
            } else {
                self.fail(subject, reading, &good)
            };
        };
        let entry = &self.list.entries[place];
        // One digest cannot tell which of a folder's files were edited, and which have rotted.
        let is_folder = entry.claim.is_of_folder();
        let cause =
            if is_folder { Cause::Damage } else { cause(entry.record, reading.record, self.list.modified) };
        let may_replace = cause == Cause::Writing || cause == Cause::Edit && self.accepts_edits;
        match origin {
            _ if is_accepted => self.enter(subject, reading, Change::Accepted),
            None if may_replace => self.enter(subject, reading, Change::Accepted),
            Some(good) if may_replace => self.fail(subject, reading, &good),
            None if cause == Cause::Edit => {
                let entry = self.list.hold_edit(place, reading.record);
                self.sink.change(entry.name(), Some(&reading.digest), Change::Edited(entry.digest()))
            }
            // Another entry's file has been put here. Accepting that later must give it that entry's digest.
            Some(good) if cause == Cause::Edit => {
                self.remember_damage(&reading.digest, &good);
                self.files.save_now()?;
                let entry = self.list.hold_edit(place, reading.record);
                self.sink.change(entry.name(), Some(&reading.digest), Change::Failed(&good))
            }
            _ => {
                let good = entry.digest().to_vec();
                self.fail(subject, reading, &good)
            }
        }
    }

    fn remember_damage(&mut self, found: &[u8], good: &[u8]) {
        self.list.damage.add(found, good);
        self.files.save(Item::Damage { found, good });
    }

    fn fail(
        &mut self,
        subject: Subject,
        Reading { digest, record, .. }: Reading,
        good: &[u8],
    ) -> io::Result<()> {
        let is_emptied = record.stamp.len == 0;
        let own = subject.entry(&self.list).filter(|entry| !is_emptied && entry.digest() == good);
        let record =
            Record { health: Health::Failed, ..own.and_then(|entry| entry.record).unwrap_or(record) };
        // Any empty file would pass for this one.
        if !is_emptied {
            self.remember_damage(&digest, good);
        }
        self.save_failure(&subject, good, record)?;
        let place = self.set(subject, good, record);
        self.sink.change(self.list.entries[place].name(), Some(&digest), Change::Failed(good))
    }

    /// A failure is saved before it is shown, so that no kill can make the next run forget it.
    fn save_failure(&mut self, subject: &Subject, good: &[u8], record: Record) -> io::Result<()> {
        let entry = subject.entry(&self.list);
        if let Some(entry) = entry.filter(|entry| entry.digest() != good) {
            self.files.save(item(subject, &self.list, entry.digest(), record));
        }
        self.files.save(item(subject, &self.list, good, record));
        self.files.save_now()
    }

    fn judge_unreadable(&mut self, Task { subject, seen }: Task, error: &ReadError) -> io::Result<()> {
        // Its size and time would otherwise hide it from the next run.
        if let (Subject::Listed(place), ReadError::Read(_)) = (&subject, error) {
            let Kept { claim, record, .. } = self.list.entries[*place].clone();
            let failed = Record { stamp: seen.stamp, read_at: 0, health: Health::Failed };
            let record = Record { stamp: record.map_or(seen.stamp, |own| own.stamp), ..failed };
            self.save_failure(&subject, claim.digest(), record)?;
            self.list.entries[*place].record = Some(record);
        }
        self.sink.change(subject.name(&self.list), None, Change::Unreadable(error))
    }

    /// Lists a file as it was read.
    fn enter(
        &mut self,
        subject: Subject,
        Reading { digest, record, .. }: Reading,
        change: Change<'_>,
    ) -> io::Result<()> {
        let place = self.set(subject, &digest, record);
        // Only saved work can be this old.
        let seen = Seen { stamp: record.stamp, changed: record.read_at };
        if record.read_at < self.survey.schedule.now
            && self.survey.schedule.need(Some(record), seen) == Need::Scrub
        {
            self.survey.to_scrub.push(Task { subject: Subject::Listed(place), seen });
        }
        self.sink.change(self.list.entries[place].name(), Some(&digest), change)
    }

    /// The only place where a digest enters the list. Returns the entry's place.
    fn set(&mut self, subject: Subject, digest: &[u8], record: Record) -> usize {
        let claim = self.list.claim(subject.name(&self.list), digest);
        match subject {
            Subject::Listed(place) => {
                let entry = &mut self.list.entries[place];
                entry.record = Some(record);
                if entry.digest() != digest {
                    self.replaced.push(std::mem::replace(&mut entry.claim, claim));
                    self.list.is_stale = true;
                }
                place
            }
            Subject::Unlisted { folder, .. } => {
                self.list.entries.push(Kept { claim, record: Some(record), folder: Some(folder) });
                self.list.is_stale = true;
                self.list.entries.len() - 1
            }
        }
    }
}

/// The record of a reading that has the entry's digest. A digest that was worth guarding stays so.
fn confirming(entry: &Kept, record: Record) -> Record {
    let was_unfinished = entry.record.is_some_and(|own| own.health == Health::Unfinished);
    if record.health == Health::Unfinished && !was_unfinished {
        Record { health: Health::Doubtful, ..record }
    } else {
        record
    }
}

fn item<'a>(subject: &'a Subject, list: &'a KeptList, digest: &'a [u8], record: Record) -> Item<'a> {
    let basis = subject.entry(list).map_or(Basis::Absent, |entry| Basis::Had(entry.digest()));
    Item::File(FileItem { name: subject.name(list), digest, record, basis })
}

impl Revision<'_> {
    /// A reading that still holds, and so stands in for another.
    pub fn recall(&self, subject: &Subject, seen: Seen) -> Option<Reading> {
        let (saved, schedule) = (self.list.saved(subject.name(&self.list))?, self.survey.schedule);
        let is_wanted =
            schedule.need(subject.entry(&self.list).and_then(|entry| entry.record), seen) == Need::Read;
        let still_holds = matches!(schedule.need(saved.record, seen), Need::Nothing | Need::Scrub);
        (is_wanted && still_holds).then_some(Reading {
            others: Vec::new(),
            digest: saved.digest().into(),
            record: saved.record?,
        })
    }

    /// If the file differs, the list's other candidates to try.
    pub fn second_try(&self, subject: &Subject) -> Option<SecondTry> {
        let entry = subject.entry(&self.list).filter(|entry| entry.record.is_none())?;
        Some(SecondTry { expected: entry.digest().into(), functions: self.list.rivals.clone()? })
    }

    /// Comes as soon as a file is read, in any order.
    pub fn save(&mut self, subject: &Subject, reading: Reading) {
        // It would take the place of what shows it to be damaged.
        if subject.entry(&self.list).is_none() && self.known_good_digest(subject, &reading).is_some() {
            return;
        }
        let same = subject.entry(&self.list).filter(|entry| entry.digest() == reading.digest);
        let record = same.map_or(reading.record, |entry| confirming(entry, reading.record));
        self.files.save(item(subject, &self.list, &reading.digest, record));
    }

    /// Comes in order.
    pub fn judge(&mut self, task: Task, reading: Result<Reading, ReadError>) -> io::Result<()> {
        self.files.expect_work_saved()?;
        self.list.is_index_stale = true;
        match reading {
            Ok(reading) => self.judge_reading(task.subject, reading),
            Err(error) => self.judge_unreadable(task, &error),
        }
    }
}
