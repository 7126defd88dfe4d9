//! The lists under a folder, each checked from its own.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::checker::Checker;
use super::coverage::Coverage;
use super::observer::Remark;
use super::omission::Omission;
use super::verdict::Fault;
use crate::catalog::Confinement;
use crate::catalog::signature_files::{NamedFile, read_at_most};
use crate::signature::{self, LONGEST_ENVELOPE};
use crate::storage::{Input, Opener};
use crate::sys::Folder;
use crate::walk::{Found, Skipped};

impl Checker<'_> {
    /// A file that is given in place of a folder is a list, whatever its name.
    pub fn check_lists_under(&mut self, top: &Path) -> io::Result<()> {
        let is_folder = top.is_dir();
        let folder = top.parent().filter(|_| !is_folder).unwrap_or(top);
        self.confinement = Some(Confinement { locator: self.locator.clone(), folder: folder.into() });
        if !is_folder {
            return self.check_from_its_folder(top);
        }
        self.coverage = Some(Coverage::new(self.locator.clone()));
        let (mut has_list, mut skipped) = (false, Skipped::default());
        // Each plain list that waits for the signed one which has its text, by the name of that.
        let mut plain_copies = BTreeMap::new();
        for found in self.policy.walker.walk(top) {
            match found {
                Found::File(path) => match NamedFile::at(&path) {
                    Some(NamedFile::List(_)) if let Some(signed) = signed_copy(&path) => {
                        has_list = true;
                        plain_copies.insert(signed, path);
                    }
                    Some(NamedFile::List(_)) => {
                        has_list = true;
                        self.check_from_its_folder(&path)?;
                        if plain_copies.remove(&path).is_some() {
                            self.omit(Omission::SignedCopy)?;
                        }
                    }
                    Some(NamedFile::Signature) if is_orphan(&path) => self.fail(Fault::ListIsGone(path))?,
                    Some(NamedFile::Signature) => self.omit(Omission::Signature)?,
                    None => self.coverage.iter_mut().for_each(|coverage| coverage.add_file(&path)),
                },
                Found::Link(path) if is_named_as_list(&path) => self.fail(Fault::ListIsLink(path))?,
                Found::Special(path) if is_named_as_list(&path) => self.fail(Fault::ListIsSpecial(path))?,
                Found::Link(path) => skipped.add_link(path, top),
                Found::Special(_) => skipped.harmless += 1,
                Found::Failed(path, error) => self.fail(Fault::Unsearched(path, error))?,
                Found::EmptyFolder(_) => {}
            }
        }
        // The walk has left out their signed copies.
        plain_copies.values().try_for_each(|list| self.check_from_its_folder(list))?;
        self.omit_unwalked(skipped)?;
        if !has_list {
            return self.fail(Fault::NoListFound(top.into()));
        }
        let unlisted = self.coverage.take().and_then(Coverage::unlisted);
        unlisted.map_or(Ok(()), |count| self.remark(Remark::Unlisted(count)))
    }

    fn check_from_its_folder(&mut self, list: &Path) -> io::Result<()> {
        self.check_list(&Folder::default(), Input::path(list), list.parent().map(Path::to_owned))
    }
}

fn is_named_as_list(path: &Path) -> bool {
    matches!(NamedFile::at(path), Some(NamedFile::List(_)))
}

/// Whether the list that a signature is named after is not there, even in a signed copy.
fn is_orphan(signature: &Path) -> bool {
    let list = signature.with_extension("");
    let is_there =
        |path: &PathBuf| path != signature && is_named_as_list(path) && path.symlink_metadata().is_ok();
    ![list.clone(), list.with_added_extension("txt"), list.with_added_extension("asc")].iter().any(is_there)
}

/// The list beside this one that holds its very text, and a signature of it. Its name sorts later.
fn signed_copy(list: &Path) -> Option<PathBuf> {
    let read = |path: &Path| {
        read_at_most(Opener::default().open_regular(&Input::path(path)).ok()?, LONGEST_ENVELOPE).ok()
    };
    let has_its_text = |signed: &PathBuf| {
        let text = read(signed).and_then(|signed| signature::envelope_text(&signed));
        text.is_some_and(|text| read(list).is_some_and(|own| lines(&own).eq(lines(&text))))
    };
    ["asc", "sig"].map(|ending| list.with_added_extension(ending)).into_iter().find(has_its_text)
}

/// A signature does not keep the kind of line ending.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
        .map(|line| line.strip_suffix(b"\r").unwrap_or(line))
        .filter(|line| !line.is_empty())
}
