//! One input against one pasted digest.

use std::fs::File;
use std::io::{self, BufReader, Seek, Write};

use anyhow::{Context, Result};

use super::check::TRY_BLAKE2B;
use super::printer::text_of;
use super::results::Results;
use super::settings::Settings;
use crate::check::{Claim, Verdict};
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::function::Algorithm;
use crate::sumlist::Encoding;
use crate::sys;

#[inline(never)]
pub fn run(settings: &Settings, digest: Vec<u8>, passthrough: bool, console: &mut Console) -> Result<bool> {
    let (opener, mut functions) = settings.start(Some(settings.algorithm()), console)?;
    let functions = functions.get(settings.algorithm(), digest.len() as u64)?;
    let spool = passthrough
        .then(tempfile::tempfile)
        .transpose()
        .context("cannot hold the input in a temporary file")?;
    settings.enter_directory()?;
    let (operand, given) = (&settings.operands.given[0], settings.operands.given.clone());
    console.progress = Progress::start(settings.progress, move || Totals::of(&given));

    console.waiting(0);
    let mut bytes = 0;
    let on_bytes = &mut |len| {
        bytes += len;
        console.waiting(bytes);
    };
    let result = opener.open(operand).and_then(|mut source| match &spool {
        // What is passed on has the digest, whatever becomes of the file meanwhile.
        Some(spool) => Ok(settings.hasher.hash_and_copy(&mut source, &functions, Spool(spool), on_bytes)?),
        None => settings.hasher.hash(source, &functions, on_bytes),
    });
    console.progress.count_file();
    console.progress.finish();

    let verdict =
        Verdict::of(Claim::new(sys::path_to_bytes(operand.name()).into(), digest, functions), result);
    let name = settings.dialect.quote(operand.name());
    match (spool, &verdict) {
        (None, _) => Results::new(settings, console).print(&verdict)?,
        (Some(spool), Verdict::Ok(..)) => pass_on(spool, console)?,
        (Some(_), Verdict::Missing(_, error) | Verdict::Unreadable(_, error)) => {
            console.error(format_args!("{name}: {}", settings.dialect.describe(error)));
        }
        (Some(_), _) => console.error(format_args!("{name}: FAILED, so nothing was passed on")),
    }
    if let Verdict::Differs(claim, hashed) = &verdict {
        console.warn(format_args!("expected {}", text_of(&claim.digest, Encoding::Hex)));
        console.warn(format_args!("computed {}", text_of(&hashed.sums[0].to_vec(), Encoding::Hex)));
        if (settings.algorithm(), claim.digest.len()) == (Algorithm::Blake3, 64) {
            console.warn(format_args!("hint: {TRY_BLAKE2B}"));
        }
    }
    Ok(matches!(verdict, Verdict::Ok(..)))
}

fn pass_on(mut spool: File, console: &mut Console) -> io::Result<()> {
    spool.rewind()?;
    console.directly(|out| io::copy(&mut BufReader::with_capacity(128 << 10, spool), out).map(drop))
}

/// Says whose error it is, as it is reported under the input's name.
struct Spool<'a>(&'a File);

impl Write for Spool<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        sys::Blocking(self.0).write(bytes).map_err(|error| {
            let folder = std::env::temp_dir();
            io::Error::other(format!(
                "cannot hold it in a temporary file under {}: {error}",
                folder.display()
            ))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
