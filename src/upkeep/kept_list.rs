//! A list that is kept up to date, with what its index remembers: reading both, and writing both.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::damage::Damage;
use super::files::Files;
use super::identify::Trial;
use super::index::{self, Basis, FileItem, Header, Item, LONGEST_DIGEST};
use super::lines::{Kept, Lines, Wishes};
use super::lost_times::LostTimes;
use super::record::{Health, Nanoseconds, Record, Stamp};
use super::refusal::{Refusal, Stop};
use super::scope::Scope;
use super::side_files::naming;
use crate::catalog::{Candidates, Claim, Comparison, Confinement, Locator, find, sort_by_key};
use crate::function::{Algorithm, FunctionCache, FunctionSet};
use crate::sumlist::Format;

pub struct KeptList {
    pub algorithm: Algorithm,
    pub(super) functions: FunctionSet,
    format: Format,
    comments: Vec<Vec<u8>>,
    pub(super) modified: Nanoseconds,
    pub(super) locator: Locator,
    /// In the order of their keys, until an update changes them.
    pub(super) entries: Vec<Kept>,
    /// The entries whose files are gone, while it is not decided what has become of them.
    pub(super) gone: Comparison<Kept>,
    /// Readings that the index has and the list does not, as a run was cut short or a line was lost.
    /// In the order of their keys.
    pub(super) saved: Vec<Kept>,
    /// The digests that the finished index has and the list does not, as their lines were taken out.
    pub(super) orphans: Vec<Claim>,
    pub(super) damage: Damage,
    pub(super) lost_times: LostTimes,
    /// The files in which earlier runs were ended, and when.
    pub(super) begun: HashMap<Box<[u8]>, Nanoseconds>,
    /// Whether the index has shown the function to be the list's.
    pub(super) is_function_known: bool,
    /// The other algorithms that a line may be of, which would make the list a mixed one.
    pub(super) rivals: Option<FunctionSet>,
    /// No file has shown which of them it is in.
    pub(super) is_in_doubt: bool,
    pub is_index_damaged: bool,
    /// Whether each must be written again.
    pub(super) is_stale: bool,
    pub(super) is_index_stale: bool,
}

impl KeptList {
    /// Reads the list and its index, and readies the index for this run's work.
    pub fn load(
        files: &mut Files,
        wishes: &Wishes<'_>,
        trial: &Trial<'_>,
        cache: &mut FunctionCache,
        locator: Locator,
    ) -> Result<Self, Stop> {
        let confinement = Confinement { locator: locator.clone(), folder: "".into() };
        if let Some(folder) =
            trial.disk.tops.iter().find(|top| wishes.rules.has_own_folder && !confinement.holds(&top.path))
        {
            return Err(Refusal::Outside(folder.path.clone()).into());
        }
        let (source, place) = (files.open_list()?, files.index().place.clone());
        let mut index = files.index().open_index()?;
        let modified = source.as_ref().map_or(0, |source| Stamp::of(source.stat()).modified);
        let indexed = index.as_ref().and_then(|index| index.header.clone());
        let lines =
            Lines::read(source, wishes, indexed.as_ref(), cache.recipe(), &locator, trial.disk.threads)?;
        if lines.digest_len > LONGEST_DIGEST {
            return Err(Refusal::LongDigests.into());
        }
        let is_indexed =
            index.as_mut().map(|index| naming(&place, || index.is_finished())).transpose()? == Some(true);
        let Lines { candidates, digest_len, form, entries } = lines;
        let needs_trial = !is_indexed && !candidates.is_certain();
        let tried = needs_trial.then(|| trial.algorithm_of(&entries, candidates, cache)).flatten();
        let candidates = tried.map_or(candidates, |algorithm| candidates.preferring(algorithm));
        let (algorithm, rivals) = (candidates.likeliest(), Vec::from_iter(candidates.others()));
        let mut list = Self {
            algorithm,
            functions: cache.get(algorithm, digest_len).map_err(Refusal::Impossible)?,
            rivals: (!rivals.is_empty()).then(|| cache.get_all(&rivals, digest_len).ok()).flatten(),
            is_in_doubt: needs_trial && tried.is_none(),
            format: form.format.map_or(wishes.format, |format| Format { zero: wishes.format.zero, ..format }),
            comments: form.comments_for(algorithm),
            modified,
            gone: Comparison::new(locator.clone()),
            lost_times: LostTimes::new(locator.clone()),
            locator,
            entries,
            orphans: Vec::new(),
            begun: HashMap::new(),
            saved: Vec::new(),
            damage: Damage::default(),
            is_function_known: false,
            is_index_damaged: false,
            is_stale: false,
            is_index_stale: false,
        };
        let (header, mut start) = (Header::of(list.functions.first()), 0);
        if let Some(index) = &mut index {
            let is_own = index.header.as_ref() == Some(&header);
            let had_entries = naming(&place, || list.take_records(index, is_own))?;
            match &index.header {
                _ if had_entries && list.is_empty() => return Err(Refusal::Emptied(place.shown()).into()),
                // Work that was saved under the wrong function must not stand in the way of the right one.
                Some(other) if !is_own && is_indexed => {
                    return Err(Refusal::OtherFunction(other.algorithm).into());
                }
                _ => start = if is_own { index.sound_len } else { 0 },
            }
            // An index that knows none of the lines may be that of an earlier list.
            if is_indexed
                && !list.is_function_known
                && !candidates.is_certain()
                && trial
                    .algorithm_of(&list.entries, candidates, cache)
                    .is_some_and(|found| found != algorithm)
            {
                return Err(Refusal::OtherFunction(algorithm).into());
            }
            list.is_index_damaged = index.sound_len != place.stat()?.len;
            list.is_index_stale |= list.is_index_damaged;
        }
        files.start_journal(header, start);
        Ok(list)
    }

