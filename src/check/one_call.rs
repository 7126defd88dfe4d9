//! Checking one list with no setting up.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use super::checker::Checker;
use super::job::{CheckJob, Policy, Subset, Task};
use super::observer::Observer;
use super::trust::{NotSigned, Trust};
use super::verdict::{Fault, Uncheckable, Verdict};
use crate::catalog::{Locator, Rules};
use crate::engine::FileHasher;
use crate::function::{Algorithm, FunctionCache, Recipe};
use crate::storage::{Input, Opener};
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
    #[error("the list does not count: {0}")]
    NotSigned(Arc<NotSigned>),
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
    check(list.as_ref(), folder.as_ref(), algorithm, None)
}

pub(super) fn check(
    list: &Path,
    folder: &Path,
    algorithm: Option<Algorithm>,
    trust: Option<&dyn Trust>,
) -> Result<u64, CheckError> {
    let rules = Rules { chosen_algorithm: algorithm, must_be_signed: trust.is_some(), ..Rules::default() };
    let job = CheckJob {
        policy: &Policy { rules, ..Policy::default() },
        task: Task::Check(Subset::default()),
        trust,
        locator: Locator::here([]),
        confined_to: Some(folder.into()),
    };
    let mut collector = Collector { list, failures: Vec::new() };
    let functions = FunctionCache::new(Recipe::default());
    let mut checker =
        Checker::new(job, functions, FileHasher::default(), Opener::default(), vec![&mut collector]);
    let queued = checker.check_list(&Folder::default(), Input::Path(list.into()), Some(folder.into()));
    match queued.and_then(|()| checker.finish()) {
        Ok(tally) if tally.passes() => return Ok(tally.ok),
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

impl Observer for Collector<'_> {
    fn verdict(&mut self, verdict: &Verdict) -> io::Result<()> {
        let path = |name: &[u8]| sys::path_from_bytes(name.into()).unwrap_or_default();
        let failure = match verdict {
            Verdict::Uncheckable(name, Uncheckable::Outside) => CheckFailure::Outside(path(name)),
            Verdict::Differs(claim, _) => CheckFailure::Differs(claim.path()),
            Verdict::Missing(claim, error) | Verdict::Unreadable(claim, error) => {
                CheckFailure::Unreadable(claim.path(), error.to_io())
            }
            Verdict::Fault(Fault::Unopened(error) | Fault::Unreadable(error)) => {
                CheckFailure::Unreadable(self.list.into(), error.to_io())
            }
            Verdict::Malformed(line, _) | Verdict::Fault(Fault::Broken(line, _)) => CheckFailure::Line(*line),
            Verdict::Fault(Fault::NotSigned(why)) => CheckFailure::NotSigned(why.clone()),
            // The tally decides, so a verdict that has no words here still fails the list.
            _ => return Ok(()),
        };
        self.failures.push(failure);
        Ok(())
    }
}
