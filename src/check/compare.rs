//! Comparing an older set of entries with a newer one, for an audit, a diff or an update.
//!
//! The older set is held here. Each newer entry takes out those of its name. Once all have, each
//! newer entry that found none takes out those of its content: it has moved, or else it is new.
//! What is left at the end is gone.

use std::collections::BTreeSet;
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
    by_name: Index,
    by_digest: Index,
}

impl<T: Compared> Comparison<T> {
    pub fn new(locator: Locator) -> Self {
        let (by_name, by_digest) = Default::default();
        Self { locator, entries: Vec::new(), taken_in_order: 0, by_name, by_digest }
    }

    pub fn add(&mut self, entry: T) {
        self.by_name.insert(&self.locator.key_of_name(entry.name()), self.entries.len());
        self.by_digest.insert(entry.digest(), self.entries.len());
        self.entries.push(Some(entry));
    }

    /// A list may have a name twice, or once for each of several algorithms.
    pub fn take_named(&mut self, name: &[u8]) -> Vec<T> {
        let (key, mut taken) = (self.locator.key_of_name(name), Vec::new());
        for place in self.by_name.places(&key).collect::<Vec<_>>() {
            if let Some(entry) =
                self.entries[place].take_if(|entry| self.locator.key_of_name(entry.name()) == key)
            {
                self.by_name.remove(&key, place);
                self.by_digest.remove(entry.digest(), place);
                taken.push(entry);
            }
        }
        taken
    }

    /// The entries of the first name that had this digest.
    pub fn take_with_digest(&mut self, algorithm: Algorithm, digest: &[u8]) -> Option<Vec<T>> {
        let has_digest = |entry: &&T| entry.digest() == digest && entry.may_be(algorithm);
        let first =
            self.by_digest.places(digest).filter_map(|place| self.entries[place].as_ref()).find(has_digest);
        let name = first?.name().to_vec();
        Some(self.take_named(&name))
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

/// Finds places by a key that it does not store, so what it finds must be confirmed.
#[derive(Default)]
struct Index {
    hasher: RandomState,
    places: BTreeSet<(u32, u32)>,
}

impl Index {
    fn slot(&self, key: &[u8], place: usize) -> (u32, u32) {
        (self.hasher.hash_one(key) as u32, u32::try_from(place).expect("memory runs out before 2^32 entries"))
    }

    fn insert(&mut self, key: &[u8], place: usize) {
        self.places.insert(self.slot(key, place));
    }

    fn remove(&mut self, key: &[u8], place: usize) {
        self.places.remove(&self.slot(key, place));
    }

    fn places(&self, key: &[u8]) -> impl Iterator<Item = usize> + use<'_> {
        let (hash, _) = self.slot(key, 0);
        self.places.range((hash, 0)..=(hash, u32::MAX)).map(|&(_, place)| place as usize)
    }
}
