//! Comparing an older set of claims with newer files or claims, for an audit, a diff or an update.
//!
//! The older set is held here. Each newer thing takes out the claims of its name or, once all have,
//! those of its content: it has moved, or else it is new. What is left at the end is gone.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use super::candidates::Candidates;
use super::claim::Claim;
use super::locator::Locator;
use super::spelling::plainest;

/// What claims are looked up by.
#[derive(Clone, Copy)]
pub enum Key {
    Name,
    /// The name in any spelling.
    Spelling,
    Digest,
}

impl Key {
    fn of<'c>(self, claim: &'c Claim, locator: &Locator) -> Cow<'c, [u8]> {
        match self {
            Self::Name => locator.key_of_name(claim.name()),
            Self::Spelling => {
                locator.key_of_name(&plainest(claim.name(), claim.is_escaped())).into_owned().into()
            }
            Self::Digest => claim.digest().into(),
        }
    }
}

pub struct Comparison<T> {
    locator: Locator,
    /// In the order that they were added. Taking one leaves a gap.
    entries: Vec<Option<T>>,
    gaps: usize,
    taken_in_order: usize,
    /// One for each kind of key, made when it is first needed.
    indexes: [Option<Index>; 3],
}

impl<T: AsRef<Claim>> Default for Comparison<T> {
    /// Without a current folder, names are compared only with each other.
    fn default() -> Self {
        Self::new(Locator::default())
    }
}

impl<T: AsRef<Claim>> Comparison<T> {
    pub fn new(locator: Locator) -> Self {
        Self { locator, entries: Vec::new(), gaps: 0, taken_in_order: 0, indexes: Default::default() }
    }

    /// Add all before taking any, as the indexes must otherwise be made again.
    pub fn add(&mut self, entry: T) {
        self.entries.push(Some(entry));
        self.indexes = Default::default();
    }

    /// Those that have the same key as `claim`. A list may have a name twice, or once for each algorithm.
    pub fn take_like(&mut self, claim: &Claim, kind: Key) -> Vec<T> {
        let key = kind.of(claim, &self.locator);
        std::iter::from_fn(|| self.take_first(kind, &key, |_| true)).collect()
    }

    /// The first that has this digest, and may have it by one of these algorithms.
    pub fn take_with_digest(&mut self, digest: &[u8], by: Candidates) -> Option<T> {
        self.take_first(Key::Digest, digest, |claim| claim.candidates.shared_with(by).is_some())
    }

    /// An entry that was taken, and the others of its name.
    pub fn with_namesakes(&mut self, first: T) -> Vec<T> {
        let others = self.take_like(first.as_ref(), Key::Name);
        std::iter::once(first).chain(others).collect()
    }

    /// The entries of the first name that is left.
    pub fn take_next(&mut self) -> Option<Vec<T>> {
        loop {
            self.taken_in_order += 1;
            if let Some(first) = self.entries.get_mut(self.taken_in_order - 1)?.take() {
                return Some(self.with_namesakes(first));
            }
        }
    }

    /// Those that are left, in the order that they were added.
    pub fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        self.entries.iter().flatten()
    }

    pub fn take_all(&mut self) -> impl Iterator<Item = T> + use<T> {
        std::mem::replace(self, Self::new(self.locator.clone())).entries.into_iter().flatten()
    }

    fn take_first(&mut self, kind: Key, key: &[u8], is_wanted: impl Fn(&Claim) -> bool) -> Option<T> {
        self.close_gaps();
        let Self { locator, entries, indexes, gaps, .. } = self;
        let Index { hasher, first, next } = indexes[kind as usize]
            .get_or_insert_with(|| Index::new(entries, |entry| kind.of(entry.as_ref(), locator)));
        let first = first.get_mut(&(hasher.hash_one(key) as u32))?;
        // Gaps leave the chain, or a million files of one content would each pass them all.
        while entries.get(*first as usize)?.is_none() {
            *first = next[*first as usize];
        }
        let has_key = |entry: &mut T| kind.of(entry.as_ref(), locator) == key && is_wanted(entry.as_ref());
        let mut place = *first as usize;
        loop {
            match entries.get_mut(place)?.take_if(has_key) {
                None => place = next[place] as usize,
                taken => return taken.inspect(|_| *gaps += 1),
            }
        }
    }

    /// Gives back memory once a quarter have been taken, as the taker may be filling as much.
    fn close_gaps(&mut self) {
        if self.gaps > self.entries.len() / 4 {
            (self.indexes, self.gaps, self.taken_in_order) = Default::default();
            self.entries.retain(Option::is_some);
            self.entries.shrink_to_fit();
        }
    }
}

/// It holds no keys, only a chain of places for each hash of one, in the order that they were added.
struct Index {
    hasher: RandomState,
    first: HashMap<u32, u32>,
    next: Vec<u32>,
}

impl Index {
    const END: u32 = u32::MAX;

    fn new<T>(entries: &[Option<T>], key_of: impl Fn(&T) -> Cow<'_, [u8]>) -> Self {
        assert!(entries.len() < Self::END as usize, "memory runs out before 2^32 entries");
        let (hasher, mut first) =
            (RandomState::new(), HashMap::with_capacity(entries.iter().flatten().count()));
        let mut next = vec![Self::END; entries.len()];
        for (place, entry) in entries.iter().enumerate().rev() {
            let Some(entry) = entry else { continue };
            next[place] =
                first.insert(hasher.hash_one(&*key_of(entry)) as u32, place as u32).unwrap_or(Self::END);
        }
        Self { hasher, first, next }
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
            let blake3 = Candidates::only(crate::function::Algorithm::Blake3);
            let (mut left, mut comparison) = (entries.clone(), Comparison::default());
            for (name, digest) in entries {
                comparison.add(Claim::new(&[name], &[digest], blake3));
            }
            for digest in digests {
                let name = left.iter().find(|entry| entry.1 == digest).map(|entry| entry.0);
                let mut expected: Vec<_> = left.extract_if(.., |entry| Some(entry.0) == name).collect();
                let taken = comparison.take_with_digest(&[digest], blake3);
                let taken = taken.map(|first| comparison.with_namesakes(first)).unwrap_or_default();
                let mut taken: Vec<_> = taken.iter().map(|entry| (entry.name()[0], entry.digest()[0])).collect();
                taken.sort_unstable();
                expected.sort_unstable();
                prop_assert_eq!(taken, expected);
            }
        }
    }
}
