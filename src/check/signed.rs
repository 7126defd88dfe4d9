//! Reading a list once, and finding out who signed those very bytes.

use std::cell::{Cell, RefCell};
use std::io::{self, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::SpooledTempFile;

use super::one_call::{CheckError, check};
use super::trust::{HeldList, NotSigned, Trust};
use crate::catalog::Rules;
use crate::catalog::signature_files::{Siblings, read_at_most, read_signature, signature_paths};
use crate::function::Algorithm;
use crate::signature::{self, Keys, LONGEST_ENVELOPE, Opened, Refusal, Signer};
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
    pub(super) keys: &'a Keys,
    /// A signature that lies elsewhere, with its name. It counts beside those that are found.
    given: Option<&'a (PathBuf, Vec<u8>)>,
    has_used_given: Cell<bool>,
    /// Those of the last list that needed them.
    siblings: RefCell<Option<Siblings>>,
}

impl<'a> TrustedKeys<'a> {
    pub fn new(keys: &'a Keys, given: Option<&'a (PathBuf, Vec<u8>)>) -> Self {
        Self { keys, given, has_used_given: Cell::new(false), siblings: RefCell::default() }
    }

    pub(super) fn unused_given(&self) -> Option<&'a (PathBuf, Vec<u8>)> {
        self.given.filter(|_| !self.has_used_given.get())
    }

    /// A folder that cannot be listed has none, which can only leave a list unsigned.
    fn longer_names(&self, from: &Folder, list: &Path) -> Vec<PathBuf> {
        let (folder, mut siblings) = (list.parent().unwrap_or(Path::new("")), self.siblings.borrow_mut());
        if siblings.as_ref().is_none_or(|known| known.folder != folder) {
            *siblings = Siblings::in_folder(from, folder).ok();
        }
        siblings.as_ref().map(|siblings| siblings.longer_names(list)).unwrap_or_default()
    }
}

impl Trust for TrustedKeys<'_> {
    fn read(&self, folder: &Folder, list: &Input, mut source: Source, rules: &Rules) -> io::Result<HeldList> {
        let start = read_at_most(&mut source, LONGEST_ENVELOPE)?;
        // A list with a signature's armour in it is a signed one, even if its first lines are lost.
        let holds_signature = signature::is_envelope(&start) || signature::detached_kind(&start).is_some();
        let envelope = holds_signature.then(|| self.keys.open_envelope(&start));
        let mut whole = Whole::Unread(start, Box::new(source));
        let (mut signer, mut why_not, mut signature_files) = (None, NotSigned::NoSignature, Vec::new());
        if let Some((_, given)) = self.given {
            signer =
                whole.verify(self.keys, given)?.map_err(|why| why_not.add(NotSigned::Unfitting(why))).ok();
            self.has_used_given.set(self.has_used_given.get() || signer.is_some());
        }
        for path in list.as_path().into_iter().flat_map(signature_paths) {
            match read_signature(folder, &path) {
                Ok(None) => {}
                Ok(Some(bytes)) if signature::is_envelope(&bytes) => why_not.add(NotSigned::SignedCopy(path)),
                Ok(Some(bytes)) => {
                    signer = signer
                        .or(whole.verify(self.keys, &bytes)?.map_err(|why| why_not.add(why.into())).ok());
                    signature_files.extend(folder.stat(&path).ok().and_then(|stat| stat.id));
                }
                Err(error) => why_not.add(NotSigned::Unreadable(path, error.into())),
            }
        }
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
        // Under a longer name, a file counts if it is a good signature, and is otherwise nothing.
        let longer = list.as_path().filter(|_| signer.is_none()).map(|list| self.longer_names(folder, list));
        for path in longer.unwrap_or_default() {
            if let (None, Ok(Some(bytes))) = (&signer, read_signature(folder, &path))
                && signature::detached_kind(&bytes).is_some()
            {
                signer = whole
                    .verify(self.keys, &bytes)?
                    .map_err(|why| why_not.add(NotSigned::Unfitting(why)))
                    .ok();
                signature_files.extend(folder.stat(&path).ok().and_then(|stat| stat.id));
            }
        }
        Ok(HeldList {
            signer: signer.ok_or_else(|| Arc::new(why_not)),
            bytes: whole.into_reader(),
            signature_files,
        })
    }

    fn unused_signature(&self) -> Option<PathBuf> {
        self.unused_given().map(|(name, _)| name.clone())
    }
}

/// All of a list. It is held only once a detached signature needs it.
enum Whole {
    /// Its start, and the rest.
    Unread(Vec<u8>, Box<dyn Read + Send>),
    Held(SpooledTempFile),
}

impl Whole {
    fn verify(&mut self, keys: &Keys, signature: &[u8]) -> io::Result<Result<Signer, Refusal>> {
        match self {
            Self::Unread(..) if let Err(refusal) = keys.verifier(signature) => Ok(Err(refusal)),
            Self::Unread(start, rest) => {
                *self = Self::Held(spool(std::mem::take(start), rest)?);
                self.verify(keys, signature)
            }
            Self::Held(all) => {
                let verified = keys.verify_detached(all, signature);
                all.rewind().map(|()| verified)
            }
        }
    }

    fn into_reader(self) -> Box<dyn Read + Send> {
        match self {
            Self::Unread(start, rest) => Box::new(Cursor::new(start).chain(rest)),
            Self::Held(all) => Box::new(all),
        }
    }
}

/// A long list is held in a temporary file that has no name.
fn spool(start: Vec<u8>, mut rest: impl Read) -> io::Result<SpooledTempFile> {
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
