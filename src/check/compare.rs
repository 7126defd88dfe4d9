//! Comparing an older set of entries with a newer one.
//!
//! The older set is held here. Each newer entry takes out those of its name. Once all have, each
//! newer entry that found none takes out those of its content: it has moved, or else it is new.
//! What is left at the end is gone.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};

use super::claim::Claim;
use super::locator::Locator;
use crate::function::{Algorithm, Function, FunctionSet, Lengths, Sum};

pub struct Comparison {
    locator: Locator,
    /// In the order that they were added. Taking one leaves a gap.
    claims: Vec<Option<Claim>>,
    taken_in_order: usize,
    by_name: Index,
    by_digest: Index,
    /// Every function among the claims, by its algorithm's name and its length.
    functions: BTreeMap<(&'static str, u64), Function>,
}

impl Comparison {
    pub fn new(locator: Locator) -> Self {
        let (by_name, by_digest) = Default::default();
        Self {
            locator,
            claims: Vec::new(),
            taken_in_order: 0,
            by_name,
            by_digest,
            functions: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, claim: Claim) {
        let place = self.claims.len();
        self.by_name.insert(&self.locator.key_of_name(&claim.name), place);
        self.by_digest.insert(&claim.digest, place);
        for function in claim.functions.functions() {
            self.functions
                .entry((function.algorithm().name(), function.digest_len()))
                .or_insert_with(|| function.clone());
        }
        self.claims.push(Some(claim));
    }

    /// A list may have a name twice, or once for each of several algorithms.
    pub fn take_named(&mut self, name: &[u8]) -> Vec<Claim> {
        let (key, mut taken) = (self.locator.key_of_name(name), Vec::new());
        for place in self.by_name.places(&key).collect::<Vec<_>>() {
            let has_name =
                |claim: &mut Claim| claim.name == name || self.locator.key_of_name(&claim.name) == key;
            if let Some(claim) = self.claims[place].take_if(has_name) {
                self.by_name.remove(&key, place);
                self.by_digest.remove(&claim.digest, place);
                taken.push(claim);
            }
        }
        taken
    }

    /// The claims of the first name that had this digest.
    pub fn take_with_digest(&mut self, algorithm: Algorithm, digest: &[u8]) -> Option<Vec<Claim>> {
        let mut claims = self.by_digest.places(digest).filter_map(|place| self.claims[place].as_ref());
        let name = claims.find(|claim| claim.digest == digest && claim.may_be(algorithm))?.name.clone();
        drop(claims);
        Some(self.take_named(&name))
    }

    /// What a file must be hashed with, in one read, to be compared with every claim.
    pub fn functions(&self) -> Option<FunctionSet> {
        let mut needed: Vec<&Function> = Vec::new();
        for function in self.functions.values() {
            let algorithm = function.algorithm();
            needed.pop_if(|shorter| {
                shorter.algorithm() == algorithm && algorithm.lengths() == Lengths::Extendable
            });
            needed.push(function);
        }
        (!needed.is_empty()).then(|| FunctionSet::new(needed.into_iter().cloned()))
    }

    /// The claims of the first name that had the content which gave `sums` under [`Self::functions`].
    pub fn take_with_content(&mut self, functions: &FunctionSet, sums: &[Sum]) -> Option<Vec<Claim>> {
        for (function, sum) in functions.functions().iter().zip(sums) {
            let (algorithm, digest) = (function.algorithm(), sum.to_vec());
            let shortest = if algorithm.lengths() == Lengths::Extendable { 0 } else { sum.size() };
            let served = self.functions.range((algorithm.name(), shortest)..=(algorithm.name(), sum.size()));
            for len in served.map(|(&(_, len), _)| len as usize).collect::<Vec<_>>() {
                if let Some(claims) = self.take_with_digest(algorithm, &digest[..len]) {
                    return Some(claims);
                }
            }
        }
        None
    }

    /// The claims of the first name that is left.
    pub fn take_next(&mut self) -> Option<Vec<Claim>> {
        loop {
            self.taken_in_order += 1;
            if let Some(claim) = self.claims.get(self.taken_in_order - 1)? {
                return Some(self.take_named(&claim.name.clone()));
            }
        }
    }
}

/// Finds places by a key that it does not store, so what it finds must be confirmed.
#[derive(Default)]
struct Index {
    hasher: RandomState,
    places: BTreeSet<(u64, usize)>,
}

impl Index {
    fn insert(&mut self, key: &[u8], place: usize) {
        self.places.insert((self.hasher.hash_one(key), place));
    }

    fn remove(&mut self, key: &[u8], place: usize) {
        self.places.remove(&(self.hasher.hash_one(key), place));
    }

    fn places(&self, key: &[u8]) -> impl Iterator<Item = usize> + use<'_> {
        let hash = self.hasher.hash_one(key);
        self.places.range((hash, 0)..=(hash, usize::MAX)).map(|&(_, place)| place)
    }
}
