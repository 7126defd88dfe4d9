//! Which ranges can be parts, and the subtrees that each is made of.

use std::fmt;
use std::ops::Range;

use crate::hashes::blake3::CHUNK_LEN;

const CHUNK: u64 = CHUNK_LEN as u64;

/// A range is not a set of whole chunks of the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RangeError {
    /// It starts at this offset, which is inside a chunk.
    #[error("a part must start at a multiple of 1024 bytes, and this one starts at {0}")]
    StartsInChunk(u64),
    /// It ends at this offset, which is inside a chunk.
    #[error("a part must end at a multiple of 1024 bytes or at the file's end, and this one ends at {0}")]
    EndsInChunk(u64),
    /// It starts at or after the end of a file of this length.
    #[error("the part starts past the end of the file, which has {0} bytes")]
    StartsPastEnd(u64),
    /// It has more bytes than are left of a file of this length.
    #[error("the part runs past the end of the file, which has {0} bytes")]
    RunsPastEnd(u64),
}

pub fn check_range(&Range { start, end }: &Range<u64>, file_len: u64) -> Result<(), RangeError> {
    if !start.is_multiple_of(CHUNK) {
        Err(RangeError::StartsInChunk(start))
    } else if start >= file_len.max(1) {
        Err(RangeError::StartsPastEnd(file_len))
    } else if end > file_len {
        Err(RangeError::RunsPastEnd(file_len))
    } else if end != file_len && !end.is_multiple_of(CHUNK) {
        Err(RangeError::EndsInChunk(end))
    } else {
        Ok(())
    }
}

/// Range `number`, counted from 1, of `count` ranges of about one size that make up a file.
/// It may be empty. `None` if there is no such number.
///
/// Every version cuts a file at the same places, so the machines need not run the same one.
///
/// ```
/// assert_eq!(b3sum::parts::shard(2, 2, 5000), Some(2048..5000));
/// ```
pub fn shard(number: u64, count: u64, file_len: u64) -> Option<Range<u64>> {
    if !(1..=count).contains(&number) {
        return None;
    }
    // Round offsets make for few subtrees, and so for short records.
    let unit = 1 << (file_len / count / 64).max(CHUNK).ilog2();
    let units = u128::from(file_len.div_ceil(unit));
    let cut = |number: u64| (units * u128::from(number) / u128::from(count)) as u64;
    Some(cut(number - 1) * unit..cut(number).saturating_mul(unit).min(file_len))
}

/// The most bytes in a subtree that starts at `offset`.
pub fn longest_subtree_at(offset: u64) -> u64 {
    1u64.checked_shl(offset.trailing_zeros()).unwrap_or(u64::MAX)
}

/// Where each of the largest subtrees inside a checked range starts.
pub fn subtree_starts(Range { mut start, end }: Range<u64>, file_len: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let rest = end.checked_sub(start).filter(|&rest| rest != 0)?;
        // Only at the end of the file may a subtree have a length that is no power of two.
        let fitting = if end == file_len { rest } else { 1 << rest.ilog2() };
        let next = start + fitting.min(longest_subtree_at(start));
        Some(std::mem::replace(&mut start, next))
    })
}

/// Shows a range as `START:COUNT`.
pub struct Shown<'a>(pub &'a Range<u64>);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.0.start, self.0.end - self.0.start)
    }
}
