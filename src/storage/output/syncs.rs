//! Getting many new files onto their disk, without waiting for each.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::sys::written::{can_sync_file_system, confirm, sync, sync_file_system};
use crate::sys::{FileId, Folder, cache};

/// Syncing a whole file system also waits for everyone else's writes, which a few files would not repay.
const FEW_FILES: u64 = 32;
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Syncs {
    contents: Mutex<Contents>,
    /// It has new names, and may get more.
    folder: Option<PathBuf>,
    /// Of the first folder that could not be synced.
    failure: Option<io::Error>,
}

#[derive(Default)]
struct Contents {
    files: u64,
    /// The file systems that will be synced whole.
    devices: Vec<(u64, Syncer)>,
    /// A file on each device.
    samples: HashMap<Option<u64>, Arc<File>>,
}

impl Contents {
    fn covers(&self, id: Option<FileId>) -> bool {
        id.is_some_and(|id| self.devices.iter().any(|(device, _)| *device == id.device))
    }
}

impl Syncs {
    pub fn add_content(&self, file: &Arc<File>) -> io::Result<()> {
        let id = FileId::of(file);
        let mut contents = self.contents();
        contents.files += 1;
        contents.samples.entry(id.map(|id| id.device)).or_insert_with(|| file.clone());
        match id {
            id if contents.covers(id) => {}
            Some(id) if contents.files > FEW_FILES && can_sync_file_system(file) => {
                contents.devices.push((id.device, Syncer::start(file.try_clone()?)?))
            }
            _ => {
                drop(contents);
                return cache::write_back(file).and_then(|()| confirm(file));
            }
        }
        Ok(())
    }

    /// For a file or a folder that has just got this name.
    pub fn add_name(&mut self, path: &Path) {
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        if self.folder.as_ref() != Some(&folder) {
            self.sync_folder();
            self.folder = Some(folder);
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.sync_folder();
        let Contents { devices, samples, .. } = std::mem::take(&mut *self.contents());
        devices.into_iter().try_for_each(|(_, syncer)| syncer.finish())?;
        // Neither a sync of all of FAT nor a plain one on macOS empties the drive's own cache.
        samples.values().try_for_each(|file| sync(file))?;
        self.failure.map_or(Ok(()), Err)
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn sync_folder(&mut self) {
        if let Some(folder) = self.folder.take().filter(|folder| !self.contents().covers(FileId::at(folder)))
            && let Err(error) = Folder::default().hold(&folder).and_then(|folder| folder.sync())
        {
            self.failure.get_or_insert(error);
        }
    }
}

/// Syncs a file system again and again, so that the disk works while the files are made, and not after.
struct Syncer {
    /// Dropping it asks for the last sync.
    goes_on: Sender<()>,
    thread: JoinHandle<io::Result<()>>,
}

impl Syncer {
    fn start(file: File) -> io::Result<Self> {
        let (goes_on, end) = mpsc::channel();
        let thread = thread::Builder::new().spawn(move || {
            while end.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                sync_file_system(&file)?;
            }
            sync_file_system(&file)
        })?;
        Ok(Self { goes_on, thread })
    }

    fn finish(self) -> io::Result<()> {
        drop(self.goes_on);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
