//! What is remembered of a file beside its digest.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::sys::Stat;

/// Nanoseconds since 1970. Times past the year 2262 are all one.
pub type Nanoseconds = i64;

pub const SECOND: Nanoseconds = 1_000_000_000;

pub fn now() -> Nanoseconds {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_nanos().try_into().unwrap_or(i64::MAX))
}

/// What an edit changes, and rot does not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(4))] // See `Record`.
pub struct Stamp {
    pub len: u64,
    pub modified: Nanoseconds,
}

impl Stamp {
    pub fn of(stat: &Stat) -> Self {
        let (seconds, nanoseconds) = stat.modified;
        Self { len: stat.len, modified: seconds.saturating_mul(SECOND).saturating_add(nanoseconds.into()) }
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
    /// It was read so soon after a write that another could have left it the same time.
    Unsettled,
    /// It did not have the list's digest.
    Failed,
}
