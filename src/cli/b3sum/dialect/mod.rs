//! Everything that depends on whether the program was started as `b3sum` or as one of GNU's tools.

mod gnu_args;
mod gnu_quote;

use std::ffi::OsString;
use std::fmt::Display;
use std::path::Path;

use anyhow::Result;
use clap::CommandFactory;
use clap::error::ErrorKind;

use self::gnu_args::GnuTool;
pub use self::gnu_quote::file_name as for_shell;
use super::args::Args;
use super::failure::{Plain, Usage};
use super::short_help;
use crate::catalog::{LengthRule, Rules};
use crate::check::{Policy, Tally};
use crate::cli::console::{Console, die_if_pipe_closed};
use crate::cli::flags::When;
use crate::function::Algorithm;
use crate::storage::{Input, ReadError};
use crate::sumlist::{Syntax, escape};
use crate::sys;

const GNU_TOOLS: [GnuTool; 7] = [
    GnuTool { name: "b2sum", algorithm: Algorithm::Blake2b },
    GnuTool { name: "md5sum", algorithm: Algorithm::Md5 },
    GnuTool { name: "sha1sum", algorithm: Algorithm::Sha1 },
    GnuTool { name: "sha224sum", algorithm: Algorithm::Sha224 },
    GnuTool { name: "sha256sum", algorithm: Algorithm::Sha256 },
    GnuTool { name: "sha384sum", algorithm: Algorithm::Sha384 },
    GnuTool { name: "sha512sum", algorithm: Algorithm::Sha512 },
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    B3sum,
    Gnu(GnuTool),
}

impl Dialect {
    pub fn of_program(name: Option<&OsString>) -> Self {
        let stem = name.and_then(|name| Path::new(name).file_stem()).unwrap_or_default();
        GNU_TOOLS.into_iter().find(|tool| stem.eq_ignore_ascii_case(tool.name)).map_or(Self::B3sum, Self::Gnu)
    }

    fn pick<T>(self, b3sum: T, gnu: T) -> T {
        if self == Self::B3sum { b3sum } else { gnu }
    }

