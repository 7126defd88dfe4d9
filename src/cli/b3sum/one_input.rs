//! One input, compared with a pasted digest, or copied while it is hashed, or both.

use anyhow::{Context, Result};

use super::args::Args;
use super::copy::Copy;
use super::list_output::refuse_stdout_as_input;
use super::notes;
use super::printer::text_of;
use super::results::Results;
use super::settings::Settings;
use crate::catalog::Claim;
use crate::check::{Tally, Verdict};
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::engine::{Hashed, Request};
use crate::function::{Recipe, Sum};
use crate::storage::{Opener, ReadError};
use crate::sumlist::Encoding;
use crate::sys;

/// Prints the digest of the input, and copies it to the file of `--tee`.
#[inline(never)]
pub fn copy(settings: &Settings, args: &Args, console: &mut Console) -> Result<()> {
    let mut copy = Copy::to_file(settings, args.tee.as_ref().expect("the flag chose the mode"), false)?;
    let (opener, mut cache) = settings.start(Some(settings.algorithm()), console)?;
    let input = &settings.operands.given[0];
    let request = Request::new(input.clone(), &cache.get(settings.algorithm(), settings.len())?);
    settings.enter_directory()?;
    let hashed = read(settings, &opener, &request, Some(&mut copy), None, console)
        .with_context(|| settings.dialect.quote(input.name()))?;
    copy.deliver(console)?;
    Ok(settings.printer(console).sum(
        &sys::path_to_bytes(input.name()),
        settings.algorithm(),
        &hashed.sums[0],
    )?)
}

/// Holds the input against a pasted digest. Any copy is delivered only if it passes.
#[inline(never)]
pub fn expect(settings: &Settings, expected: &Claim, args: &Args, console: &mut Console) -> Result<Tally> {
    let mut copy = match &args.tee {
        Some(path) => Some(Copy::to_file(settings, path, true)?),
        None if args.passthrough => Some(refuse_stdout_as_input(settings).and_then(|()| Copy::to_stdout())?),
        None => None,
    };
    // A key is held to one algorithm's lengths. A second candidate, BLAKE2b, takes all that BLAKE3 does.
    let (opener, mut cache) = settings.start(Some(settings.algorithm()), console)?;
    let input = &settings.operands.given[0];
    let claim = expected.about(&sys::path_to_bytes(input.name()));
    let request = claim.request(input.clone(), &mut cache, None);
    settings.enter_directory()?;
    let result = read(settings, &opener, &request, copy.as_mut(), Some(&claim), console);
    let verdict = Verdict::of(claim, result, None);
    if let Some(copy) = copy.filter(|_| verdict.tally().passes()) {
        copy.deliver(console)?;
    }
    report(settings, &verdict, args.passthrough, cache.recipe(), console)?;
    Ok(verdict.tally())
}

fn read(
    settings: &Settings,
    opener: &Opener,
    request: &Request,
    copy: Option<&mut Copy>,
    expected: Option<&Claim>,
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
        None => settings.hasher.answer(request, source, on_bytes),
        Some(copy) => request
            .answer(false, |functions| {
                Ok(settings.hasher.hash_and_copy(&mut source, functions, &mut *copy, on_bytes)?)
            })
            .and_then(|hashed| {
                // A copy that has the expected digest is right, whatever became of the file meanwhile.
                let is_expected = |sum: &Sum| expected.is_some_and(|claim| sum.matches(claim.digest()));
                let is_right = hashed.sums.iter().chain(&hashed.second_sums).any(is_expected);
                if is_right { Ok(hashed) } else { source.expect_unchanged().map(|()| hashed) }
            }),
    };
    console.progress.count_file();
    console.progress.finish();
    result
}

fn report(
    settings: &Settings,
    verdict: &Verdict,
    is_stdout_taken: bool,
    recipe: &Recipe,
    console: &mut Console,
) -> Result<()> {
    let input = &settings.operands.given[0];
    let name = settings.dialect.quote(input.name());
    match verdict {
        _ if !is_stdout_taken => Results::new(settings, console).print(verdict)?,
        Verdict::Ok(..) => {}
        Verdict::Missing(_, error) | Verdict::Unreadable(_, error) => {
            console.error(format_args!("{name}: {}", settings.dialect.describe(error)));
        }
        _ => console.error(format_args!("{name}: FAILED, so nothing was passed on")),
    }
    if settings.algorithm().is_weak() {
        console.note(notes::on_weak(settings.algorithm()));
    }
    let Verdict::Differs(claim, hashed) = verdict else { return Ok(()) };
    console.warn(format_args!("expected {}", text_of(claim.digest(), Encoding::Hex)));
    for (algorithm, sum) in claim.candidates.iter().zip(hashed.sums.iter().chain(&hashed.second_sums)) {
        console.warn(format_args!("computed {sum} by {algorithm}"));
    }
    if console.shows_warnings()
        && let Some(file) = input.as_path().filter(|_| !input.names_stdin())
        && let Some((algorithm, flags)) = notes::other_algorithm(settings, recipe, file, claim.digest())
    {
        console.warn(format_args!("hint: that is the file's {algorithm} digest: use {flags}"));
    }
    Ok(())
}
