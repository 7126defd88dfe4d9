//! `--check`: setting a check up, and saying what it finds.

mod convert;
mod found_lists;
mod hints;
mod report;
mod summary;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use self::convert::Conversion;
use self::hints::Hints;
use self::report::Report;
use super::operands::{Next, reread};
use super::settings::Settings;
use crate::check::{Audit, Checker, Confinement, Fault, Locator, Observer, Policy};
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::storage::Operand;
use crate::sumlist::Item;
use crate::sys::{self, FileId, Folder};
use crate::upkeep::side_files;

pub struct Options {
    pub policy: Policy,
    pub audited: Option<PathBuf>,
    /// Where to write the same list in BLAKE3.
    pub converted: Option<PathBuf>,
    /// Whether every malformed line gets a message, with its place.
    pub warns_of_all: bool,
}

#[inline(never)]
pub fn run(settings: &Settings, options: &Options, console: &mut Console) -> Result<bool> {
    let Options { policy, audited, converted, warns_of_all } = options;
    let mut conversion = converted.as_ref().map(|path| Conversion::start(settings, path)).transpose()?;
    let (opener, functions) = settings.start(settings.chosen_algorithm, console)?;
    let second_digest = conversion.as_ref().map(|_| Conversion::function(functions.recipe())).transpose()?;
    let lists = settings.operands.open(settings.dialect, &opener)?;
    let (list_folder, locator) = settings.enter_directory_with_locator()?;
    console.progress = progress(settings, policy, list_folder.clone());

    let own_files = [FileId::of(sys::stdout()), conversion.as_ref().and_then(|new| FileId::of(new.file()))];
    let hints = Hints::new(settings, policy, &list_folder, functions.clone());
    let mut report = Report::new(settings, hints, conversion.as_mut(), *warns_of_all, console);
    let mut checker = Checker::new(policy, functions, settings.hasher.clone(), opener, &mut report);
    if let Some(folder) = audited {
        let named_lists = settings.operands.given.iter().filter_map(Operand::path);
        let own_files = own_files
            .into_iter()
            .flatten()
            .chain(named_lists.flat_map(|list| side_files(&list_folder, list)));
        checker.audit(
            Audit::new(folder, locator.clone(), own_files).with_context(|| settings.dialect.quote(folder))?,
        );
    }
    if settings.directory.is_some() {
        checker.confine(Confinement { locator: locator.clone(), folder: PathBuf::new() });
    }
    if let Some(function) = second_digest {
        checker.also_hash_with(function);
    }
    check_lists(settings, lists, &list_folder, &locator, &mut checker)?;

    let tally = checker.finish()?;
    let has_passed = tally.passes(policy);
    report.sum_up(&tally, has_passed, audited.is_some());
    conversion.map_or(Ok(()), |conversion| conversion.finish(has_passed))?;
    Ok(has_passed)
}

fn check_lists(
    settings: &Settings,
    lists: impl Iterator<Item = Next>,
    folder: &Folder,
    locator: &Locator,
    checker: &mut Checker<'_, impl Observer>,
) -> Result<()> {
    let mut has_list = false;
    for next in lists {
        has_list |= matches!(next, Next::Operand(_));
        match next {
            Next::Operand(Operand::Path(top)) if settings.recursive => {
                found_lists::check(settings, &top, locator, checker)?
            }
            Next::Operand(list) => checker.check_list(folder, list, None)?,
            Next::Failed(message) => checker.fail(Fault::ListLacking(message))?,
            Next::Stalled => checker.catch_up()?,
        }
    }
    if !has_list {
        checker.fail(Fault::ListLacking("no list was given, so nothing was checked".into()))?;
    }
    Ok(())
}

fn progress(settings: &Settings, policy: &Policy, list_folder: Arc<Folder>) -> Progress {
    let (lists, policy) = (settings.operands.clone(), policy.clone());
    Progress::start(settings.progress, move || {
        if !policy.only.is_empty() {
            return Totals::of(&policy.only.iter().map(Operand::new).collect::<Vec<_>>());
        }
        let mut totals = Totals::default();
        for list in lists.again(&list_folder)? {
            for item in reread(&list_folder, &list, policy.syntax)? {
                let path = match item {
                    Item::Entry(entry) => sys::path_from_bytes(policy.strip_prefix(&entry.name)?.into()),
                    Item::Sidecar(_) => policy.file_of_sidecar(list.name()),
                    _ => continue,
                };
                totals.add(&Operand::new(path?))?;
            }
        }
        Some(totals)
    })
}
