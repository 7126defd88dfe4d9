//! The digests that failed files were found with. They know such a file under any name and time.

use std::collections::HashMap;

/// From the digest that was found to the one that should have been.
#[derive(Debug, Default)]
pub struct Damage(HashMap<Box<[u8]>, Box<[u8]>>);

impl Damage {
    pub fn add(&mut self, found: &[u8], good: &[u8]) {
        self.0.insert(found.into(), good.into());
    }

    pub fn good_digest(&self, found: &[u8]) -> Option<&[u8]> {
        self.0.get(found).map(AsRef::as_ref)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.0.iter().map(|(found, good)| (&**found, &**good))
    }

    /// Content that is listed is no damage. It was accepted, or one good file was put over another.
    pub fn forget_listed<'a>(&mut self, listed: impl Iterator<Item = &'a [u8]>) {
        if !self.0.is_empty() {
            listed.for_each(|digest| _ = self.0.remove(digest));
        }
    }
}
