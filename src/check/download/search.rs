//! Finding the evidence in one folder. No download is hashed here.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::evidence::{Evidence, Leads, Obstacle};
use super::list::{Gathered, Listed, Wanted};
use super::mention;
use crate::catalog::signature_files::{NamedFile, detached_signature, read_at_most, signature_paths};
use crate::catalog::{Claims, Flaw, ListFile, ListName, Origin, Rules, holds_entries};
use crate::check::omission::Omission;
use crate::check::signed::TrustedKeys;
use crate::check::trust::{HeldList, NotSigned, Trust};
use crate::function::Recipe;
use crate::signature::Signer;
use crate::storage::{Input, Opener, ReadError};
use crate::sys::{self, Folder};

/// With more names than this, parsing a list is as quick as searching it for each.
const MOST_NAMES_SEARCHED: usize = 32;

pub struct Search<'a> {
    pub rules: &'a Rules,
    pub keys: Option<&'a TrustedKeys<'a>>,
    pub recipe: &'a Recipe,
}

/// It is `Ok(None)` if no keys were given.
type Signed = Result<Option<Signer>, Arc<NotSigned>>;

impl Search<'_> {
    pub fn through(&self, folder: &Path, mut downloads: Vec<&mut Leads>) {
        let lists = match lists_in(folder) {
            Ok(lists) => lists,
            Err(error) => {
                let why = (folder.to_owned(), Obstacle::Unsearched(Arc::new(error)));
                return downloads.into_iter().for_each(|leads| leads.obstacles.push(why.clone()));
            }
        };
        let names = Vec::from_iter(downloads.iter().map(|leads| leads.name().to_owned()));
        let wanted = Wanted::new(names.iter().map(PathBuf::as_path).collect());
        for (list, name) in &lists {
            let mut gathered = Gathered::new(&wanted, list, name);
            let signed = self.read(list, name, &wanted, &mut gathered).unwrap_or_else(|error| {
                gathered.take_flaw(Flaw::Unreadable(error));
                Ok(None)
            });
            for (place, listed) in gathered.listed() {
                add(downloads[place], list, &signed, listed);
                if self.keys.is_none() {
                    let unchecked = gathered.holds_signature.then(|| list.clone());
                    downloads[place].unchecked_signatures.extend(signatures_beside(list).chain(unchecked));
                }
            }
        }
        let lists: Arc<[PathBuf]> = lists.into_iter().map(|(list, _)| list).collect();
        for leads in downloads {
            if is_list(&leads.file) {
                leads.obstacles = vec![(leads.file.clone(), Obstacle::IsList)];
            } else if leads.entries.is_empty() && leads.obstacles.is_empty() && leads.omitted.is_empty() {
                leads.obstacles.push((folder.into(), Obstacle::NoEvidence(lists.clone())));
            } else if let Some(signature) = self.keys.and_then(Trust::unused_signature) {
                leads.obstacles.push((signature, Obstacle::UnusedSignature));
            }
        }
    }

    fn read(
        &self,
        list: &Path,
        name: &ListName,
        wanted: &Wanted<'_>,
        gathered: &mut Gathered<'_>,
    ) -> Result<Signed, ReadError> {
        let is_searched = !gathered.is_named_after_one() && wanted.names.len() <= MOST_NAMES_SEARCHED;
        if is_searched && !mention::may_have_any(list, &wanted.names)? {
            return Ok(Ok(None));
        }
        // `-a` speaks only for the lists whose names do not say another algorithm.
        let chosen_algorithm =
            self.rules.chosen_algorithm.filter(|&chosen| name.algorithm.is_none_or(|own| own == chosen));
        let rules = Rules { chosen_algorithm, ..self.rules.clone() };
        let origin = Origin { named: Vec::from_iter(name.algorithm), ..Origin::new(Input::path(list), None) };
        let (source, reader) =
            (Opener::default().open_regular(&origin.input)?, rules.reader().keeping_malformed());
        let (file, signed) = match self.keys {
            None => (ListFile::new(source, reader), Ok(None)),
            Some(keys) => {
                let HeldList { signer, bytes, .. } =
                    keys.read(&Folder::default(), &origin.input, source, &rules)?;
                (ListFile::held(bytes, reader), signer.map(Some))
            }
        };
        gathered.take_all(Claims::new(&origin, file, &rules, self.recipe));
        Ok(signed)
    }
}

/// Every list that speaks of a download gives it evidence, an obstacle or an omission.
fn add(leads: &mut Leads, list: &Path, signed: &Signed, listed: Listed) {
    match (signed, listed) {
        (Err(why), _) if why.is_unclaimed() => {
            leads.omitted.push((Omission::NotSigned, list.into(), Obstacle::NotSigned(why.clone())));
        }
        (Err(why), _) => leads.obstacles.push((list.into(), Obstacle::NotSigned(why.clone()))),
        (Ok(_), Listed::Obstacle(why)) => leads.obstacles.push((list.into(), why)),
        (Ok(_), Listed::WeakLine(why)) => leads.omitted.push((Omission::WeakLine, list.into(), why)),
        (Ok(signer), Listed::Entries(claims)) => {
            for claim in claims {
                let evidence = Evidence {
                    source: list.into(),
                    entry: Some(claim.path()),
                    algorithm: None,
                    signer: signer.clone(),
                };
                leads.entries.push((evidence, claim.about(&sys::path_to_bytes(&leads.file))));
            }
        }
    }
}

fn lists_in(folder: &Path) -> io::Result<Vec<(PathBuf, ListName)>> {
    let mut lists = Vec::new();
    for entry in Path::new(".").join(folder).read_dir()? {
        let path = folder.join(entry?.file_name());
        if let Some(NamedFile::List(name)) = NamedFile::at(&path).filter(|_| !path.is_dir()) {
            lists.push((path, name));
        }
    }
    lists.sort_by(|left, right| left.0.cmp(&right.0));
    Ok(lists)
}

fn signatures_beside(file: &Path) -> impl Iterator<Item = PathBuf> {
    signature_paths(file).into_iter().filter(|path| detached_signature(&Folder::default(), path).is_some())
}

/// Whether a file is a list by its name, and by what it holds.
fn is_list(file: &Path) -> bool {
    let start = || read_at_most(Opener::default().open_regular(&Input::path(file)).ok()?, 64 << 10).ok();
    ListName::of(file).and_then(|_| start()).is_some_and(|start| holds_entries(file, &start))
}
