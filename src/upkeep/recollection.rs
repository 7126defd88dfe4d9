//! What the indexes of kept lists remember of their files, for a run that only reads them.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::Path;
use std::time::SystemTime;

use super::decide::{Cause, Signs, cause};
use super::index::{Basis, Item};
use super::origins::base_name;
use super::record::{Health, Nanoseconds, Record, Stamp, now};
use super::refusal::{Refusal, Stop};
use super::side_files::{SideFile, naming};
use crate::catalog::Claim;
use crate::storage::output::Place;
use crate::sys::{FileId, Folder, Stat};

/// The hashes of a file's digest, in halves, of its base name and of its name. A list's folders can be stripped.
type Key = [u32; 4];

#[derive(Default)]
pub struct Recollection {
    hasher: RandomState,
    /// In the order of their keys. Of several with one key, the last counts.
    records: Vec<(Key, Record)>,
    /// The hashes of the digests that failed files were found with.
    damage: HashSet<u64>,
    /// The lists that have an index. Each has its own time, which stands in for a record, or why none can.
    lists: HashMap<Option<FileId>, Result<Nanoseconds, String>>,
}

impl Recollection {
    /// Reads the index of a list, if it has one.
    pub fn add_list(&mut self, folder: &Folder, path: &Path, list: &Stat) {
        let Ok(Some(place)) = Place::within(folder, path) else { return };
        let [index, _] = SideFile::of(&place);
        let known = match self.read(&index) {
            Ok(None) | Err(Stop::Refused(Refusal::NotOurs(_))) => return,
            Ok(Some(len)) if len != 0 && index.place.stat().is_ok_and(|stat| stat.len == len) => {
                Ok(Stamp::of(list).modified)
            }
            Ok(Some(_)) => Err(format!("{} is damaged", index.place.shown().display())),
            Err(Stop::Refused(_)) => Err(format!("{} is of a later version", index.place.shown().display())),
            Err(Stop::Failed(error)) => Err(error.to_string()),
        };
        self.lists.insert(list.id, known);
        self.records.sort_by_key(|(key, _)| *key);
    }

    /// Returns how much of it is sound, if there is one.
    fn read(&mut self, index: &SideFile) -> Result<Option<u64>, Stop> {
        let Some(mut reader) = index.open_index()? else { return Ok(None) };
        let take = |item: Item<'_>| match item {
            // A digest that was only found is not yet any entry's.
            Item::File(item)
                if item.basis == Basis::Finished
                    || item.basis == Basis::Had(item.digest)
                    || item.record.health == Health::Failed =>
            {
                self.records.push((self.key(item.digest, item.name), item.record));
            }
            Item::Damage { found, .. } => _ = self.damage.insert(self.hasher.hash_one(found)),
            _ => {}
        };
        naming(&index.place, || reader.read_all(take))?;
        Ok(Some(reader.sound_len))
    }

    fn key(&self, digest: &[u8], name: &[u8]) -> Key {
        let [digest, base_name, name] =
            [digest, base_name(name), name].map(|part| self.hasher.hash_one(part));
        [digest as u32, (digest >> 32) as u32, base_name as u32, name as u32]
    }

    /// The last of those whose keys start so.
    fn find(&self, start: &[u32]) -> Option<Record> {
        let end = self.records.partition_point(|(key, _)| key[..start.len()] <= *start);
        self.records[..end].last().filter(|(key, _)| key.starts_with(start)).map(|&(_, record)| record)
    }

    fn record_of(&self, claim: &Claim) -> Option<Record> {
        let key = self.key(claim.digest(), claim.name());
        self.find(&key).or_else(|| self.find(&key[..3]))
    }

    /// The size and the time that an entry's file had when it was whole.
    pub fn len_and_time(&self, claim: &Claim) -> Option<(u64, SystemTime)> {
        let stamp = self.record_of(claim)?.stamp;
        Some((stamp.len, stamp.time())).filter(|&(len, _)| len != u64::MAX)
    }

    /// Whether an update of the list would call the file changed, which now has the digest `found`.
    /// A list without an index cannot tell.
    pub fn is_edited(
        &self,
        list: Option<FileId>,
        claim: &Claim,
        found: &[u8],
        file: &Stat,
    ) -> io::Result<bool> {
        let Some(known) = list.and_then(|_| self.lists.get(&list)) else { return Ok(false) };
        let mut record = self.record_of(claim);
        let list_modified = match (known, record) {
            (Err(why), None) => {
                let step = "run --update first, or name the file with --only";
                return Err(io::Error::other(format!(
                    "{why}, so an edit cannot be told from damage; {step}"
                )));
            }
            _ => known.clone().unwrap_or_default(),
        };
        // An update goes on failing a file that has been written anew, but that work must not be rolled back.
        if let Some(failed) = record.as_mut().filter(|own| own.health == Health::Failed)
            && !self.damage.contains(&self.hasher.hash_one(found))
        {
            failed.health = Health::Good;
        }
        let reading = Record { stamp: Stamp::of(file), read_at: now(), health: Health::Good };
        let signs =
            Signs { has_arrived: self.find(&self.key(found, b"")[..2]).is_some(), ..Signs::default() };
        Ok(cause(record, reading, list_modified, signs) != Cause::Damage)
    }
}
