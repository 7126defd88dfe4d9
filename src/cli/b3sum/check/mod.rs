//! `--check`: setting a check up, and saying what it finds.

mod hints;
mod report;
mod summary;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use self::hints::Hints;
use self::report::Report;
use super::failure::usage;
use super::list_output;
use super::operands::Next;
use super::printer::Style;
use super::settings::{Settings, algorithm_of_new_list};
use super::signers::Signers;
use crate::catalog::{Claims, Confinement, ListFile, Locator, Origin, Statement};
use crate::check::{Audit, Checker, Conversion, Fault, Mender, Policy, Sink};
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::function::{Algorithm, Recipe};
use crate::restore::{Restorer, Shelf};
use crate::storage::Input;
use crate::sumlist::Format;
use crate::sys::{self, FileId, Folder};
use crate::upkeep::side_files;

pub struct Options {
    pub policy: Policy,
    pub audited: Option<PathBuf>,
    /// Where to write the same list in another algorithm.
    pub converted: Option<PathBuf>,
    /// Whether every malformed line gets a message, with its place.
    pub warns_of_all: bool,
    /// The folders to restore from.
    pub copies: Vec<PathBuf>,
    pub is_dry_run: bool,
}

#[inline(never)]
pub fn run(settings: &Settings, options: &Options, console: &mut Console) -> Result<bool> {
    let Options { policy, audited, converted, warns_of_all, copies, is_dry_run } = options;
    let mut conversion = converted.as_ref().map(|path| start_conversion(settings, path)).transpose()?;
    let (opener, functions) = settings.start(settings.chosen_algorithm, console)?;
    let extra = conversion.as_ref().map(|new| new.function(functions.recipe()).map_err(usage)).transpose()?;
    let signers = Signers::read(settings, &opener)?;
    let lists = settings.operands.open(settings.dialect, &opener)?;
    let shelves = copies
        .iter()
        .map(|folder| shelf(folder).with_context(|| settings.dialect.quote(folder)))
        .collect::<Result<Vec<_>>>()?;
    let (list_folder, locator) = settings.enter_directory_with_locator()?;
    console.progress = progress(settings, policy, list_folder.clone());

    let own_files =
        [FileId::of(sys::stdout()), conversion.as_ref().and_then(|new| FileId::of(new.list.file()))];
    let hints = Hints::new(settings, policy, &list_folder, functions.recipe().clone());
    let mut report = Report::new(settings, hints, *warns_of_all, console);
    let restorer =
        || Restorer::new(&shelves, *is_dry_run, settings.hasher.clone(), opener.clone(), functions.clone());
    let mut restorer =
        (!shelves.is_empty()).then(restorer).transpose().context("cannot find the current folder")?;
    let mut sinks: Vec<&mut dyn Sink> = vec![&mut report];
    sinks.extend(conversion.as_mut().map(|conversion| conversion as &mut dyn Sink));
    let mut checker = Checker::new(policy, functions, settings.hasher.clone(), opener, sinks);
    if let Some(folder) = audited {
        let named_lists = settings.operands.given.iter().filter_map(Input::as_path);
        let own_files = own_files
            .into_iter()
            .flatten()
            .chain(named_lists.flat_map(|list| side_files(&list_folder, list)));
        checker.audit(
            Audit::new(folder, locator.clone(), own_files).with_context(|| settings.dialect.quote(folder))?,
        );
    }
    if settings.directory.is_some() {
        checker.confinement = Some(Confinement { locator: locator.clone(), folder: PathBuf::new() });
    }
    checker.trust = signers.as_ref().map(Signers::trust);
    if let Some(restorer) = &mut restorer {
        let keys =
            settings.key.iter().map(|key| &key.input).chain(&settings.signers).chain(&settings.signature);
        for input in
            keys.chain(&*settings.operands.given).chain(settings.operands.from.iter().map(|(file, _)| file))
        {
            restorer.spare(input.stat(&list_folder).ok().and_then(|stat| stat.id));
        }
        checker.mend_with(restorer);
    }
    checker.extra = extra.map(Into::into);
    check_lists(settings, lists, &list_folder, &locator, &mut checker)?;

    let tally = checker.finish()?;
    restorer.map_or(Ok(()), Restorer::finish).context("the restored files may not have reached the disk")?;
    let has_passed = tally.passes(policy);
    report.sum_up(&tally, has_passed, audited.is_some());
    if let Some((mut conversion, path)) = conversion.zip(converted.as_ref()) {
        let has_lines = conversion.write_lines().with_context(|| settings.dialect.quote(path))?;
        list_output::commit(conversion.list, has_lines, !has_passed)
            .with_context(|| settings.dialect.quote(path))?;
    }
    Ok(has_passed)
}

/// One that is not there may be a disk that is not mounted.
fn shelf(folder: &Path) -> std::io::Result<Shelf> {
    Folder::default().hold(folder)?;
    Ok(Shelf { shown: folder.into(), path: folder.canonicalize()? })
}

/// `-a` speaks of the old list, so only the new one's name has a say here.
fn start_conversion(settings: &Settings, path: &Path) -> Result<Conversion> {
    let format = if let Style::Lines(format) = settings.style { format } else { Format::default() };
    let algorithm = algorithm_of_new_list(path, None)?.unwrap_or(Algorithm::Blake3);
    Ok(Conversion::new(list_output::create(settings, path, None)?, algorithm, format)?)
}

fn check_lists(
    settings: &Settings,
    lists: impl Iterator<Item = Next>,
    folder: &Folder,
    locator: &Locator,
    checker: &mut Checker<'_>,
) -> Result<()> {
    let mut has_list = false;
    for next in lists {
        has_list |= matches!(next, Next::Input(_));
        match next {
            Next::Input(Input::Path(top)) if settings.recursive => {
                checker.check_lists_under(&top, locator)?
            }
            Next::Input(list) => checker.check_list(folder, list, None)?,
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
    let (lists, policy, must_be_signed) =
        (settings.operands.clone(), policy.clone(), !settings.signers.is_empty());
    Progress::start(settings.progress, move || {
        if !policy.only.is_empty() {
            return Totals::of(&policy.only.iter().map(Input::operand).collect::<Vec<_>>());
        }
        let mut totals = Totals::default();
        // No name is looked at on the word of a list that may be forged.
        for list in lists.again(&list_folder).filter(|_| !must_be_signed)? {
            let (file, origin) =
                (ListFile::again(&list_folder, &list, policy.rules.reader())?, Origin::new(list, None));
            for statement in Claims::new(&origin, file, &policy.rules, &Recipe::default()) {
                if let Statement::Claim(_, claim) = statement {
                    totals.add(&claim.input())?;
                }
            }
        }
        Some(totals)
    })
}
