//! One input against one pasted digest.

use std::fs::File;
use std::io::{self, BufReader, Seek, Write};

use crate::engine::Input;
use crate::sumlist::Encoding;
use crate::{Algorithm, sys};
use anyhow::{Context, Result};

use crate::cli::b3sum::check::{Status, TRY_BLAKE2B, Verdict};
use crate::cli::b3sum::printer::{Printer, text_of};
use crate::cli::b3sum::settings::{Settings, Verbosity};
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};

pub fn run(settings: Settings, digest: &[u8], passthrough: bool, console: &mut Console) -> Result<bool> {
    let (engine, mut functions) = settings.start::<(), ()>(Some(settings.algorithm()), console)?;
    let function = functions.get(settings.algorithm(), digest.len() as u64)?;
    let spool = passthrough
        .then(tempfile::tempfile)
        .transpose()
        .context("cannot hold the input in a temporary file")?;
    settings.enter_directory()?;
    let input = Input::operand(&settings.operands.given[0]);
    let name = input.name().to_owned();
    console.progress = Progress::start(settings.progress, move || Totals::of([name]));

    console.waiting(0);
    let progress = &mut |bytes| console.waiting(bytes);
    let sum = match &spool {
        Some(spool) => engine.hash_and_copy(&function, &input, Spool(spool), progress),
        None => engine.hash(&function, &input, progress),
    };
    console.progress.count_file();
    console.progress.finish();

    let name = sys::path_to_bytes(input.name());
    let verdict = Verdict::new(&name, function.algorithm(), digest, &sum);
    let shown_name = settings.dialect.quote(input.name());
    match (spool, &sum) {
        (None, _) => verdict.print(
            &settings,
            &mut Printer { console, style: settings.style, threads: settings.engine.threads.clone() },
        )?,
        (Some(mut spool), _) if verdict.status == Status::Ok => {
            spool.rewind()?;
            sys::widen_pipe(sys::stdout());
            console
                .directly(|out| io::copy(&mut BufReader::with_capacity(128 << 10, spool), out).map(drop))?;
        }
        (Some(_), Ok(_)) => console.warn(format_args!("{shown_name}: FAILED, so nothing was passed on")),
        (Some(_), Err(error)) => {
            console.warn(format_args!("{shown_name}: {}", settings.dialect.describe(error)))
        }
    }
    if let (Status::Failed, Ok(sum), true) = (verdict.status, &sum, settings.verbosity > Verbosity::Status) {
        console.warn(format_args!("expected {}", text_of(digest, Encoding::Hex)));
        console.warn(format_args!(
            "computed {}",
            text_of(sum.read_at(0, &mut vec![0; digest.len()]), Encoding::Hex)
        ));
        if (function.algorithm(), digest.len()) == (Algorithm::Blake3, 64) {
            console.warn(format_args!("hint: {TRY_BLAKE2B}"));
        }
    }
    Ok(verdict.status == Status::Ok)
}

/// Says whose error it is, as it is reported under the input's name.
struct Spool<'a>(&'a File);

impl Write for Spool<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let named = |error| {
            io::Error::other(format!(
                "cannot hold it in a temporary file under {}: {error}",
                std::env::temp_dir().display()
            ))
        };
        self.0.write(bytes).map_err(named)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
