//! Checking one list with no setting up.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::checker::Checker;
use super::policy::Policy;
#[cfg(feature = "signatures")]
use super::signed::Trust;
use super::sink::Sink;
use super::verdict::{Fault, Refusal, Verdict};
use crate::catalog::{Confinement, Locator, Rules};
use crate::engine::FileHasher;
use crate::function::{Algorithm, FunctionCache, Recipe};
use crate::storage::{Input, Opener, ReadError};
use crate::sys::{self, Folder};

/// A list did not pass.
#[derive(Debug, thiserror::Error)]
pub struct CheckError {
    failures: Vec<CheckFailure>,
}

impl CheckError {
    /// All that failed, in the order of the list. There is at least one.
    pub fn failures(&self) -> &[CheckFailure] {
        &self.failures
    }
}

impl fmt::Display for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.failures.len() - 1 {
            0 => write!(f, "{}", self.failures[0]),
            more => write!(f, "{} (and {more} more)", self.failures[0]),
        }
    }
}

/// One reason why a list did not pass.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CheckFailure {
    /// This file has another digest.
    #[error("{0:?} has another digest")]
    Differs(PathBuf),
    /// This file, or the list itself, is missing or cannot be read.
    #[error("{0:?} cannot be read: {1}")]
    Unreadable(PathBuf, io::Error),
    /// The line of this number is malformed, or is of an algorithm that is absent or not trusted.
    #[error("line {0} of the list cannot be checked")]
    Line(u64),
    /// This name is absolute or has `..`, and leads out of the folder, so it says nothing of what is in it.
    #[error("{0:?} is outside the folder")]
    Outside(PathBuf),
    /// None of the keys has signed the list, for this reason.
    #[cfg(feature = "signatures")]
    #[error("the list does not count: {0}")]
    NotSigned(String),
    /// The list has no entry.
    #[error("the list verifies no file")]
    NothingVerified,
}

/// Checks a sum list by the rules of `b3sum --check`, and returns how many entries verified.
///
/// The names in the list are taken from `folder`. The result is `Ok` only if there was an entry,
/// and every one verified and lay in that folder. A signature on the list is not checked:
/// `check_signed_list` does that.
///
/// `algorithm` is for the lines that have no tag, as `-a` is. Without it such a line passes as BLAKE3, as
/// what the list's name says, or as the SHA-2 or BLAKE2b of its length.
/// MD5 and SHA-1, which show accidents but not tampering, count only if asked for in one of those ways.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// std::fs::write(folder.join("a.txt"), "abc")?;
/// std::fs::write(folder.join("sums"), format!("{}  a.txt\n", b3sum::blake3::hash(b"abc")))?;
/// assert_eq!(b3sum::check_list(folder.join("sums"), folder, None)?, 1);
///
/// std::fs::write(folder.join("a.txt"), "abd")?;
/// let error = b3sum::check_list(folder.join("sums"), folder, None).unwrap_err();
/// assert!(matches!(error.failures(), [b3sum::CheckFailure::Differs(_)]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check_list(
    list: impl AsRef<Path>,
    folder: impl AsRef<Path>,
    algorithm: Option<Algorithm>,
) -> Result<u64, CheckError> {
    check(
        list.as_ref(),
        folder.as_ref(),
        algorithm,
        #[cfg(feature = "signatures")]
        None,
    )
}

/// Like [`check_list`], but the list counts only if one of the keys has signed it, as with `b3sum --signed-by`.
///
/// The signature is in the list, or has its name plus `.sig`, `.asc`, `.gpg`, `.sign` or `.minisig`.
///
/// ```no_run
/// let mut keys = b3sum::signature::Keys::default();
/// keys.add(std::fs::read("release.pub")?)?;
/// b3sum::check_signed_list("dist/SHA256SUMS", "dist", None, &keys)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[cfg(feature = "signatures")]
pub fn check_signed_list(
    list: impl AsRef<Path>,
    folder: impl AsRef<Path>,
    algorithm: Option<Algorithm>,
    keys: &crate::signature::Keys,
) -> Result<u64, CheckError> {
    check(list.as_ref(), folder.as_ref(), algorithm, Some(Trust { keys, signature: None }))
}

fn check(
    list: &Path,
    folder: &Path,
    algorithm: Option<Algorithm>,
    #[cfg(feature = "signatures")] trust: Option<Trust<'_>>,
) -> Result<u64, CheckError> {
    let must_be_signed = cfg_select! {
        feature = "signatures" => trust.is_some(),
        _ => false,
    };
    let policy = Policy {
        rules: Rules { chosen_algorithm: algorithm, must_be_signed, ..Rules::default() },
        ..Policy::default()
    };
    let mut collector = Collector { list, failures: Vec::new() };
    let functions = FunctionCache::new(Recipe::default());
    let mut checker =
        Checker::new(&policy, functions, FileHasher::default(), Opener::default(), vec![&mut collector]);
    checker.confinement = Some(Confinement { locator: Locator::here([]), folder: folder.into() });
    #[cfg(feature = "signatures")]
    {
        checker.trust = trust;
    }
    let queued = checker.check_list(&Folder::default(), Input::Path(list.into()), Some(folder.into()));
    match queued.and_then(|()| checker.finish()) {
        Ok(tally) if tally.passes(&policy) => return Ok(tally.ok),
        Ok(_) if collector.failures.is_empty() => collector.failures.push(CheckFailure::NothingVerified),
        Ok(_) => {}
        Err(error) => collector.failures.push(CheckFailure::Unreadable(list.into(), error)),
    }
    Err(CheckError { failures: collector.failures })
}

struct Collector<'a> {
    list: &'a Path,
    failures: Vec<CheckFailure>,
}

impl Sink for Collector<'_> {
    fn verdict(&mut self, verdict: &Verdict) -> io::Result<()> {
        let path = |name: &[u8]| sys::path_from_bytes(name.into()).unwrap_or_default();
        let failure = match verdict {
            Verdict::Refused(name, Refusal::Outside) => CheckFailure::Outside(path(name)),
            Verdict::Differs(claim, _) => CheckFailure::Differs(claim.path()),
            Verdict::Missing(claim, error) | Verdict::Unreadable(claim, error) => {
                unreadable(claim.path(), error)
            }
            Verdict::Fault(Fault::Unopened(error) | Fault::Unreadable(error)) => {
                unreadable(self.list.into(), error)
            }
            Verdict::Malformed(line, _) | Verdict::Fault(Fault::Broken(line, _)) => CheckFailure::Line(*line),
            #[cfg(feature = "signatures")]
            Verdict::Fault(Fault::Distrusted(why)) => CheckFailure::NotSigned(why.to_string()),
            // The tally decides, so a verdict that has no words here still fails the list.
            _ => return Ok(()),
        };
        self.failures.push(failure);
        Ok(())
    }
}

fn unreadable(path: PathBuf, error: &ReadError) -> CheckFailure {
    let kind = match error {
        ReadError::Open(cause) | ReadError::Read(cause) => cause.kind(),
        _ => io::ErrorKind::Other,
    };
    CheckFailure::Unreadable(path, io::Error::new(kind, error.to_string()))
}
