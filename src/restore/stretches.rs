//! Where the copies differ, as so few stretches that every combination can be tried.
//!
//! A stretch of damage has bytes that are right by chance, so where it ends cannot be known. Differences are
//! therefore kept apart for as long as there are few enough, and then the nearest are joined.

use std::ops::Range;

use crate::storage::SECTOR_LEN;

const MOST_STRETCHES: usize = 16;
/// Differences that lie further apart are never taken for one stretch.
const WIDEST_JOINED_GAP: u64 = 64 << 10;
/// What a gap counts as if some copy lacks all of it, or has only zeros there, as if it were part of one stretch.
const LACKING_GAP: u64 = 8;
/// The least that the end of a sector counts as, where one copy's damage may give way to another's. Chance makes narrower gaps.
const SECTOR_GAP: u64 = 4;

#[derive(Clone, Default)]
pub struct Stretches {
    /// Each with what the gap before it counts as.
    all: Vec<(u64, Range<u64>)>,
    /// Whether there are more than can be joined. `all` is then not kept up.
    pub are_too_many: bool,
}

impl Stretches {
    /// Takes each byte that differs, in order. Some copy lacks all those from `lacking_since` up to it.
    pub fn add(&mut self, at: u64, lacking_since: u64) {
        let (sector_start, is_full) = (at - at % SECTOR_LEN as u64, self.all.len() == MOST_STRETCHES);
        let gap = match self.all.last_mut() {
            _ if self.are_too_many => return,
            Some((_, last)) if is_full && last.end == at && at != sector_start => return last.end += 1,
            Some((_, last)) => {
                let most = if lacking_since <= last.end { LACKING_GAP } else { u64::MAX };
                (at - last.end).clamp(if last.end <= sector_start { SECTOR_GAP } else { 0 }, most)
            }
            None => u64::MAX,
        };
        self.all.push((gap, at..at + 1));
        self.are_too_many = is_full && !self.join_nearest();
    }

    /// Returns false if all lie too far apart.
    pub fn join_nearest(&mut self) -> bool {
        let nearest = (0..self.all.len()).min_by_key(|&index| self.all[index].0);
        let Some(index) = nearest.filter(|&index| self.all[index].0 <= WIDEST_JOINED_GAP) else {
            return false;
        };
        self.all[index - 1].1.end = self.all.remove(index).1.end;
        true
    }

    /// As they lie in a file of this length.
    pub fn within(&self, len: u64) -> impl Iterator<Item = Range<u64>> {
        self.all
            .iter()
            .map(move |(_, range)| range.start..range.end.min(len))
            .filter(|range| !range.is_empty())
    }
}
