//! A folder as one side of a diff: the list of its files, named from that folder.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::candidates::Candidates;
use super::claim::Claim;
use super::diff::Side;
use super::one_read::OneRead;
use crate::engine::{Engine, FileHasher, OnBytes, Outcome, Request, Sink};
use crate::function::{Function, Recipe, Sum};
use crate::storage::Opener;
use crate::sys::{self, FileId};
use crate::walk::manifest::{Describer, at};
use crate::walk::{Found, Skipped, Walker};

/// What a folder is compared with.
pub enum Other<'a> {
    /// With the files that are the list's own, and so are not new.
    List(&'a Side, Vec<FileId>),
    /// Another folder, and the function for both.
    Folder(&'a Function),
}

pub struct FolderReader<'a> {
    pub walker: &'a Walker,
    pub hasher: &'a FileHasher,
    pub opener: &'a Opener,
    pub recipe: &'a Recipe,
}

impl FolderReader<'_> {
    /// An error names the entry at fault.
    pub fn read(
        &self,
        folder: &Path,
        other: Other<'_>,
        skipped: &mut Skipped,
        waiting: OnBytes<'_>,
    ) -> io::Result<Side> {
        let mut claims = FolderClaims::new(folder, &other, self, waiting);
        let functions = claims.one_read.functions.clone();
        let mut engine = Engine::with(self.hasher.clone(), self.opener.clone());
        let listed_names = OnceCell::new();
        let listed_folders = self.add_listed_folders(folder, &other, &mut claims)?;
        let is_in_listed_folder = |path: &Path| {
            !listed_folders.is_empty() && path.ancestors().any(|above| listed_folders.contains(above))
        };
        self.walker.walk_for_comparison(folder).visit(|found| {
            match (found, &other) {
                (Found::File(path) | Found::Link(path), Other::List(list, _))
                    if is_in_listed_folder(&path)
                        && !listed_names
                            .get_or_init(|| names_in(list))
                            .contains(&claims.name_of(&path)[..]) => {}
                (Found::File(path), _) => {
                    engine.request(Request::regular_file(path, &functions), (), &mut claims)?
                }
                (Found::Link(path), Other::Folder(function)) => {
                    let target = path.read_link().map_err(|error| at(&path, &error))?;
                    // Inverted, it is not the digest of a file that holds the target's name.
                    let digest: Vec<_> = function
                        .hash(&sys::path_to_bytes(&target))
                        .as_bytes()
                        .iter()
                        .map(|byte| !byte)
                        .collect();
                    let claim =
                        Claim::new(&claims.name_of(&path), &digest, Candidates::only(function.algorithm()));
                    engine.push_note(claim, &mut claims)?;
                    skipped.add_if_leading_out(path, folder);
                }
                // A link that the list names is followed, as in a check.
                (Found::Link(path), Other::List(list, _))
                    if path.is_file()
                        && listed_names
                            .get_or_init(|| names_in(list))
                            .contains(&claims.name_of(&path)[..]) =>
                {
                    engine.request(Request::regular_file(path, &functions), (), &mut claims)?
                }
                (Found::Link(path), _) => skipped.add_link(path, folder),
                (Found::Special(_), _) => skipped.harmless += 1,
                (Found::EmptyFolder(_), _) => {}
                (Found::Failed(path, error), _) => return Err(at(&path, &error)),
            }
            Ok(())
        })?;
        engine.drain(&mut claims)?;
        Ok(claims.side)
    }

    /// An entry for a `folder/` is compared by its manifest, which answers for all that is in it.
    fn add_listed_folders(
        &self,
        top: &Path,
        other: &Other<'_>,
        claims: &mut FolderClaims<'_, '_>,
    ) -> io::Result<HashSet<PathBuf>> {
        let (Other::List(list, _), mut folders) = (other, HashSet::new()) else { return Ok(HashSet::new()) };
        let is_inside = |claim: &&Claim| {
            claim.path().components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        };
        for claim in list.claims().filter(|claim| claim.is_of_folder()).filter(is_inside) {
            let folder = top.join(claim.path());
            if folder.is_dir() && folders.insert(folder.clone()) {
                let describer = Describer::new(self.walker, self.hasher, self.opener);
                let hashed = describer.digest(&folder, &claims.one_read.functions, claims.waiting)?;
                claims
                    .claims_of(claim.name(), &hashed.sums)
                    .into_iter()
                    .for_each(|claim| claims.side.add(claim));
            }
        }
        Ok(folders)
    }
}

