//! Finding out that a digest which failed is right under another algorithm. That is never a pass,
//! only a hint.

use std::path::Path;

use super::settings::Settings;
use crate::function::{Algorithm, FunctionCache, FunctionSet};
use crate::storage::{Opener, Operand};
use crate::sys::{Kind, Stat};

/// A hint is not worth reading more than this again.
const LONGEST_FILE: u64 = 1 << 30;

/// Hashes a regular file with every algorithm that has digests of this length, and returns the one
/// that matches with the flags that choose it.
pub fn find(
    settings: &Settings,
    functions: &mut FunctionCache,
    file: &Path,
    digest: &[u8],
) -> Option<(Algorithm, String)> {
    Stat::at(file).ok().filter(|stat| stat.kind == Kind::File && stat.len < LONGEST_FILE)?;
    let len = digest.len() as u64;
    let candidates: Vec<_> = Algorithm::with_guests()
        .filter_map(|algorithm| Some(functions.get(algorithm, len).ok()?.first().clone()))
        .collect();
    let candidates = (!candidates.is_empty()).then(|| FunctionSet::new(candidates))?;
    let source = Opener::new(settings.bypasses_cache).open_regular(&Operand::Path(file.into())).ok()?;
    let sums = settings.hasher.hash(source, &candidates, &mut |_| {}).ok()?.sums;
    let algorithm = candidates.functions()[sums.iter().position(|sum| sum.matches(digest))?].algorithm();
    let length =
        if len < algorithm.shortest_trusted_len(false) { format!(" -l {len}") } else { String::new() };
    Some((algorithm, format!("-a {}{length}", algorithm.name())))
}

pub fn note_on_broken(algorithm: Algorithm) -> String {
    format!("note: {algorithm} detects accidents, but not tampering")
}