    /// Takes the items that count, which none does unless the index `is_own`. Returns whether the list has had entries.
    fn take_records(&mut self, index: &mut index::Reader<File>, is_own: bool) -> io::Result<bool> {
        let (mut had_entries, mut next) = (false, 0);
        index.read_all(|item| match item {
            Item::File(item) => {
                had_entries |= item.basis != Basis::Absent;
                if is_own {
                    if !self.begun.is_empty() {
                        self.begun.remove(item.name);
                    }
                    let place = find(&self.entries, &self.locator, item.name, next);
                    next = place.map_or(next, |place| place + 1);
                    self.take_record(item, place);
                }
            }
            Item::Damage { found, good } if is_own => self.damage.add(found, good),
            Item::Begun { name, at } if is_own => _ = self.begun.insert(name.into(), at),
            Item::TimesLost { folder, at, files } if is_own => self.lost_times.remember(folder, at, files),
            _ => {}
        })?;
        // Of several readings of one file, the last counts.
        self.saved.reverse();
        sort_by_key(&mut self.saved, &self.locator);
        self.saved.dedup_by(|older, newer| older.name() == newer.name());
        Ok(had_entries)
    }

    fn take_record(&mut self, FileItem { name, digest, record, basis }: FileItem<'_>, place: Option<usize>) {
        let entry = place.map(|place| &mut self.entries[place]);
        self.is_index_stale |=
            basis != Basis::Finished || entry.as_ref().is_none_or(|entry| entry.digest() != digest);
        let is_listed = entry.as_ref().is_some_and(|entry| entry.digest() == digest);
        if basis == Basis::Finished && !is_listed {
            self.orphans.push(Claim::new(name, digest, Candidates::only(self.algorithm)));
        }
        match entry {
            Some(entry) if is_listed => {
                self.is_function_known |= basis == Basis::Finished || record.health == Health::Good;
                return entry.record = Some(record);
            }
            // The file was found to differ, so its times can no longer vouch for it.
            Some(entry) if basis == Basis::Had(entry.digest()) => {
                entry
                    .record
                    .iter_mut()
                    .filter(|own| own.health == Health::Good)
                    .for_each(|own| own.health = Health::Doubtful);
            }
            Some(_) => return,
            None => {}
        }
        self.saved.push(Kept { claim: self.claim(name, digest), record: Some(record), folder: None });
    }

    /// All that it lists, whether the file is there or not.
    pub(super) fn all(&self) -> impl Iterator<Item = &Kept> + Clone {
        self.entries.iter().chain(self.gone.iter())
    }

