//! The command line as GNU's tools take it, and their complaints.

use std::ffi::OsString;

use anyhow::Result;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, FromArgMatches};

use super::gnu_quote;
use crate::cli::b3sum::args::Args;
use crate::cli::b3sum::failure::Usage;
use crate::cli::b3sum::mode;
use crate::cli::flags;
use crate::function::{Algorithm, Lengths};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct GnuTool {
    pub name: &'static str,
    pub algorithm: Algorithm,
}

impl GnuTool {
    fn takes_length(self) -> bool {
        self.algorithm.lengths() != Lengths::Fixed
    }
}

/// GNU's own long options, which may be shortened, in the order that it suggests them.
const GNU_OPTIONS: [&str; 13] = [
    "length",
    "check",
    "ignore-missing",
    "quiet",
    "status",
    "warn",
    "strict",
    "tag",
    "zero",
    "binary",
    "text",
    "help",
    "version",
];

#[derive(Debug, thiserror::Error)]
#[error("invalid length")]
pub struct BadLength(pub Vec<String>);

/// Under `POSIXLY_CORRECT`, the first operand ends the options.
pub fn as_posix_asks(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if std::env::var_os("POSIXLY_CORRECT").is_none() {
        return arguments;
    }
    let command = Args::command();
    let with_values = || {
        command.get_arguments().filter(|arg| arg.get_action().takes_values() && !arg.is_require_equals_set())
    };
    let takes_the_next = |option: &str| match option.strip_prefix("--") {
        Some(long) => "length".starts_with(long) || with_values().any(|arg| arg.get_long() == Some(long)),
        None => {
            option.find(|letter| with_values().any(|arg| arg.get_short() == Some(letter)))
                == Some(option.len() - 1)
        }
    };
    let mut next = 1;
    while let Some(argument) =
        arguments.get(next).map(|argument| argument.to_string_lossy()).filter(|text| text != "--")
    {
        if argument == "-" || !argument.starts_with('-') {
            arguments.insert(next, "--".into());
            break;
        }
        next += 1 + usize::from(takes_the_next(&argument));
    }
    arguments
}

pub fn parse(tool: GnuTool, mut arguments: Vec<OsString>) -> Result<Args> {
    let GnuTool { name, algorithm } = tool;
    let command = Args::command()
        .name(name)
        .display_name(format!("{name} (b3sum)"))
        .about(format!("Print or check {algorithm} checksums, as GNU {name} does"))
        .long_about(None)
        .mut_arg("algorithm", |arg| {
            arg.help(format!("{} (default), or any that b3sum takes", algorithm.name()))
        })
        .mut_arg("length", |arg| {
            arg.help("The digest's length in bits")
                .value_name("BITS")
                .allow_hyphen_values(true)
                .hide(!tool.takes_length())
        })
        .mut_arg("strict", |arg| arg.help("Fail on malformed lines"))
        .mut_arg("quiet", |arg| arg.short(None).overrides_with_all(["status", "warn"]))
        .mut_arg("status", |arg| arg.overrides_with("warn"));
    for argument in arguments.iter_mut().skip(1).take_while(|argument| *argument != "--") {
        if let Some(full) = argument.to_str().map(|argument| expand(tool, argument)).transpose()?.flatten() {
            *argument = full.into();
        }
    }
    let error = match flags::matches(&command, &arguments) {
        Ok(matches) => {
            let args = refuse_as_gnu_does(tool, Args::from_arg_matches(&matches)?)?;
            return Ok(Args { mode: mode::choose(&matches)?, ..args });
        }
        Err(help) if !help.use_stderr() => return Err(help.into()),
        Err(error) => error,
    };
    // Where GNU objects to the same flags, its words come first.
    if matches!(error.kind(), ErrorKind::ArgumentConflict | ErrorKind::MissingRequiredArgument) {
        refuse_as_gnu_does(
            tool,
            Args::from_arg_matches(&command.ignore_errors(true).try_get_matches_from(&arguments)?)?,
        )?;
    }
    Err(Usage(reword(&error, &arguments)).into())
}

