//! Starting the job of the mode, after the last refusals: those that depend on the values of flags.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::args::Args;
use super::failure::{Plain, usage};
use super::hash::Destination;
use super::mode::Mode;
use super::printer::Style;
use super::results::explain_unfit;
use super::settings::Settings;
use super::{check, diff, dirhash, hash, machine, one_input, update, verify};
use crate::catalog::{Candidates, Claim};
use crate::cli::console::Console;
use crate::function::{Algorithm, Function, FunctionError, Recipe};
use crate::storage::Input;
use crate::sumlist::pasted;

const LONGEST_LISTED_DIGEST: u64 = 256 << 10;

/// Returns whether all that was asked for was done. What was not has been reported.
pub fn run(settings: &Settings, args: &Args, console: &mut Console) -> Result<bool> {
    refuse_values(settings, args)?;
    // The other modes are kept out of line. Their stack would cost every start several page faults.
    let tally = match args.mode {
        Mode::Hash | Mode::Sidecar => return hash::run(settings, &Destination::of(settings, args), console),
        Mode::Tee => return one_input::copy(settings, args, console).map(|()| true),
        Mode::Dirhash | Mode::Manifest => return dirhash::run(settings, &folders(settings)?, args, console),
        Mode::SelfTest => return machine::self_test(console),
        Mode::Benchmark => return machine::benchmark(settings, console),
        Mode::Check => check::run(settings, args, console),
        Mode::Verify => verify::run(settings, &downloads(settings)?, args, console),
        Mode::Expect => one_input::expect(settings, &expected(settings, args)?, args, console),
        Mode::ExpectDirhash => {
            dirhash::expect(settings, &folders(settings)?, &expected(settings, args)?, console)
        }
        Mode::Update => update::run(settings, &folders(settings)?, args, console),
        Mode::Diff => diff::run(settings, args, console),
    }?;
    Ok(tally.passes())
}

fn refuse_values(settings: &Settings, args: &Args) -> Result<()> {
    let (has_several_files, is_too_long) =
        (settings.operands.given.len() > 1, settings.len() > LONGEST_LISTED_DIGEST);
    let prints_lines = args.mode == Mode::Hash && !matches!(settings.style, Style::Raw);
    let refusal = match args.mode {
        _ if args.tree && args.tag => "--tag cannot be used with --tree: no tag exists for the tree mode",
        _ if !settings.more_algorithms.is_empty() && !prints_lines => {
            "-a takes two algorithms only where a line is printed for each"
        }
        Mode::Expect | Mode::ExpectDirhash | Mode::Tee | Mode::Manifest if has_several_files => {
            "--expect, --tee and --manifest take one FILE; use --check to compare several"
        }
        Mode::Verify
            if args
                .published_as
                .as_ref()
                .is_some_and(|name| has_several_files || name.file_name().is_none()) =>
        {
            "--as takes the name of one FILE"
        }
        Mode::Sidecar if is_too_long => {
            "--sidecar cannot be used with a digest too long for a list to be read"
        }
        Mode::Dirhash | Mode::Manifest | Mode::ExpectDirhash
            if is_too_long || args.raw && has_several_files =>
        {
            "--dirhash cannot be used with so long a digest, nor with --raw and several folders"
        }
        Mode::Check if args.recursive && settings.directory.is_some() => {
            "-C cannot be used with -c -r, which checks each list from its own folder"
        }
        // The digest that is expected has the last word on its function.
        Mode::Expect | Mode::ExpectDirhash => return Ok(()),
        // In a list, tags may choose other algorithms, which allow other things.
        Mode::Check | Mode::Verify | Mode::Update if settings.chosen_algorithm.is_none() => return Ok(()),
        _ => {
            for &algorithm in [settings.algorithm()].iter().chain(&settings.more_algorithms) {
                refuse_impossible(settings, algorithm, settings.len_of(algorithm))?;
            }
            if args.raw && has_several_files {
                bail!(Plain("Only one filename can be provided when using --raw".into()));
            }
            return Ok(());
        }
    };
    Err(usage(refusal))
}

fn downloads(settings: &Settings) -> Result<Vec<PathBuf>> {
    paths(settings).ok_or_else(|| usage("--verify looks beside a file, and stdin is none; use --expect"))
}

fn paths(settings: &Settings) -> Option<Vec<PathBuf>> {
    settings.operands.given.iter().map(|input| Input::as_path(input).map(PathBuf::from)).collect()
}

fn folders(settings: &Settings) -> Result<Vec<PathBuf>> {
    paths(settings)
        .filter(|folders| folders.len() <= u16::MAX.into())
        .ok_or_else(|| usage("expected at most 65535 folders, and stdin is none"))
}

/// What `--expect` claims, of a file that has no name yet.
fn expected(settings: &Settings, args: &Args) -> Result<Claim> {
    let digest = args.expect.as_ref().and_then(|text| pasted::decode(&text.to_string_lossy())).ok_or_else(|| {
        usage("--expect takes one whole digest, in hex or padded base64, perhaps after its algorithm, and nothing else")
    })?;
    match Candidates::of_length(digest.len() as u64, &settings.rules(args), &stand_in_recipe(settings)) {
        Ok(candidates) => Ok(Claim::new(b"", &digest, candidates)),
        Err(why) => refuse_impossible(settings, settings.algorithm(), digest.len() as u64)
            .and(Err(usage(explain_unfit(&why)))),
    }
}

/// The key has not been read yet.
fn stand_in_recipe(settings: &Settings) -> Recipe {
    Recipe { key: settings.key.as_ref().map(|_| vec![0; 32].into()), ..settings.recipe.clone() }
}

fn refuse_impossible(settings: &Settings, algorithm: Algorithm, len: u64) -> Result<()> {
    match Function::new(algorithm, len, &stand_in_recipe(settings)) {
        Ok(_) => Ok(()),
        Err(error @ (FunctionError::Blake2(..) | FunctionError::FixedLength(_)))
            if len > algorithm.default_len() && len.is_multiple_of(8) =>
        {
            Err(usage(format!("{error}; -l counts bytes, and --bits counts bits")))
        }
        Err(error) => Err(usage(error)),
    }
}
