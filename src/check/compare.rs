//! Comparing an older set of entries with a newer one, for an audit, a diff or an update.
//!
//! The older set is held here. Each newer entry takes out those of its name. Once all have, each
//! newer entry that found none takes out those of its content: it has moved, or else it is new.
//! What is left at the end is gone.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};

use super::locator::Locator;
use crate::function::Algorithm;

pub trait Compared {
    fn name(&self) -> &[u8];

    fn digest(&self) -> &[u8];

    fn may_be(&self, algorithm: Algorithm) -> bool;
}

/// An entry in as little memory as will do, as millions may be held.
#[derive(Debug, Clone)]
pub struct Listed {
    digest_and_name: Box<[u8]>,
    digest_len: u32,
    pub algorithm: Algorithm,
}

impl Listed {
    pub fn new(name: &[u8], digest: &[u8], algorithm: Algorithm) -> Self {
        Self { digest_and_name: [digest, name].concat().into(), digest_len: digest.len() as u32, algorithm }
    }

    pub fn renamed(&self, name: &[u8]) -> Self {
        Self::new(name, self.digest(), self.algorithm)
    }
}

impl Compared for Listed {
    fn name(&self) -> &[u8] {
        &self.digest_and_name[self.digest_len as usize..]
    }

    fn digest(&self) -> &[u8] {
        &self.digest_and_name[..self.digest_len as usize]
    }

    fn may_be(&self, algorithm: Algorithm) -> bool {
        self.algorithm == algorithm
    }
}

pub struct Comparison<T> {
    locator: Locator,
    /// In the order that they were added. Taking one leaves a gap.
    entries: Vec<Option<T>>,
    taken_in_order: usize,
    /// Each is made when it is first needed.
    by_name: Option<Index>,
    by_digest: Option<Index>,
}

impl<T: Compared> Comparison<T> {
    pub fn new(locator: Locator) -> Self {
        Self { locator, entries: Vec::new(), taken_in_order: 0, by_name: None, by_digest: None }
    }

    /// Add all before taking any, as the indexes must otherwise be made again.
    pub fn add(&mut self, entry: T) {
        self.entries.push(Some(entry));
        self.by_name = None;
        self.by_digest = None;
    }

    /// A list may have a name twice, or once for each of several algorithms.
    pub fn take_named(&mut self, name: &[u8]) -> Vec<T> {
        let Self { locator, entries, by_name, .. } = self;
        let index =
            by_name.get_or_insert_with(|| Index::new(entries, |entry| locator.key_of_name(entry.name())));
        let key = locator.key_of_name(name);
        let mut taken = Vec::new();
        while let Some(place) = index.find(entries, &key, |entry| locator.key_of_name(entry.name()) == key) {
            taken.extend(entries[place].take());
        }
        taken
    }

    /// The entries of the first name that had this digest.
    pub fn take_with_digest(&mut self, algorithm: Algorithm, digest: &[u8]) -> Option<Vec<T>> {
        let name = self.first_with_digest(algorithm, digest)?.name().to_vec();
        Some(self.take_named(&name))
    }

    fn first_with_digest(&mut self, algorithm: Algorithm, digest: &[u8]) -> Option<&T> {
        let Self { entries, by_digest, .. } = self;
        let index = by_digest.get_or_insert_with(|| Index::new(entries, |entry| entry.digest().into()));
        let place =
            index.find(entries, digest, |entry| entry.digest() == digest && entry.may_be(algorithm))?;
        entries[place].as_ref()
    }

    /// Those that are left, in the order that they were added.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().flatten()
    }

    pub fn take_all(&mut self) -> impl Iterator<Item = T> + use<T> {
        std::mem::replace(self, Self::new(self.locator.clone())).entries.into_iter().flatten()
    }

    /// The entries of the first name that is left.
    pub fn take_next(&mut self) -> Option<Vec<T>> {
        loop {
            self.taken_in_order += 1;
            if let Some(entry) = self.entries.get(self.taken_in_order - 1)? {
                let name = entry.name().to_vec();
                return Some(self.take_named(&name));
            }
        }
    }
}

/// A hash table that stores no keys, and so costs 8 bytes an entry. Entries whose keys fall into
/// one bucket are chained in the order that they were added.
struct Index {
    hasher: RandomState,
    /// The place that follows each entry's, and after those, the first place of each bucket.
    links: Vec<u32>,
}

impl Index {
    const END: u32 = u32::MAX;

    fn new<T>(entries: &[Option<T>], key_of: impl Fn(&T) -> Cow<'_, [u8]>) -> Self {
        assert!(entries.len() < Self::END as usize, "memory runs out before 2^32 entries");
        let mut index = Self { hasher: RandomState::new(), links: vec![Self::END; 2 * entries.len() + 1] };
        for (place, entry) in entries.iter().enumerate().rev() {
            if let Some(entry) = entry {
                let bucket = index.bucket(&key_of(entry));
                index.links[place] = std::mem::replace(&mut index.links[bucket], place as u32);
            }
        }
        index
    }

    fn bucket(&self, key: &[u8]) -> usize {
        let entries = self.links.len() / 2;
        entries + self.hasher.hash_one(key) as usize % (entries + 1)
    }

    fn find<T>(
        &mut self,
        entries: &[Option<T>],
        key: &[u8],
        is_wanted: impl Fn(&T) -> bool,
    ) -> Option<usize> {
        let mut link = self.bucket(key);
        loop {
            let place = self.links[link] as usize;
            match entries.get(place)? {
                Some(entry) if is_wanted(entry) => return Some(place),
                Some(_) => link = place,
                // Gaps leave the chain, or a million files of one content would each pass them all.
                None => self.links[link] = self.links[place],
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::cases(200))]

        #[test]
        fn entries_are_taken_as_a_search_from_the_front_would_take_them(
            entries in prop::collection::vec((b'a'..=b'z', 0..6u8), 0..40),
            digests in prop::collection::vec(0..7u8, 0..40),
        ) {
            let (mut left, mut comparison) = (entries.clone(), Comparison::new(Locator::default()));
            for (name, digest) in entries {
                comparison.add(Listed::new(&[name], &[digest], Algorithm::Blake3));
            }
            for digest in digests {
                let name = left.iter().find(|entry| entry.1 == digest).map(|entry| entry.0);
                let expected: Vec<_> = left.extract_if(.., |entry| Some(entry.0) == name).collect();
                let taken = comparison.take_with_digest(Algorithm::Blake3, &[digest]).unwrap_or_default();
                let taken: Vec<_> = taken.iter().map(|entry| (entry.name()[0], entry.digest()[0])).collect();
                prop_assert_eq!(taken, expected);
            }
        }
    }
}
