//! What one file turned out to be, and its line on the output.

use std::io;

use crate::Algorithm;
use crate::engine::Sum;

use crate::cli::b3sum::printer::{Printer, Record, Style};
use crate::cli::b3sum::settings::{Settings, Verbosity};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Ok,
    Failed,
    Missing,
    Unreadable,
    New,
    Moved,
}

pub struct Verdict<'a> {
    pub name: &'a [u8],
    /// Whether the name is shown in its escaped form.
    pub escaped: bool,
    pub status: Status,
    pub algorithm: Option<Algorithm>,
    pub expected: Option<&'a [u8]>,
    pub sum: Option<&'a Sum>,
    pub error: Option<&'a io::Error>,
    pub moved_from: Option<&'a [u8]>,
}

impl<'a> Verdict<'a> {
    /// A verdict that no comparison stands behind.
    pub fn bare(name: &'a [u8], status: Status) -> Self {
        Self {
            name,
            escaped: needs_escape(name),
            status,
            algorithm: None,
            expected: None,
            sum: None,
            error: None,
            moved_from: None,
        }
    }

    /// The only place where a file is found to be OK.
    pub fn new(name: &'a [u8], algorithm: Algorithm, expected: &'a [u8], sum: &'a io::Result<Sum>) -> Self {
        let status = match sum {
            Ok(sum) if sum.matches(expected) => Status::Ok,
            Ok(_) => Status::Failed,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Status::Missing,
            Err(_) => Status::Unreadable,
        };
        Self {
            algorithm: Some(algorithm),
            expected: Some(expected),
            sum: sum.as_ref().ok(),
            error: sum.as_ref().err(),
            ..Self::bare(name, status)
        }
    }

    pub fn print(&self, settings: &Settings, printer: &mut Printer<'_>) -> io::Result<()> {
        let dialect = settings.dialect;
        let error = self.error.map(|error| dialect.describe(error));
        let silent = settings.verbosity == Verbosity::Status;
        if let Some(error) = error.as_ref().filter(|_| dialect.is_gnu() || silent) {
            printer.console.warn(format_args!("{}: {error}", dialect.quote_bytes(self.name)));
        }
        if silent || self.status == Status::Ok && settings.verbosity == Verbosity::Quiet {
            return Ok(());
        }
        let Style::Lines(format) = printer.style else { return printer.json(&self.record(error.as_deref())) };
        let write_name =
            |name, escaped, out: &mut Vec<u8>| dialect.write_checked_name(name, escaped && !format.zero, out);
        printer.console.line(|out| {
            write_name(self.name, self.escaped, out);
            out.extend_from_slice(match (self.status, &error) {
                (_, Some(_)) if dialect.is_gnu() => b": FAILED open or read",
                (Status::Ok, _) => b": OK",
                (Status::Missing, None) => b": MISSING",
                (Status::New, _) => b": NEW",
                (Status::Moved, _) => b": MOVED from ",
                _ => b": FAILED",
            });
            if let Some(old) = self.moved_from {
                write_name(old, needs_escape(old), out);
            }
            if let Some(error) = error.as_ref().filter(|_| !dialect.is_gnu()) {
                out.extend(format!(" ({error})").bytes());
            }
            out.push(if format.zero { 0 } else { b'\n' });
        })
    }

    fn record(&self, error: Option<&'a str>) -> Record<'a> {
        let (status, plain_error) = match self.status {
            Status::Ok => ("ok", None),
            Status::Failed => ("failed", Some("the digest does not match")),
            Status::Missing => ("missing", Some("the file is in the list, and not on disk")),
            Status::Unreadable => ("unreadable", None),
            Status::New => ("new", Some("the file is not in the list")),
            Status::Moved => ("moved", Some("the file is in the list under another name")),
        };
        Record {
            path: self.name,
            line: None,
            algorithm: self.algorithm,
            status: Some(status),
            from: self.moved_from,
            expected: self.expected.filter(|_| self.status != Status::Ok),
            error: error.or(plain_error),
            digest: self.sum,
        }
    }
}

pub fn needs_escape(name: &[u8]) -> bool {
    crate::sumlist::escape(name) != name
}
