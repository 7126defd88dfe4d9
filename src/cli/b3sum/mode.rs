//! Which job the flags ask for, and the last refusals before anything is read.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::args::Args;
use super::failure::{Plain, usage};
use super::hash::Destination;
use super::list_output::refuse_stdout_as_input;
use super::one_input::CopyTo;
use super::printer::Style;
use super::results::explain_unfit;
use super::settings::Settings;
use super::{check, diff, dirhash, update};
use crate::catalog::{Candidates, Claim, Rules};
use crate::check::Policy;
use crate::function::{Algorithm, Function, FunctionError, Recipe};
use crate::storage::Input;
use crate::sumlist::{Syntax, pasted};

const LONGEST_LISTED_DIGEST: u64 = 256 << 10;

pub enum Mode {
    Hash(Destination),
    Check(check::Options),
    Verify(Vec<PathBuf>, Rules),
    OneInput { expected: Option<Claim>, copy_to: CopyTo },
    Update(update::Options),
    Diff(diff::Options),
    Dirhash(dirhash::Options),
    SelfTest,
    Benchmark,
}

impl Mode {
    pub fn resolve(settings: &Settings, args: Args) -> Result<Self> {
        let mode = Self::of(settings, args)?;
        let prints_lines = matches!(mode, Self::Hash(Destination::Stdout | Destination::File(_)))
            && !matches!(settings.style, Style::Raw);
        for &algorithm in &settings.more_algorithms {
            if !prints_lines {
                return Err(usage("-a takes two algorithms only where a line is printed for each"));
            }
            refuse_impossible(settings, algorithm, settings.len_of(algorithm))?;
        }
        Ok(mode)
    }

    fn of(settings: &Settings, args: Args) -> Result<Self> {
        let has_several_files = settings.operands.given.len() > 1;
        if args.tree && args.tag {
            return Err(usage("--tag cannot be used with --tree: no tag exists for the tree mode"));
        }
        if has_several_files && (args.expect.is_some() || args.tee.is_some() || args.manifest) {
            return Err(usage(
                "--expect, --tee and --manifest take one FILE; use --check to compare several",
            ));
        }
        if args.dirhash {
            return dirhash(settings, args);
        }
        if args.expect.is_some() || args.tee.is_some() {
            return one_input(settings, args);
        }
        if args.sidecar && settings.len() > LONGEST_LISTED_DIGEST {
            return Err(usage("--sidecar cannot be used with a digest too long for a list to be read"));
        }
        if args.check && args.recursive && settings.directory.is_some() {
            return Err(usage("-C cannot be used with -c -r, which checks each list from its own folder"));
        }
        // In a list, tags may choose other algorithms, which allow other things.
        if !(args.check || args.verify || args.update.is_some()) || settings.chosen_algorithm.is_some() {
            refuse_impossible(settings, settings.algorithm(), settings.len())?;
        }
        if args.raw && has_several_files {
            bail!(Plain("Only one filename can be provided when using --raw".into()));
        }
        let rules = settings.rules(&args);
        let reads_files = settings.key.is_some()
            || args.derive_key.is_some()
            || args.follow
            || args.gitignore
            || args.progress.is_some();
        Ok(match (args, settings.style) {
            (Args { self_test: true, .. }, _) => Self::SelfTest,
            (Args { benchmark: true, .. }, _) => Self::Benchmark,
            (args @ Args { check: true, .. }, _) => Self::Check(check::Options {
                policy: policy(settings, &args),
                audited: args.audit,
                converted: args.convert,
                warns_of_all: args.warn,
                copies: args.restore_from,
                is_dry_run: args.dry_run,
            }),
            (Args { verify: true, .. }, _) => {
                let files = paths(settings)
                    .ok_or_else(|| usage("--verify looks beside a file, and stdin is none; use --expect"))?;
                Self::Verify(files, Rules { syntax: Syntax::Lines, ..rules })
            }
            (Args { update: Some(list), scrub, accept_edits, accept, prune, dry_run, .. }, _) => {
                Self::Update(update::Options {
                    accepts_edits: accept_edits,
                    accepted: accept,
                    rules,
                    list,
                    folders: folders(settings)?,
                    scrub,
                    prune,
                    is_dry_run: dry_run,
                })
            }
            (Args { diff: true, .. }, _) => match &settings.operands.given[..] {
                [old, new] if diff::folder_of(old).or(diff::folder_of(new)).is_none() && reads_files => {
                    return Err(usage(
                        "a key, -L, --gitignore or --progress cannot be used with --diff of two lists, which reads no file",
                    ));
                }
                [old, new] => Self::Diff(diff::Options { old: old.clone(), new: new.clone(), rules }),
                _ => return Err(usage("--diff compares two lists or folders: OLD and NEW")),
            },
            (Args { sidecar: true, .. }, Style::Lines(format)) => Self::Hash(Destination::Sidecars(format)),
            (Args { output, .. }, _) => Self::Hash(output.map_or(Destination::Stdout, Destination::File)),
        })
    }
}

fn one_input(settings: &Settings, args: Args) -> Result<Mode> {
    let expected = expected_if_any(settings, &args)?;
    if args.passthrough {
        refuse_stdout_as_input(settings)?;
    }
    let copy_to =
        if args.passthrough { CopyTo::Stdout } else { args.tee.map_or(CopyTo::Nowhere, CopyTo::File) };
    Ok(Mode::OneInput { expected, copy_to })
}

fn dirhash(settings: &Settings, args: Args) -> Result<Mode> {
    let expected = expected_if_any(settings, &args)?;
    if settings.len() > LONGEST_LISTED_DIGEST || args.raw && settings.operands.given.len() > 1 {
        return Err(usage(
            "--dirhash cannot be used with so long a digest, nor with --raw and several folders",
        ));
    }
    let plain = if args.manifest { dirhash::Wanted::Manifest } else { dirhash::Wanted::Digest };
    let wanted = expected.map_or(plain, dirhash::Wanted::Verdict);
    Ok(Mode::Dirhash(dirhash::Options { folders: folders(settings)?, wanted, output: args.output }))
}

fn paths(settings: &Settings) -> Option<Vec<PathBuf>> {
    settings.operands.given.iter().map(|input| Input::as_path(input).map(PathBuf::from)).collect()
}

fn folders(settings: &Settings) -> Result<Vec<PathBuf>> {
    paths(settings)
        .filter(|folders| folders.len() <= u16::MAX.into())
        .ok_or_else(|| usage("expected from 1 to 65535 folders, and stdin is none"))
}

fn policy(settings: &Settings, args: &Args) -> Policy {
    let own = Policy {
        rules: settings.rules(args),
        allows_malformed: false,
        ignores_missing: args.ignore_missing,
        only: args.only.clone(),
        walker: settings.walker.clone(),
    };
    settings.dialect.adapt(own, args.strict || args.convert.is_some())
}

/// What `--expect` claims, of a file that has no name yet. Also refuses a function that cannot be.
fn expected_if_any(settings: &Settings, args: &Args) -> Result<Option<Claim>> {
    let Some(text) = &args.expect else {
        return refuse_impossible(settings, settings.algorithm(), settings.len()).map(|()| None);
    };
    let digest = pasted::decode(&text.to_string_lossy()).ok_or_else(|| {
        usage("--expect takes one whole digest, in hex or padded base64, perhaps after its algorithm, and nothing else")
    })?;
    match Candidates::of_length(digest.len() as u64, &settings.rules(args), &stand_in_recipe(settings)) {
        Ok(candidates) => Ok(Some(Claim::new(b"", &digest, candidates))),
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
