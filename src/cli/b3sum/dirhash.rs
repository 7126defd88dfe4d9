//! `--dirhash`: one digest for each folder, or its manifest.

use std::cell::RefCell;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::printer::Record;
use super::results::Results;
use super::settings::Settings;
use super::{list_output, notes};
use crate::catalog::Claim;
use crate::check::Verdict;
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::function::FunctionSet;
use crate::storage::Input;
use crate::sys;
use crate::walk::manifest::Describer;

pub struct Options {
    pub folders: Vec<PathBuf>,
    pub wanted: Wanted,
    pub output: Option<PathBuf>,
}

pub enum Wanted {
    Digest,
    Manifest,
    /// Whether it has this digest.
    Verdict(Claim),
}

#[inline(never)]
pub fn run(
    settings: &Settings,
    Options { folders, wanted, output }: &Options,
    console: &mut Console,
) -> Result<bool> {
    let list = output
        .as_ref()
        .map(|path| list_output::create(settings, path, settings.directory.as_deref()))
        .transpose()?;
    let (opener, mut cache) = settings.start(Some(settings.algorithm()), console)?;
    let functions = cache.get(settings.algorithm(), settings.len())?;
    if let Some((list, path)) = list.as_ref().zip(output.as_ref()) {
        opener.mark_output(list.file());
        opener.mark_output_id(list.endangered.target_id());
        console.redirect(settings.dialect.quote(path), list.file().clone());
    }
    settings.enter_directory()?;
    let (walker, counted) = (settings.walker.clone(), folders.clone());
    console.progress = Progress::start(settings.progress, move || {
        Totals::of_files(counted.iter().flat_map(|folder| walker.walk_for_manifest(folder)))
    });

    let (skipped, mut all_done) = (RefCell::default(), true);
    let describer =
        Describer { skipped: Some(&skipped), ..Describer::new(&settings.walker, &settings.hasher, &opener) };
    for folder in folders {
        let mut name = sys::path_to_bytes(folder).into_owned();
        if !name.ends_with(b"/") {
            name.push(b'/');
        }
        if let Wanted::Manifest = wanted {
            print_manifest(&describer, folder, &functions, console)?;
            continue;
        }
        if let Wanted::Verdict(claim) = wanted {
            let request = claim.request(Input::path(folder), &mut cache, None);
            let result = describer.answer(&request, &mut |bytes| console.waiting(bytes));
            let verdict = Verdict::of(claim.about(&name), result, None);
            Results::new(settings, console).print(&verdict)?;
            if let Verdict::Differs(claim, _) = &verdict
                && console.shows_warnings()
                && let Some(hint) = notes::on_execute_bits(settings, cache.recipe(), claim)
            {
                console.warn(format_args!("hint: {hint}"));
            }
            all_done &= matches!(verdict, Verdict::Ok(..));
            continue;
        }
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
    if let Some((list, path)) = list.zip(output.as_ref()) {
        list_output::commit(list, console.finish()?, !all_done)
            .with_context(|| settings.dialect.quote(path))?;
    }
    Ok(all_done)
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
