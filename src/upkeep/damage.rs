//! The digests that failed files were found with. They know such a file under any name and time.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

/// From the digest that was found to the one that should have been. It is compact, as a whole disk may rot.
#[derive(Debug, Default)]
pub struct Damage {
    /// Each digest that was found, and then the good one. All have one length.
    pairs: Vec<u8>,
    digest_len: usize,
    /// By the hash of the first of a pair, its number.
    numbers: HashMap<[u32; 2], u32>,
    hasher: RandomState,
}

impl Damage {
    pub fn add(&mut self, found: &[u8], good: &[u8]) {
        if self.good_digest(found) != Some(good) {
            self.digest_len = found.len();
            self.numbers.insert(self.key(found), (self.pairs.len() / (2 * found.len())) as u32);
            self.pairs.extend(found.iter().chain(good));
        }
    }

    pub fn good_digest(&self, found: &[u8]) -> Option<&[u8]> {
        let &number = (!self.numbers.is_empty()).then(|| self.numbers.get(&self.key(found)))??;
        Some(self.pair(number)).filter(|pair| pair.0 == found).map(|pair| pair.1)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.numbers.values().map(|&number| self.pair(number))
    }

    /// Content that is listed is no damage. It was accepted, or one good file was put over another.
    pub fn forget_listed<'a>(&mut self, listed: impl Iterator<Item = &'a [u8]>) {
        if !self.numbers.is_empty() {
            listed.for_each(|digest| _ = self.numbers.remove(&self.key(digest)));
        }
    }

    /// In halves, so that an entry of the map needs no padding.
    fn key(&self, digest: &[u8]) -> [u32; 2] {
        let hash = self.hasher.hash_one(digest);
        [hash as u32, (hash >> 32) as u32]
    }

    fn pair(&self, number: u32) -> (&[u8], &[u8]) {
        self.pairs[number as usize * 2 * self.digest_len..][..2 * self.digest_len].split_at(self.digest_len)
    }
}
