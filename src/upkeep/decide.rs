//! What to do with a file. These functions read nothing and write nothing.

use super::record::{Health, Nanoseconds, Record, SECOND, Stamp};

/// The coarsest tick of a file system's clock, which is FAT's.
pub const TICK: Nanoseconds = 2 * SECOND;

/// Whether a file that is in the list must be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Nothing,
    Read,
    /// From the device, as a good copy in the cache must not clear it.
    Recheck,
    Scrub,
}

/// With `scrub_before`, files that were last read before then are read again.
pub fn need(record: Option<&Record>, stamp: Stamp, scrub_before: Option<Nanoseconds>) -> Need {
    match record {
        Some(record) if record.health == Health::Failed && record.stamp.modified == stamp.modified => {
            Need::Recheck
        }
        Some(record) if record.health == Health::Good && record.stamp == stamp => {
            if scrub_before.is_some_and(|before| record.read_at < before) {
                Need::Scrub
            } else {
                Need::Nothing
            }
        }
        _ => Need::Read,
    }
}

/// The health of a file that was read between these two times, if nothing else is wrong with it.
pub fn health_after_reading(stamp: Stamp, start: Nanoseconds, end: Nanoseconds) -> Health {
    if (start - TICK + 1..end + TICK).contains(&{ stamp.modified }) {
        Health::Unsettled
    } else {
        Health::Good
    }
}

/// All that bears on a file that has been read.
#[derive(Debug, Clone, Copy)]
pub struct Evidence {
    pub entry: Entry,
    pub modified: Nanoseconds,
    pub read_at: Nanoseconds,
    pub list_modified: Nanoseconds,
    pub likeness: Likeness,
}

/// What the list has under the file's name.
#[derive(Debug, Clone, Copy)]
pub enum Entry {
    None,
    SameDigest,
    OtherDigest(Option<Record>),
}

/// How the file resembles an entry whose own file is gone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    None,
    Digest,
    /// It has the size and the time, but not the digest.
    Stamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    Same,
    New,
    Moved,
    Changed,
    /// Its entry keeps the old digest.
    Failed,
    /// It gets the digest of the entry that it resembles.
    MovedAndFailed,
}

pub fn decide(Evidence { entry, modified, read_at, list_modified, likeness }: Evidence) -> Decision {
    let was_edited = |record: Option<Record>| match record {
        Some(record) => record.health == Health::Unsettled || record.stamp.modified != modified,
        // A time in the future is from a wrong clock, and tells nothing of when the file was written.
        None => modified > list_modified && modified < read_at + TICK,
    };
    match (entry, likeness) {
        (Entry::SameDigest, _) => Decision::Same,
        (Entry::OtherDigest(record), _) if !was_edited(record) => Decision::Failed,
        (_, Likeness::Stamp) => Decision::MovedAndFailed,
        (Entry::OtherDigest(_), _) => Decision::Changed,
        (Entry::None, Likeness::Digest) => Decision::Moved,
        (Entry::None, Likeness::None) => Decision::New,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(modified: Nanoseconds, health: Health) -> Option<Record> {
        Some(Record { stamp: Stamp { len: 3, modified }, read_at: 50, health })
    }

    #[test]
    fn a_new_digest_is_taken_only_with_a_sign_of_an_edit() {
        let cases = [
            (Entry::OtherDigest(record(7, Health::Good)), 7, Decision::Failed),
            (Entry::OtherDigest(record(7, Health::Failed)), 7, Decision::Failed),
            (Entry::OtherDigest(record(7, Health::Unsettled)), 7, Decision::Changed),
            (Entry::OtherDigest(record(7, Health::Failed)), 6, Decision::Changed),
            (Entry::OtherDigest(None), 10, Decision::Failed),
            (Entry::OtherDigest(None), 11, Decision::Changed),
            (Entry::OtherDigest(None), 50 + TICK, Decision::Failed),
        ];
        for (entry, modified, expected) in cases {
            let evidence =
                Evidence { entry, modified, read_at: 50, list_modified: 10, likeness: Likeness::None };
            assert_eq!(decide(evidence), expected, "{evidence:?}");
        }
    }

    #[test]
    fn only_a_good_record_with_the_same_stamp_spares_a_read() {
        let stamp = Stamp { len: 3, modified: 7 };
        let cases = [
            (record(7, Health::Good), Some(50), Need::Nothing),
            (record(7, Health::Good), Some(51), Need::Scrub),
            (record(8, Health::Good), None, Need::Read),
            (record(7, Health::Unsettled), None, Need::Read),
            (record(7, Health::Failed), None, Need::Recheck),
            (None, None, Need::Read),
        ];
        for (record, scrub_before, expected) in cases {
            assert_eq!(need(record.as_ref(), stamp, scrub_before), expected, "{record:?}");
        }
    }

    #[test]
    fn a_time_near_the_reading_is_unsettled_and_one_far_in_the_future_is_not() {
        let health = |seconds| {
            health_after_reading(Stamp { len: 0, modified: seconds * SECOND }, 10 * SECOND, 20 * SECOND)
        };
        assert_eq!(
            [8, 9, 21, 22].map(health),
            [Health::Good, Health::Unsettled, Health::Unsettled, Health::Good]
        );
    }
}
