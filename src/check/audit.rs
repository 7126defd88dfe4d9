//! An audit: what is in a folder that the lists do not know, and where the missing files went.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::absent::Absent;
use crate::catalog::{
    Claim, Comparison, Disk, Locator, Presence, Reconciled, Rules, Top, reconcile, sort_by_key,
};
use crate::sys::{FileId, Stat};
use crate::walk::Walker;

/// It takes each entry as it is checked, then walks the folder, and then matches new files to absent entries.
pub struct Audit {
    folder: PathBuf,
    absolute_folder: PathBuf,
    locator: Locator,
    /// Until the walk.
    entries: Option<Vec<Checked>>,
    /// From the walk on, the entries that have no file.
    pub(super) absent: Absent,
    /// The lists and our output, which are not new.
    own_files: HashSet<FileId>,
}

struct Checked {
    claim: Claim,
    /// Its place among all the entries.
    number: u32,
    has_file: bool,
}

impl AsRef<Claim> for Checked {
    fn as_ref(&self) -> &Claim {
        &self.claim
    }
}

impl Audit {
    /// Fails if the folder cannot be listed.
    pub fn new(folder: &Path, locator: Locator, own_files: impl Iterator<Item = FileId>) -> io::Result<Self> {
        folder.read_dir()?;
        let (absolute_folder, own_files) = (locator.absolute(folder), own_files.collect());
        Ok(Self {
            folder: folder.into(),
            absolute_folder,
            locator,
            entries: Some(Vec::new()),
            absent: Absent::default(),
            own_files,
        })
    }

    pub(super) fn add_own_file(&mut self, id: Option<FileId>) {
        self.own_files.extend(id);
    }

    pub(super) fn covers(&self, path: &Path) -> bool {
        self.locator.absolute(path).starts_with(&self.absolute_folder)
    }

    /// Whether the audited folder is this one, or under it.
    pub(super) fn is_within(&self, folder: &Path) -> bool {
        self.absolute_folder.starts_with(self.locator.absolute(folder))
    }

    pub(super) fn has_walked(&self) -> bool {
        self.entries.is_none()
    }

    /// Takes a claim whose name has been tried as written.
    pub(super) fn add(&mut self, claim: Claim, has_file: bool) {
        if let Some(entries) = &mut self.entries {
            entries.push(Checked { claim, number: entries.len() as u32, has_file });
        }
    }

    /// Also returns the claims that have a file under another spelling, now under that.
    pub(super) fn walk(&mut self, rules: &Rules, walker: &Walker) -> (Reconciled<()>, Vec<Claim>) {
        let mut entries = self.entries.take().unwrap_or_default();
        let Self { folder, locator, own_files, .. } = &*self;
        sort_by_key(&mut entries, locator);
        let is_own = |_: &Path, stat: &Stat| stat.id.is_some_and(|id| own_files.contains(&id));
        let disk = Disk {
            tops: &[Top { path: folder.clone(), walker: walker.clone() }],
            threads: &walker.threads,
            mends_names: rules.mends_names,
            is_own: &is_own,
        };
        let known =
            entries.iter().map(|entry| if entry.has_file { Presence::Present(0) } else { Presence::Outside });
        let walked = disk.walking(|walks| {
            reconcile(&entries, known.collect(), locator, &disk, walks, |_| (), &mut |_, _, _| {})
        });

        let mut respelled = Vec::new();
        for (place, name) in &walked.respelled {
            entries[*place].has_file = true;
            respelled.push((entries[*place].number, entries[*place].claim.respelled(name)));
        }
        respelled.sort_unstable_by_key(|&(number, _)| number);
        entries.retain(|entry| !entry.has_file);
        entries.sort_unstable_by_key(|entry| entry.number);
        self.absent.claims = Comparison::new(locator.clone());
        entries.into_iter().for_each(|entry| self.absent.claims.add(entry.claim));
        (walked, respelled.into_iter().map(|(_, claim)| claim).collect())
    }
}
