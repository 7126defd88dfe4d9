//! A list that is kept up to date, with what its index remembers: reading both, and writing both.

use std::fs::File;
use std::io::{self, Write};

use super::damage::Damage;
use super::decide::{Cause, cause};
use super::files::Files;
use super::index::{self, Basis, FileItem, Header, Item, LONGEST_DIGEST};
use super::reconcile::find;
use super::record::{Health, Nanoseconds, Record, Stamp};
use super::refusal::{Refusal, Stop};
use super::side_files::naming;
use crate::check::{Compared, Flaw, LengthRule, ListFile, Listed, Locator, Unfit};
use crate::function::{Algorithm, FunctionCache, FunctionSet, Standing};
use crate::storage::Source;
use crate::sumlist::{Format, Reader, Syntax};

/// An entry, and its record if it has one.
#[derive(Debug, Clone)]
pub struct Kept {
    pub listed: Listed,
    pub record: Option<Record>,
    /// Which of the folders being updated it is in.
    pub folder: Option<u16>,
}

impl Compared for Kept {
    fn name(&self) -> &[u8] {
        self.listed.name()
    }

    fn digest(&self) -> &[u8] {
        self.listed.digest()
    }

    fn may_be(&self, _: Algorithm) -> bool {
        true
    }
}

/// What the user and the list's name ask for, where the list itself does not say.
pub struct Wishes {
    pub chosen_algorithm: Option<Algorithm>,
    pub named_algorithm: Option<Algorithm>,
    pub chosen_len: Option<u64>,
    pub format: Format,
}

pub struct KeptList {
    pub algorithm: Algorithm,
    pub(super) functions: FunctionSet,
    format: Format,
    comments: Vec<Vec<u8>>,
    pub(super) modified: Nanoseconds,
    pub(super) locator: Locator,
    /// In the order of their keys, until an update changes them.
    pub(super) entries: Vec<Kept>,
    /// Readings that the index has and the list does not, as a run was cut short or a line was lost.
    /// In the order of their keys.
    pub(super) saved: Vec<Kept>,
    pub(super) damage: Damage,
    /// Whether the index has shown the function to be the list's.
    pub(super) is_function_known: bool,
    pub is_index_damaged: bool,
    /// Whether each must be written again.
    pub(super) is_stale: bool,
    pub(super) is_index_stale: bool,
}

/// What the list's own file says.
struct Lines {
    algorithm: Algorithm,
    digest_len: u64,
    format: Format,
    comments: Vec<Vec<u8>>,
    entries: Vec<Kept>,
}

impl Lines {
    /// Without a source, the list is new. `indexed` is the header of its index, if it has one.
    fn read(source: Option<Source>, wishes: &Wishes, indexed: Option<&Header>) -> Result<Self, Stop> {
        let asked_for = wishes.chosen_algorithm.or(wishes.named_algorithm);
        let indexed = indexed.filter(|_| source.is_some());
        let algorithm = wishes
            .chosen_algorithm
            .or(indexed.map(|header| header.algorithm))
            .or(asked_for)
            .unwrap_or(Algorithm::Blake3);
        let indexed = indexed.filter(|header| header.algorithm == algorithm);
        let len = wishes.chosen_len.or(indexed.map(|header| header.sample.len() as u64));
        let mut list = Self {
            algorithm,
            digest_len: len.unwrap_or(algorithm.default_len()),
            format: wishes.format,
            comments: Vec::new(),
            entries: Vec::new(),
        };
        let Some(mut source) = source else { return Ok(list) };
        if wishes.format.zero && lacks_nuls(&mut source).map_err(|error| Flaw::Unreadable(error.into()))? {
            return Err(Refusal::LacksNuls.into());
        }
        let syntax = if wishes.format.zero { Syntax::Zero } else { Syntax::Lines };
        let mut file =
            ListFile::new(source, Reader::new(syntax).with_chosen_len(len).with_guests().keeping_form());
        while let Some((line, entry)) = file.next_entry()? {
            // A bare header may mean nothing, so -a can overrule it.
            let header = entry
                .bare_header
                .map(|(_, algorithm)| algorithm)
                .filter(|_| wishes.chosen_algorithm.is_none() && indexed.is_none());
            let (own, own_len) = (header.or(entry.algorithm).unwrap_or(algorithm), entry.digest.len() as u64);
            if list.entries.is_empty() && wishes.chosen_algorithm.is_none_or(|chosen| chosen == own) {
                let rule = len.filter(|_| own == algorithm).map_or(LengthRule::NotShort, LengthRule::Exactly);
                rule.check(own, entry.tagged, own_len).map_err(|why| Flaw::Unfit(line, why))?;
                if own.standing() == Standing::Broken && own != algorithm && Some(own) != asked_for {
                    return Err(Flaw::Unfit(line, Unfit::NotAskedFor(own)).into());
                }
                list.algorithm = own;
                list.digest_len = own_len;
            }
            if (own, own_len) != (list.algorithm, list.digest_len) {
                return Err(Refusal::Mixed(line).into());
            }
            list.entries.push(Kept {
                listed: Listed::new(&entry.name, &entry.digest, own),
                record: None,
                folder: None,
            });
        }
        if file.is_signed() {
            return Err(Refusal::Signed.into());
        }
        let form = file.reader.take_form();
        list.comments = form.comments_for(list.algorithm);
        list.format =
            form.format.map_or(wishes.format, |format| Format { zero: wishes.format.zero, ..format });
        Ok(list)
    }
}

