//! `--diff`: two lists compared. No listed file is read.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::results::{Finding, Results, Status, explain_flaw, note_on_signature};
use super::settings::Settings;
use crate::check::{Compared, Comparison, Flaw, ListFile, Listed, Locator, strip_prefix};
use crate::cli::console::Console;
use crate::function::Algorithm;
use crate::storage::{Opener, Operand, Role};
use crate::sumlist::{Reader, Syntax, algorithm_of_list};
use crate::sys::Folder;

pub struct Options {
    pub old: Operand,
    pub new: Operand,
    pub syntax: Syntax,
    /// Taken off the names that have it.
    pub prefix: Option<Vec<u8>>,
}

#[inline(never)]
pub fn run(settings: &Settings, options: &Options, console: &mut Console) -> Result<bool> {
    // Without a current folder, names are compared only with each other.
    let (opener, mut old) = (Opener::default(), Comparison::new(Locator::default()));
    let old_kind = read(settings, options, &opener, &options.old, console, |entry| old.add(entry))?;
    let mut new = Comparison::new(Locator::default());
    let new_kind = read(settings, options, &opener, &options.new, console, |entry| new.add(entry))?;
    if old_kind != new_kind {
        let describe = |list, (algorithm, len)| {
            format!("{} has {len}-byte {algorithm} digests", settings.dialect.quote_list(list))
        };
        bail!(
            "{}, and {}, so they cannot be compared",
            describe(&options.old, old_kind),
            describe(&options.new, new_kind)
        );
    }

    let (mut results, mut differences, mut unmatched) = (Results::new(settings, console), 0, Vec::new());
    let mut print = |entry: &Listed, status, moved_from: Option<&[u8]>| {
        differences += 1;
        let digest = (status != Status::Missing).then(|| entry.digest().into());
        results.print_finding(&Finding {
            algorithm: Some(entry.algorithm),
            digest,
            moved_from,
            ..Finding::new(entry.name(), status)
        })
    };
    while let Some(entries) = new.take_next() {
        let before = old.take_named(entries[0].name());
        if before.is_empty() {
            unmatched.extend(entries.into_iter().take(1));
        } else if digests(&before) != digests(&entries) {
            print(&entries[0], Status::Changed, None)?;
        }
    }
    drop(new);
    for entry in unmatched {
        match old.take_with_digest(entry.algorithm, entry.digest()) {
            Some(before) => print(&entry, Status::Moved, Some(before[0].name()))?,
            None => print(&entry, Status::New, None)?,
        }
    }
    while let Some(before) = old.take_next() {
        print(&before[0], Status::Missing, None)?;
    }
    Ok(differences == 0)
}

/// A list may have a name more than once.
fn digests(entries: &[Listed]) -> BTreeSet<&[u8]> {
    entries.iter().map(Listed::digest).collect()
}

/// Shows `take` each entry, and returns the algorithm and the length that they all have.
fn read(
    settings: &Settings,
    options: &Options,
    opener: &Opener,
    list: &Operand,
    console: &mut Console,
    mut take: impl FnMut(Listed),
) -> Result<(Algorithm, usize)> {
    let shown = settings.dialect.quote_list(list);
    let source = opener.claim(&Folder::default(), list, Role::List).context(shown.clone())?;
    let usual =
        settings.chosen_algorithm.or(list.path().and_then(algorithm_of_list)).unwrap_or(Algorithm::Blake3);
    let mut kind = None;
    let reader = Reader::new(options.syntax).with_chosen_len(settings.chosen_len).with_guests();
    let mut file = ListFile::new(source, reader);
    let explain = |flaw| anyhow!("{shown}{}", explain_flaw(&flaw, settings));
    while let Some((line, entry)) = file.next_entry().map_err(explain)? {
        let algorithm =
            entry.bare_header.map(|(_, algorithm)| algorithm).or(entry.algorithm).unwrap_or(usual);
        let fits = settings.length_rule().check(algorithm, entry.tagged, entry.digest.len() as u64);
        fits.map_err(|why| explain(Flaw::Unfit(line, why)))?;
        let own = (algorithm, entry.digest.len());
        ensure!(
            *kind.get_or_insert(own) == own,
            "{shown}:{line}: this line has another algorithm or length than the rest"
        );
        let name = options
            .prefix
            .as_ref()
            .and_then(|prefix| strip_prefix(&entry.name, prefix))
            .unwrap_or(&entry.name);
        take(Listed::new(name, &entry.digest, algorithm));
    }
    if file.is_signed() {
        console.warn(note_on_signature(&shown));
    }
    kind.with_context(|| format!("{shown}: no properly formatted checksum lines found"))
}
