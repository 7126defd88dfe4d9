//! `--check`: setting a check up, and saying what it finds.

mod hints;
mod report;
mod summary;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use self::hints::Hints;
use self::report::Report;
use super::args::{Args, CheckFlags};
use super::dialect::for_shell;
use super::failure::usage;
use super::list_output;
use super::operands::Next;
use super::printer::Style;
use super::settings::{Settings, algorithm_of_new_list};
use super::signers::Signers;
use crate::catalog::signature_files::read_signature;
use crate::catalog::{Claims, ListFile, Origin, Statement, holds_entries};
use crate::check::{
    Audit, CheckJob, Checker, Conversion, Fault, Mender, Observer, Policy, Subset, Tally, Task, Trust,
};
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::function::{Algorithm, Recipe};
use crate::restore::{Restorer, Shelf};
use crate::storage::Input;
use crate::sumlist::Format;
use crate::sys::{self, FileId, Folder};
use crate::upkeep::{side_files, start_of_names};

#[inline(never)]
pub fn run(settings: &Settings, args: &Args, console: &mut Console) -> Result<Tally> {
    let CheckFlags { ignore_missing, only, audit, convert, warn, .. } = &args.checking;
    let policy = &policy(settings, args);
    let mut conversion = convert.as_ref().map(|path| start_conversion(settings, path)).transpose()?;
    let (opener, functions) = settings.start(settings.chosen_algorithm, console)?;
    let extra = conversion.as_ref().map(|new| new.function(functions.recipe()).map_err(usage)).transpose()?;
    let signers = Signers::read(settings, &opener)?;
    let lists = settings.operands.open(settings.dialect, &opener)?;
    let shelves = args
        .restore_from
        .iter()
        .map(|folder| shelf(folder).with_context(|| settings.dialect.quote(folder)))
        .collect::<Result<Vec<_>>>()?;
    if !shelves.is_empty() && settings.directory.is_none() && args.strip_prefix.is_none() {
        expect_names_to_start_here(settings, &shelves)?;
    }
    let (list_folder, locator) = settings.enter_directory_with_locator()?;
    console.progress = progress(settings, policy, only, list_folder.clone());

    let start_audit = |folder: &PathBuf| {
        let outputs =
            [FileId::of(sys::stdout()), conversion.as_ref().and_then(|new| FileId::of(new.list.file()))];
        let own_files = outputs.into_iter().flatten().chain(files_of_lists(settings, &list_folder));
        Audit::new(folder, locator.clone(), own_files).with_context(|| settings.dialect.quote(folder))
    };
    let (subset, mut restorer) = (Subset { only, ignores_missing: *ignore_missing }, None);
    let task = match (extra, audit.as_ref().map(start_audit).transpose()?) {
        (Some(extra), audit) => Task::Convert(extra.into(), audit),
        (None, Some(audit)) => Task::Audit(audit),
        (None, None) if shelves.is_empty() => Task::Check(subset),
        (None, None) => {
            let new = Restorer::new(
                &shelves,
                args.dry_run,
                settings.hasher.clone(),
                opener.clone(),
                functions.clone(),
            );
            let restorer = restorer.insert(new.context("cannot find the current folder")?);
            settings
                .named_inputs()
                .for_each(|input| restorer.spare(input.stat(&list_folder).ok().and_then(|stat| stat.id)));
            Task::Restore(subset, restorer)
        }
    };
    let keys = signers.as_ref().map(Signers::trusted);
    let trust = keys.as_ref().map(|keys| keys as &dyn Trust);
    let job = CheckJob {
        policy,
        task,
        trust,
        locator,
        confined_to: settings.directory.as_ref().map(|_| PathBuf::new()),
    };
    let hints = Hints::new(settings, policy, &list_folder, functions.recipe().clone());
    let mut report = Report::new(settings, hints, *warn, console);
    let mut observers: Vec<&mut dyn Observer> = vec![&mut report];
    observers.extend(conversion.as_mut().map(|conversion| conversion as &mut dyn Observer));
    let mut checker = Checker::new(job, functions, settings.hasher.clone(), opener, observers);
    check_lists(settings, lists, &list_folder, &mut checker)?;

    let tally = checker.finish()?;
    restorer.map_or(Ok(()), Restorer::finish).context("the restored files may not have reached the disk")?;
    report.sum_up(&tally, audit.is_some());
    if let Some((mut conversion, path)) = conversion.zip(convert.as_ref()) {
        let has_lines = conversion.write_lines().with_context(|| settings.dialect.quote(path))?;
        list_output::commit(settings, conversion.list, has_lines, !tally.passes(), console)
            .with_context(|| settings.dialect.quote(path))?;
    }
    Ok(tally)
}

fn policy(settings: &Settings, args: &Args) -> Policy {
    let own =
        Policy { rules: settings.rules(args), allows_malformed: false, walker: settings.walker.clone() };
    settings.dialect.adapt(own, args.checking.strict || args.checking.convert.is_some())
}

/// What belongs to the lists, and so is not new to an audit. A copy of an archive has copies of those too.
fn files_of_lists(settings: &Settings, list_folder: &Folder) -> Vec<FileId> {
    let (here, mut files) = (Folder::default(), Vec::new());
    let is_list =
        |copy: &&Path| matches!(read_signature(&here, copy), Ok(Some(start)) if holds_entries(copy, &start));
    for list in settings.operands.given.iter().filter_map(Input::as_path) {
        files.extend(side_files(list_folder, list));
        let copies = [list, Path::new(list.file_name().unwrap_or_default())];
        for copy in copies.into_iter().filter(|_| settings.directory.is_some()).filter(is_list) {
            files.extend(side_files(&here, copy).chain(FileId::at(copy)));
        }
    }
    files
}

/// From another folder, a restore would copy the whole archive there, pass, and leave the damage as it is.
/// A list that is kept among the copies says only where those are.
fn expect_names_to_start_here(settings: &Settings, shelves: &[Shelf]) -> Result<()> {
    for list in settings.operands.given.iter().filter_map(Input::as_path) {
        if let Some(start) = start_of_names(list)
            && FileId::at(&start) != FileId::at(Path::new("."))
            && !shelves.iter().any(|shelf| start.starts_with(&shelf.path))
        {
            let (list, start) = (settings.dialect.quote(list), for_shell(&sys::path_to_bytes(&start)));
            bail!(
                "{list}: nothing was changed, as its files are elsewhere; \
                 add -C {start} to restore them, or -C . to make a copy here"
            );
        }
    }
    Ok(())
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
    checker: &mut Checker<'_>,
) -> Result<()> {
    let mut has_list = false;
    for next in lists {
        has_list |= matches!(next, Next::Input(_));
        match next {
            Next::Input(Input::Path(top)) if settings.recursive => checker.check_lists_under(&top)?,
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

fn progress(settings: &Settings, policy: &Policy, only: &[PathBuf], list_folder: Arc<Folder>) -> Progress {
    let (lists, policy, must_be_signed) =
        (settings.operands.clone(), policy.clone(), !settings.signers.is_empty());
    let only = Vec::from_iter(only.iter().map(Input::operand));
    Progress::start(settings.progress, move || {
        if !only.is_empty() {
            return Totals::of(&only);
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
