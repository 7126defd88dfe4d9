//! `-c -r`: the lists under a folder, each checked from its own.

use std::io::{self, Read};
use std::path::Path;

use crate::check::{Checker, Confinement, Fault, Locator, Observer, Remark};
use crate::cli::b3sum::settings::Settings;
use crate::storage::{Opener, Operand};
use crate::sumlist::algorithm_of_list;
use crate::sys::Folder;
use crate::walk::Found;

/// A file that is given in place of a folder is a list, whatever its name.
pub fn check(
    settings: &Settings,
    top: &Path,
    locator: &Locator,
    checker: &mut Checker<'_, impl Observer>,
) -> io::Result<()> {
    let is_folder = top.is_dir();
    let folder = top.parent().filter(|_| !is_folder).unwrap_or(top);
    checker.confine(Confinement { locator: locator.clone(), folder: folder.into() });
    if !is_folder {
        return check_from_its_folder(top, checker);
    }
    let (mut has_list, mut not_walked) = (false, 0);
    for found in settings.walker.walk(top) {
        match found {
            Found::File(list) if algorithm_of_list(&list).is_some() && !is_detached_signature(&list) => {
                has_list = true;
                check_from_its_folder(&list, checker)?;
            }
            Found::Link(list) if algorithm_of_list(&list).is_some() => {
                let list = settings.dialect.quote(&list);
                checker.fail(Fault::ListLacking(format!(
                    "{list}: the list is a symbolic link; use -L to follow it"
                )))?;
            }
            Found::Link(_) | Found::Special(_) => not_walked += 1,
            Found::Failed(path, error) => {
                let (path, error) = (settings.dialect.quote(&path), settings.dialect.describe(&error));
                checker.fail(Fault::ListLacking(format!("{path}: {error}")))?;
            }
            _ => {}
        }
    }
    if not_walked != 0 {
        checker.remark(Remark::NotWalked(not_walked))?;
    }
    if !has_list {
        let top = settings.dialect.quote(top);
        checker.fail(Fault::ListLacking(format!(
            "{top}: no list was found, by a name such as SHA256SUMS or FILE.b3"
        )))?;
    }
    Ok(())
}

fn check_from_its_folder(list: &Path, checker: &mut Checker<'_, impl Observer>) -> io::Result<()> {
    checker.check_list(&Folder::default(), Operand::Path(list.into()), list.parent().map(Path::to_owned))
}

/// It has the name that a clear-signed list would.
fn is_detached_signature(file: &Path) -> bool {
    if !file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("asc")) {
        return false;
    }
    let mut start = Vec::new();
    if let Ok(source) = Opener::default().open_regular(&Operand::Path(file.into())) {
        let _ = source.take(256).read_to_end(&mut start);
    }
    // Some are saved without their armour. These are the first bytes of a signature packet.
    start.trim_ascii_start().starts_with(b"-----BEGIN PGP SIGNATURE-----")
        || matches!(start[..], [0x88 | 0x89 | 0xc2, ..])
}
