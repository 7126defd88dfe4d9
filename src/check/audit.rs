//! An audit: what is in a folder that the lists do not know, and where the missing files went.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::policy::Policy;
use crate::catalog::{Claim, Comparison, Disk, Locator, Presence, Reconciled, reconcile, sort_by_key};
use crate::sys::{FileId, Stat};

pub struct Audit {
    folder: PathBuf,
    absolute_folder: PathBuf,
    locator: Locator,
    entries: Vec<Checked>,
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

/// What the walk of the folder has shown.
pub(super) struct Findings {
    /// The claims that have a file under another spelling, now under that.
    pub respelled: Vec<Claim>,
    pub absent: Comparison<Claim>,
    pub walked: Reconciled<()>,
}

impl Audit {
    /// Fails if the folder cannot be listed.
    pub fn new(folder: &Path, locator: Locator, own_files: impl Iterator<Item = FileId>) -> io::Result<Self> {
        folder.read_dir()?;
        let (absolute_folder, own_files) = (locator.absolute(folder), own_files.collect());
        Ok(Self { folder: folder.into(), absolute_folder, locator, entries: Vec::new(), own_files })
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

    /// Takes a claim whose name has been tried as written.
    pub(super) fn add(&mut self, claim: Claim, has_file: bool) {
        self.entries.push(Checked { claim, number: self.entries.len() as u32, has_file });
    }

    pub(super) fn walk(self, policy: &Policy) -> Findings {
        let Self { folder, locator, mut entries, own_files, .. } = self;
        sort_by_key(&mut entries, &locator);
        let is_own = |_: &Path, stat: &Stat| stat.id.is_some_and(|id| own_files.contains(&id));
        let disk = Disk {
            folders: &[folder],
            walker: &policy.walker,
            mends_names: policy.rules.mends_names,
            is_own: &is_own,
        };
        let known =
            entries.iter().map(|entry| if entry.has_file { Presence::Present(0) } else { Presence::Outside });
        let walked = reconcile(&entries, known.collect(), &locator, &disk, |_| (), &mut |_, _| {});

        let mut respelled = Vec::new();
        for (place, name) in &walked.respelled {
            entries[*place].has_file = true;
            respelled.push((entries[*place].number, entries[*place].claim.respelled(name)));
        }
        respelled.sort_unstable_by_key(|&(number, _)| number);
        entries.retain(|entry| !entry.has_file);
        entries.sort_unstable_by_key(|entry| entry.number);
        let mut absent = Comparison::new(locator);
        entries.into_iter().for_each(|entry| absent.add(entry.claim));
        Findings { respelled: respelled.into_iter().map(|(_, claim)| claim).collect(), absent, walked }
    }
}
