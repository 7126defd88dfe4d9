//! The verdict on each reading: at once where it can be, and otherwise once the other files have been read.

mod losses;
mod pending;

use std::collections::HashSet;
use std::io;

use constant_time_eq::constant_time_eq;

use super::change::Change;
use super::clues::{Clues, sizes_of};
use super::consent::Consent;
use super::decide::{Cause, Need, Signs, cause, is_disaster};
use super::lines::Kept;
use super::origins::split_folder;
use super::record::{Health, Record, Seen, Stamp};
use super::revision::{Reading, Revision};
use super::survey::{Subject, Survey, Task};
use crate::function::Sum;
use crate::storage::ReadError;

pub struct Judge<'a> {
    pub revision: Revision<'a>,
    pub survey: Survey,
    consent: &'a Consent<'a>,
    clues: Clues,
    /// The readings whose verdicts depend on other files.
    pub pending: Vec<Reading>,
    /// The edits that only the blanket flag accepts, while they may be part of a disaster.
    blanket_edits: Vec<(Reading, Cause)>,
    /// The files for which the time was up.
    pub unread: Vec<Task>,
    /// How many entries the list had in all, and how many of them had a file.
    listed: usize,
    pub stayed: usize,
    /// Whether the blanket flags could take too much, and how much they have been asked to.
    may_be_disaster: bool,
    pub blanket_count: usize,
    /// The folders from which files have moved and lost their times.
    copied_folders: HashSet<Vec<u8>>,
    /// The first file that has its digest by another algorithm than the rest.
    pub of_other_algorithm: Option<Vec<u8>>,
    pub has_compared: bool,
    pub has_verified: bool,
    pub has_followed: bool,
}

impl<'a> Judge<'a> {
    pub fn new(revision: Revision<'a>, survey: Survey, consent: &'a Consent<'a>) -> Self {
        let list = &revision.list;
        let may_be_edited = |task: &&Task| {
            task.subject
                .entry(list)
                .is_some_and(|entry| survey.schedule.need(entry.record, task.seen) != Need::Scrub)
        };
        let (edits, gone) = (survey.tasks().filter(may_be_edited).count(), list.gone.iter().count());
        let listed = list.entries.len() + gone;
        Self {
            may_be_disaster: is_disaster(edits + if consent.prune { gone } else { 0 }, listed),
            clues: Clues::new(list, &survey),
            stayed: list.entries.len(),
            listed,
            revision,
            survey,
            consent,
            pending: Vec::new(),
            blanket_edits: Vec::new(),
            unread: Vec::new(),
            blanket_count: 0,
            copied_folders: HashSet::new(),
            of_other_algorithm: None,
            has_compared: false,
            has_verified: false,
            has_followed: false,
        }
    }

    /// Whether the blanket flags were held back.
    pub fn is_disaster(&self) -> bool {
        is_disaster(self.blanket_count, self.listed)
    }

    /// `others` are its digests under the list's other candidates, if they were tried.
    pub fn take(&mut self, task: &Task, reading: Reading, others: &[Sum]) -> io::Result<()> {
        let (sizes, pending) = (sizes_of(task, &self.revision.list), self.pending.len());
        match reading.entry(&self.revision.list) {
            None => self.take_unlisted(reading)?,
            Some(entry) if others.iter().any(|sum| sum.matches(entry.digest())) => {
                self.of_other_algorithm.get_or_insert_with(|| entry.name().into());
            }
            Some(entry) => self.take_listed(&entry.clone(), reading)?,
        }
        if self.pending.len() == pending {
            self.clues.decided(sizes);
        }
        Ok(())
    }

    fn take_listed(&mut self, entry: &Kept, reading: Reading) -> io::Result<()> {
        self.has_compared = true;
        if constant_time_eq(entry.digest(), reading.file.digest()) {
            self.has_verified = true;
            return self.enter(confirming(entry, reading), Change::Same);
        }
        self.clues.vacate(entry.digest());
        self.vacate(entry, reading.record().stamp);
        let list = &self.revision.list;
        let possible = Signs {
            has_lost_times: false,
            has_arrived: self.clues.may_have_arrived(reading.file.digest(), list),
            has_left: self.clues.may_have_left(entry),
        };
        let depends_on_others = match self.cause(&reading, Signs::default()) {
            Cause::Damage => self.cause(&reading, possible) != Cause::Damage,
            _ => list.lost_times.may_cover(entry),
        };
        if depends_on_others || self.may_be_stray(&reading) {
            self.pending.push(reading);
            return Ok(());
        }
        self.settle(reading, None, Signs::default())
    }

