//! Which job the flags ask for, and the last refusals before anything is read.

use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::args::Args;
use super::failure::{Plain, usage};
use super::results::explain_malformed;
use super::settings::Settings;
use crate::check::Policy;
use crate::function::{Function, FunctionError, Recipe};
use crate::sumlist::{Syntax, decode_digest};

pub enum Mode {
    Hash { output: Option<PathBuf> },
    Check { policy: Policy, audit: Option<PathBuf>, warns_of_all: bool },
    Expect { digest: Vec<u8>, passthrough: bool },
    SelfTest,
    Benchmark,
}

impl Mode {
    pub fn resolve(settings: &Settings, args: Args) -> Result<Self> {
        let has_several_files = settings.operands.given.len() > 1;
        if args.tree && args.tag {
            return Err(usage("--tag cannot be used with --tree: no tag exists for the tree mode"));
        }
        if let Some(text) = &args.expect {
            if has_several_files {
                return Err(usage("--expect compares one FILE; use --check for several"));
            }
            return Ok(Self::Expect {
                digest: expected_digest(settings, text)?,
                passthrough: args.passthrough,
            });
        }
        // In a list, tags may choose other algorithms, which allow other things.
        if !args.check || settings.chosen_algorithm.is_some() {
            refuse_impossible(settings, settings.len())?;
        }
        if args.raw && has_several_files {
            bail!(Plain("Only one filename can be provided when using --raw".into()));
        }
        Ok(match args {
            Args { self_test: true, .. } => Self::SelfTest,
            Args { benchmark: true, .. } => Self::Benchmark,
            Args { check: true, .. } => {
                Self::Check { policy: policy(settings, &args), audit: args.audit, warns_of_all: args.warn }
            }
            Args { output, .. } => Self::Hash { output },
        })
    }
}

fn policy(settings: &Settings, args: &Args) -> Policy {
    let own = Policy {
        syntax: if args.zero { Syntax::Zero } else { Syntax::Lines },
        algorithm: settings.algorithm(),
        lengths: settings.length_rule(),
        mends_names: true,
        allows_malformed: false,
        refuses_stdin_twice: false,
        ignores_missing: args.ignore_missing,
        prefix: args.strip_prefix.as_ref().map(|prefix| prefix.as_os_str().as_encoded_bytes().into()),
        has_own_folder: settings.directory.is_some(),
        only: args.only.clone(),
    };
    settings.dialect.adapt(own, args.strict)
}

fn expected_digest(settings: &Settings, text: &OsStr) -> Result<Vec<u8>> {
    let digest = decode_digest(text.to_string_lossy().trim().as_bytes())
        .map_err(|_| usage("--expect takes one whole digest, in hex or padded base64, and nothing else"))?;
    let len = digest.len() as u64;
    settings
        .length_rule()
        .check(settings.algorithm(), false, len)
        .map_err(|why| usage(explain_malformed(&why)))?;
    refuse_impossible(settings, len)?;
    Ok(digest)
}

/// Tries the function with a stand-in for the key.
fn refuse_impossible(settings: &Settings, len: u64) -> Result<()> {
    let recipe = Recipe { key: settings.key.as_ref().map(|_| vec![0; 32].into()), ..settings.recipe.clone() };
    let algorithm = settings.algorithm();
    match Function::new(algorithm, len, &recipe) {
        Ok(_) => Ok(()),
        Err(error @ (FunctionError::Blake2(..) | FunctionError::FixedLength(_)))
            if len > algorithm.default_len() && len.is_multiple_of(8) =>
        {
            Err(usage(format!("{error}; -l counts bytes, and --bits counts bits")))
        }
        Err(error) => Err(usage(error)),
    }
}
