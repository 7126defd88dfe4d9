//! Carrying out decisions: the only place where the entries of a list change.

use std::io;

use super::change::{Change, UpdateObserver};
use super::decide::Cause;
use super::files::Files;
use super::index::{Basis, FileItem, Item};
use super::kept_list::KeptList;
use super::lines::Kept;
use super::record::{Health, Record, Stamp};
use crate::catalog::{Candidates, Claim};
use crate::check::Tally;

/// What a file was found to hold.
pub struct Reading {
    /// With the digest that it has, and always with a record.
    pub file: Kept,
    /// The place of its entry, if the list has its name.
    pub place: Option<u32>,
}

impl Reading {
    pub fn record(&self) -> Record {
        self.file.record.expect("a reading has a record")
    }

    pub fn entry<'a>(&self, list: &'a KeptList) -> Option<&'a Kept> {
        Some(&list.entries[self.place? as usize])
    }

    /// As saved work.
    pub fn item<'a>(&'a self, list: &'a KeptList) -> Item<'a> {
        self.item_with(list, self.file.digest(), self.record())
    }

    fn item_with<'a>(&'a self, list: &'a KeptList, digest: &'a [u8], record: Record) -> Item<'a> {
        let basis = self.entry(list).map_or(Basis::Absent, |entry| Basis::Had(entry.digest()));
        Item::File(FileItem { name: self.file.name(), digest, record, basis })
    }
}

pub struct Revision<'a> {
    pub list: KeptList,
    pub files: &'a mut Files,
    pub observer: &'a mut dyn UpdateObserver,
    pub tally: Tally,
    /// The lines that have left the list since it was written: those whose own files have new names, and the rest.
    pub moved: Vec<Claim>,
    pub replaced: Vec<Claim>,
}

impl Revision<'_> {
    /// Every change comes through here. `digest` is the one that the file has, if it was read.
    pub fn tell(&mut self, name: &[u8], digest: Option<&[u8]>, change: Change<'_>) -> io::Result<()> {
        self.tally.add(change.class());
        self.observer.change(name, digest, change)
    }

    /// Lists a file as it was read, and returns the place of its entry.
    pub fn enter(&mut self, reading: Reading, change: Change<'_>) -> io::Result<usize> {
        self.tell(reading.file.name(), Some(reading.file.digest()), change)?;
        Ok(self.set(reading))
    }

    /// The entry keeps its digest, and the stamp that goes with that, so that the next run sees the same edit.
    pub fn hold_edit(
        &mut self,
        reading: &Reading,
        cause: Cause,
        change: Option<Change<'_>>,
    ) -> io::Result<()> {
        let place = reading.place.expect("only a listed file can be edited") as usize;
        let health = if cause == Cause::Displacement { Health::Displaced } else { Health::Doubtful };
        let entry = self.list.hold_edit(place, reading.record(), health).clone();
        if let (Health::Displaced, Some(record)) = (health, entry.record) {
            self.files.save(reading.item_with(&self.list, entry.digest(), record));
        }
        self.tell(entry.name(), Some(reading.file.digest()), change.unwrap_or(Change::Edited(entry.digest())))
    }

    pub fn remember_damage(&mut self, found: &[u8], good: &[u8]) {
        self.list.damage.add(found, good);
        self.files.save(Item::Damage { found, good });
    }

    /// Lists a file with the digest that it should have.
    pub fn fail(&mut self, reading: Reading, good: &[u8]) -> io::Result<()> {
        let is_emptied = reading.record().stamp.len == 0;
        let own = reading.entry(&self.list).filter(|entry| !is_emptied && entry.digest() == good);
        let record = Record {
            health: Health::Failed,
            ..own.and_then(|entry| entry.record).unwrap_or(reading.record())
        };
        // Any empty file would pass for this one.
        if !is_emptied {
            self.remember_damage(reading.file.digest(), good);
        }
        // A failure is saved before it is shown, so that no kill can make the next run forget it.
        if let Some(entry) = reading.entry(&self.list).filter(|entry| entry.digest() != good) {
            self.files.save(reading.item_with(&self.list, entry.digest(), record));
        }
        self.files.save(reading.item_with(&self.list, good, record));
        self.files.save_now()?;
        self.tell(reading.file.name(), Some(reading.file.digest()), Change::Failed(good))?;
        let file =
            Kept { claim: self.list.claim(reading.file.name(), good), record: Some(record), ..reading.file };
        self.set(Reading { file, ..reading });
        Ok(())
    }

    /// Its size and time would otherwise hide a file that cannot be read from the next run.
    pub fn mark_unreadable(&mut self, place: usize, stamp: Stamp) -> io::Result<()> {
        let entry = &mut self.list.entries[place];
        let record =
            Record { stamp: entry.record.map_or(stamp, |own| own.stamp), read_at: 0, health: Health::Failed };
        entry.record = Some(record);
        let (name, digest) = (entry.name(), entry.digest());
        self.files.save(Item::File(FileItem { name, digest, record, basis: Basis::Had(digest) }));
        self.files.save_now()
    }

    /// Takes out an entry whose file is gone, and which has this digest.
    pub fn take_gone(&mut self, digest: &[u8]) -> Option<Kept> {
        self.list.gone.take_with_digest(digest, Candidates::only(self.list.algorithm))
    }

    pub fn remove(&mut self, entry: Kept) -> io::Result<()> {
        self.tell(entry.name(), None, Change::Removed)?;
        self.list.is_stale = true;
        self.replaced.push(entry.claim);
        Ok(())
    }

    /// The only place where a digest enters the list. Returns the entry's place.
    fn set(&mut self, Reading { file, place }: Reading) -> usize {
        let Some(place) = place.map(|place| place as usize) else {
            self.list.is_stale = true;
            self.list.entries.push(file);
            return self.list.entries.len() - 1;
        };
        let entry = &mut self.list.entries[place];
        entry.record = file.record;
        if entry.digest() != file.digest() {
            self.replaced.push(std::mem::replace(&mut entry.claim, file.claim));
            self.list.is_stale = true;
        }
        place
    }
}