    /// Those of the orphans whose digests no entry has.
    pub(super) fn take_orphans(&mut self) -> Vec<Claim> {
        let mut orphans = std::mem::take(&mut self.orphans);
        let mut unlisted: HashSet<Box<[u8]>> = orphans.iter().map(|claim| claim.digest().into()).collect();
        self.all().take_while(|_| !orphans.is_empty()).for_each(|entry| _ = unlisted.remove(entry.digest()));
        orphans.retain(|claim| unlisted.contains(claim.digest()));
        orphans
    }

    pub(super) fn claim(&self, name: &[u8], digest: &[u8]) -> Claim {
        Claim::new(name, digest, Candidates::only(self.algorithm))
    }

    pub(super) fn saved(&self, name: &[u8]) -> Option<&Kept> {
        (!self.saved.is_empty())
            .then(|| find(&self.saved, &self.locator, name, 0))?
            .map(|place| &self.saved[place])
    }

    /// The entry keeps the stamp that goes with its digest, so that the next run sees the same edit.
    pub(super) fn hold_edit(&mut self, place: usize, reading: Record, health: Health) -> &Kept {
        // The list's own time stands in for a record only until the list is written again.
        let stand_in = Record { stamp: Stamp { len: u64::MAX, modified: self.modified }, ..reading };
        let entry = &mut self.entries[place];
        entry.record = Some(Record { health, ..entry.record.unwrap_or(stand_in) });
        entry
    }

    /// After a survey, the names that are under none of these folders.
    pub fn outside<'a>(&'a self, folders: &[&Path]) -> impl Iterator<Item = PathBuf> + use<'a> {
        let folders: HashSet<_> = folders.iter().map(|folder| self.locator.absolute(folder)).collect();
        let unmet =
            self.entries.iter().filter(|entry| entry.folder.is_none()).map(|entry| entry.claim.path());
        unmet
            .filter(move |path| !self.locator.absolute(path).ancestors().any(|above| folders.contains(above)))
    }

    pub fn is_empty(&self) -> bool {
        self.all().next().is_none()
    }

    pub(super) fn write_lines<'a>(
        &self,
        entries: impl Iterator<Item = &'a Claim>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut line = Vec::new();
        for entry in entries {
            line.clear();
            self.format.write_line(self.algorithm, entry.digest(), entry.name(), &mut line);
            out.write_all(&line)?;
        }
        Ok(())
    }

    /// In the order of `b3sum -r`, if the folders being updated are all that it has.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        for comment in &self.comments {
            out.write_all(&[comment, &[self.line_end()][..]].concat())?;
        }
        let is_whole = self.all().all(|entry| entry.folder.is_some());
        let mut entries: Vec<&Kept> = self.all().collect();
        entries.sort_unstable_by_key(|&entry| {
            let name = entry.claim.name();
            (entry.folder.filter(|_| is_whole), name.strip_prefix(b"./").unwrap_or(name))
        });
        self.write_lines(entries.into_iter().map(|entry| &entry.claim), out)
    }

    pub fn line_end(&self) -> u8 {
        if self.format.zero { 0 } else { b'\n' }
    }

    /// `undecided` are readings that the next run can use.
    pub(super) fn write_index<'a>(
        &'a self,
        header: &Header,
        scope: &Scope,
        undecided: impl Iterator<Item = Item<'a>>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut writer = index::Writer::default();
        out.write_all(&header.to_bytes())?;
        scope.write(|item| writer.add(item));
        out.write_all(&writer.take_block())?;
        let damage = self.damage.pairs().map(|(found, good)| Item::Damage { found, good });
        let files = self.all().filter_map(|entry| {
            let (name, digest) = (entry.name(), entry.digest());
            Some(Item::File(FileItem { name, digest, record: entry.record?, basis: Basis::Finished }))
        });
        let begun = self.begun.iter().map(|(name, &at)| Item::Begun { name, at });
        for item in damage.chain(self.lost_times.items()).chain(files).chain(undecided).chain(begun) {
            writer.add(item);
            if writer.is_full() {
                out.write_all(&writer.take_block())?;
            }
        }
        out.write_all(&writer.take_block())
    }
}
