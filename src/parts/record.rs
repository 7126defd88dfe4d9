//! What is kept of one part, and its line of text.

use std::fmt::{self, Write};
use std::ops::Range;
use std::str::FromStr;
use std::time::{SystemTime, UNIX_EPOCH};

use super::ranges::{Shown, check_range, subtree_starts};
use crate::hashes::blake3::{self, ChainingValue};

const NAME: &str = "b3tree-part";
/// A record without a time is still written in this version, which every release can join.
const TIMELESS_VERSION: u32 = 1;
const VERSION: u32 = 2;
const CHECK_LEN: usize = 16;

/// The result of hashing one range of a file. It is shown and parsed as one line of under 8 KiB.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    pub(super) range: Range<u64>,
    pub(super) file_len: u64,
    /// The file's modification time, in nanoseconds since 1970.
    pub(super) time: Option<i128>,
    /// One for each of the largest subtrees in the range. That of a whole file is its digest.
    pub(super) values: Box<[ChainingValue]>,
}

/// A line is no sound record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseRecordError {
    /// It does not start as a record does.
    #[error("this line is no record of a part")]
    NoRecord,
    /// It has this version of the format.
    #[error("this record has version {0} of the format, and only versions up to {VERSION} can be read")]
    UnknownVersion(u32),
    /// It fails its own check, or does not describe a part.
    #[error("this record is damaged or cut short")]
    Damaged,
}

impl Record {
    /// The bytes of the file that were hashed.
    pub fn range(&self) -> Range<u64> {
        self.range.clone()
    }

    /// The length of the whole file.
    pub fn file_len(&self) -> u64 {
        self.file_len
    }

    /// Adds the file's modification time, by which [`join`](super::join) tells two states of it apart.
    #[must_use]
    pub fn with_time(self, modified: SystemTime) -> Self {
        self.with_nanoseconds(match modified.duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i128,
            Err(before) => -(before.duration().as_nanos() as i128),
        })
    }

    pub(crate) fn with_nanoseconds(self, since_1970: i128) -> Self {
        Self { time: Some(since_1970), ..self }
    }

    /// Drops the time, for parts that were read from copies which have lost theirs.
    #[must_use]
    pub fn without_time(self) -> Self {
        Self { time: None, ..self }
    }

    pub(super) fn is_whole_file(&self) -> bool {
        self.range == (0..self.file_len)
    }

    fn line_before_check(&self) -> String {
        let (range, file_len) = (Shown(&self.range), self.file_len);
        let mut line = match self.time {
            None => format!("{NAME} {TIMELESS_VERSION} {range} {file_len}"),
            Some(time) => format!("{NAME} {VERSION} {range} {file_len} {time}"),
        };
        for value in &self.values {
            let _ = write!(line, " {}", const_hex::encode(value));
        }
        line
    }

    fn check(line: &str) -> [u8; CHECK_LEN] {
        blake3::hash(line.as_bytes()).as_bytes().as_chunks().0[0]
    }

    /// From the fields that follow the version.
    fn from_fields(version: u32, fields: &[&str]) -> Option<Self> {
        let [range, file_len, rest @ .., check] = fields else { return None };
        let (time, values) = match (version, rest) {
            (TIMELESS_VERSION, values) => (None, values),
            (_, [time, values @ ..]) => (Some(time.parse().ok()?), values),
            (_, []) => return None,
        };
        let (start, count) = range.split_once(':')?;
        let start: u64 = start.parse().ok()?;
        let record = Self {
            range: start..start.checked_add(count.parse().ok()?)?,
            file_len: file_len.parse().ok()?,
            time,
            values: values.iter().map(|hex| const_hex::decode_to_array(hex).ok()).collect::<Option<_>>()?,
        };
        check_range(&record.range, record.file_len).ok()?;
        let subtrees =
            if record.is_whole_file() { 1 } else { subtree_starts(record.range(), record.file_len).count() };
        let is_intact = const_hex::decode_to_array(check) == Ok(Self::check(&record.line_before_check()));
        (is_intact && record.values.len() == subtrees).then_some(record)
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line_before_check();
        write!(f, "{line} {}", const_hex::encode(Self::check(&line)))
    }
}

impl FromStr for Record {
    type Err = ParseRecordError;

    /// The blanks around fields, and the case of hex digits, do not matter.
    fn from_str(line: &str) -> Result<Self, ParseRecordError> {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let [NAME, version, fields @ ..] = &fields[..] else { return Err(ParseRecordError::NoRecord) };
        match version.parse() {
            Ok(version @ TIMELESS_VERSION..=VERSION) => {
                Self::from_fields(version, fields).ok_or(ParseRecordError::Damaged)
            }
            Ok(other) => Err(ParseRecordError::UnknownVersion(other)),
            Err(_) => Err(ParseRecordError::Damaged),
        }
    }
}
