//! Finding the evidence in one folder. No download is hashed here.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::evidence::{Evidence, Leads, Obstacle};
use super::gather::{Gathered, Listed, Wanted};
use super::lists::{List, ListReader, Signed};
use super::{mention, signatures};
use crate::catalog::signature_files::{
    NamedFile, Siblings, has_ending, read_at_most, read_signature, signature_paths,
};
use crate::catalog::{Flaw, ListName, counter, holds_entries};
use crate::check::omission::Omission;
use crate::check::signed::TrustedKeys;
use crate::signature;
use crate::storage::{Input, Opener, is_no_such_name};
use crate::sys::{self, Folder, Kind, Stat};

/// With more names than this, parsing a list is as quick as searching it for each.
const MOST_NAMES_SEARCHED: usize = 32;
/// A longer file is a list only if its name says so.
const LONGEST_UNNAMED_LIST: u64 = 1 << 20;

/// What one list has for one download.
struct Finding {
    list: PathBuf,
    signed: Signed,
    holds_signature: bool,
    /// It has the download's name as it is, and not just without its counter.
    has_very_name: bool,
    listed: Listed,
}

pub fn through(reader: &ListReader<'_>, folder: &Path, mut downloads: Vec<&mut Leads>, opener: &Opener) {
    let siblings = match Siblings::in_folder(&Folder::default(), folder) {
        Ok(siblings) => siblings,
        Err(error) => {
            let why = (folder.to_owned(), Obstacle::Unsearched(Arc::new(error)));
            return downloads.into_iter().for_each(|leads| leads.obstacles.push(why.clone()));
        }
    };
    // First the lists and the signatures that have the usual names.
    let signed_copies = Vec::from_iter(
        downloads.iter().flat_map(|leads| signature_paths(&leads.file)).filter(|path| is_envelope(path)),
    );
    let is_usual = |path: &PathBuf| {
        matches!(NamedFile::at(path), Some(NamedFile::List(_))) && !path.is_dir()
            || signed_copies.contains(path)
    };
    let (usual, others): (Vec<_>, Vec<_>) = siblings.paths().partition(is_usual);
    let usual = Arc::from(usual);
    add_lists(reader, &usual, &mut downloads, &siblings);
    for leads in &mut downloads {
        signatures::add_usual(reader.keys, leads);
        leads.lists = usual.clone();
    }

    // Publishers call their lists anything, so where that has found none, every small text file is read.
    let seeks_given = reader.keys.and_then(TrustedKeys::unused_given).is_some();
    let mut lacking = Vec::from_iter(
        downloads.iter_mut().map(|leads| &mut **leads).filter(|leads| seeks_given || !leads.is_listed()),
    );
    if !lacking.is_empty() {
        let others = Vec::from_iter(others.into_iter().filter(|path| may_be_list(path, opener)));
        for leads in lacking.iter_mut().filter(|leads| seeks_given || !leads.has_any()) {
            signatures::add_longer(reader.keys, leads, &siblings);
        }
        add_lists(reader, &others, &mut lacking, &siblings);
        let with_digests =
            || others.into_iter().filter(|path| mention::may_have_digest(path).unwrap_or(true));
        let all = LazyCell::new(|| usual.iter().cloned().chain(with_digests()).collect::<Arc<[_]>>());
        lacking.into_iter().filter(|leads| !leads.is_listed()).for_each(|leads| leads.lists = all.clone());
    }

    for leads in downloads {
        reader.keys.inspect(|keys| signatures::add_given(keys, leads));
        if is_list(&leads.file) {
            leads.obstacles = vec![(leads.file.clone(), Obstacle::IsList)];
        } else if !leads.has_any() && leads.signatures.is_empty() && leads.omitted.is_empty() {
            leads.obstacles.push((folder.into(), Obstacle::NoEvidence(usual.clone())));
        }
    }
}

