//! A list that is kept up to date, with what its index remembers: reading both, and writing both.

use std::io::{self, Read, Write};

use super::index::{self, Basis, Header};
use super::record::{Nanoseconds, Record, Stamp};
use crate::check::{Compared, Flaw, LengthRule, ListFile, Listed, Locator, Unfit};
use crate::function::{Algorithm, Standing};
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

impl Compared for &Kept {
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

#[derive(Debug)]
pub enum Unkeepable {
    Flawed(Flaw),
    Signed,
    /// Its lines were to end in NUL, and all of it would be taken for one.
    LacksNuls,
    /// This line has another algorithm or length than those before it, or than was asked for.
    Mixed(u64),
    /// It has this name twice, with different digests.
    Contradicts(Vec<u8>),
    /// Its index was made with another function, of this algorithm.
    OtherFunction(Algorithm),
}

impl From<Flaw> for Unkeepable {
    fn from(flaw: Flaw) -> Self {
        Self::Flawed(flaw)
    }
}

pub struct KeptList {
    pub algorithm: Algorithm,
    pub digest_len: u64,
    pub(super) format: Format,
    comments: Vec<Vec<u8>>,
    pub(super) modified: Nanoseconds,
    pub(super) locator: Locator,
    /// In the order of their keys, until an update adds more.
    pub(super) entries: Vec<Kept>,
    /// What a run that was cut short has read, and the list does not have yet. In the order of their keys.
    pub(super) saved: Vec<Kept>,
    /// Whether a finished index has shown the function to be the list's.
    pub(super) is_function_known: bool,
    pub(super) is_index_stale: bool,
}

impl KeptList {
    /// Without a source, the list is new. `indexed` is the header of its index, if it has one.
    pub fn read(
        source: Option<Source>,
        wishes: &Wishes,
        indexed: Option<&Header>,
        locator: Locator,
    ) -> Result<Self, Unkeepable> {
        let asked_for = wishes.chosen_algorithm.or(wishes.named_algorithm);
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
            modified: source.as_ref().map_or(0, |source| Stamp::of(source.stat()).modified),
            locator,
            entries: Vec::new(),
            saved: Vec::new(),
            is_function_known: false,
            is_index_stale: false,
        };
        let Some(mut source) = source else { return Ok(list) };
        if wishes.format.zero && lacks_nuls(&mut source).map_err(|error| Flaw::Unreadable(error.into()))? {
            return Err(Unkeepable::LacksNuls);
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
                return Err(Unkeepable::Mixed(line));
            }
            list.entries.push(Kept {
                listed: Listed::new(&entry.name, &entry.digest, own),
                record: None,
                folder: None,
            });
        }
        if file.is_signed() {
            return Err(Unkeepable::Signed);
        }
        let form = file.reader.take_form();
        list.comments = form.comments_for(list.algorithm);
        list.format =
            form.format.map_or(wishes.format, |format| Format { zero: wishes.format.zero, ..format });
        list.sort_by_key()?;
        Ok(list)
    }

    fn sort_by_key(&mut self) -> Result<(), Unkeepable> {
        let Self { entries, locator, .. } = self;
        // Most lists are in order and have no repeats, which takes only one key for each entry to see.
        if entries.iter().map(|entry| locator.key_of_name(entry.listed.name())).is_sorted_by(|a, b| a < b) {
            return Ok(());
        }
        sort_by_key(entries, locator);
        let mut contradiction = None;
        entries.dedup_by(|later, earlier| {
            let is_repeat =
                locator.key_of_name(later.listed.name()) == locator.key_of_name(earlier.listed.name());
            if is_repeat && later.listed.digest() != earlier.listed.digest() {
                contradiction = Some(Unkeepable::Contradicts(later.listed.name().into()));
            }
            is_repeat
        });
        contradiction.map_or(Ok(()), Err)
    }

    /// Takes the records that count. Returns how much of the index is worth adding to.
    pub fn take_records(
        &mut self,
        mut index: index::Reader<impl Read>,
        own: &Header,
    ) -> Result<u64, Unkeepable> {
        let (is_own, mut is_finished, mut next) = (index.header == *own, false, 0);
        let read = index.read_all(|item| {
            is_finished |= item.basis == Basis::Finished;
            self.is_index_stale |= item.basis != Basis::Finished;
            let place = find(&self.entries, &self.locator, item.name, next).filter(|_| is_own);
            next = place.map_or(next, |place| place + 1);
            let entry = place.map(|place| &mut self.entries[place]);
            let listed = entry.as_ref().map(|entry| entry.listed.digest());
            let is_listed = listed == Some(item.digest);
            let is_saved = is_own && item.basis == listed.map_or(Basis::Absent, Basis::Had);
            match entry {
                Some(entry) if is_listed => entry.record = Some(item.record),
                _ if is_saved => {
                    let listed = Listed::new(item.name, item.digest, self.algorithm);
                    self.saved.push(Kept { listed, record: Some(item.record), folder: None });
                }
                _ => self.is_index_stale = true,
            }
        });
        read.map_err(|error| Flaw::Unreadable(error.into()))?;
        // Work that was saved under the wrong function must not stand in the way of the right one.
        if !is_own {
            return if is_finished { Err(Unkeepable::OtherFunction(index.header.algorithm)) } else { Ok(0) };
        }
        self.is_function_known = is_finished;
        // Of several readings of one file, the last counts.
        self.saved.reverse();
        sort_by_key(&mut self.saved, &self.locator);
        self.saved.dedup_by(|older, newer| older.listed.name() == newer.listed.name());
        Ok(index.sound_len)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn write_line(
        &self,
        entry: &Listed,
        line: &mut Vec<u8>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        line.clear();
        self.format.write_line(self.algorithm, entry.digest(), entry.name(), line);
        out.write_all(line)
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
        let mut line = Vec::new();
        entries.into_iter().try_for_each(|entry| self.write_line(&entry.listed, &mut line, out))
    }

    pub fn line_end(&self) -> u8 {
        if self.format.zero { 0 } else { b'\n' }
    }

    pub fn write_index(&self, header: &Header, out: &mut dyn Write) -> io::Result<()> {
        let mut writer = index::Writer::default();
        out.write_all(&header.to_bytes())?;
        for Kept { listed, record, .. } in &self.entries {
            let Some(record) = *record else { continue };
            writer.add(index::Item {
                name: listed.name(),
                digest: listed.digest(),
                record,
                basis: Basis::Finished,
            });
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
    entries.sort_by(|left, right| {
        locator.key_of_name(left.listed.name()).cmp(&locator.key_of_name(right.listed.name()))
    });
}

/// The place of a name among entries in the order of their keys. Names mostly come in that order
/// and in the same spelling, so `guess` is tried first.
pub(super) fn find(entries: &[Kept], locator: &Locator, name: &[u8], guess: usize) -> Option<usize> {
    if entries.get(guess).is_some_and(|entry| entry.listed.name() == name) {
        return Some(guess);
    }
    let key = locator.key_of_name(name);
    entries.binary_search_by(|entry| locator.key_of_name(entry.listed.name()).cmp(&key)).ok()
}
