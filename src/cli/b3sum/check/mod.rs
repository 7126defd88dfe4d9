//! `--check`: setting a check up, and saying what it finds.

mod hints;
mod report;
mod summary;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use self::hints::Hints;
pub use self::hints::TRY_BLAKE2B;
use self::report::Report;
use super::operands::{Next, reread};
use super::settings::Settings;
use crate::check::{Audit, Checker, Fault, Locator, Policy};
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::storage::Operand;
use crate::sumlist::Item;
use crate::sys::{self, FileId, Folder};

#[inline(never)]
pub fn run(
    settings: &Settings,
    policy: &Policy,
    audited: Option<&Path>,
    warns_of_all: bool,
    console: &mut Console,
) -> Result<bool> {
    let (opener, functions) = settings.start(settings.chosen_algorithm, console)?;
    let lists = settings.operands.open(settings.dialect, &opener)?;
    let names_of_home = settings.directory.as_ref().map(|directory| Locator::here([]).names_of(directory));
    let list_folder = settings.enter_directory()?;
    let home = names_of_home.map(Locator::here);
    console.progress = progress(settings, policy, list_folder.clone());

    let mut report = Report::new(settings, Hints::new(policy, &list_folder), warns_of_all, console);
    let mut checker = Checker::new(policy, functions, settings.hasher.clone(), opener, &mut report);
    if let Some(folder) = audited {
        let locator = home.clone().unwrap_or_else(|| Locator::here([]));
        let audit = Audit::new(folder, settings.walker.clone(), locator);
        let mut audit = audit.with_context(|| settings.dialect.quote(folder))?;
        audit.add_own_file(FileId::of(sys::stdout()));
        checker.audit(audit);
    }
    if let Some(home) = home {
        checker.confine_to(home);
    }

    let mut has_list = false;
    for next in lists {
        has_list |= matches!(next, Next::Operand(_));
        match next {
            Next::Operand(list) => checker.check_list(&list_folder, list)?,
            Next::Failed(message) => checker.fail(Fault::ListLacking(message))?,
            Next::Stalled => checker.catch_up()?,
        }
    }
    if !has_list {
        checker.fail(Fault::ListLacking("no list was given, so nothing was checked".into()))?;
    }
    let tally = checker.finish()?;
    report.sum_up(&tally, tally.passes(policy), audited.is_some());
    Ok(tally.passes(policy))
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