fn add_lists(reader: &ListReader<'_>, lists: &[PathBuf], downloads: &mut [&mut Leads], siblings: &Siblings) {
    let wanted = Wanted::new(downloads.iter().map(|leads| leads.names.clone()).collect());
    let mut findings = Vec::from_iter(downloads.iter().map(|_| Vec::new()));
    for path in lists {
        let mut list = List::at(path.clone());
        if let [only] = downloads
            && Some(only.names[0].as_os_str()) != only.file.file_name()
        {
            list.rename_subject(&only.file, &only.names[0]);
        }
        let mut gathered = Gathered::new(&wanted, &list);
        let is_searched = !wanted.has_subject_of(&list) && wanted.names.len() <= MOST_NAMES_SEARCHED;
        let signed = match is_searched.then(|| mention::may_have_any(path, wanted.names.iter().flatten())) {
            Some(Ok(false)) => continue,
            Some(Err(error)) => Err(error),
            _ => reader.read(&list, |signed, claims| {
                gathered.take_all(claims);
                signed
            }),
        };
        let signed = signed.map_err(|error| gathered.take_flaw(Flaw::Unreadable(error))).unwrap_or(Ok(None));
        // No file can hold its own digest.
        for (place, has_very_name, listed) in
            gathered.listed().filter(|&(place, ..)| downloads[place].file != *path)
        {
            let (list, signed, holds_signature) = (path.clone(), signed.clone(), gathered.holds_signature);
            findings[place].push(Finding { list, signed, holds_signature, has_very_name, listed });
        }
    }
    for (leads, findings) in downloads.iter_mut().zip(findings) {
        for finding in without_other_downloads(leads, findings) {
            if reader.keys.is_none() {
                let own = finding.holds_signature.then(|| finding.list.clone());
                leads.unchecked_signatures.extend(signatures::beside(&finding.list, siblings).chain(own));
            }
            add(leads, finding);
        }
    }
}

/// An entry with the very name speaks before those without the counter. Of lists that differ only by a counter,
/// that with the download's own speaks.
fn without_other_downloads(leads: &mut Leads, mut findings: Vec<Finding>) -> Vec<Finding> {
    let split =
        |path: &Path| counter::split_evidence(path.file_name().unwrap_or_default().as_encoded_bytes());
    let own_counter = counter::split(leads.file.file_name().unwrap_or_default().as_encoded_bytes()).1;
    let speakers =
        || findings.iter().filter(|one| one.signed.is_ok() && matches!(one.listed, Listed::Entries(_)));
    let has_very_name = speakers().any(|one| one.has_very_name);
    let own_lists: HashMap<_, _> =
        speakers().map(|one| split(&one.list)).filter(|&(_, counter)| counter == own_counter).collect();
    let is_of_another = |finding: &mut Finding| {
        let (name, counter) = split(&finding.list);
        has_very_name && !finding.has_very_name || counter != own_counter && own_lists.contains_key(&name)
    };
    leads.omitted.extend(findings.extract_if(.., is_of_another).map(|_| (Omission::OtherDownload, None)));
    findings
}

/// Every list that speaks of a download gives it evidence, an obstacle or an omission.
fn add(leads: &mut Leads, Finding { list, signed, listed, .. }: Finding) {
    match (signed, listed) {
        (Err(why), _) if why.is_unclaimed() => {
            leads.omit(Omission::NotSigned, &list, Obstacle::NotSigned(why))
        }
        (Err(why), _) => leads.obstacles.push((list, Obstacle::NotSigned(why))),
        (Ok(_), Listed::Obstacle(why)) => leads.obstacles.push((list, why)),
        (Ok(_), Listed::WeakLine(why)) => leads.omit(Omission::WeakLine, &list, why),
        (Ok(signer), Listed::Entries(claims)) => {
            for claim in claims {
                // A sidecar's signature may give it the name that it lacks.
                let has_name = !claim.is_nameless()
                    || signer.as_ref().is_some_and(|signer| signer.file_name().is_some());
                let entry = has_name.then(|| claim.path());
                let evidence =
                    Evidence { source: list.clone(), entry, algorithm: None, signer: signer.clone() };
                leads.entries.push((evidence, claim.about(&sys::path_to_bytes(&leads.file))));
            }
        }
    }
}

fn is_envelope(path: &Path) -> bool {
    matches!(read_signature(&Folder::default(), path), Ok(Some(start)) if signature::is_envelope(&start))
}

/// Whether a file is small, and is text other than a signature. One that cannot be read may be.
fn may_be_list(path: &Path, opener: &Opener) -> bool {
    let stat = match Stat::at(path) {
        Ok(stat) => stat,
        Err(error) => return !is_no_such_name(&error) && !path.is_symlink(),
    };
    let is_signature = || matches!(read_signature(&Folder::default(), path), Ok(Some(start)) if !holds_entries(path, &start));
    stat.kind == Kind::File
        && (1..=LONGEST_UNNAMED_LIST).contains(&stat.len)
        && !opener.is_output(stat.id)
        && mention::is_text(path).unwrap_or(true)
        && !(has_ending(path) && is_signature())
}

/// Whether a file is a list by its name, and by what it holds.
fn is_list(file: &Path) -> bool {
    let start = || read_at_most(Opener::default().open_regular(&Input::path(file)).ok()?, 64 << 10).ok();
    ListName::of(file).and_then(|_| start()).is_some_and(|start| holds_entries(file, &start))
}
