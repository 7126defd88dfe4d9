//! The bytes of `LIST.index`. The format is specified in `docs/formats.md`.
//!
//! It is a header and then blocks, each with its own check, so that work can be added at the end,
//! and damage costs only what follows it.

use std::io::{self, Read, Seek, SeekFrom};

use super::record::{Health, Nanoseconds, Record, Stamp};
use crate::function::{Algorithm, Function};
use crate::hashes::blake3;
use crate::sys::fill;

/// What every version starts with.
pub const MAGIC: &[u8] = b"b3sum index ";
/// Each version only adds to the one before, so one reader serves all.
const VERSION: &[u8] = b"3\n";
const CHECK_LEN: usize = 16;
const USUAL_BLOCK_LEN: usize = 64 << 10;
const LONGEST_BLOCK: usize = 4 << 20;
pub const LONGEST_DIGEST: u64 = 1024;

/// The function that the digests are by.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Header {
    pub algorithm: Algorithm,
    /// Its digest of a fixed text. That tells keys and parameters apart, and gives none away.
    pub sample: Vec<u8>,
}

impl Header {
    pub fn of(function: &Function) -> Self {
        Self { algorithm: function.algorithm(), sample: function.hash(b"b3sum index").to_vec() }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [MAGIC, VERSION, &block(&[self.algorithm.name().as_bytes(), b" ", &self.sample].concat())].concat()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Item<'a> {
    File(FileItem<'a>),
    /// A file that should have had one digest was found with another.
    Damage {
        found: &'a [u8],
        good: &'a [u8],
    },
    /// Where the names start, from the list's folder. The folders that follow replace any earlier ones.
    Base(&'a [u8]),
    /// A folder that is kept up to date.
    Folder {
        path: &'a [u8],
        follows_links: bool,
        obeys_gitignore: bool,
    },
    /// A glob that the folder before it excludes.
    Exclusion(&'a [u8]),
    /// A run was waiting for this file. Unless the file's own item follows, it was ended there.
    Begun {
        name: &'a [u8],
        at: Nanoseconds,
    },
    /// At this time, none of the so many listed files under the folder had kept its own.
    TimesLost {
        folder: &'a [u8],
        at: Nanoseconds,
        files: u64,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FileItem<'a> {
    pub name: &'a [u8],
    pub digest: &'a [u8],
    pub record: Record,
    pub basis: Basis<'a>,
}

/// What the list had under the name when the item was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis<'a> {
    /// The item is part of a finished index, and has the list's digest.
    Finished,
    /// Saved work, on a file that the list lacked.
    Absent,
    /// Saved work, on a file that had this digest.
    Had(&'a [u8]),
}

/// Gathers items into blocks.
#[derive(Debug, Default)]
pub struct Writer(Vec<u8>);

impl Writer {
    pub fn add(&mut self, item: Item<'_>) {
        match item {
            Item::File(item) => self.add_file(item),
            Item::Damage { found, good } => self.0.extend([b"d", found, good].concat()),
            Item::Base(path) => self.add_named(&[b"s"], path),
            Item::Folder { path, follows_links, obeys_gitignore } => {
                self.add_named(&[b"o", &[u8::from(follows_links) | u8::from(obeys_gitignore) << 1]], path);
            }
            Item::Exclusion(glob) => self.add_named(&[b"e"], glob),
            Item::Begun { name, at } => self.add_named(&[b"b", &at.to_le_bytes()], name),
            Item::TimesLost { folder, at, files } => {
                self.add_named(&[b"t", &at.to_le_bytes(), &files.to_le_bytes()], folder)
            }
        }
    }

    fn add_named(&mut self, fields: &[&[u8]], name: &[u8]) {
        for field in fields.iter().chain(&[&(name.len() as u32).to_le_bytes()[..], name]) {
            self.0.extend_from_slice(field);
        }
    }

    fn add_file(&mut self, FileItem { name, digest, record, basis }: FileItem<'_>) {
        let (kind, had) = match basis {
            Basis::Finished => (b'f', &[][..]),
            Basis::Absent => (b'a', &[][..]),
            Basis::Had(digest) => (b'h', digest),
        };
        let health = match record.health {
            Health::Good => b'g',
            Health::Doubtful => b'u',
            Health::Unfinished => b'w',
            Health::Displaced => b'm',
            Health::Failed => b'x',
        };
        let numbers = [
            record.stamp.len.to_le_bytes(),
            record.stamp.modified.to_le_bytes(),
            record.read_at.to_le_bytes(),
        ];
        self.add_named(&[&[kind, health], numbers.as_flattened(), digest, had], name);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= USUAL_BLOCK_LEN
    }

    pub fn take_block(&mut self) -> Vec<u8> {
        let block = block(&self.0);
        self.0.clear();
        block
    }
}

fn block(content: &[u8]) -> Vec<u8> {
    [&(content.len() as u32).to_le_bytes(), content, &blake3::hash(content).as_bytes()[..CHECK_LEN]].concat()
}

pub struct Reader<R> {
    input: R,
    /// `None` if the index is empty, or is damaged in its header.
    pub header: Option<Header>,
    /// The bytes so far that were whole and undamaged.
    pub sound_len: u64,
}

impl<R: Read> Reader<R> {
    /// `None` if the index is of a later version.
    pub fn open(mut input: R) -> io::Result<Option<Self>> {
        let (mut start, mut content) = ([0; MAGIC.len() + VERSION.len()], Vec::new());
        let is_cut_short = fill(&mut input, &mut start)? < start.len();
        if !is_cut_short && !matches!(start.strip_prefix(MAGIC), Some(b"1\n" | b"2\n" | VERSION)) {
            return Ok(None);
        }
        let len = read_block(&mut input, &mut content)?;
        let header = len.and_then(|_| memchr::memchr(b' ', &content)).and_then(|space| {
            let algorithm = Algorithm::from_name(str::from_utf8(&content[..space]).ok()?)?;
            Some(Header { algorithm, sample: content[space + 1..].into() })
        });
        let sound_len = len.filter(|_| header.is_some()).map_or(0, |len| start.len() as u64 + len);
        Ok(Some(Self { input, header, sound_len }))
    }

    /// Shows `take` every item up to the end, or up to the first damage.
    pub fn read_all(&mut self, mut take: impl FnMut(Item<'_>)) -> io::Result<()> {
        self.read_until(|item| {
            take(item);
            false
        })
    }

    /// The same, until `is_enough` says so.
    pub fn read_until(&mut self, mut is_enough: impl FnMut(Item<'_>) -> bool) -> io::Result<()> {
        let Some(digest_len) = self.header.as_ref().map(|header| header.sample.len()) else { return Ok(()) };
        let mut content = Vec::new();
        while let Some(len) = read_block(&mut self.input, &mut content)? {
            let mut rest = &content[..];
            while !rest.is_empty() {
                if parse_item(&mut rest, digest_len).is_none_or(&mut is_enough) {
                    return Ok(());
                }
            }
            self.sound_len += len;
        }
        Ok(())
    }
}

impl<R: Read + Seek> Reader<R> {
    /// Whether a run has ever finished it. Call this before reading on.
    pub fn is_finished(&mut self) -> io::Result<bool> {
        let (start, mut is_finished) = (self.sound_len, false);
        self.read_until(|item| {
            is_finished = matches!(item, Item::File(FileItem { basis: Basis::Finished, .. }));
            matches!(item, Item::File(_))
        })?;
        self.sound_len = self.input.seek(SeekFrom::Start(start))?;
        Ok(is_finished)
    }
}

/// Returns the whole length of the block, if it is all there and passes its check.
fn read_block(mut input: impl Read, content: &mut Vec<u8>) -> io::Result<Option<u64>> {
    let (mut len, mut check) = ([0; 4], [0; CHECK_LEN]);
    if fill(&mut input, &mut len)? < 4 || u32::from_le_bytes(len) as usize > LONGEST_BLOCK {
        return Ok(None);
    }
    content.resize(u32::from_le_bytes(len) as usize, 0);
    let is_whole = fill(&mut input, content)? == content.len() && fill(&mut input, &mut check)? == CHECK_LEN;
    Ok((is_whole && blake3::hash(content).as_bytes()[..CHECK_LEN] == check)
        .then_some((4 + content.len() + CHECK_LEN) as u64))
}

fn parse_item<'a>(bytes: &mut &'a [u8], digest_len: usize) -> Option<Item<'a>> {
    Some(match bytes.split_off_first()? {
        b'd' => Item::Damage { found: bytes.split_off(..digest_len)?, good: bytes.split_off(..digest_len)? },
        b's' => Item::Base(name(bytes)?),
        b'o' => {
            let flags = bytes.split_off_first().filter(|&&flags| flags < 4)?;
            Item::Folder {
                follows_links: flags & 1 != 0,
                obeys_gitignore: flags & 2 != 0,
                path: name(bytes)?,
            }
        }
        b'e' => Item::Exclusion(name(bytes)?),
        b'b' => Item::Begun { at: i64::from_le_bytes(field(bytes)?), name: name(bytes)? },
        b't' => {
            let (at, files) = (i64::from_le_bytes(field(bytes)?), u64::from_le_bytes(field(bytes)?));
            Item::TimesLost { at, files, folder: name(bytes)? }
        }
        &kind => Item::File(parse_file(kind, bytes, digest_len)?),
    })
}

fn parse_file<'a>(kind: u8, bytes: &mut &'a [u8], digest_len: usize) -> Option<FileItem<'a>> {
    let health = match bytes.split_off_first()? {
        b'g' => Health::Good,
        b'u' => Health::Doubtful,
        b'w' => Health::Unfinished,
        b'm' => Health::Displaced,
        b'x' => Health::Failed,
        _ => return None,
    };
    let stamp = Stamp { len: u64::from_le_bytes(field(bytes)?), modified: i64::from_le_bytes(field(bytes)?) };
    let record = Record { stamp, read_at: i64::from_le_bytes(field(bytes)?), health };
    let digest = bytes.split_off(..digest_len)?;
    let basis = match kind {
        b'f' => Basis::Finished,
        b'a' => Basis::Absent,
        b'h' => Basis::Had(bytes.split_off(..digest_len)?),
        _ => return None,
    };
    Some(FileItem { name: name(bytes)?, digest, record, basis })
}

fn field<const LEN: usize>(bytes: &mut &[u8]) -> Option<[u8; LEN]> {
    bytes.split_off(..LEN)?.try_into().ok()
}

fn name<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = u32::from_le_bytes(field(bytes)?);
    bytes.split_off(..len as usize)
}

/// For the fuzzer. Any bytes read without a panic, as an index and as the content of a sound block,
/// and what is read from such a block is written back the same.
pub fn fuzz(bytes: &[u8]) {
    if let Ok(Some(mut reader)) = Reader::open(bytes) {
        reader.read_all(|_| {}).expect("a slice can be read");
        assert!(reader.sound_len <= bytes.len() as u64);
    }
    let header = Header { algorithm: Algorithm::Blake3, sample: vec![0; 2] };
    let (index, mut writer) = ([header.to_bytes(), block(bytes)].concat(), Writer::default());
    let mut reader = Reader::open(&index[..]).ok().flatten().expect("the header is sound");
    reader.read_all(|item| writer.add(item)).expect("a slice can be read");
    assert!(bytes.starts_with(&writer.0));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_anywhere_costs_only_what_follows_it() {
        let header = Header { algorithm: Algorithm::Md5, sample: vec![1, 2] };
        let record = Record { stamp: Stamp { len: 3, modified: -4 }, read_at: 5, health: Health::Failed };
        let file = |basis| Item::File(FileItem { name: b"n", digest: b"ab", record, basis });
        let damage = Item::Damage { found: b"ef", good: b"ab" };
        let items = [
            Item::Base(b".."),
            Item::Folder { path: b"t", follows_links: false, obeys_gitignore: true },
            Item::Exclusion(b"*.tmp"),
            file(Basis::Finished),
            damage,
            file(Basis::Absent),
            file(Basis::Had(b"cd")),
            Item::Begun { name: b"n", at: -1 },
            Item::TimesLost { folder: b"", at: 6, files: 7 },
        ];
        let (mut index, mut writer, mut ends) = (header.to_bytes(), Writer::default(), Vec::new());
        for item in items {
            writer.add(item);
            fuzz(&writer.0);
            index.extend(writer.take_block());
            ends.push(index.len());
        }
        for place in 0..=index.len() {
            let mut flipped = index.clone();
            if let Some(byte) = flipped.get_mut(place) {
                *byte ^= 0x40;
            }
            for damaged in [&flipped[..], &index[..place]] {
                let mut count = 0;
                if let Some(mut reader) = Reader::open(damaged).unwrap() {
                    assert!(reader.header.as_ref().is_none_or(|read| *read == header));
                    let take = |item: Item<'_>| {
                        assert_eq!(item, items[count], "{place}");
                        count += 1;
                    };
                    reader.read_all(take).unwrap();
                }
                assert_eq!(count, ends.iter().filter(|&&end| end <= place).count());
            }
        }
    }
}
