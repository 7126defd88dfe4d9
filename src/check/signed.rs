//! Reading a list once, and finding out who signed those very bytes.

use std::io::{self, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::signature::{self, Keys, LONGEST_ENVELOPE, LONGEST_SIGNATURE, Opened, Signer};
use crate::storage::{Input, Opener, ReadError, Role};
use crate::sumlist::has_entries;
use crate::sys::{FileId, Folder, Kind};

/// What follows a file's name in that of its detached signature.
const ENDINGS: [&str; 5] = ["sig", "asc", "gpg", "sign", "minisig"];

/// Whose lists count.
#[derive(Debug, Clone, Copy)]
pub struct Trust<'a> {
    pub keys: &'a Keys,
    /// In place of the signatures in and beside the list.
    pub signature: Option<&'a [u8]>,
}

/// Why a list does not count as signed.
#[derive(Debug, thiserror::Error)]
pub enum Distrust {
    #[error("it has no signature, either in it or beside it as .sig, .asc, .gpg, .sign or .minisig")]
    Unsigned,
    #[error("it has no signature of its own; the signed list is {0:?}, so check that")]
    SignedCopy(PathBuf),
    #[error(transparent)]
    Refused(#[from] signature::Refusal),
    #[error("it has an entry outside the part that the signature covers")]
    EntryOutside,
    #[error("the signature {0:?} cannot be read: {1}")]
    Unreadable(PathBuf, io::Error),
}

pub struct HeldList {
    pub signer: Result<Signer, Distrust>,
    /// With a signer, just what was signed. Without one, the list as it is.
    pub bytes: Box<dyn Read>,
    /// The detached signatures that were found.
    pub signature_files: Vec<FileId>,
}

impl Trust<'_> {
    /// The list's name is taken from `folder`.
    pub fn read(
        self,
        folder: &Folder,
        list: &Input,
        mut source: impl Read + 'static,
    ) -> io::Result<HeldList> {
        let start = read_at_most(&mut source, LONGEST_ENVELOPE)?;
        let (mut distrust, mut signatures, mut signature_files) =
            (Distrust::Unsigned, Vec::new(), Vec::new());
        if self.signature.is_none() && signature::is_envelope(&start) {
            match self.keys.open_envelope(&start) {
                Ok(Opened { outside, .. }) if has_entries(&outside) => distrust = Distrust::EntryOutside,
                Ok(Opened { signer, body, first_line, .. }) => {
                    // Empty lines keep the numbers of the others.
                    let bytes = Box::new(io::repeat(b'\n').take(first_line - 1).chain(Cursor::new(body)));
                    return Ok(HeldList { signer: Ok(signer), bytes, signature_files });
                }
                Err(refusal) => distrust = refusal.into(),
            }
        }
        for path in list.as_path().filter(|_| self.signature.is_none()).into_iter().flat_map(signature_paths)
        {
            match read_signature(folder, &path) {
                Ok(None) => {}
                Ok(Some(bytes)) if signature::is_envelope(&bytes) => distrust.add(Distrust::SignedCopy(path)),
                Ok(Some(bytes)) => {
                    signatures.push(bytes);
                    signature_files.extend(folder.stat(&path).ok().and_then(|stat| stat.id));
                }
                Err(error) => distrust.add(Distrust::Unreadable(path, error.into())),
            }
        }
        signatures.extend(self.signature.map(Vec::from));
        if signatures.is_empty() {
            let bytes = Box::new(Cursor::new(start).chain(source));
            return Ok(HeldList { signer: Err(distrust), bytes, signature_files });
        }
        let (mut bytes, mut signer) = (spool(start, source)?, None);
        for signature in &signatures {
            let verified = self.keys.verify_detached(&mut bytes, signature);
            bytes.rewind()?;
            signer = signer.or(verified.map_err(|refusal| distrust.add(refusal.into())).ok());
        }
        Ok(HeldList { signer: signer.ok_or(distrust), bytes: Box::new(bytes), signature_files })
    }
}

impl Distrust {
    /// Whether nobody claims to have signed it.
    pub fn is_unsigned(&self) -> bool {
        matches!(self, Self::Unsigned | Self::SignedCopy(_))
    }

    /// Whether only keys that we were not given claim to.
    pub fn is_by_a_stranger(&self) -> bool {
        matches!(self, Self::Refused(refusal) if refusal.is_by_unknown_key())
    }

    /// Keeps whichever says more.
    fn add(&mut self, other: Self) {
        if self.is_unsigned() || self.is_by_a_stranger() && !other.is_unsigned() {
            *self = other;
        }
    }
}

pub fn signature_paths(file: &Path) -> [PathBuf; ENDINGS.len()] {
    ENDINGS.map(|ending| file.with_added_extension(ending))
}

/// The start of the regular file at `path`, if there is one.
pub fn read_signature(folder: &Folder, path: &Path) -> Result<Option<Vec<u8>>, ReadError> {
    if !folder.stat(path).is_ok_and(|stat| stat.kind == Kind::File) {
        return Ok(None);
    }
    let source = Opener::default().claim(folder, &Input::path(path), Role::List)?;
    Ok(Some(read_at_most(source, LONGEST_SIGNATURE)?))
}

/// It reads one byte more, by which the next step knows that there was too much.
pub fn read_at_most(source: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes).map(|_| bytes)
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
