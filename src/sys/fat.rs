//! Telling files apart on FAT and exFAT under macOS.
//!
//! There an inode's number is that of the file's first cluster. So all empty files share one, and a
//! file gets another at its first write. But no file has two names, so its path says which it is.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::sync::{PoisonError, RwLock};

use super::file_id::FileId;

/// By device, so that on other file systems only the first file is opened.
static IS_FAT: RwLock<BTreeMap<u64, bool>> = RwLock::new(BTreeMap::new());

/// Gives a regular file on FAT an identity of its own or, if its path cannot be had, none.
pub fn identify<F: Borrow<File>>(id: &mut Option<FileId>, open: impl FnOnce() -> io::Result<F>) {
    let Some(FileId { device, .. }) = *id else { return };
    let known = IS_FAT.read().unwrap_or_else(PoisonError::into_inner).get(&device).copied();
    if known == Some(false) {
        return;
    }
    let opened = open().ok();
    let file: Option<&File> = opened.as_ref().map(F::borrow);
    if known.or_else(|| Some(remember(device, is_on_fat(file?)?))) == Some(true) {
        *id = file.and_then(real_path).map(|path| {
            let mut hasher = DefaultHasher::new();
            hasher.write(&path.to_ascii_lowercase());
            FileId { device, number: hasher.finish() }
        });
    }
}

fn remember(device: u64, is_fat: bool) -> bool {
    IS_FAT.write().unwrap_or_else(PoisonError::into_inner).insert(device, is_fat);
    is_fat
}

#[cfg(target_os = "macos")]
fn is_on_fat(file: &File) -> Option<bool> {
    let name = rustix::fs::fstatfs(file).ok()?.f_fstypename.map(|letter| letter as u8);
    Some(name.starts_with(b"msdos\0") || name.starts_with(b"exfat\0"))
}

#[cfg(target_os = "macos")]
fn real_path(file: &File) -> Option<Vec<u8>> {
    Some(rustix::fs::getpath(file).ok()?.into_bytes())
}

#[cfg(target_os = "linux")]
use tests::{is_on_fat, real_path};

/// On Linux, with a made-up device and the inode numbers that macOS would give.
#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::os::unix::ffi::OsStringExt;

    use super::*;
    use crate::sys::Stat;

    pub fn is_on_fat(file: &File) -> Option<bool> {
        Some(real_path(file)?.ends_with(b".fat"))
    }

    pub fn real_path(file: &File) -> Option<Vec<u8>> {
        Some(crate::sys::file::path_in_proc(file).read_link().ok()?.into_os_string().into_vec())
    }

    #[test]
    fn empty_files_differ_and_stay_themselves_as_they_grow() {
        const EMPTY: u64 = 999_999_999;
        let folder = tempfile::tempdir().unwrap();
        let id = |name, device, number| {
            let file = File::create(folder.path().join(name)).unwrap();
            let mut stat = Stat { id: Some(FileId { device, number }), ..Stat::of(&file).unwrap() };
            identify(&mut stat.id, || Ok(file));
            stat.id.unwrap()
        };
        assert_ne!(id("output.fat", 1, EMPTY), id("other.fat", 1, EMPTY));
        assert_eq!(id("output.fat", 1, EMPTY), id("./output.fat", 1, 7));
        assert_eq!(id("one link", 2, 7), id("another link", 2, 7));
    }
}
