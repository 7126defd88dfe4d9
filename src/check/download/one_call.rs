//! Verifying one download with no setting up.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::evidence::{Download, Evidence, Obstacle};
use super::job::{DownloadObserver, VerifyJob};
use crate::catalog::signature_files::read_at_most;
use crate::catalog::{Flaw, Malformed, Rules};
use crate::check::signed::TrustedKeys;
use crate::check::tally::Class;
use crate::check::trust::NotSigned;
use crate::engine::FileHasher;
use crate::function::{Algorithm, Recipe};
use crate::signature::{Keys, LONGEST_SIGNATURE, Refusal};
use crate::storage::Opener;

/// What [`verify_download`] asks of the evidence. Each field is one of `b3sum`'s flags.
#[derive(Debug, Clone, Copy, Default)]
pub struct VerifyOptions<'a> {
    /// `--signed-by`: only what one of these keys has signed counts.
    pub signed_by: Option<&'a Keys>,
    /// `--signature`: a detached signature that lies elsewhere. It needs `signed_by`.
    pub signature: Option<&'a Path>,
    /// `--as`: the name under which the file was published.
    pub published_as: Option<&'a Path>,
    /// `-a`: the algorithm of lines that have no tag.
    pub algorithm: Option<Algorithm>,
}

/// Why a download is not verified. Where there are several reasons, this is the first.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VerifyError {
    /// The file does not match this evidence.
    #[error("the file does not match {:?}", .0.source)]
    Differs(Box<Evidence>),
    /// The download, or this file or folder beside it, cannot be read.
    #[error("{0:?} cannot be read: {1}")]
    Unreadable(PathBuf, Arc<io::Error>),
    /// Nothing in its folder speaks of it.
    #[error("no list or signature beside the file speaks of it")]
    NoEvidence,
    /// Its content was published under this other name.
    #[error("the file was published as {0:?}")]
    PublishedAs(PathBuf),
    /// None of the keys has signed this list.
    #[error("{0:?} does not count: {1}")]
    NotSigned(PathBuf, Arc<NotSigned>),
    /// This signature does not count for the file.
    #[error("{0:?} does not count: {1}")]
    Signature(PathBuf, Arc<Refusal>),
    /// This list is damaged, or has no one entry for the file that can be checked.
    #[error("{0:?} has no entry for the file that can be checked")]
    UnusableList(PathBuf),
    /// The file is a list itself.
    #[error("the file is a list, and no download")]
    IsList,
}

/// Holds a file against all the evidence in its folder, as `b3sum --verify` does, and returns that evidence.
///
/// It is `Ok` only if there was some, and all of it agreed. With keys, every piece has its [`Evidence::signer`].
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// use b3sum::{VerifyError, VerifyOptions, verify_download};
///
/// std::fs::write(folder.join("app.zip"), "abc")?;
/// std::fs::write(folder.join("B3SUMS"), format!("{}  app.zip\n", b3sum::blake3::hash(b"abc")))?;
/// let evidence = verify_download(folder.join("app.zip"), VerifyOptions::default())?;
/// assert!(evidence[0].source.ends_with("B3SUMS"));
///
/// let keys = b3sum::signature::Keys::default();
/// let signed = VerifyOptions { signed_by: Some(&keys), ..VerifyOptions::default() };
/// assert!(matches!(verify_download(folder.join("app.zip"), signed), Err(VerifyError::NotSigned(..))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn verify_download(
    file: impl AsRef<Path>,
    options: VerifyOptions<'_>,
) -> Result<Vec<Evidence>, VerifyError> {
    let (file, no_keys) = (file.as_ref(), Keys::default());
    let unreadable = |path: &Path, error| VerifyError::Unreadable(path.into(), Arc::new(error));
    let read = |path: &Path| {
        let bytes = File::open(path).and_then(|file| read_at_most(file, LONGEST_SIGNATURE));
        Ok((path.into(), bytes.map_err(|error| unreadable(path, error))?))
    };
    let given = options.signature.map(read).transpose()?;
    // A signature with no keys must fail, and not be passed over.
    let keys = options
        .signed_by
        .or(given.as_ref().map(|_| &no_keys))
        .map(|keys| TrustedKeys::new(keys, given.as_ref()));
    let job = VerifyJob {
        rules: &Rules {
            chosen_algorithm: options.algorithm,
            must_be_signed: keys.is_some(),
            ..Rules::default()
        },
        keys: keys.as_ref(),
        published_as: options.published_as,
        recipe: &Recipe::default(),
        hasher: &FileHasher::default(),
        opener: &Opener::default(),
    };
    let mut result = Err(VerifyError::NoEvidence);
    job.run(&[file.into()], &mut result).map_err(|error| unreadable(file, error))?;
    result
}

impl DownloadObserver for Result<Vec<Evidence>, VerifyError> {
    fn download(&mut self, download: Download) -> io::Result<()> {
        *self = match download.class() {
            Class::Ok => Ok(download.evidence.into_iter().map(|(piece, _)| piece).collect()),
            _ => Err(error_of(download)),
        };
        Ok(())
    }
}

fn error_of(Download { file, evidence, mut obstacles, unread, .. }: Download) -> VerifyError {
    if let Some(error) = unread {
        return VerifyError::Unreadable(file, Arc::new(error.into()));
    }
    if let Some((piece, _)) = evidence.into_iter().find(|(_, agrees)| !agrees) {
        return VerifyError::Differs(piece.into());
    }
    obstacles.sort_by_key(|(_, why)| !matches!(why, Obstacle::PublishedAs(_)));
    match obstacles.into_iter().next() {
        None | Some((_, Obstacle::NoEvidence(_))) => VerifyError::NoEvidence,
        Some((_, Obstacle::IsList)) => VerifyError::IsList,
        Some((_, Obstacle::PublishedAs(name))) => VerifyError::PublishedAs(name),
        Some((folder, Obstacle::Unsearched(error))) => VerifyError::Unreadable(folder, error),
        Some((list, Obstacle::NotSigned(why))) => VerifyError::NotSigned(list, why),
        Some((path, Obstacle::Signature(why) | Obstacle::UnfittingSignature(why))) => {
            VerifyError::Signature(path, why)
        }
        Some((list, Obstacle::Flawed(flaw))) => match &*flaw {
            Flaw::Unreadable(error) => VerifyError::Unreadable(list, Arc::new(error.to_io())),
            Flaw::Malformed(_, Malformed::SignedFor(name)) => VerifyError::PublishedAs(name.clone()),
            _ => VerifyError::UnusableList(list),
        },
        Some((list, Obstacle::Uncheckable(_))) => VerifyError::UnusableList(list),
    }
}
