//! Looking for a download's content under other names. That can only fail it, so a second read does no harm.

use std::path::{Path, PathBuf};

use super::lists::{List, ListReader};
use crate::catalog::{Candidates, Claim, Statement};
use crate::engine::FileHasher;
use crate::function::{Function, FunctionSet, Sum};
use crate::storage::{Input, Opener};
use crate::sys::Stat;

/// A hint is not worth parsing more than this.
const LONGEST_UNSIGNED_LIST: u64 = 16 << 20;
/// Each kind of digest costs a read of the download.
const MOST_KINDS: usize = 8;

/// The first list that has the content of `file`, and its name there. With keys, only signed lists count.
pub fn find(
    file: &Path,
    lists: &[PathBuf],
    reader: &ListReader<'_>,
    hasher: &FileHasher,
    opener: &Opener,
) -> Option<(PathBuf, PathBuf)> {
    let hash = |claim: &Claim| {
        let function = |algorithm| Function::new(algorithm, claim.digest().len() as u64, reader.recipe).ok();
        let functions = FunctionSet::new(claim.candidates.iter().map(function).collect::<Option<Vec<_>>>()?);
        Some(hasher.hash(opener.open_regular(&Input::path(file)).ok()?, &functions, &mut |_| {}).ok()?.sums)
    };
    let mut known: Vec<((Candidates, usize), Vec<Sum>)> = Vec::new();
    let mut has_content = |claim: &Claim| {
        let kind = (claim.candidates, claim.digest().len());
        if known.len() < MOST_KINDS && known.iter().all(|(other, _)| *other != kind) {
            known.push((kind, hash(claim).unwrap_or_default()));
        }
        known.iter().flat_map(|(_, sums)| sums).any(|sum| sum.matches(claim.digest()))
    };
    let is_worth_it = |list: &&PathBuf| {
        reader.keys.is_some() || Stat::at(list).is_ok_and(|stat| stat.len <= LONGEST_UNSIGNED_LIST)
    };
    lists.iter().filter(|&list| list != file).filter(is_worth_it).find_map(|list| {
        let list = List::at(list.clone());
        let found = reader.read(&list, |signed, mut claims| {
            // A sidecar that is only a digest takes its name from its own, which nobody has signed.
            let signer = signed.ok()?;
            let has_name = |claim: &Claim| {
                !claim.is_nameless()
                    || signer.as_ref().map_or(list.is_named, |signer| signer.file_name().is_some())
            };
            claims.find_map(|statement| match statement {
                Statement::Claim(_, claim) if has_name(&claim) && has_content(&claim) => Some(claim.path()),
                _ => None,
            })
        });
        Some((list.path, found.ok()??))
    })
}