fn names_in(list: &Side) -> HashSet<&[u8]> {
    list.claims().map(|claim| claim.name().strip_prefix(b"./").unwrap_or(claim.name())).collect()
}

struct FolderClaims<'a, 'w> {
    folder: &'a Path,
    opener: &'a Opener,
    waiting: OnBytes<'w>,
    /// The candidates and lengths that the other side's digests have.
    kinds: Vec<(Candidates, u64)>,
    one_read: OneRead,
    /// Those of the other side, where they must show which of several candidates is meant.
    listed_digests: HashSet<&'a [u8]>,
    own_files: &'a [FileId],
    side: Side,
}

impl<'a, 'w> FolderClaims<'a, 'w> {
    fn new(
        folder: &'a Path,
        other: &'a Other<'_>,
        reader: &'a FolderReader<'_>,
        waiting: OnBytes<'w>,
    ) -> Self {
        let (mut kinds, mut listed_digests, mut own_files) = (Vec::new(), HashSet::new(), &[][..]);
        match other {
            Other::Folder(function) => {
                kinds.push((Candidates::only(function.algorithm()), function.digest_len()))
            }
            Other::List(list, files) => {
                own_files = files;
                for kind in list.claims().map(|claim| (claim.candidates, claim.digest().len() as u64)) {
                    kinds.extend((!kinds.contains(&kind)).then_some(kind));
                }
                if kinds.iter().any(|(candidates, _)| !candidates.is_certain()) {
                    listed_digests.extend(list.claims().map(Claim::digest));
                }
            }
        }
        let algorithms =
            kinds.iter().flat_map(|&(candidates, len)| candidates.iter().map(move |one| (one, len)));
        let one_read = OneRead::new(algorithms, reader.recipe);
        Self {
            folder,
            opener: reader.opener,
            waiting,
            kinds,
            one_read,
            listed_digests,
            own_files,
            side: Side::default(),
        }
    }

    fn name_of(&self, path: &Path) -> Vec<u8> {
        sys::path_to_bytes(path.strip_prefix(self.folder).unwrap_or(path)).into()
    }

    /// A claim of each kind. Of several candidates, it has the one whose digest the list has.
    fn claims_of(&self, name: &[u8], sums: &[Sum]) -> Vec<Claim> {
        let is_listed = |digest: &[u8]| self.listed_digests.contains(digest);
        let claim = |&(candidates, len): &(Candidates, u64)| {
            let digest_by = |algorithm| self.one_read.pick(sums, (algorithm, len)).as_bytes();
            let algorithm =
                candidates.iter().find(|&one| is_listed(digest_by(one))).unwrap_or(candidates.likeliest());
            Claim::new(name, digest_by(algorithm), candidates.preferring(algorithm))
        };
        let (mut listed, others): (Vec<_>, Vec<_>) =
            self.kinds.iter().map(claim).partition(|claim| is_listed(claim.digest()));
        // Another kind that shares a candidate would seem to contradict the one that matches.
        let count = listed.len();
        for other in others {
            listed.extend(
                (!listed[..count].iter().any(|claim| claim.is_comparable_with(&other))).then_some(other),
            );
        }
        listed
    }
}

impl Sink<(), Claim> for FolderClaims<'_, '_> {
    fn hashed(&mut self, (): (), Outcome { input, result }: Outcome) -> io::Result<()> {
        let hashed = result.map_err(|error| at(input.name(), &error))?;
        if !self.opener.is_output(hashed.stat.id)
            && hashed.stat.id.is_none_or(|id| !self.own_files.contains(&id))
        {
            self.claims_of(&self.name_of(input.name()), &hashed.sums)
                .into_iter()
                .for_each(|claim| self.side.add(claim));
        }
        Ok(())
    }

    fn note(&mut self, link: Claim) -> io::Result<()> {
        self.side.add(link);
        Ok(())
    }

    fn waiting(&mut self, bytes: u64) {
        (self.waiting)(bytes);
    }
}
