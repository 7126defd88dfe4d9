//! What to do with a file. These functions read nothing and write nothing.

use super::record::{Health, Nanoseconds, Record, SECOND, Seen, Stamp, TICK};

/// Time zones differ by whole quarters of an hour, and by 26 hours at most.
const ZONE_STEP: Nanoseconds = 15 * 60 * SECOND;
const WIDEST_ZONE_SHIFT: Nanoseconds = 26 * 4 * ZONE_STEP;

/// Whether a file must be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Nothing,
    Read,
    /// From the device, as a good copy in the cache must not clear it.
    Recheck,
    Scrub,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Schedule {
    pub now: Nanoseconds,
    /// Files that have not been read since then are read again.
    pub scrub_before: Option<Nanoseconds>,
}

impl Schedule {
    pub fn need(self, record: Option<Record>, seen: Seen) -> Need {
        match record {
            Some(Record { health: Health::Failed, .. }) => Need::Recheck,
            // A reading in the future is from a wrong clock, and counts as none.
            Some(record @ Record { health: Health::Good, .. })
                if record.stamp == seen.stamp && (seen.changed..=self.now).contains(&{ record.read_at }) =>
            {
                if self.scrub_before.is_some_and(|before| record.read_at <= before) {
                    Need::Scrub
                } else {
                    Need::Nothing
                }
            }
            _ => Need::Read,
        }
    }
}

/// The health of a file that was read between two times, and had the stamp `before` when the run began.
pub fn health_after_reading(before: Stamp, stamp: Stamp, start: Nanoseconds, end: Nanoseconds) -> Health {
    let could_be_written_unseen = (start - TICK + 1..end + TICK).contains(&{ stamp.modified });
    match (could_be_written_unseen, stamp == before) {
        (false, _) => Health::Good,
        (true, true) => Health::Doubtful,
        (true, false) => Health::Unfinished,
    }
}

/// Why a listed file has another digest, as far as its times can tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// The write that was going on when it was listed has gone on.
    Writing,
    Edit,
    Damage,
}

/// `old` is the entry's record, and `new` that of the reading which differs.
pub fn cause(old: Option<Record>, new: Record, list_modified: Nanoseconds) -> Cause {
    let Stamp { len, modified } = new.stamp;
    let looks_edited = match old {
        _ if len == 0 => false,
        Some(Record { health: Health::Failed, .. }) => false,
        Some(Record { health: Health::Unfinished, stamp, .. })
            if (modified, len) > (stamp.modified, stamp.len) =>
        {
            return Cause::Writing;
        }
        Some(Record { stamp, .. }) => {
            !copy_explains(modified.saturating_sub(stamp.modified), len == stamp.len)
        }
        // A time in the future is from a wrong clock, and may have been there when the list was made.
        None => {
            !copy_explains(modified.saturating_sub(list_modified), false) && modified < new.read_at + TICK
        }
    };
    if looks_edited { Cause::Edit } else { Cause::Damage }
}

/// Whether copying a file could have made its time this much later.
fn copy_explains(later_by: Nanoseconds, is_same_size: bool) -> bool {
    later_by <= TICK
        || is_same_size && later_by <= WIDEST_ZONE_SHIFT + TICK && (later_by + TICK) % ZONE_STEP <= 2 * TICK
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Nanoseconds = 3600 * SECOND;

    fn record(len: u64, modified: Nanoseconds, health: Health) -> Record {
        Record { stamp: Stamp { len, modified }, read_at: 100 * HOUR, health }
    }

    #[test]
    fn only_a_later_time_that_no_copy_explains_is_an_edit() {
        use {Cause::*, Health::*};
        let cases = [
            (Some(Good), 3, 0, Damage),
            (Some(Good), 4, -HOUR, Damage),
            (Some(Good), 4, TICK, Damage),
            (Some(Good), 3, TICK + 1, Edit),
            (Some(Good), 3, HOUR - TICK, Damage),
            (Some(Good), 3, HOUR - TICK - 1, Edit),
            (Some(Good), 3, 26 * HOUR + TICK, Damage),
            (Some(Good), 3, 27 * HOUR, Edit),
            (Some(Good), 4, HOUR, Edit),
            (Some(Good), 3, i64::MAX, Edit),
            (Some(Good), 0, 50 * HOUR, Damage),
            (Some(Doubtful), 3, 0, Damage),
            (Some(Failed), 4, 50 * HOUR, Damage),
            (Some(Unfinished), 3, 0, Damage),
            (Some(Unfinished), 4, 0, Writing),
            (Some(Unfinished), 3, 1, Writing),
            (Some(Unfinished), 3, -1, Damage),
            (Some(Unfinished), 0, 1, Damage),
            (None, 3, HOUR + TICK, Damage),
            (None, 3, HOUR + TICK + 1, Edit),
            (None, 3, 101 * HOUR, Damage),
        ];
        for (health, len, modified, expected) in cases {
            let (old, new) = (health.map(|health| record(3, 0, health)), record(len, modified, Good));
            assert_eq!(cause(old, new, HOUR), expected, "{old:?} {new:?}");
        }
    }

    #[test]
    fn only_a_good_record_with_the_same_times_spares_a_read() {
        let (good, read_at) = (record(3, 7, Health::Good), 100 * HOUR);
        let cases = [
            (Some(good), read_at, Some(read_at - 1), Need::Nothing),
            (Some(good), read_at, Some(read_at), Need::Scrub),
            (Some(good), read_at + 1, None, Need::Read),
            (Some(Record { read_at: 201 * HOUR, ..good }), 0, None, Need::Read),
            (Some(record(3, 8, Health::Good)), 0, None, Need::Read),
            (Some(record(3, 7, Health::Doubtful)), 0, None, Need::Read),
            (Some(record(3, 8, Health::Failed)), 0, None, Need::Recheck),
            (None, 0, None, Need::Read),
        ];
        for (record, changed, scrub_before, expected) in cases {
            let need =
                Schedule { now: 200 * HOUR, scrub_before }.need(record, Seen { stamp: good.stamp, changed });
            assert_eq!(need, expected, "{record:?}");
        }
    }

    #[test]
    fn a_file_is_unfinished_only_if_it_was_seen_to_change() {
        use Health::{Doubtful, Good, Unfinished};
        let stamp = |seconds| Stamp { len: 0, modified: seconds * SECOND };
        let health = |seconds| health_after_reading(stamp(21), stamp(seconds), 10 * SECOND, 20 * SECOND);
        assert_eq!([8, 9, 21, 22].map(health), [Good, Unfinished, Doubtful, Good]);
    }
}
