//! Looking up many names in a row, when system calls are most of their cost.

use std::path::{Path, PathBuf};

use crate::sys::{self, Folder};

/// Keeps a folder open while names come from it, so that its path is looked up once.
#[derive(Default)]
pub struct FolderCache {
    path: PathBuf,
    held: Option<Folder>,
    current: Folder,
}

impl FolderCache {
    /// A folder, and what leads from it to the same place as `path`.
    pub fn place<'p>(&mut self, path: &'p Path) -> (&Folder, &'p Path) {
        let Some((folder, name)) = sys::split_folder(path) else { return (&self.current, path) };
        if folder.as_os_str() != self.path.as_os_str() {
            // One name from a folder would not repay opening it.
            folder.clone_into(&mut self.path);
            self.held = None;
        } else if self.held.is_none() && !folder.as_os_str().is_empty() {
            self.held = self.current.hold(folder).ok();
        }
        match &self.held {
            Some(held) => (held, name),
            None => (&self.current, path),
        }
    }
}