    fn take_unlisted(&mut self, reading: Reading) -> io::Result<()> {
        let stamp = reading.record().stamp;
        if let Some(old) = self.follow(reading.file.digest(), stamp) {
            self.has_verified = true;
            self.enter(confirming(&old, reading), Change::MovedFrom(old.name()))?;
            self.drop_moved(old, stamp);
            return Ok(());
        }
        // A copy keeps the size and time. If it has another digest, then it or the original is damaged.
        let differs = |&place: &usize| self.revision.list.entries[place].digest() != reading.file.digest();
        let original = self.survey.originals.get(&stamp).copied().filter(differs);
        if let Some(place) = original {
            self.survey.originals.remove(&stamp);
            self.survey.unchanged -= 1;
            self.survey
                .to_recheck
                .push(Task { subject: Subject::Listed(place), seen: Seen { stamp, changed: 0 } });
            self.clues.await_size(stamp.len);
        }
        if self.may_be_stray(&reading)
            || self.clues.has_gone_namesake(&reading.file)
            || self.clues.may_be_of_undecided(&reading.file)
        {
            self.pending.push(reading);
            return Ok(());
        }
        self.enter(reading, Change::New)
    }

    pub fn take_unreadable(&mut self, task: Task, error: &ReadError) -> io::Result<()> {
        let (list, name) = (&self.revision.list, task.subject.name(&self.revision.list).to_vec());
        let is_meant_to_change = |entry: &Kept| {
            entry.has(Health::Unfinished)
                || self.consent.expects_edits_of(&entry.claim) && !entry.has(Health::Failed)
        };
        let change = match (task.subject.entry(list), error) {
            (_, ReadError::OutOfTime) => {
                self.unread.push(task);
                return Ok(());
            }
            // An import is under way, and may since have renamed its temporary file.
            (None, _) if error.is_missing() => Change::Postponed,
            (entry, ReadError::Changed) if entry.is_none_or(is_meant_to_change) => Change::Postponed,
            _ => Change::Unreadable(error),
        };
        self.clues.decided(sizes_of(&task, list));
        if let (Subject::Listed(place), ReadError::Read(_)) = (&task.subject, error) {
            self.revision.mark_unreadable(*place, task.seen.stamp)?;
        }
        self.revision.tell(&name, None, change)
    }

    /// Decides on a file that differs or is new. `origin` is the digest that it is a damaged form of.
    fn settle(&mut self, reading: Reading, origin: Option<Vec<u8>>, signs: Signs) -> io::Result<()> {
        let is_named = self.consent.names(&reading.file.claim);
        let Some(entry) = reading.entry(&self.revision.list) else {
            let Some(good) = origin else { return self.enter(reading, Change::New) };
            // An empty file is too weak a sign that the entry's own is not simply missing.
            let stamp = reading.record().stamp;
            let old = if stamp.len == 0 { None } else { self.follow(&good, stamp) };
            old.into_iter().for_each(|old| self.drop_moved(old, stamp));
            return if is_named {
                self.enter(reading, Change::Accepted)
            } else {
                self.revision.fail(reading, &good)
            };
        };
        let cause = self.cause(&reading, signs);
        let is_expected = cause == Cause::Writing || self.consent.expects_edits_of(&entry.claim);
        // An emptied file would pass for any other that has failed so.
        let origin = origin.filter(|_| cause != Cause::Displacement || reading.record().stamp.len != 0);
        let saved = self.revision.list.saved(entry.name()).filter(|saved| saved.has(Health::Failed));
        match origin {
            _ if is_named => self.enter(reading, Change::Accepted),
            // A run that was ended had given it that digest.
            Some(good) if saved.is_some_and(|saved| saved.digest() == good) => {
                self.revision.fail(reading, &good)
            }
            _ if cause == Cause::Damage => {
                let good = entry.digest().to_vec();
                self.revision.fail(reading, &good)
            }
            Some(good) if is_expected || self.consent.edits && !self.may_be_disaster => {
                self.revision.fail(reading, &good)
            }
            // Another entry's file has been put here. Accepting that later must give it that entry's digest.
            Some(good) => {
                self.revision.remember_damage(reading.file.digest(), &good);
                self.revision.files.save_now()?;
                self.revision.hold_edit(&reading, cause, Some(Change::Failed(&good)))
            }
            None if is_expected => self.enter(reading, Change::Accepted),
            None if !self.consent.edits => self.revision.hold_edit(&reading, cause, None),
            None if self.may_be_disaster => {
                self.blanket_edits.push((reading, cause));
                Ok(())
            }
            None => self.enter(reading, Change::Accepted),
        }
    }

