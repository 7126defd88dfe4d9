//! What to do with a file. These functions read nothing and write nothing.

use super::record::{Health, Nanoseconds, Record, Seen, Stamp, TICK};

/// Blanket consent covers this many entries of any list, and a tenth of a longer one.
const MOST_TAKEN_ON_TRUST: usize = 20;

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

/// Why a listed file has another digest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// The write that was going on when it was listed has gone on.
    Writing,
    Edit,
    /// Files were renumbered or rotated. That counts as an edit.
    Displacement,
    Damage,
}

/// What the other files show of one that differs.
#[derive(Debug, Clone, Copy, Default)]
pub struct Signs {
    /// Its folder was copied without its times, or the clock has shifted.
    pub has_lost_times: bool,
    /// Its content has moved here from another listed name.
    pub has_arrived: bool,
    /// Its old content is under a new name.
    pub has_left: bool,
}

/// `old` is the entry's record, and `new` that of the reading which differs.
pub fn cause(old: Option<Record>, new: Record, list_modified: Nanoseconds, signs: Signs) -> Cause {
    let (Stamp { len, modified }, health) = (new.stamp, old.map(|old| old.health));
    let before = old.map_or(Stamp { len, modified: list_modified }, |old| old.stamp);
    // A time in the future is from a wrong clock, and may have been there when the list was made.
    let is_later =
        modified.saturating_sub(before.modified) > TICK && (old.is_some() || modified < new.read_at + TICK);
    let has_new_time = if old.is_some() { !new.stamp.has_time_of(before) } else { is_later };
    match health {
        Some(Health::Failed) => Cause::Damage,
        Some(Health::Unfinished) if len != 0 && (len > before.len || modified > before.modified) => {
            Cause::Writing
        }
        _ if signs.has_lost_times => Cause::Damage,
        Some(Health::Displaced) => Cause::Displacement,
        _ if signs.has_arrived && len != 0 || signs.has_left && has_new_time => Cause::Displacement,
        _ if is_later && len != 0 => Cause::Edit,
        _ => Cause::Damage,
    }
}

/// Whether a file's time gives no sign of an edit or a copy.
pub fn has_kept_time(record: Option<Record>, stamp: Stamp, list_modified: Nanoseconds) -> bool {
    record.map_or(stamp.modified.saturating_sub(list_modified) <= TICK, |own| own.stamp.has_time_of(stamp))
}

/// Whether replacing or dropping so many of the listed entries takes more than a blanket flag.
pub fn is_disaster(count: usize, listed: usize) -> bool {
    count > MOST_TAKEN_ON_TRUST && count > listed / 10
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::upkeep::record::SECOND;

    const HOUR: Nanoseconds = 3600 * SECOND;

    fn record(len: u64, modified: Nanoseconds, health: Health) -> Record {
        Record { stamp: Stamp { len, modified }, read_at: 100 * HOUR, health }
    }

    #[test]
    fn only_a_later_time_is_an_edit() {
        use {Cause::*, Health::*};
        let cases = [
            (Some(Good), 3, 0, Damage),
            (Some(Good), 4, -HOUR, Damage),
            (Some(Good), 4, TICK, Damage),
            (Some(Good), 3, TICK + 1, Edit),
            (Some(Good), 3, 24 * HOUR, Edit),
            (Some(Good), 3, i64::MAX, Edit),
            (Some(Good), 0, 50 * HOUR, Damage),
            (Some(Doubtful), 3, 0, Damage),
            (Some(Displaced), 0, 0, Displacement),
            (Some(Failed), 4, 50 * HOUR, Damage),
            (Some(Unfinished), 3, 0, Damage),
            (Some(Unfinished), 4, -HOUR, Writing),
            (Some(Unfinished), 3, 1, Writing),
            (Some(Unfinished), 3, -1, Damage),
            (Some(Unfinished), 0, 1, Damage),
            (None, 3, HOUR + TICK, Damage),
            (None, 3, HOUR + TICK + 1, Edit),
            (None, 3, 101 * HOUR, Damage),
        ];
        for (health, len, modified, expected) in cases {
            let (old, new) = (health.map(|health| record(3, 0, health)), record(len, modified, Good));
            assert_eq!(cause(old, new, HOUR, Signs::default()), expected, "{old:?} {new:?}");
        }
    }

    #[test]
    fn other_files_show_a_displacement_but_never_clear_a_failure() {
        use {Cause::*, Health::*};
        let none = Signs::default();
        let (arrived, left) = (Signs { has_arrived: true, ..none }, Signs { has_left: true, ..none });
        let cases = [
            (Good, 3, 0, arrived, Displacement),
            (Good, 0, 0, arrived, Damage),
            (Good, 0, HOUR, left, Displacement),
            (Good, 3, 0, left, Damage),
            (Failed, 3, HOUR, arrived, Damage),
            (Good, 3, HOUR, Signs { has_lost_times: true, ..left }, Damage),
        ];
        for (health, len, modified, signs, expected) in cases {
            let new = record(len, modified, Good);
            assert_eq!(cause(Some(record(3, 0, health)), new, 0, signs), expected, "{new:?} {signs:?}");
        }
    }

    #[test]
    fn a_disaster_is_over_twenty_and_over_a_tenth() {
        let cases = [(20, 20), (21, 21), (21, 209), (21, 210), (100, 999), (100, 1000)];
        assert_eq!(
            cases.map(|(count, listed)| is_disaster(count, listed)),
            [false, true, true, false, true, false]
        );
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
