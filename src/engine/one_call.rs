//! Hashing one file with no setting up.

use std::io;
use std::path::Path;

use super::file::FileHasher;
use crate::function::{Algorithm, Function, FunctionError, Recipe, Sum};
use crate::hashes::blake3::{Hash, Hasher};
use crate::storage::{ChangeError, Input, Opener, ReadError};
use crate::threads::{Absorb, Splittable};

/// Why a file has no digest.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// It cannot be opened or read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It changed while it was read.
    #[error(transparent)]
    Changed(#[from] ChangeError),
    /// The algorithm is not in this build.
    #[error(transparent)]
    Function(#[from] FunctionError),
}

impl From<ReadError> for FileError {
    fn from(error: ReadError) -> Self {
        io::Error::from(error).downcast().map_or_else(Self::Io, Self::Changed)
    }
}

/// A file's digest in any algorithm, at that algorithm's usual length.
///
/// For a key or another length, or for many files, use the [`engine`](crate::engine).
///
/// ```
/// use b3sum::{Algorithm, digest_file};
///
/// let digest = digest_file("Cargo.toml", Algorithm::Blake2b)?;
/// println!("{digest}  Cargo.toml");
/// # assert_eq!(digest, *blake2b_simd::blake2b(&std::fs::read("Cargo.toml")?).as_bytes());
/// # Ok::<(), b3sum::FileError>(())
/// ```
pub fn digest_file(path: impl AsRef<Path>, algorithm: Algorithm) -> Result<Sum, FileError> {
    let function = Function::new(algorithm, algorithm.default_len(), &Recipe::default())?;
    let source = Opener::default().open(&Input::path(path.as_ref()))?;
    Ok(FileHasher::default().hash(source, &function.into(), &mut |_| {})?.sums.remove(0))
}

/// The ordinary hash of a file, on all cores if it is large.
///
/// A file that changes while it is read gives a [`ChangeError`]. It is not mapped into memory, so no signal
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_told_from_other_errors() {
        assert!(matches!(ReadError::Changed.into(), FileError::Changed(ChangeError::Content)));
        assert!(matches!(ReadError::Read(io::ErrorKind::Other.into()).into(), FileError::Io(_)));
    }
}
