//! Knowing a file that has both moved and rotted. Its digest is new, but it has kept its size and time.

use std::collections::{HashMap, HashSet};

use super::record::{Health, Record, Stamp, TICK};
use crate::catalog::Claim;

/// An entry whose file is gone or has been replaced, and so may be under another name.
pub struct Origin<'a> {
    pub claim: &'a Claim,
    pub record: Record,
}

/// A file that is not what the list has under its name, if the list has that at all.
pub struct Stray<'a> {
    pub name: &'a [u8],
    pub digest: &'a [u8],
    pub stamp: Stamp,
}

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

/// For each stray, the entry that it is a damaged form of, if any.
pub fn trace<'a>(strays: &[Stray<'_>], mut origins: Vec<Origin<'a>>) -> Vec<Option<&'a Claim>> {
    let sound: HashSet<&[u8]> = origins.iter().map(|origin| origin.claim.digest()).collect();
    let is_damaged = |stray: &Stray<'_>| !sound.contains(stray.digest);
    // An entry whose file has turned up whole is accounted for.
    let whole: HashSet<_> = strays.iter().map(|stray| (stray.digest, stray.stamp.modified)).collect();
    origins.retain(|origin| !whole.contains(&(origin.claim.digest(), origin.record.stamp.modified)));

    let key = |origin: &Origin<'a>| (base_name(origin.claim.name()), mark(origin.record.stamp));
    origins.sort_by_key(key);
    let namesake = |stray: &Stray<'_>| {
        let [first, last] = near(mark(stray.stamp)).map(|stamp| (base_name(stray.name), stamp));
        (origins.partition_point(|origin| key(origin) < first)..origins.len())
            .take_while(|&place| key(&origins[place]) <= last)
            .find(|&place| origins[place].claim.name() != stray.name)
    };
    let namesakes: Vec<_> =
        strays.iter().map(|stray| namesake(stray).filter(|_| is_damaged(stray))).collect();

    let taken: HashSet<usize> = namesakes.iter().flatten().copied().collect();
    let rest = origins.iter().enumerate().filter(|(place, _)| !taken.contains(place));
    let only_ones = only_ones(rest.map(|(_, origin)| origin));
    let traced = strays.iter().zip(namesakes).map(|(stray, namesake)| {
        let only_one = || {
            let claim = (*only_ones.get(&mark(stray.stamp))?)?.claim;
            (is_damaged(stray) && claim.name() != stray.name).then_some(claim)
        };
        namesake.map(|place| origins[place].claim).or_else(only_one)
    });
    traced.collect()
}

/// For each mark, the origin that has it, unless that is in doubt. One that has failed gets the benefit.
fn only_ones<'o, 'a>(
    origins: impl Iterator<Item = &'o Origin<'a>>,
) -> HashMap<Stamp, Option<&'o Origin<'a>>> {
    let (mut only_ones, has_failed) =
        (HashMap::new(), |origin: &Origin<'_>| origin.record.health == Health::Failed);
    for origin in origins {
        let only = only_ones.entry(mark(origin.record.stamp)).or_insert(Some(origin));
        if has_failed(origin) {
            *only = Some(origin);
        } else {
            only.take_if(|other| !has_failed(other) && other.claim.digest() != origin.claim.digest());
        }
    }
    only_ones
}

fn base_name(name: &[u8]) -> &[u8] {
    &name[memchr::memrchr(b'/', name).map_or(0, |slash| slash + 1)..]
}
