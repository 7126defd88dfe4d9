//! `--dirhash`: one digest for each folder, or its manifest.

use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::printer::Record;
use super::results::Results;
use super::settings::Settings;
use super::{list_output, walk_notes};
use crate::check::{Claim, Verdict};
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::function::FunctionSet;
use crate::sys;
use crate::walk::manifest::{self, Describer};

pub struct Options {
    pub folders: Vec<PathBuf>,
    pub wanted: Wanted,
    pub output: Option<PathBuf>,
}

pub enum Wanted {
    Digest,
    Manifest,
    /// Whether it has this digest.
    Verdict(Vec<u8>),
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
    let len = if let Wanted::Verdict(digest) = wanted { digest.len() as u64 } else { settings.len() };
    let functions = cache.get(settings.algorithm(), len)?;
    if let Some((list, path)) = list.as_ref().zip(output.as_ref()) {
        opener.mark_output(list.file());
        opener.mark_output_id(list.endangered.target_id());
        console.redirect(settings.dialect.quote(path), list.file().clone());
    }
    settings.enter_directory()?;
    let (walker, counted) = (settings.walker.clone(), folders.clone());
    console.progress = Progress::start(settings.progress, move || {
        let mut totals = Totals::default();
        counted.iter().try_for_each(|folder| totals.add_folder(&walker, folder)).map(|()| totals)
    });

    let (describer, mut all_done) =
        (Describer { walker: &settings.walker, hasher: &settings.hasher, opener: &opener }, true);
    for folder in folders {
        let mut name = sys::path_to_bytes(folder).into_owned();
        if !name.ends_with(b"/") {
            name.push(b'/');
        }
        if let Wanted::Manifest = wanted {
            print_manifest(&describer, folder, &functions, console)?;
            continue;
        }
        match (describer.digest(folder, &functions, &mut |bytes| console.waiting(bytes)), wanted) {
            (result, Wanted::Verdict(digest)) => {
                let verdict = Verdict::of(Claim::new(name, digest.clone(), functions.clone()), result);
                Results::new(settings, console).print(&verdict)?;
                all_done &= matches!(verdict, Verdict::Ok(..));
            }
            (Ok(hashed), _) => settings.printer(console).sum(&name, settings.algorithm(), &hashed.sums[0])?,
            (Err(error), _) => {
                all_done = false;
                console.error(format_args!("{} has no digest: {error}", settings.dialect.quote_bytes(&name)));
                settings
                    .printer(console)
                    .json(Record { error: Some(error.to_string()), ..Record::about(&name) }, None)?;
            }
        }
    }
    walk_notes::after_walking(&settings.walker, 0, console);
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
    struct Spool<'a>(BufWriter<std::fs::File>, &'a mut Console);
    impl manifest::Reader for Spool<'_> {
        fn record(&mut self, bytes: &[u8]) -> io::Result<()> {
            self.0.write_all(bytes)
        }

        fn waiting(&mut self, bytes: u64) {
            self.1.waiting(bytes);
        }
    }
    let mut spool = Spool(
        BufWriter::new(tempfile::tempfile().context("cannot hold the manifest in a temporary file")?),
        console,
    );
    describer.describe(folder, functions, &mut spool)?;
    spool.0.rewind()?;
    for record in io::BufRead::split(io::BufReader::new(spool.0.get_ref()), 0) {
        let record = record?;
        spool.1.line(|out| out.extend(record.into_iter().chain([0])))?;
    }
    Ok(())
}
