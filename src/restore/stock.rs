//! Finding a copy by its content, wherever it is on the shelves. They are walked once, and each file is hashed once.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use super::copies::{Copy, Shelf};
use crate::catalog::Claim;
use crate::engine::{FileHasher, OnBytes};
use crate::function::{Algorithm, FunctionCache, Sum};
use crate::storage::{Input, Opener};
use crate::sys::Stat;
use crate::walk::{Found, Walker};

/// More add little to a vote, and each is held open.
const MOST_NAMESAKES: usize = 8;

/// What a file is worth trying for.
#[derive(Hash)]
enum Clue<'a> {
    NameAndLen(&'a OsStr, u64),
    Name(&'a OsStr),
    Len(u64),
}

/// All the files on the shelves. Clues and digests are known by their hashes, as a copy is verified anyway.
pub struct Stock<'a> {
    shelves: &'a [Shelf],
    keys: RandomState,
    /// Each with the place of its shelf.
    files: Vec<(Box<Path>, usize)>,
    /// Each clue with the place of a file that has it, sorted.
    clues: Vec<(u64, u32)>,
    /// For each set of algorithms, and length of digest.
    searches: HashMap<(Vec<Algorithm>, usize), Search>,
}

#[derive(Default)]
struct Search {
    is_hashed: Vec<bool>,
    /// How many of the files with each clue have been hashed.
    progress: HashMap<u64, usize>,
    /// By a digest alone, and by that and a base name.
    by_digest: HashMap<u64, u32>,
}

pub struct Tools<'t> {
    pub hasher: &'t FileHasher,
    pub opener: &'t Opener,
    pub functions: &'t mut FunctionCache,
}

impl<'a> Stock<'a> {
    /// What cannot be looked at holds no copy that could be read.
    pub fn of(shelves: &'a [Shelf], on_bytes: OnBytes<'_>) -> Self {
        let (keys, files, clues, searches) = Default::default();
        let mut stock = Self { shelves, keys, files, clues, searches };
        for (number, shelf) in shelves.iter().enumerate() {
            for found in Walker::default().walk(&shelf.path) {
                let Found::File(path) = found else { continue };
                let (Ok(Stat { len, .. }), Some(name)) = (Stat::at(&path), path.file_name()) else {
                    continue;
                };
                for clue in [Clue::NameAndLen(name, len), Clue::Name(name), Clue::Len(len)] {
                    stock.clues.push((stock.keys.hash_one(clue), stock.files.len() as u32));
                }
                stock.files.push((path.strip_prefix(&shelf.path).unwrap_or(&path).into(), number));
                on_bytes(0);
            }
        }
        stock.clues.sort_unstable();
        stock
    }

    /// A file that has the claim's digest, among those of its base name or of this length.
    pub fn find(
        &mut self,
        claim: &Claim,
        len: Option<u64>,
        tools: Tools<'_>,
        on_bytes: OnBytes<'_>,
    ) -> Option<Copy<'a>> {
        let mut algorithms = Vec::from_iter(claim.candidates.others().chain([claim.algorithm()]));
        algorithms.sort_unstable_by_key(|algorithm| algorithm.name());
        let functions = tools.functions.get_all(&algorithms, claim.digest().len() as u64).ok()?;
        let kind = (algorithms, claim.digest().len());
        let mut search = self.searches.remove(&kind).unwrap_or_default();
        search.is_hashed.resize(self.files.len(), false);
        let path = claim.path();
        let name = path.file_name().unwrap_or_default();
        // Of several with its content, one of its name is likeliest to have its rights too.
        let [named, any] = [Some(name), None].map(|name| self.keys.hash_one((claim.digest(), name)));
        let clues = [
            (len.map(|len| Clue::NameAndLen(name, len)), named),
            (Some(Clue::Name(name)), named),
            (len.map(Clue::Len), any),
        ];
        for (clue, wanted) in
            clues.into_iter().filter_map(|(clue, wanted)| Some((self.keys.hash_one(clue?), wanted)))
        {
            let (files, done) = (self.with_clue(clue), search.progress.entry(clue).or_default());
            while let Some(&(_, file)) = files.get(*done).filter(|_| !search.by_digest.contains_key(&wanted))
            {
                *done += 1;
                if std::mem::replace(&mut search.is_hashed[file as usize], true) {
                    continue;
                }
                let path = self.copy(file).path;
                let source = tools.opener.open_regular(&Input::path(&path));
                let hashed = source.and_then(|source| tools.hasher.hash(source, &functions, on_bytes));
                for digest in hashed.iter().flat_map(|hashed| &hashed.sums).map(Sum::to_vec) {
                    for name in [path.file_name(), None] {
                        search.by_digest.entry(self.keys.hash_one((&digest[..], name))).or_insert(file);
                    }
                }
            }
        }
        let found =
            [named, any].iter().find_map(|key| search.by_digest.get(key)).map(|&file| self.copy(file));
        self.searches.insert(kind, search);
        found
    }

    /// The files of this base name and length, which are likely to be damaged copies.
    pub fn namesakes(&self, name: &OsStr, len: u64) -> impl Iterator<Item = Copy<'a>> + use<'_, 'a> {
        let files = self.with_clue(self.keys.hash_one(Clue::NameAndLen(name, len)));
        files.iter().filter(|_| files.len() <= MOST_NAMESAKES).map(|&(_, file)| self.copy(file))
    }

    fn with_clue(&self, clue: u64) -> &[(u64, u32)] {
        let start = self.clues.partition_point(|&(own, _)| own < clue);
        &self.clues[start..self.clues.partition_point(|&(own, _)| own <= clue)]
    }

    fn copy(&self, file: u32) -> Copy<'a> {
        let (path, shelf) = &self.files[file as usize];
        let shelf = &self.shelves[*shelf];
        Copy { shelf, path: shelf.path.join(path), has_listed_name: false, respelt: None }
    }
}
