//! From the records of all the parts to the file's digest.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use super::ranges::{Shown, subtree_starts};
use super::record::Record;
use crate::hashes::blake3::{ChainingValue, Hash, Mode};

/// In nanoseconds. FAT rounds the time of a copy by this much.
const TIME_TOLERANCE: u128 = 2_000_000_000;

/// The records are not those of one whole file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct JoinError(Vec<Misfit>);

/// One way in which records do not fit together. Ranges are shown as `START:COUNT`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Misfit {
    /// There are no records at all.
    #[error("there are no records")]
    NoRecords,
    /// No record covers this range, which may be the start or the end of the file.
    #[error("no record covers the range {}", Shown(.0))]
    Gap(Range<u64>),
    /// The records of these two ranges have bytes in common.
    #[error("the records of the ranges {} and {} overlap", Shown(.0), Shown(.1))]
    Overlap(Range<u64>, Range<u64>),
    /// Two records have this range, and were made from different bytes.
    #[error("two records of the range {} differ: the file changed, or one copy of it is damaged", Shown(.0))]
    Conflict(Range<u64>),
    /// A record is from a file of another length than most are.
    #[error("the record of the range {} is from a file of {file_len} bytes, and others from one of {usual_len}", Shown(.range))]
    OtherLen {
        /// The record's range.
        range: Range<u64>,
        /// The length that it gives.
        file_len: u64,
        /// The length that the most records give.
        usual_len: u64,
    },
    /// The record of this range has an earlier time than another's, by more than rounding explains.
    #[error("the record of the range {} is from another state of the file: its modification time is older", Shown(.0))]
    OtherTime(Range<u64>),
}

impl JoinError {
    /// All that is wrong, in the order of the file. There is at least one.
    pub fn misfits(&self) -> &[Misfit] {
        &self.0
    }
}

impl fmt::Display for JoinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.len() - 1 {
            0 => write!(f, "{}", self.0[0]),
            more => write!(f, "{} (and {more} more)", self.0[0]),
        }
    }
}

/// The digest of the file that the records make up. Their order does not matter, nor do repeats.
/// Those that have a time must agree on it, but for a rounding of up to two seconds.
pub fn join(records: impl IntoIterator<Item = Record>) -> Result<Hash, JoinError> {
    let mut records: Vec<Record> = records.into_iter().collect();
    records.sort_unstable_by(|left, right| {
        content_of(left).cmp(&content_of(right)).then(left.time.cmp(&right.time))
    });
    records.dedup();
    let file_len = common_len(&records)?;
    expect_one_time(&records)?;
    records.dedup_by(|later, earlier| content_of(later) == content_of(earlier));
    expect_exact_cover(&records, file_len)?;
    Ok(records
        .iter()
        .find(|record| record.is_whole_file())
        .map_or_else(|| root(&records), |whole| whole.values[0].into()))
}

/// All but its time, in the order of the file.
fn content_of(record: &Record) -> (u64, u64, u64, &[ChainingValue]) {
    (record.range.start, record.range.end, record.file_len, &record.values)
}

fn common_len(records: &[Record]) -> Result<u64, JoinError> {
    let mut votes = BTreeMap::<u64, usize>::new();
    for record in records {
        *votes.entry(record.file_len).or_default() += 1;
    }
    let Some((&usual_len, _)) = votes.iter().max_by_key(|&(_, count)| count) else {
        return Err(JoinError(vec![Misfit::NoRecords]));
    };
    let odd_ones: Vec<_> = records
        .iter()
        .filter(|record| record.file_len != usual_len)
        .map(|record| Misfit::OtherLen { range: record.range(), file_len: record.file_len, usual_len })
        .collect();
    if odd_ones.is_empty() { Ok(usual_len) } else { Err(JoinError(odd_ones)) }
}

/// Whether a copy could have made one time of the other. Coarse file systems keep hundredths of a second at best.
fn could_be_rounded(time: i128, other: i128) -> bool {
    let is_coarse = time % 10_000_000 == 0 || other % 10_000_000 == 0;
    time.abs_diff(other) <= if is_coarse { TIME_TOLERANCE } else { 1_000 }
}

fn expect_one_time(records: &[Record]) -> Result<(), JoinError> {
    let latest = records.iter().filter_map(|record| record.time).max();
    let is_stale = |record: &&Record| {
        record.time.zip(latest).is_some_and(|(time, latest)| !could_be_rounded(time, latest))
    };
    let misfits: Vec<_> =
        records.iter().filter(is_stale).map(|record| Misfit::OtherTime(record.range())).collect();
    if misfits.is_empty() { Ok(()) } else { Err(JoinError(misfits)) }
}

fn expect_exact_cover(records: &[Record], file_len: u64) -> Result<(), JoinError> {
    let (mut misfits, mut furthest) = (Vec::new(), None::<Range<u64>>);
    // An empty shard has no values, and covers nothing.
    for range in records.iter().filter(|record| !record.values.is_empty()).map(Record::range) {
        let covered = furthest.as_ref().map_or(0, |furthest| furthest.end);
        match &furthest {
            Some(earlier) if *earlier == range => misfits.push(Misfit::Conflict(range.clone())),
            Some(earlier) if range.start < covered => {
                misfits.push(Misfit::Overlap(earlier.clone(), range.clone()));
            }
            _ if range.start > covered => misfits.push(Misfit::Gap(covered..range.start)),
            _ => {}
        }
        if range.end >= covered {
            furthest = Some(range);
        }
    }
    let covered = furthest.map_or(0, |furthest| furthest.end);
    if covered < file_len {
        misfits.push(Misfit::Gap(covered..file_len));
    }
    if misfits.is_empty() { Ok(()) } else { Err(JoinError(misfits)) }
}

/// The digest above two or more subtrees.
fn root(records: &[Record]) -> Hash {
    let (mode, mut stack) = (Mode::plain(), Vec::<ChainingValue>::new());
    let merge_down_to = |stack: &mut Vec<ChainingValue>, len: usize| {
        while let [.., left, right] = &mut stack[len.saturating_sub(1)..] {
            *left = mode.parent(left, right);
            stack.pop();
        }
    };
    for record in records {
        for (start, value) in subtree_starts(record.range(), record.file_len).zip(&record.values) {
            // All that lies before an offset is one complete subtree for each 1 in that number.
            merge_down_to(&mut stack, start.count_ones() as usize);
            stack.push(*value);
        }
    }
    merge_down_to(&mut stack, 2);
    mode.root(&stack[0], &stack[1]).hash()
}
