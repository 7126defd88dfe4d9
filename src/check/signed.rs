//! Reading a list once, and finding out who signed those very bytes.

use std::cell::Cell;
use std::io::{self, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::one_call::{CheckError, check};
use super::trust::{HeldList, NotSigned, Trust};
use crate::catalog::Rules;
use crate::catalog::signature_files::{read_at_most, read_signature, signature_paths};
use crate::function::Algorithm;
use crate::signature::{self, Keys, LONGEST_ENVELOPE, Opened};
use crate::storage::{Input, Source};
use crate::sys::Folder;

/// Like [`check_list`](crate::check_list), but the list counts only if one of the keys has signed it, as with `b3sum --signed-by`.
///
/// The signature is in the list, or has its name plus `.sig`, `.asc`, `.gpg`, `.sign` or `.minisig`.
///
/// ```no_run
/// let mut keys = b3sum::signature::Keys::default();
/// keys.add(std::fs::read("release.pub")?)?;
/// b3sum::check_signed_list("dist/SHA256SUMS", "dist", None, &keys)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check_signed_list(
    list: impl AsRef<Path>,
    folder: impl AsRef<Path>,
    algorithm: Option<Algorithm>,
    keys: &Keys,
) -> Result<u64, CheckError> {
    check(list.as_ref(), folder.as_ref(), algorithm, Some(&TrustedKeys::new(keys, None)))
}

/// The keys whose signatures count.
pub struct TrustedKeys<'a> {
    keys: &'a Keys,
    /// A signature that lies elsewhere, with its name. It counts beside those that are found.
    given: Option<&'a (PathBuf, Vec<u8>)>,
    has_used_given: Cell<bool>,
}

impl<'a> TrustedKeys<'a> {
    pub fn new(keys: &'a Keys, given: Option<&'a (PathBuf, Vec<u8>)>) -> Self {
        Self { keys, given, has_used_given: Cell::new(false) }
    }
}

impl Trust for TrustedKeys<'_> {
    fn read(&self, folder: &Folder, list: &Input, mut source: Source, rules: &Rules) -> io::Result<HeldList> {
        let start = read_at_most(&mut source, LONGEST_ENVELOPE)?;
        let (mut why_not, mut signatures, mut signature_files) =
            (NotSigned::NoSignature, Vec::new(), Vec::new());
        for path in list.as_path().into_iter().flat_map(signature_paths) {
            match read_signature(folder, &path) {
                Ok(None) => {}
                Ok(Some(bytes)) if signature::is_envelope(&bytes) => why_not.add(NotSigned::SignedCopy(path)),
                Ok(Some(bytes)) => {
                    signatures.push(bytes);
                    signature_files.extend(folder.stat(&path).ok().and_then(|stat| stat.id));
                }
                Err(error) => why_not.add(NotSigned::Unreadable(path, error.into())),
            }
        }
        let envelope = signature::is_envelope(&start).then(|| self.keys.open_envelope(&start));
        let mut signer = None;
        let all: Box<dyn Read> = if signatures.is_empty() && self.given.is_none() {
            Box::new(Cursor::new(start).chain(source))
        } else {
            let mut all = spool(start, source)?;
            if let Some((_, given)) = self.given {
                match self.keys.verify_detached(&mut all, given) {
                    Ok(good) => {
                        self.has_used_given.set(true);
                        signer = Some(good);
                    }
                    Err(refusal) => why_not.add(NotSigned::GivenSignature(refusal)),
                }
            }
            for signature in &signatures {
                let verified = self.keys.verify_detached(&mut all, signature);
                signer = signer.or(verified.map_err(|refusal| why_not.add(refusal.into())).ok());
            }
            all.rewind()?;
            Box::new(all)
        };
        match envelope.filter(|_| signer.is_none()) {
            Some(Ok(Opened { body, outside, .. }))
                if rules.reader_for(list).has_entries_outside(&body, &outside) =>
            {
                why_not.add(NotSigned::EntryOutside);
            }
            Some(Ok(Opened { signer, body, first_line, .. })) => {
                // Empty lines keep the numbers of the others.
                let bytes = Box::new(io::repeat(b'\n').take(first_line - 1).chain(Cursor::new(body)));
                return Ok(HeldList { signer: Ok(signer), bytes, signature_files });
            }
            Some(Err(refusal)) => why_not.add(refusal.into()),
            None => {}
        }
        Ok(HeldList { signer: signer.ok_or_else(|| Arc::new(why_not)), bytes: all, signature_files })
    }

    fn unused_signature(&self) -> Option<PathBuf> {
        self.given.filter(|_| !self.has_used_given.get()).map(|(name, _)| name.clone())
    }
}

/// All of a list. A long one is held in a temporary file that has no name.
fn spool(start: Vec<u8>, mut rest: impl Read) -> io::Result<tempfile::SpooledTempFile> {
    let mut spool = tempfile::spooled_tempfile(LONGEST_ENVELOPE as usize);
    let in_spool =
        |error| io::Error::other(format!("cannot hold it under {}: {error}", std::env::temp_dir().display()));
    spool.write_all(&start).map_err(in_spool)?;
    // A terminal that has ended would be read again.
    if start.len() as u64 > LONGEST_ENVELOPE {
        io::copy(&mut rest, &mut spool).map_err(in_spool)?;
    }
    spool.rewind().map(|()| spool)
}
