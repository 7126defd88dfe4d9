//! The entries whose files are gone, and how a file that has turned up resembles them.

use std::collections::HashMap;

use super::decide::Likeness;
use super::kept_list::Kept;
use super::record::{Health, Stamp};
use crate::check::{Compared, Comparison, Locator};
use crate::function::Algorithm;

#[derive(Default)]
pub struct Departed {
    /// The entries whose files are gone. They are no longer in the list.
    pub(super) gone: Vec<Kept>,
    /// Entries that had failed, and whose names now have other files. They are recognised too, but
    /// never moved or dropped.
    pub(super) displaced: Vec<Kept>,
}

pub struct Gone<'a> {
    /// Those that no file has taken yet.
    pub unclaimed: Comparison<&'a Kept>,
    /// Taken or not, with the displaced.
    all: Comparison<&'a Kept>,
    /// Those with a record that says enough, in the order of [`mark_of`].
    by_mark: Vec<&'a Kept>,
    /// For the first of each run of equal marks, how many of the run have been handed out.
    handed_out: HashMap<usize, usize>,
}

/// What a file keeps through rot and a move. One that has failed is followed under any name.
type Mark<'a> = (Stamp, Option<&'a [u8]>);

fn mark_of(entry: &Kept) -> Option<Mark<'_>> {
    let record = entry.record?;
    match record.health {
        Health::Good => Some((record.stamp, Some(base_name(entry.listed.name())))),
        Health::Failed => Some((record.stamp, None)),
        Health::Unsettled => None,
    }
}

fn base_name(name: &[u8]) -> &[u8] {
    &name[memchr::memrchr(b'/', name).map_or(0, |slash| slash + 1)..]
}

impl<'a> Gone<'a> {
    pub fn new(Departed { gone, displaced }: &'a Departed, locator: Locator) -> Self {
        let (mut unclaimed, mut all) = (Comparison::new(locator.clone()), Comparison::new(locator));
        let mut by_mark = Vec::new();
        for entry in gone {
            unclaimed.add(entry);
        }
        for entry in gone.iter().chain(displaced) {
            all.add(entry);
            by_mark.extend(mark_of(entry).map(|_| entry));
        }
        by_mark.sort_by_key(|&entry| mark_of(entry));
        Self { unclaimed, all, by_mark, handed_out: HashMap::new() }
    }

    pub fn likeness(&mut self, name: &[u8], algorithm: Algorithm, digest: &[u8], stamp: Stamp) -> Likeness {
        // Files that have only moved never need the second index.
        let has_digest = |set: &mut Comparison<_>| set.first_with_digest(algorithm, digest).is_some();
        if has_digest(&mut self.unclaimed) || has_digest(&mut self.all) {
            Likeness::Digest
        } else if self.first_with_mark(name, stamp).is_some() {
            Likeness::Stamp
        } else {
            Likeness::None
        }
    }

    /// The entry that a file with [`Likeness::Stamp`] once was, and whether it has taken that out.
    /// Call it last, when the files that have kept their content have taken theirs.
    pub fn take_lookalike(&mut self, name: &[u8], stamp: Stamp) -> Option<(&'a Kept, bool)> {
        let first = self.first_with_mark(name, stamp)?;
        let handed_out = self.handed_out.entry(first).or_default();
        while let Some(&entry) = self
            .by_mark
            .get(first + *handed_out)
            .filter(|entry| mark_of(entry) == mark_of(self.by_mark[first]))
        {
            *handed_out += 1;
            if !self.unclaimed.take_named(entry.name()).is_empty() {
                return Some((entry, true));
            }
        }
        Some((self.by_mark[first], false))
    }

    fn first_with_mark(&self, name: &[u8], stamp: Stamp) -> Option<usize> {
        [(stamp, Some(base_name(name))), (stamp, None)].into_iter().find_map(|mark| {
            let first = self.by_mark.partition_point(|entry| mark_of(entry) < Some(mark));
            (mark_of(self.by_mark.get(first)?) == Some(mark)).then_some(first)
        })
    }
}
