//! The notes and hints that several modes give.

use std::path::Path;

use super::settings::Settings;
use crate::cli::console::Console;
use crate::function::{Algorithm, Function, FunctionSet, Recipe};
use crate::storage::{Input, Opener};
use crate::sys::{Kind, Stat};
use crate::walk::Walker;

/// A hint is not worth reading more than this again.
const LONGEST_TRIED_FILE: u64 = 1 << 30;

/// The algorithm under which a file does have a digest that failed, with the flags that choose it.
pub fn other_algorithm(
    settings: &Settings,
    recipe: &Recipe,
    file: &Path,
    digest: &[u8],
) -> Option<(Algorithm, String)> {
    Stat::at(file).ok().filter(|stat| stat.kind == Kind::File && stat.len < LONGEST_TRIED_FILE)?;
    let len = digest.len() as u64;
    let functions = Algorithm::ALL.iter().filter_map(|&one| Function::new(one, len, recipe).ok());
    let functions = Some(Vec::from_iter(functions)).filter(|some| !some.is_empty()).map(FunctionSet::new)?;
    let source = Opener::new(settings.bypasses_cache).open_regular(&Input::path(file)).ok()?;
    let sums = settings.hasher.hash(source, &functions, &mut |_| {}).ok()?.sums;
    let algorithm = functions.functions()[sums.iter().position(|sum| sum.matches(digest))?].algorithm();
    let length = (len < algorithm.shortest_trusted_len(false)).then(|| format!(" -l {len}"));
    Some((algorithm, format!("-a {}{}", algorithm.name(), length.unwrap_or_default())))
}

pub fn on_weak(algorithm: Algorithm) -> String {
    format!("note: {algorithm} detects accidents, but not tampering")
}

pub fn after_walking(walker: &Walker, passed_over: u64, console: &mut Console) {
    match passed_over {
        0 => {}
        1 => console.note("note: passed over 1 symbolic link or special file"),
        _ => console.note(format_args!("note: passed over {passed_over} symbolic links or special files")),
    }
    for glob in walker.exclusions.idle_paths() {
        console.note(format_args!(
            "warning: --exclude '{glob}' matched nothing; a glob must match a base name, or a whole path as it is listed"
        ));
    }
}
