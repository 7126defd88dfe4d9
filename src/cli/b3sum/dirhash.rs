//! `--dirhash`: one digest for each folder, or its manifest.

use std::cell::RefCell;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::args::Args;
use super::json::Record;
use super::results::Results;
use super::settings::Settings;
use super::{list_output, notes};
use crate::catalog::{Claim, NewList};
use crate::check::{Tally, Verdict};
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::function::{FunctionCache, FunctionSet};
use crate::storage::output::Place;
use crate::storage::{Input, Opener, is_dash};
use crate::sys;
use crate::walk::manifest::Describer;

/// Prints each folder's digest, or its manifest. Returns whether all were printed.
#[inline(never)]
pub fn run(settings: &Settings, folders: &[PathBuf], args: &Args, console: &mut Console) -> Result<bool> {
    let output = args.output.as_ref();
    let list = output.map(|path| create_outside(settings, path, folders)).transpose()?;
    let (opener, mut cache) = start(settings, folders, console)?;
    let functions = cache.get(settings.algorithm(), settings.len())?;
    if let Some((list, path)) = list.as_ref().zip(output) {
        opener.mark_output(list.file());
        opener.mark_output_id(list.endangered.target_id());
        console.redirect(settings.dialect.quote(path), list.file().clone());
    }
    let (skipped, mut all_done) = (RefCell::default(), true);
    let describer =
        Describer { skipped: Some(&skipped), ..Describer::new(&settings.walker, &settings.hasher, &opener) };
    for folder in folders {
        if args.manifest {
            print_manifest(&describer, folder, &functions, console)?;
            continue;
        }
        let name = name_of(folder);
        match describer.digest(folder, &functions, &mut |bytes| console.waiting(bytes)) {
            Ok(hashed) => settings.printer(console).sum(&name, settings.algorithm(), &hashed.sums[0])?,
            Err(error) => {
                all_done = false;
                console.error(format_args!("{} has no digest: {error}", settings.dialect.quote_bytes(&name)));
                settings
                    .printer(console)
                    .json(Record { error: Some(error.to_string()), ..Record::about(&name) }, None)?;
            }
        }
    }
    notes::after_walking(settings, &skipped.borrow(), console);
    if let Some((list, path)) = list.zip(output) {
        list_output::commit(settings, list, console.finish()?, !all_done, console)
            .with_context(|| settings.dialect.quote(path))?;
    }
    Ok(all_done)
}

/// Holds one folder against a pasted digest.
#[inline(never)]
pub fn expect(
    settings: &Settings,
    folders: &[PathBuf],
    claim: &Claim,
    console: &mut Console,
) -> Result<Tally> {
    let ((opener, mut cache), skipped) = (start(settings, folders, console)?, RefCell::default());
    let describer =
        Describer { skipped: Some(&skipped), ..Describer::new(&settings.walker, &settings.hasher, &opener) };
    let request = claim.request(Input::path(&folders[0]), &mut cache, None);
    let result = describer.answer(&request, &mut |bytes| console.waiting(bytes));
    let verdict = Verdict::of(claim.about(&name_of(&folders[0])), result, None);
    Results::new(settings, console).print(&verdict)?;
    if let Verdict::Differs(claim, _) = &verdict
        && console.shows_warnings()
        && let Some(hint) = notes::on_execute_bits(settings, cache.recipe(), claim)
    {
        console.warn(format_args!("hint: {hint}"));
    }
    notes::after_walking(settings, &skipped.borrow(), console);
    Ok(verdict.tally())
}

fn start(settings: &Settings, folders: &[PathBuf], console: &mut Console) -> Result<(Opener, FunctionCache)> {
    let started = settings.start(Some(settings.algorithm()), console)?;
    settings.enter_directory()?;
    let (walker, counted) = (settings.walker.clone(), folders.to_vec());
    console.progress = Progress::start(settings.progress, move || {
        Totals::of_files(counted.iter().flat_map(|folder| walker.walk_for_manifest(folder)))
    });
    Ok(started)
}

fn name_of(folder: &Path) -> Vec<u8> {
    let name = sys::path_to_bytes(folder);
    [name.strip_suffix(b"/").unwrap_or(&name), b"/"].concat()
}

/// An output inside a folder would change its digest at once, unless the manifest leaves it out.
fn create_outside(settings: &Settings, output: &Path, folders: &[PathBuf]) -> Result<NewList> {
    let directory = settings.directory.as_deref();
    let real_output = || {
        let place = Place::of(output).ok()??.shown();
        Some(Path::new(".").join(place.parent()?).canonicalize().ok()?.join(place.file_name()?))
    };
    let holds = |folder: &&PathBuf, output: &Path| {
        let folder = directory.unwrap_or(Path::new("")).join(folder).canonicalize();
        folder.is_ok_and(|folder| {
            output.strip_prefix(&folder).is_ok_and(|inside| settings.walker.is_in_manifest(&folder, inside))
        })
    };
    if let Some(real) = real_output().filter(|_| !is_dash(output))
        && let Some(folder) = folders.iter().find(|folder| holds(folder, &real))
    {
        let (output, folder) = (settings.dialect.quote(output), settings.dialect.quote(folder));
        bail!("{output}: the output is in the folder {folder}, whose digest it would change");
    }
    list_output::create(settings, output, directory)
}

/// Part of a manifest would pass for that of a smaller folder, so it is held until it is whole.
fn print_manifest(
    describer: &Describer<'_>,
    folder: &Path,
    functions: &FunctionSet,
    console: &mut Console,
) -> Result<()> {
    let mut spool =
        BufWriter::new(tempfile::tempfile().context("cannot hold the manifest in a temporary file")?);
    describer.describe(folder, functions, &mut |record| spool.write_all(record), &mut |bytes| {
        console.waiting(bytes)
    })?;
    spool.rewind()?;
    for record in io::BufRead::split(io::BufReader::new(spool.get_ref()), 0) {
        let record = record?;
        console.line(|out| out.extend(record.into_iter().chain([0])))?;
    }
    Ok(())
}
