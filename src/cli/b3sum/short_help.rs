//! `-h`: the everyday flags, on one screen.

use std::ffi::OsString;

use anyhow::Result;
use clap::builder::Resettable;
use clap::{Command, CommandFactory, FromArgMatches};

use super::args::Args;
use super::flag_table::refuse_idle_flags;
use crate::cli::flags;

const EVERYDAY: [&str; 14] = [
    "files",
    "algorithm",
    "length",
    "recursive",
    "dirhash",
    "output",
    "no_names",
    "quiet",
    "check",
    "only",
    "audit",
    "expect",
    "update",
    "scrub",
];

const EXAMPLES: &str = "\
Examples:
  b3sum report.pdf                       Print a file's digest
  b3sum -c SHA256SUMS --only app.tar.gz  Verify a download
  b3sum --update photos.b3 photos        Make or refresh an archive's list";

pub fn parse(arguments: Vec<OsString>) -> Result<Args> {
    let mut command = Args::command();
    // Clap would give both kinds of help the same headings, which alone take half a screen.
    if arguments.iter().any(|argument| argument == "-h") {
        command = everyday(command);
    }
    let mut matches = flags::matches(&command.after_help(EXAMPLES), &arguments)?;
    refuse_idle_flags(&matches)?;
    Ok(Args::from_arg_matches_mut(&mut matches)?)
}

fn everyday(command: Command) -> Command {
    command.help_template("{about}\n\n{usage-heading} {usage}\n\n{all-args}{after-help}").mut_args(|arg| {
        let is_everyday = EVERYDAY.contains(&arg.get_id().as_str());
        arg.hide_short_help(!is_everyday).help_heading(Resettable::Reset)
    })
}
