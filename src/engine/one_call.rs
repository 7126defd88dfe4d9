//! Hashing one file with no setting up.

use std::io;
use std::path::Path;

use super::file::FileHasher;
use crate::hashes::blake3::{Hash, Hasher};
use crate::storage::{Input, Opener};
use crate::threads::{Absorb, Splittable};

/// The ordinary hash of a file, on all cores if it is large.
///
/// A file that changes while it is read gives an error. It is not mapped into memory, so no signal
/// handler is installed; the [`engine`](crate::engine) can do that, and is quicker for many files.
///
/// ```
/// let hash = b3sum::blake3::hash_file("Cargo.toml")?;
/// println!("{hash}  Cargo.toml");
/// # assert_eq!(hash, b3sum::blake3::hash(&std::fs::read("Cargo.toml")?));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn hash_file(path: impl AsRef<Path>) -> io::Result<Hash> {
    let mut source = Opener::default().open(&Input::Path(path.as_ref().into()))?;
    let (hasher, _) = FileHasher::default().absorb(&mut source, &Hasher::new, &mut |_| {})?;
    Ok(hasher.finalize())
}

impl Absorb for Hasher {
    fn update(&mut self, input: &[u8]) {
        self.update(input);
    }

    fn split_unit(&self) -> Option<u64> {
        Some(1)
    }

    fn update_split(&mut self, input: &impl Splittable) -> Option<()> {
        self.update_split(input)
    }
}
