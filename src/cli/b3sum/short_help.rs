//! `-h`: the everyday flags, on one screen.

use std::ffi::OsString;

use anyhow::Result;
use clap::builder::Resettable;
use clap::{Command, CommandFactory, FromArgMatches};

use super::args::Args;
use super::mode;
use crate::cli::flags;

const EVERYDAY: [&str; 13] = [
    "algorithm",
    "recursive",
    "output",
    "verify",
    "signed_by",
    "expect",
    "check",
    "ignore_missing",
    "update",
    "scrub",
    "restore_from",
    "directory",
    "quiet",
];

const EXAMPLES: &str = "  b3sum report.pdf                               Hash a file
  b3sum --verify app.iso --signed-by maker.asc   Verify a download
  b3sum --update photos.b3 photos --scrub        Guard an archive
  b3sum -c photos.b3 --restore-from /mnt/backup  Get files back";

pub fn parse(arguments: Vec<OsString>) -> Result<Args> {
    let mut command =
        Args::command().help_template("{about}\n\n{usage-heading} {usage}{after-help}\n\n{all-args}");
    // Clap would give both kinds of help the same headings, which alone take half a screen.
    if arguments.iter().any(|argument| argument == "-h") {
        command = everyday(command);
    }
    let mut matches = flags::matches(&command.after_help(EXAMPLES), &arguments)?;
    Ok(Args { mode: mode::choose(&matches)?, ..Args::from_arg_matches_mut(&mut matches)? })
}

fn everyday(command: Command) -> Command {
    command.help_template("{usage-heading} {usage}{after-help}\n\n{options}").mut_args(|arg| {
        let is_everyday = EVERYDAY.contains(&arg.get_id().as_str());
        arg.hide_short_help(!is_everyday).help_heading(Resettable::Reset)
    })
}