impl KeptList {
    /// Reads the list and its index, and readies the index for this run's work.
    pub fn load(
        files: &mut Files,
        wishes: &Wishes,
        cache: &mut FunctionCache,
        locator: Locator,
    ) -> Result<Self, Stop> {
        let (source, place) = (files.open_list()?, files.index().place.clone());
        let open = |file| {
            naming(&place, || index::Reader::open(file))?
                .ok_or(Stop::from(Refusal::LaterVersion(place.shown())))
        };
        let mut index = files.index().open()?.map(open).transpose()?;
        let modified = source.as_ref().map_or(0, |source| Stamp::of(source.stat()).modified);
        let Lines { algorithm, digest_len, format, comments, mut entries } =
            Lines::read(source, wishes, index.as_ref().and_then(|index| index.header.as_ref()))?;
        if digest_len > LONGEST_DIGEST {
            return Err(Refusal::LongDigests.into());
        }
        sort_and_merge(&mut entries, &locator)?;
        let mut list = Self {
            algorithm,
            functions: cache.get(algorithm, digest_len).map_err(Refusal::Impossible)?,
            format,
            comments,
            modified,
            locator,
            entries,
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
                Some(other) if !is_own && list.is_function_known => {
                    return Err(Refusal::OtherFunction(other.algorithm).into());
                }
                _ => start = if is_own { index.sound_len } else { 0 },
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
                self.is_function_known |= item.basis == Basis::Finished;
                if is_own {
                    let place = find(&self.entries, &self.locator, item.name, next);
                    next = place.map_or(next, |place| place + 1);
                    self.take_record(item, place);
                }
            }
            Item::Damage { found, good } if is_own => self.damage.add(found, good),
            Item::Damage { .. } => {}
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
        match entry {
            Some(entry) if entry.digest() == digest => {
                self.is_function_known |= record.health == Health::Good;
                return entry.record = Some(record);
            }
            Some(entry) if basis == Basis::Had(entry.digest()) => {
                // The file was found to differ, so its times can no longer vouch for it.
                let is_damaged = cause(entry.record, record, self.modified) == Cause::Damage;
                match &mut entry.record {
                    Some(own) if is_damaged => own.health = Health::Failed,
                    Some(own) if own.health == Health::Good => own.health = Health::Doubtful,
                    _ => {}
                }
            }
            Some(_) => return,
            None => {}
        }
        self.saved.push(Kept {
            listed: Listed::new(name, digest, self.algorithm),
            record: Some(record),
            folder: None,
        });
    }

    pub(super) fn saved(&self, name: &[u8]) -> Option<&Kept> {
        (!self.saved.is_empty())
            .then(|| find(&self.saved, &self.locator, name, 0))?
            .map(|place| &self.saved[place])
    }

    /// The entry keeps the stamp that goes with its digest, so that the next run sees the same edit.
    pub(super) fn hold_edit(&mut self, place: usize, reading: Record) -> &Kept {
        // The list's own time stands in for a record only until the list is written again.
        let stand_in = Record { stamp: Stamp { len: u64::MAX, modified: self.modified }, ..reading };
        let entry = &mut self.entries[place];
        entry.record = Some(Record { health: Health::Doubtful, ..entry.record.unwrap_or(stand_in) });
        entry
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn write_lines<'a>(
        &self,
        entries: impl Iterator<Item = &'a Listed>,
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
        let is_whole = self.entries.iter().all(|entry| entry.folder.is_some());
        let mut entries: Vec<&Kept> = self.entries.iter().collect();
        entries.sort_unstable_by_key(|&entry| {
            let name = entry.listed.name();
            (entry.folder.filter(|_| is_whole), name.strip_prefix(b"./").unwrap_or(name))
        });
        self.write_lines(entries.into_iter().map(|entry| &entry.listed), out)
    }

    pub fn line_end(&self) -> u8 {
        if self.format.zero { 0 } else { b'\n' }
    }

    pub fn write_index(&self, header: &Header, out: &mut dyn Write) -> io::Result<()> {
        let mut writer = index::Writer::default();
        out.write_all(&header.to_bytes())?;
        let files = self.entries.iter().filter_map(|entry| {
            let (name, digest) = (entry.name(), entry.digest());
            Some(Item::File(FileItem { name, digest, record: entry.record?, basis: Basis::Finished }))
        });
        for item in self.damage.pairs().map(|(found, good)| Item::Damage { found, good }).chain(files) {
            writer.add(item);
            if writer.is_full() {
                out.write_all(&writer.take_block())?;
            }
        }
        out.write_all(&writer.take_block())
    }
}

/// A longer line is malformed anyway.
fn lacks_nuls(source: &mut Source) -> io::Result<bool> {
    let start = source.peek(1 << 20)?;
    Ok(!start.is_empty() && !start.contains(&0))
}

fn sort_by_key(entries: &mut [Kept], locator: &Locator) {
    entries.sort_by(|left, right| locator.key_of_name(left.name()).cmp(&locator.key_of_name(right.name())));
}

/// Leaves one entry for each name, in the order of their keys.
fn sort_and_merge(entries: &mut Vec<Kept>, locator: &Locator) -> Result<(), Refusal> {
    // Most lists are in order and have no repeats, which takes only one key for each entry to see.
    if entries.iter().map(|entry| locator.key_of_name(entry.name())).is_sorted_by(|a, b| a < b) {
        return Ok(());
    }
    sort_by_key(entries, locator);
    let mut contradiction = None;
    entries.dedup_by(|later, earlier| {
        let is_repeat = locator.key_of_name(later.name()) == locator.key_of_name(earlier.name());
        if is_repeat && later.digest() != earlier.digest() {
            contradiction = Some(Refusal::Contradicts(later.name().into()));
        }
        is_repeat
    });
    contradiction.map_or(Ok(()), Err)
}
