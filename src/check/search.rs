//! The lists under a folder, each checked from its own.

use std::io::{self, Read};
use std::path::Path;

use super::checker::Checker;
use super::sink::Remark;
use super::verdict::Fault;
use crate::catalog::{Confinement, ListName, Locator};
use crate::storage::{Input, Opener};
use crate::sys::Folder;
use crate::walk::Found;

impl Checker<'_> {
    /// A file that is given in place of a folder is a list, whatever its name.
    pub fn check_lists_under(&mut self, top: &Path, locator: &Locator) -> io::Result<()> {
        let is_folder = top.is_dir();
        let folder = top.parent().filter(|_| !is_folder).unwrap_or(top);
        self.confinement = Some(Confinement { locator: locator.clone(), folder: folder.into() });
        if !is_folder {
            return self.check_from_its_folder(top);
        }
        let (mut has_list, mut not_walked) = (false, 0);
        for found in self.policy.walker.walk(top) {
            match found {
                Found::File(list) if ListName::of(&list).is_some() && !is_detached_signature(&list) => {
                    has_list = true;
                    self.check_from_its_folder(&list)?;
                }
                Found::Link(list) if ListName::of(&list).is_some() => self.fail(Fault::ListIsLink(list))?,
                Found::Link(_) | Found::Special(_) => not_walked += 1,
                Found::Failed(path, error) => self.fail(Fault::Unsearched(path, error))?,
                Found::File(_) | Found::EmptyFolder(_) => {}
            }
        }
        if not_walked != 0 {
            self.remark(Remark::NotWalked(not_walked))?;
        }
        if has_list { Ok(()) } else { self.fail(Fault::NoListFound(top.into())) }
    }

    fn check_from_its_folder(&mut self, list: &Path) -> io::Result<()> {
        self.check_list(&Folder::default(), Input::path(list), list.parent().map(Path::to_owned))
    }
}

/// It has the name that a clear-signed list would.
fn is_detached_signature(file: &Path) -> bool {
    if !file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("asc")) {
        return false;
    }
    let mut start = Vec::new();
    if let Ok(source) = Opener::default().open_regular(&Input::Path(file.into())) {
        let _ = source.take(256).read_to_end(&mut start);
    }
    // Some are saved without their armour. These are the first bytes of a signature packet.
    start.trim_ascii_start().starts_with(b"-----BEGIN PGP SIGNATURE-----")
        || matches!(start[..], [0x88 | 0x89 | 0xc2, ..])
}
