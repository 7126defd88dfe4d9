//! Verifying several downloads, folder by folder.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::evidence::{Download, Leads};
use super::lists::ListReader;
use super::{read, search};
use crate::catalog::Rules;
use crate::check::signed::TrustedKeys;
use crate::check::tally::Tally;
use crate::engine::FileHasher;
use crate::function::Recipe;
use crate::storage::Opener;

pub struct VerifyJob<'a> {
    pub rules: &'a Rules,
    /// With these, only what is signed counts.
    pub keys: Option<&'a TrustedKeys<'a>>,
    /// The name under which the one file was published, if it has another now.
    pub published_as: Option<&'a Path>,
    pub recipe: &'a Recipe,
    pub hasher: &'a FileHasher,
    pub opener: &'a Opener,
}

/// Is shown each download, in the order given, and cannot change the result.
pub trait DownloadObserver {
    fn download(&mut self, download: Download) -> io::Result<()>;

    /// Is told of each run of bytes as it is hashed.
    fn hashed(&mut self, _len: u64) {}
}

impl VerifyJob<'_> {
    /// Each list is read once, however many files it has.
    pub fn run(&self, files: &[PathBuf], observer: &mut dyn DownloadObserver) -> io::Result<Tally> {
        let mut all_leads = Vec::from_iter(files.iter().map(|file| Leads::new(file, self.published_as)));
        let mut by_folder = BTreeMap::<_, Vec<_>>::new();
        for (file, leads) in files.iter().zip(&mut all_leads) {
            by_folder.entry(file.parent().unwrap_or(Path::new(""))).or_default().push(leads);
        }
        let lists = ListReader { rules: self.rules, keys: self.keys, recipe: self.recipe };
        by_folder.into_iter().for_each(|(folder, leads)| search::through(&lists, folder, leads, self.opener));

        let reader = read::FileReader { lists: &lists, hasher: self.hasher, opener: self.opener };
        let mut tally = Tally::default();
        for leads in all_leads {
            let download = reader.follow(leads, &mut |len| observer.hashed(len));
            tally.add(download.class());
            observer.download(download)?;
        }
        Ok(tally)
    }
}
