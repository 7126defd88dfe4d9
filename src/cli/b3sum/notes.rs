//! The notes and hints that several modes give.

use std::path::Path;

use super::settings::Settings;
use crate::catalog::Claim;
use crate::catalog::signature_files::read_signature;
use crate::cli::console::Console;
use crate::function::{Algorithm, Function, FunctionSet, Recipe};
use crate::storage::{Input, Opener};
use crate::sys::{Access, Folder, Kind, Stat, disk};
use crate::walk::manifest::Describer;
use crate::walk::{Found, Skipped};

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

/// For a folder that has failed, if its execute bits are or may be the reason.
pub fn on_execute_bits(settings: &Settings, recipe: &Recipe, claim: &Claim) -> Option<String> {
    let (folder, walker) = (claim.path(), &settings.walker);
    let is_executable =
        |found| if let Found::File(path) = found { Some(Stat::at(&path).ok()?.is_executable) } else { None };
    let are_all_executable =
        walker.walk_for_manifest(&folder).filter_map(is_executable).reduce(|all, next| all && next)?;
    let opener = Opener::new(settings.bypasses_cache);
    let describer = Describer::new(walker, &settings.hasher, &opener);
    let matches = |algorithm| {
        let function = Function::new(algorithm, claim.digest().len() as u64, recipe);
        function
            .is_ok_and(|function| describer.matches_but_for_execute_bits(&folder, function, claim.digest()))
    };
    let shown = settings.dialect.quote(&folder);
    if are_all_executable && claim.candidates.iter().any(matches) {
        return Some(format!(
            "{shown} differs only in that all its files are executable, as on FAT and exFAT; its names and contents are right"
        ));
    }
    let lacks_them =
        Folder::default().open(&folder, Access::Read).is_ok_and(|folder| disk::lacks_execute_bits(&folder));
    (are_all_executable || lacks_them).then(|| {
        format!(
            "{shown} seems not to have kept its execute bits, which are part of a folder's digest; \
             --diff against the original leaves them out"
        )
    })
}

pub const ON_NAMELESS_SIGNATURE: &str = "note: nothing that is signed gives the file's name, so the key's owner signed these bytes, under whatever name";

pub fn on_unchecked_signature(settings: &Settings, signature: &Path) -> String {
    format!("note: {} is a signature; to check it, add --signed-by KEYS", settings.dialect.quote(signature))
}

/// A server sends one in place of a list that it does not have.
pub fn on_web_page(settings: &Settings, folder: &Folder, list: &Path) -> Option<String> {
    let start = read_signature(folder, list).ok()??.to_ascii_lowercase();
    let has = |mark: &&str| memchr::memmem::find(&start[..start.len().min(1024)], mark.as_bytes()).is_some();
    ["<!doctype html", "<html"].iter().any(has).then(|| {
        format!(
            "{} is a web page, so the download of the list has failed; get it again",
            settings.dialect.quote(list)
        )
    })
}

pub fn on_weak(algorithm: Algorithm) -> String {
    format!("note: {algorithm} detects accidents, but not tampering")
}

pub fn after_walking(settings: &Settings, skipped: &Skipped, console: &mut Console) {
    match skipped.harmless {
        0 => {}
        1 => console.note("note: passed over 1 symbolic link or special file"),
        count => console.note(format_args!("note: passed over {count} symbolic links or special files")),
    }
    for link in &skipped.first_leading_out {
        console.warn(format_args!(
            "warning: {} is a symbolic link that leads out of the folder, so what it leads to is not covered; \
             follow it with -L, or --exclude it",
            settings.dialect.quote(link)
        ));
    }
    if let more @ 1.. = skipped.leading_out - skipped.first_leading_out.len() as u64 {
        console.warn(format_args!("warning: {more} more symbolic links lead out of the folder"));
    }
    for glob in settings.walker.exclusions.idle_paths() {
        console.note(format_args!(
            "warning: --exclude '{glob}' matched nothing; a glob must match a base name, or a whole path as it is listed"
        ));
    }
}

pub fn on_leftover(quoted_name: &str) -> String {
    format!(
        "warning: {quoted_name} was left by a restore or a killed run, and is not listed; remove or rename it"
    )
}
