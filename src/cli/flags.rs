//! The choices that both programs offer, and what it means to repeat a flag.

use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, Parser};

use crate::kernel::Backend;

/// The flags of which the last one counts: upstream's, GNU's, and those that an alias may preset.
const LAST_ONE_WINS: [&str; 6] = ["length", "seek", "derive_key", "num_threads", "progress", "color"];

/// Parses as [`matches`] does.
pub fn parse<A: Parser>(arguments: &[OsString]) -> Result<A, clap::Error> {
    A::from_arg_matches_mut(&mut matches(&A::command(), arguments)?)
}

/// Refuses two different values for a flag that takes one, where clap would drop the first.
pub fn matches(command: &Command, arguments: &[OsString]) -> Result<ArgMatches, clap::Error> {
    let matches = keeping_repeats(command.clone()).try_get_matches_from(arguments)?;
    match contradicted_flag(command, &matches) {
        Some(flag) => Err(command
            .clone()
            .error(ErrorKind::ArgumentConflict, format!("--{flag} takes one value, and was given two"))),
        None => Ok(matches),
    }
}

fn takes_one_value(arg: &Arg) -> bool {
    matches!(arg.get_action(), ArgAction::Set)
        && !arg.is_positional()
        && !LAST_ONE_WINS.contains(&arg.get_id().as_str())
}

fn keeping_repeats(command: Command) -> Command {
    command
        .mut_args(|arg| if takes_one_value(&arg) { arg.action(ArgAction::Append) } else { arg })
        .mut_subcommands(keeping_repeats)
}

fn contradicted_flag<'a>(command: &'a Command, matches: &ArgMatches) -> Option<&'a str> {
    let is_contradicted = |arg: &&Arg| {
        let mut values = matches.get_raw(arg.get_id().as_str()).into_iter().flatten();
        values.next().is_some_and(|first| {
            values.any(|value| {
                value != first && !(arg.is_ignore_case_set() && value.eq_ignore_ascii_case(first))
            })
        })
    };
    match command.get_arguments().filter(|arg| takes_one_value(arg)).find(is_contradicted) {
        Some(arg) => Some(arg.get_long().unwrap_or(arg.get_id().as_str())),
        None => {
            let (name, matches) = matches.subcommand()?;
            contradicted_flag(command.find_subcommand(name)?, matches)
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum When {
    #[default]
    Auto,
    Always,
    Never,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd)]
pub enum Verbosity {
    /// Only errors.
    Status,
    /// Nothing if all is well.
    Quiet,
    #[default]
    Normal,
}

/// The back end that `B3SUM_BACKEND` asks for, if it is set.
pub fn backend_from_environment() -> Result<Option<Backend>, String> {
    let Some(wanted) = std::env::var_os("B3SUM_BACKEND").filter(|name| !name.is_empty()) else {
        return Ok(None);
    };
    match Backend::available().find(|backend| wanted == backend.name()) {
        Some(backend) if backend.gives_known_answers() => Ok(Some(backend)),
        Some(backend) => {
            Err(format!("B3SUM_BACKEND: {} gives wrong answers on this machine", backend.name()))
        }
        None => {
            let available: Vec<_> = Backend::available().map(Backend::name).collect();
            Err(format!(
                "B3SUM_BACKEND: this CPU has no back end {wanted:?}; it has {}",
                available.join(", ")
            ))
        }
    }
}