    pub fn program(self) -> &'static str {
        if let Self::Gnu(tool) = self { tool.name } else { "b3sum" }
    }

    pub fn default_algorithm(self) -> Algorithm {
        self.only_candidate().unwrap_or(Algorithm::Blake3)
    }

    /// GNU tries no other algorithm than its own.
    pub fn only_candidate(self) -> Option<Algorithm> {
        if let Self::Gnu(tool) = self { Some(tool.algorithm) } else { None }
    }

    pub fn parse(self, arguments: Vec<OsString>) -> Result<Args> {
        match self {
            Self::B3sum => Args::parse_with(arguments, short_help::parse),
            Self::Gnu(tool) => Args::parse_with(gnu_args::as_posix_asks(arguments), |arguments| {
                gnu_args::parse(tool, arguments)
            }),
        }
    }

    /// The length in bytes that `-l` asks for. `None` is the default.
    pub fn parse_length(self, text: &str, algorithm: Option<Algorithm>) -> Result<Option<u64>> {
        match self {
            Self::B3sum => {
                Ok(Some(text.parse().map_err(|error| {
                    Usage(format!("invalid value '{text}' for '--length <LEN>': {error}"))
                })?))
            }
            Self::Gnu(_) => gnu_args::parse_length(text, algorithm),
        }
    }

    /// GNU takes any length from a list, opens names only as written, and lets a malformed line pass.
    pub fn adapt(self, policy: Policy, is_strict: bool) -> Policy {
        match self {
            Self::B3sum => policy,
            Self::Gnu(_) => {
                let syntax = Syntax::Gnu(policy.rules.chosen_algorithm.unwrap_or(self.default_algorithm()));
                let rules = Rules { syntax, lengths: LengthRule::Any, mends_names: false, ..policy.rules };
                Policy { rules, allows_malformed: !is_strict, ..policy }
            }
        }
    }

    pub fn default_color(self) -> When {
        self.pick(When::Auto, When::Never)
    }

    /// Whether stderr may have advice and counts that GNU's does not.
    pub fn gives_hints(self) -> bool {
        self == Self::B3sum
    }

    /// GNU only counts malformed lines, and under `-w` says where they are.
    pub fn explains_malformed(self) -> bool {
        self == Self::B3sum
    }

    /// GNU says on stderr why a file cannot be read, and not in its result.
    pub fn has_errors_in_results(self) -> bool {
        self == Self::B3sum
    }

    /// A name in a message. It is quoted where it could be taken for our own words.
    pub fn quote(self, name: &Path) -> String {
        self.quote_bytes(&sys::path_to_bytes(name))
    }

    pub fn quote_bytes(self, name: &[u8]) -> String {
        if self != Self::B3sum {
            return gnu_quote::file_name(name);
        }
        // A shell needs no quotes for these, but some look like blanks.
        let may_part_words = |c: char| c == ',' || !c.is_ascii() && !c.is_alphanumeric();
        let shown = gnu_quote::for_shell(name, true);
        if !shown.starts_with(['\'', '"']) && shown.contains(may_part_words) {
            format!("'{shown}'")
        } else {
            shown
        }
    }

    /// A name that the user typed. The BLAKE3 team's tool repeats it as it is, and scripts may look for that.
    pub fn quote_operand(self, name: &Path) -> String {
        self.pick(String::from_utf8_lossy(&sys::path_to_bytes(name)).into(), self.quote(name))
    }

    pub fn quote_list(self, list: &Input) -> String {
        self.quote(list.as_path().unwrap_or(Path::new(self.pick("-", "standard input"))))
    }

    /// Appends a name at the start of a result line.
    pub fn write_checked_name(self, name: &[u8], escaped: bool, out: &mut Vec<u8>) {
        match (self, escaped) {
            (Self::Gnu(_), _) => out.extend(gnu_quote::file_name(name).bytes()),
            (Self::B3sum, true) => out.extend([b"\\", &escape(name)[..]].concat()),
            (Self::B3sum, false) => out.extend_from_slice(name),
        }
    }

    /// An error's text. GNU shows no error number.
    pub fn describe(self, error: &dyn Display) -> String {
        let text = format!("{error:#}");
        match text.rfind(" (os error ") {
            Some(number) if self != Self::B3sum => text[..number].into(),
            _ => text,
        }
    }

    pub fn describe_unreadable_list(self, error: &ReadError) -> String {
        if let (Self::Gnu(_), ReadError::Read(_)) = (self, error) {
            "read error".into()
        } else {
            self.describe(error)
        }
    }

    /// The warnings after each list.
    pub fn warnings_after_list(self, tally: &Tally) -> Vec<String> {
        let warnings = [
            counted(tally.malformed, "line is", "lines are", "improperly formatted"),
            counted(tally.missing + tally.unreadable, "listed file", "listed files", "could not be read"),
            mismatches(tally.differ),
        ];
        warnings.into_iter().flatten().filter(|_| self != Self::B3sum).collect()
    }

    /// The warning after all lists.
    pub fn closing_warning(self, tally: &Tally) -> Option<String> {
        mismatches(tally.malformed + tally.missing + tally.unreadable + tally.differ)
            .filter(|_| self == Self::B3sum)
    }

    /// Prints the error that ended the run, and returns the exit status.
    pub fn report(self, error: anyhow::Error, console: &mut Console) -> u8 {
        let usage = match (error.downcast::<Usage>(), self) {
            (Ok(Usage(message)), Self::B3sum) => {
                Ok(Args::command().error(ErrorKind::ArgumentConflict, message))
            }
            (Ok(Usage(message)), Self::Gnu(GnuTool { name, .. })) => {
                console.error(message);
                console.say(format_args!("Try '{name} --help' for more information."));
                return 1;
            }
            (Err(error), _) => error.downcast::<clap::Error>(),
        };
        let error = match usage.and_then(|usage| Ok(console.print_usage(&usage)?)) {
            Ok(status) => return status,
            Err(error) => error,
        };
        // GNU is ended by SIGPIPE only where that is not ignored.
        if self == Self::B3sum {
            die_if_pipe_closed(&error);
        }
        if error.is::<Plain>() && self == Self::B3sum {
            console.say(format_args!("Error: {error}"));
        } else if let Some(gnu_args::BadLength(lines)) = error.downcast_ref() {
            for line in lines {
                console.error(line);
            }
        } else {
            console.error(self.describe(&error));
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
