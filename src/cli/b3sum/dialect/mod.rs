//! Everything that depends on whether the program was started as `b3sum` or as `b2sum`.

mod gnu_args;
mod gnu_quote;

use std::ffi::OsString;
use std::fmt::Display;
use std::path::Path;

use crate::sumlist::{Syntax, escape};
use crate::{Algorithm, sys};
use anyhow::Result;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use crate::cli::b3sum::args::Args;
use crate::cli::b3sum::check::Tally;
use crate::cli::b3sum::settings::Usage;
use crate::cli::console::Console;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    B3sum,
    Gnu,
}

/// An error that the BLAKE3 team's tool prints after `Error:`, which scripts may look for.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Plain(pub String);

impl Dialect {
    pub fn of_program(name: Option<&OsString>) -> Self {
        match name.and_then(|name| Path::new(name).file_stem()) {
            Some(stem) if stem.eq_ignore_ascii_case("b2sum") => Self::Gnu,
            _ => Self::B3sum,
        }
    }

    fn pick<T>(self, b3sum: T, gnu: T) -> T {
        if self == Self::B3sum { b3sum } else { gnu }
    }

    pub fn program(self) -> &'static str {
        self.pick("b3sum", "b2sum")
    }

    pub fn default_algorithm(self) -> Algorithm {
        self.pick(Algorithm::Blake3, Algorithm::Blake2b)
    }

    pub fn parse(self, arguments: Vec<OsString>) -> Result<Args> {
        match self {
            Self::B3sum => Ok(Args::parse_with(arguments, Args::try_parse_from)?),
            Self::Gnu => Args::parse_with(arguments, gnu_args::parse),
        }
    }

    /// The length in bytes that `-l` asks for. `None` is the default.
    pub fn parse_length(self, text: &str, algorithm: Algorithm) -> Result<Option<u64>> {
        match self {
            Self::B3sum => {
                Ok(Some(text.parse().map_err(|error| {
                    Usage(format!("invalid value '{text}' for '--length <LEN>': {error}"))
                })?))
            }
            Self::Gnu => gnu_args::parse_length(text, algorithm),
        }
    }

    pub fn refuse_conflicts(self, args: &Args) -> Result<()> {
        if self == Self::Gnu { gnu_args::refuse_conflicts(args) } else { Ok(()) }
    }

    pub fn list_syntax(self, algorithm: Algorithm) -> Syntax {
        self.pick(Syntax::Lines, Syntax::Gnu(algorithm))
    }

    /// GNU takes any length from a list, opens names only as written, and lets a malformed line pass.
    pub fn is_gnu(self) -> bool {
        self == Self::Gnu
    }

    /// A name in a message.
    pub fn quote(self, name: &Path) -> String {
        self.quote_bytes(&sys::path_to_bytes(name))
    }

    pub fn quote_bytes(self, name: &[u8]) -> String {
        if self == Self::Gnu { gnu_quote::file_name(name) } else { String::from_utf8_lossy(name).into() }
    }

    pub fn quote_list(self, list: &Path) -> String {
        self.quote(if self == Self::Gnu && list.as_os_str() == "-" {
            Path::new("standard input")
        } else {
            list
        })
    }

    /// Appends a name at the start of a result line.
    pub fn write_checked_name(self, name: &[u8], escaped: bool, out: &mut Vec<u8>) {
        match (self, escaped) {
            (Self::Gnu, _) => out.extend(gnu_quote::file_name(name).bytes()),
            (Self::B3sum, true) => out.extend([b"\\", &escape(name)[..]].concat()),
            (Self::B3sum, false) => out.extend_from_slice(name),
        }
    }

    /// An error's text. GNU shows no error number.
    pub fn describe(self, error: &dyn Display) -> String {
        let text = format!("{error:#}");
        match text.rfind(" (os error ") {
            Some(number) if self == Self::Gnu => text[..number].into(),
            _ => text,
        }
    }

    /// The warnings after each list.
    pub fn warnings_after_list(self, tally: &Tally) -> Vec<String> {
        let warnings = [
            counted(tally.malformed, "line is", "lines are", "improperly formatted"),
            counted(tally.unreadable, "listed file", "listed files", "could not be read"),
            mismatches(tally.mismatched),
        ];
        warnings.into_iter().flatten().filter(|_| self == Self::Gnu).collect()
    }

    /// The warning after all lists.
    pub fn closing_warning(self, tally: &Tally) -> Option<String> {
        mismatches(tally.malformed + tally.unreadable + tally.mismatched).filter(|_| self == Self::B3sum)
    }

    /// Prints the error that ended the run, and returns the exit status.
    pub fn report(self, error: anyhow::Error, console: &mut Console) -> u8 {
        let usage = match (error.downcast::<Usage>(), self) {
            (Ok(Usage(message)), Self::B3sum) => {
                Ok(Args::command().error(ErrorKind::ArgumentConflict, message))
            }
            (Ok(Usage(message)), Self::Gnu) => {
                console.warn(message);
                console.say("Try 'b2sum --help' for more information.");
                return 1;
            }
            (Err(error), _) => error.downcast::<clap::Error>(),
        };
        let error = match usage.and_then(|usage| Ok(console.print_usage(&usage)?)) {
            Ok(status) => return status,
            Err(error) => error,
        };
        if error.is::<Plain>() && self == Self::B3sum {
            console.say(format_args!("Error: {error}"));
        } else if let Some(gnu_args::BadLength(lines)) = error.downcast_ref() {
            lines.iter().for_each(|line| console.warn(line));
        } else {
            console.warn(self.describe(&error));
        }
        1
    }
}

fn counted(count: u64, one: &str, many: &str, rest: &str) -> Option<String> {
    (count != 0).then(|| format!("WARNING: {count} {} {rest}", if count == 1 { one } else { many }))
}

fn mismatches(count: u64) -> Option<String> {
    counted(count, "computed checksum", "computed checksums", "did NOT match")
}