    fn cause(&self, reading: &Reading, signs: Signs) -> Cause {
        let list = &self.revision.list;
        // One digest cannot tell which of a folder's files were edited, and which have rotted.
        let Some(entry) = reading.entry(list).filter(|entry| !entry.claim.is_of_folder()) else {
            return Cause::Damage;
        };
        let is_rotated = reading.record().stamp.len == 0 && self.clues.has_numbered_successor(entry);
        let signs = Signs { has_left: signs.has_left || is_rotated, ..signs };
        let cause_of = |record| cause(entry.record, record, list.modified, signs);
        // A run that was ended may have found it damaged, before it was touched.
        let earlier =
            list.saved(entry.name()).and_then(|saved| saved.record).filter(|own| own.health == Health::Good);
        earlier
            .map(cause_of)
            .filter(|&cause| cause == Cause::Damage)
            .unwrap_or_else(|| cause_of(reading.record()))
    }

    /// Whether a file may be a damaged form of another entry.
    fn may_be_stray(&self, reading: &Reading) -> bool {
        self.survey.contested.has_one_near(reading.record().stamp)
            || self.known_good_digest(reading).is_some()
    }

    /// What a file should hold, if the index knows it for a damaged one.
    pub fn known_good_digest(&self, reading: &Reading) -> Option<&[u8]> {
        let (list, digest) = (&self.revision.list, reading.file.digest());
        // The list may have lost its line, or never got it.
        let earlier = || {
            let saved = list.saved(reading.file.name()).filter(|_| reading.place.is_none())?;
            let Record { stamp, health, .. } = saved.record?;
            let is_binding =
                health == Health::Failed || health == Health::Good && stamp == reading.record().stamp;
            (is_binding && saved.digest() != digest).then(|| saved.digest())
        };
        list.damage.good_digest(digest).or_else(earlier)
    }

    /// Takes out an entry that is gone and has this digest, for a file with this stamp.
    fn follow(&mut self, digest: &[u8], stamp: Stamp) -> Option<Kept> {
        let old = self.revision.take_gone(digest)?;
        // This may be a copy, and the file itself somewhere else.
        self.vacate(&old, stamp);
        Some(old)
    }

    /// A file with another time may only be a copy, and so is no sign that the entry's disk is there.
    fn drop_moved(&mut self, old: Kept, stamp: Stamp) {
        self.has_followed = true;
        if old.record.is_none_or(|own| own.stamp.has_time_of(stamp)) {
            return self.revision.moved.push(old.claim);
        }
        self.copied_folders.insert(split_folder(old.name()).0.into());
        self.revision.replaced.push(old.claim);
    }

    /// A file with this stamp has taken the entry's place.
    fn vacate(&mut self, entry: &Kept, stamp: Stamp) {
        if entry.record.is_some_and(|own| own.stamp != stamp && self.survey.contested.has_one_near(own.stamp))
        {
            self.survey.vacated.push(entry.clone());
        }
    }

    fn enter(&mut self, reading: Reading, change: Change<'_>) -> io::Result<()> {
        let (record, schedule) = (reading.record(), self.survey.schedule);
        let place = self.revision.enter(reading, change)?;
        // Only saved work can be this old.
        let seen = Seen { stamp: record.stamp, changed: record.read_at };
        if record.read_at < schedule.now && schedule.need(Some(record), seen) == Need::Scrub {
            self.survey.to_scrub.push(Task { subject: Subject::Listed(place), seen });
        }
        Ok(())
    }
}

/// A reading that has the entry's digest. A digest that was worth guarding stays so.
pub fn confirming(entry: &Kept, mut reading: Reading) -> Reading {
    if reading.file.has(Health::Unfinished) && !entry.has(Health::Unfinished) {
        reading.file.record = Some(Record { health: Health::Doubtful, ..reading.record() });
    }
    reading
}