/// The whole of a shortened option.
fn expand(tool: GnuTool, argument: &str) -> Result<Option<String>, Usage> {
    let Some(option) = argument.strip_prefix("--") else { return Ok(None) };
    let (name, value) = option.split_at(option.find('=').unwrap_or(option.len()));
    let options = GNU_OPTIONS.into_iter().filter(|&full| full != "length" || tool.takes_length());
    match &options.filter(|full| full.starts_with(name)).collect::<Vec<_>>()[..] {
        [] if name == "length" => Err(Usage(format!("unrecognized option '{argument}'"))),
        [] => Ok(None),
        [full] => Ok(Some(format!("--{full}{value}"))),
        several => {
            let several: String = several.iter().map(|full| format!(" '--{full}'")).collect();
            Err(Usage(format!("option '{argument}' is ambiguous; possibilities:{several}")))
        }
    }
}

fn reword(error: &clap::Error, arguments: &[OsString]) -> String {
    let context = |kind| match error.get(kind) {
        Some(ContextValue::String(text)) => text.as_str(),
        _ => "",
    };
    let option = context(ContextKind::InvalidArg).split(' ').next().unwrap_or_default();
    let last = arguments.last().map(|last| last.to_string_lossy()).unwrap_or_default();
    match error.kind() {
        ErrorKind::UnknownArgument if option.starts_with("--") => {
            let with_value = arguments
                .iter()
                .filter_map(|argument| argument.to_str())
                .find(|argument| argument.split('=').next() == Some(option));
            format!("unrecognized option '{}'", with_value.unwrap_or(option))
        }
        ErrorKind::UnknownArgument => {
            format!("invalid option -- '{}'", option.strip_prefix('-').unwrap_or(option))
        }
        ErrorKind::TooManyValues => format!("option '{option}' doesn't allow an argument"),
        ErrorKind::InvalidValue if context(ContextKind::InvalidValue).is_empty() => match last.chars().last()
        {
            Some(letter) if last.starts_with('-') && !last.starts_with("--") => {
                format!("option requires an argument -- '{letter}'")
            }
            _ => format!("option '{option}' requires an argument"),
        },
        _ => {
            let text = error.to_string();
            let first_paragraph: Vec<_> =
                text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
            first_paragraph.join(" ").trim_start_matches("error: ").into()
        }
    }
}

pub fn parse_length(text: &str, algorithm: Option<Algorithm>) -> Result<Option<u64>> {
    let algorithm = algorithm.unwrap_or(Algorithm::Blake2b);
    let invalid = format!("invalid length: {}", gnu_quote::value(text));
    let number = text.trim_ascii_start();
    let digits = number.strip_prefix(['+', '-']).unwrap_or(number);
    let most_bits = if algorithm == Algorithm::Blake3 { u64::MAX - 1 } else { 8 * algorithm.default_len() };
    let lines = match digits.parse().unwrap_or(u64::MAX) {
        _ if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) => vec![invalid],
        0 => return Ok(None),
        _ if number.starts_with('-') => vec![format!("{invalid}: Value too large for defined data type")],
        bits if bits > most_bits => vec![
            invalid,
            format!("maximum digest length for {} is {most_bits} bits", gnu_quote::value(algorithm.title())),
        ],
        bits if bits % 8 != 0 => vec![invalid, "length is not a multiple of 8".into()],
        bits => return Ok(Some(bits / 8)),
    };
    Err(BadLength(lines).into())
}

fn refuse_as_gnu_does(tool: GnuTool, args: Args) -> Result<Args> {
    match &args.length {
        Some(_) if !tool.takes_length() => return Err(Usage("invalid option -- 'l'".into()).into()),
        Some(length) => _ = parse_length(length, args.algorithm.first().copied())?,
        None => {}
    }
    let verifying = args.check || args.expect.is_some() || args.updating.update.is_some() || args.diff;
    let for_verifying = [
        (args.checking.ignore_missing, "ignore-missing"),
        (args.status, "status"),
        (args.checking.warn, "warn"),
        (args.quiet, "quiet"),
        (args.checking.strict, "strict"),
    ];
    let message = match for_verifying.iter().find(|(given, _)| *given && !verifying) {
        _ if args.check && args.zero => "the --zero option is not supported when verifying checksums".into(),
        _ if args.check && args.tag => "the --tag option is meaningless when verifying checksums".into(),
        _ if args.check && (args.binary || args.text) => {
            "the --binary and --text options are meaningless when verifying checksums".into()
        }
        Some((_, name)) => format!("the --{name} option is meaningful only when verifying checksums"),
        None if args.tag && args.text => "--tag does not support --text mode".into(),
        None => return Ok(args),
    };
    Err(Usage(message).into())
}
