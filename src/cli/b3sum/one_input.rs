//! One input, compared with a pasted digest, or copied while it is hashed, or both.

use std::path::PathBuf;

use anyhow::Result;

use super::copy::Copy;
use super::other_algorithm;
use super::printer::text_of;
use super::results::Results;
use super::settings::Settings;
use crate::check::{Claim, Verdict};
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::engine::Hashed;
use crate::function::{FunctionCache, FunctionSet, Standing};
use crate::storage::{Opener, ReadError};
use crate::sumlist::Encoding;
use crate::sys;

pub enum CopyTo {
    Nowhere,
    Stdout,
    File(PathBuf),
}

#[inline(never)]
pub fn run(
    settings: &Settings,
    expected: Option<Vec<u8>>,
    copy_to: &CopyTo,
    console: &mut Console,
) -> Result<bool> {
    let mut copy = match copy_to {
        CopyTo::Nowhere => None,
        CopyTo::Stdout => Some(Copy::to_stdout()?),
        CopyTo::File(path) => Some(Copy::to_file(settings, path, expected.is_some())?),
    };
    let (opener, mut cache) = settings.start(Some(settings.algorithm()), console)?;
    let functions = cache
        .get(settings.algorithm(), expected.as_ref().map_or(settings.len(), |digest| digest.len() as u64))?;
    settings.enter_directory()?;
    let result = read(settings, &opener, &functions, copy.as_mut(), expected.as_deref(), console);

    let name = settings.operands.given[0].name();
    let Some(digest) = expected else {
        let hashed =
            result.map_err(|error| anyhow::Error::new(error).context(settings.dialect.quote(name)))?;
        copy.map_or(Ok(()), |copy| copy.deliver(console))?;
        settings.printer(console).sum(&sys::path_to_bytes(name), settings.algorithm(), &hashed.sums[0])?;
        return Ok(true);
    };
    let verdict = Verdict::of(Claim::new(sys::path_to_bytes(name).into(), digest, functions), result);
    let is_ok = matches!(verdict, Verdict::Ok(..));
    if let Some(copy) = copy.filter(|_| is_ok) {
        copy.deliver(console)?;
    }
    report(settings, &verdict, matches!(copy_to, CopyTo::Stdout), &mut cache, console)?;
    Ok(is_ok)
}

fn read(
    settings: &Settings,
    opener: &Opener,
    functions: &FunctionSet,
    copy: Option<&mut Copy>,
    expected: Option<&[u8]>,
    console: &mut Console,
) -> Result<Hashed, ReadError> {
    let (mut source, given) = (opener.open(&settings.operands.given[0])?, settings.operands.given.clone());
    console.progress = Progress::start(settings.progress, move || Totals::of(&given));
    console.waiting(0);
    let mut bytes = 0;
    let on_bytes = &mut |len| {
        bytes += len;
        console.waiting(bytes);
    };
    let result = match copy {
        None => settings.hasher.hash(source, functions, on_bytes),
        Some(copy) => match settings.hasher.hash_and_copy(&mut source, functions, copy, on_bytes) {
            // A copy that has the expected digest is right, whatever became of the file meanwhile.
            Ok(hashed) if expected.is_some_and(|digest| hashed.sums[0] == *digest) => Ok(hashed),
            Ok(hashed) => source.expect_unchanged().map(|()| hashed),
            Err(error) => Err(error.into()),
        },
    };
    console.progress.count_file();
    console.progress.finish();
    result
}

fn report(
    settings: &Settings,
    verdict: &Verdict,
    is_stdout_taken: bool,
    functions: &mut FunctionCache,
    console: &mut Console,
) -> Result<()> {
    let operand = &settings.operands.given[0];
    let name = settings.dialect.quote(operand.name());
    match verdict {
        _ if !is_stdout_taken => Results::new(settings, console).print(verdict)?,
        Verdict::Ok(..) => {}
        Verdict::Missing(_, error) | Verdict::Unreadable(_, error) => {
            console.error(format_args!("{name}: {}", settings.dialect.describe(error)));
        }
        _ => console.error(format_args!("{name}: FAILED, so nothing was passed on")),
    }
    if settings.algorithm().standing() == Standing::Broken {
        console.note(other_algorithm::note_on_broken(settings.algorithm()));
    }
    let Verdict::Differs(claim, hashed) = verdict else { return Ok(()) };
    console.warn(format_args!("expected {}", text_of(&claim.digest, Encoding::Hex)));
    console.warn(format_args!("computed {}", text_of(&hashed.sums[0].to_vec(), Encoding::Hex)));
    if console.shows_warnings()
        && let Some(file) = operand.path().filter(|_| !operand.names_stdin())
        && let Some((algorithm, flags)) = other_algorithm::find(settings, functions, file, &claim.digest)
    {
        console.warn(format_args!("hint: that is the file's {algorithm} digest: use {flags}"));
    }
    Ok(())
}
