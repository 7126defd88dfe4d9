//! One input, compared with a pasted digest, or copied while it is hashed, or both.

use std::path::PathBuf;

use anyhow::Result;

use super::copy::Copy;
use super::notes;
use super::printer::text_of;
use super::results::Results;
use super::settings::Settings;
use crate::catalog::Claim;
use crate::check::Verdict;
use crate::cli::console::Console;
use crate::cli::progress::{Progress, Totals};
use crate::engine::{Hashed, Request};
use crate::function::{Recipe, Sum};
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
    expected: Option<Claim>,
    copy_to: &CopyTo,
    console: &mut Console,
) -> Result<bool> {
    let mut copy = match copy_to {
        CopyTo::Nowhere => None,
        CopyTo::Stdout => Some(Copy::to_stdout()?),
        CopyTo::File(path) => Some(Copy::to_file(settings, path, expected.is_some())?),
    };
    // A key is held to one algorithm's lengths. A second candidate, BLAKE2b, takes all that BLAKE3 does.
    let (opener, mut cache) = settings.start(Some(settings.algorithm()), console)?;
    let (input, name) = (&settings.operands.given[0], settings.operands.given[0].name());
    let claim = expected.map(|claim| claim.about(&sys::path_to_bytes(name)));
    let request = match &claim {
        Some(claim) => claim.request(input.clone(), &mut cache, None),
        None => Request::new(input.clone(), &cache.get(settings.algorithm(), settings.len())?),
    };
    settings.enter_directory()?;
    let result = read(settings, &opener, &request, copy.as_mut(), claim.as_ref(), console);

    let Some(claim) = claim else {
        let hashed =
            result.map_err(|error| anyhow::Error::new(error).context(settings.dialect.quote(name)))?;
        copy.map_or(Ok(()), |copy| copy.deliver(console))?;
        settings.printer(console).sum(&sys::path_to_bytes(name), settings.algorithm(), &hashed.sums[0])?;
        return Ok(true);
    };
    let verdict = Verdict::of(claim, result, None);
    let is_ok = matches!(verdict, Verdict::Ok(..));
    if let Some(copy) = copy.filter(|_| is_ok) {
        copy.deliver(console)?;
    }
    report(settings, &verdict, matches!(copy_to, CopyTo::Stdout), cache.recipe(), console)?;
    Ok(is_ok)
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
