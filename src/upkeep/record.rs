//! What is remembered of a file beside its digest.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::sys::Stat;

/// Nanoseconds since 1970. Times past the year 2262 are all one.
pub type Nanoseconds = i64;

pub const SECOND: Nanoseconds = 1_000_000_000;
/// The coarsest tick of a file system's clock, which is FAT's.
pub const TICK: Nanoseconds = 2 * SECOND;

pub fn nanoseconds_in(duration: Duration) -> Nanoseconds {
    duration.as_nanos().try_into().unwrap_or(i64::MAX)
}

pub fn now() -> Nanoseconds {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, nanoseconds_in)
}

fn nanoseconds((seconds, fraction): (i64, u32)) -> Nanoseconds {
    seconds.saturating_mul(SECOND).saturating_add(fraction.into())
}

/// A file's size and modification time, which a rename keeps and rot does not change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(Rust, packed(4))] // See `Record`.
pub struct Stamp {
    pub len: u64,
    pub modified: Nanoseconds,
}

impl Stamp {
    /// Whether the two times are the same but for the rounding of a copy.
    pub fn has_time_of(self, other: Self) -> bool {
        { self.modified }.abs_diff(other.modified) <= TICK as u64
    }

    pub fn time(self) -> SystemTime {
        let distance = Duration::from_nanos({ self.modified }.unsigned_abs());
        if self.modified < 0 { UNIX_EPOCH - distance } else { UNIX_EPOCH + distance }
    }

    pub fn of(stat: &Stat) -> Self {
        Self { len: stat.len, modified: nanoseconds(stat.modified) }
    }
}

/// How a file stands on the disk.
#[derive(Debug, Clone, Copy)]
pub struct Seen {
    pub stamp: Stamp,
    /// A writer who puts the modification time back still moves this.
    pub changed: Nanoseconds,
}

impl Seen {
    pub fn of(stat: &Stat) -> Self {
        Self { stamp: Stamp::of(stat), changed: nanoseconds(stat.status_changed) }
    }
}

/// It is packed because an update holds two for each file that has moved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(Rust, packed(4))]
pub struct Record {
    pub stamp: Stamp,
    pub read_at: Nanoseconds,
    pub health: Health,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Good,
    /// It must be read again, as it was last found edited, or read too soon after a write.
    Doubtful,
    /// It was still being written when it got its digest, so that digest is not worth guarding.
    Unfinished,
    /// It was last found edited, by what had moved to or from its name. The next run could not tell that again.
    Displaced,
    /// It stays so until it has the list's digest again, or is accepted by name.
    Failed,
}
