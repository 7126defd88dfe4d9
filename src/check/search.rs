//! The lists under a folder, each checked from its own.

use std::io;
use std::path::Path;

use super::checker::Checker;
use super::signed::{read_signature, signature_paths};
use super::sink::Remark;
use super::verdict::Fault;
use crate::catalog::{Confinement, ListName, Locator};
use crate::signature;
use crate::storage::Input;
use crate::sys::Folder;
use crate::walk::{Found, Skipped};

impl Checker<'_> {
    /// A file that is given in place of a folder is a list, whatever its name.
    pub fn check_lists_under(&mut self, top: &Path, locator: &Locator) -> io::Result<()> {
        let is_folder = top.is_dir();
        let folder = top.parent().filter(|_| !is_folder).unwrap_or(top);
        self.confinement = Some(Confinement { locator: locator.clone(), folder: folder.into() });
        if !is_folder {
            return self.check_from_its_folder(top);
        }
        let (mut has_list, mut not_walked) = (false, Skipped::default());
        for found in self.policy.walker.walk(top) {
            match found {
                Found::File(list) if name_of_list(&list).is_some() => {
                    has_list = true;
                    // Where lists must be signed, the signed copy beside it is checked in its place.
                    if self.trust.is_none()
                        || !["asc", "sig"]
                            .iter()
                            .any(|ending| is_envelope(&list.with_added_extension(ending)))
                    {
                        self.check_from_its_folder(&list)?;
                    }
                }
                Found::Link(list) if ListName::of(&list).is_some() => self.fail(Fault::ListIsLink(list))?,
                Found::Link(link) => not_walked.add_link(link, top),
                Found::Special(_) => not_walked.harmless += 1,
                Found::Failed(path, error) => self.fail(Fault::Unsearched(path, error))?,
                Found::File(_) | Found::EmptyFolder(_) => {}
            }
        }
        self.remark(Remark::NotWalked(not_walked))?;
        if has_list { Ok(()) } else { self.fail(Fault::NoListFound(top.into())) }
    }

    fn check_from_its_folder(&mut self, list: &Path) -> io::Result<()> {
        self.check_list(&Folder::default(), Input::path(list), list.parent().map(Path::to_owned))
    }
}

/// What a file's name says, if that is a list's, and the file is no detached signature.
pub fn name_of_list(file: &Path) -> Option<ListName> {
    // OpenBSD's `SHA256.sig` is a list with its signature in it.
    if file.extension().is_some_and(|ending| ending == "sig") {
        return ListName::of(&file.with_extension("")).filter(|_| is_envelope(file));
    }
    ListName::of(file).filter(|_| detached_signature(&Folder::default(), file).is_none())
}

fn is_envelope(file: &Path) -> bool {
    matches!(read_signature(&Folder::default(), file), Ok(Some(start)) if signature::is_envelope(&start))
}

/// The kind of signature that a file is, if it is a detached one. It may have the name of a clear-signed list.
pub fn detached_signature(folder: &Folder, file: &Path) -> Option<signature::Kind> {
    let has_its_name = signature_paths(&file.with_extension(""))
        .iter()
        .any(|path| path.as_os_str().eq_ignore_ascii_case(file));
    signature::detached_kind(&has_its_name.then(|| read_signature(folder, file).ok())???)
}
