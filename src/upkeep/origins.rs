//! Knowing a file that has both moved and rotted. Its digest is new, but it has kept its size and time.

use std::collections::{HashMap, HashSet};

use super::lines::Kept;
use super::record::{Health, Record, Stamp, TICK};

/// What a file is known by. Emptying a file gives it a new time, so an empty one has none.
fn mark(stamp: Stamp) -> Stamp {
    if stamp.len == 0 { Stamp { len: 0, modified: 0 } } else { stamp }
}

/// The marks that a copy's rounding could make of this one.
fn near(Stamp { len, modified }: Stamp) -> [Stamp; 2] {
    [modified.saturating_sub(TICK), modified.saturating_add(TICK)].map(|modified| Stamp { len, modified })
}

/// An empty file cannot rot, so it is an origin only if it should not be empty.
pub fn may_be_origin(record: Record) -> bool {
    record.stamp.len != 0 || record.health == Health::Failed
}

/// A set of stamps, to rule most files and entries out before any is read.
#[derive(Default)]
pub struct Stamps(Vec<Stamp>);

impl Stamps {
    pub fn has_one_near(&self, stamp: Stamp) -> bool {
        let [first, last] = near(mark(stamp));
        self.0.get(self.0.partition_point(|&own| own < first)).is_some_and(|&own| own <= last)
    }
}

impl FromIterator<Stamp> for Stamps {
    fn from_iter<I: IntoIterator<Item = Stamp>>(stamps: I) -> Self {
        let mut marks: Vec<_> = stamps.into_iter().map(mark).collect();
        marks.sort_unstable();
        marks.dedup();
        marks.shrink_to_fit();
        Self(marks)
    }
}

/// For each stray, the entry that it is a damaged form of, if any. A stray is a file that is not what the list has
/// under its name. The origins are the entries whose files are gone or have been replaced. Where `has_lost_time`
/// says so of one, its base name and size are enough.
pub fn trace<'a, 's>(
    strays: impl Iterator<Item = &'s Kept> + Clone,
    origins: impl Iterator<Item = &'a Kept>,
    has_lost_time: impl Fn(&Kept) -> bool,
) -> Vec<Option<&'a Kept>> {
    let mut origins = Vec::from_iter(origins.filter(|origin| origin.record.is_some_and(may_be_origin)));
    origins.sort_unstable_by_key(|origin| origin.digest());
    let is_sound =
        |stray: &Kept| origins.binary_search_by_key(&stray.digest(), |origin| origin.digest()).is_ok();
    let are_sound = Vec::from_iter(strays.clone().map(is_sound));
    // An entry whose file has turned up whole is accounted for.
    let content = |file: &'_ Kept| (file.digest().to_vec(), stamp_of(file).modified);
    let whole: HashSet<_> = strays
        .clone()
        .zip(&are_sound)
        .filter(|(_, is_sound)| **is_sound)
        .map(|(stray, _)| content(stray))
        .collect();
    origins.retain(|origin| whole.is_empty() || !whole.contains(&content(origin)));

    let key = |origin: &&'a Kept| (base_name(origin.name()), mark(stamp_of(origin)));
    origins.sort_unstable_by_key(key);
    let namesake = |stray: &Kept, stamps: [Stamp; 2], fits: &dyn Fn(&Kept) -> bool| {
        let [first, last] = stamps.map(|stamp| (base_name(stray.name()), stamp));
        (origins.partition_point(|origin| key(origin) < first)..origins.len())
            .take_while(|&place| key(&origins[place]) <= last)
            .find(|&place| origins[place].name() != stray.name() && fits(origins[place]))
    };
    let mut is_taken = vec![false; origins.len()];
    let mut traced = Vec::from_iter(strays.clone().zip(&are_sound).map(|(stray, is_sound)| {
        let any_time = [i64::MIN, i64::MAX].map(|modified| Stamp { modified, ..stamp_of(stray) });
        let place = namesake(stray, near(mark(stamp_of(stray))), &|_| true)
            .or_else(|| namesake(stray, any_time, &has_lost_time));
        place.filter(|_| !is_sound).inspect(|&place| is_taken[place] = true).map(|place| origins[place])
    }));

    let only_ones =
        only_ones(origins.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken).map(|(origin, _)| *origin));
    for ((stray, origin), is_sound) in strays.zip(&mut traced).zip(are_sound) {
        let only_one = || *only_ones.get(&mark(stamp_of(stray)))?;
        *origin = origin.or_else(|| only_one().filter(|only| !is_sound && only.name() != stray.name()));
    }
    traced
}

/// For each mark, the origin that has it, unless that is in doubt. One that has failed gets the benefit.
fn only_ones<'a>(origins: impl Iterator<Item = &'a Kept>) -> HashMap<Stamp, Option<&'a Kept>> {
    let mut only_ones = HashMap::new();
    for origin in origins {
        let only = only_ones.entry(mark(stamp_of(origin))).or_insert(Some(origin));
        if origin.has(Health::Failed) {
            *only = Some(origin);
        } else {
            only.take_if(|other| !other.has(Health::Failed) && other.digest() != origin.digest());
        }
    }
    only_ones
}

fn stamp_of(file: &Kept) -> Stamp {
    file.record.map_or(Stamp { len: 0, modified: 0 }, |record| record.stamp)
}

pub fn base_name(name: &[u8]) -> &[u8] {
    split_folder(name).1
}

/// The folder has its last slash.
pub fn split_folder(name: &[u8]) -> (&[u8], &[u8]) {
    name.split_at(memchr::memrchr(b'/', name).map_or(0, |slash| slash + 1))
}
