//! Results in order, to messages and one tally.

use std::fmt::Display;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::engine::{Function, Outcome, Sink};
use crate::sumlist::{Entry, Problem};
use crate::sys;
use anyhow::Result;

use super::audit::Audit;
use super::foreign::{Foreign, ForeignLines};
use super::hints::Hints;
use super::{Options, Status, Verdict};
use crate::cli::b3sum::printer::{Printer, Record};
use crate::cli::b3sum::settings::{Settings, Verbosity};
use crate::cli::console::Console;

/// A file that is no list at all would otherwise get a message for every line.
const MOST_MESSAGES: u64 = 20;

/// An entry, with the function that it is checked by.
#[derive(Clone)]
pub struct Listed {
    pub line: u64,
    pub entry: Entry,
    pub function: Function,
}

#[derive(Debug, thiserror::Error)]
pub enum Malformed {
    #[error(transparent)]
    Unparsed(#[from] Problem),
    #[error("Unicode replacement character in path")]
    ReplacementCharacter,
    #[error("{0}")]
    Other(String),
}

pub enum Note {
    Start(PathBuf),
    /// An entry that `--only` has looked at.
    Searched,
    /// What follows are the files named by `--only`.
    Selected,
    /// One of them has no entry to be checked against, for this reason.
    Unlisted(PathBuf, String),
    Unopened(io::Error),
    Unreadable(io::Error),
    Broken(u64, Problem),
    Malformed(u64, Malformed),
    Foreign {
        line: u64,
        algorithm: String,
        name: Vec<u8>,
    },
    Signed,
    End,
    /// A failure that belongs to no list.
    Failed(String),
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    pub verified: u64,
    pub mismatched: u64,
    pub unreadable: u64,
    pub malformed: u64,
    /// Well-formed entries, whatever became of them.
    pub entries: u64,
}

#[derive(Default)]
struct List {
    path: PathBuf,
    /// Under `--only`, lists are just searched, and the files come after them as one more.
    is_searched: bool,
    first_problem: Option<String>,
    tally: Tally,
    cut_short: bool,
    foreign: ForeignLines,
    hints: Hints,
}

pub struct Report<'a> {
    settings: &'a Settings,
    options: &'a Options,
    printer: Printer<'a>,
    list: List,
    total: Tally,
    failed: bool,
    audit: Option<Audit>,
}

impl<'a> Report<'a> {
    pub fn new(settings: &'a Settings, options: &'a Options, console: &'a mut Console) -> Result<Self> {
        let printer = Printer { console, style: settings.style, threads: settings.engine.threads.clone() };
        let audit = options.audit.as_deref().map(|folder| Audit::new(folder, settings)).transpose()?;
        Ok(Self {
            settings,
            options,
            printer,
            list: List::default(),
            total: Tally::default(),
            failed: false,
            audit,
        })
    }

    /// Declares a list, which an audit does not count as a new file.
    pub fn own_file(&mut self, file: &File) {
        if let Some(audit) = &mut self.audit {
            audit.own_files.extend(sys::FileId::of(file));
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.printer.console.flush()
    }

    /// Returns whether the whole run succeeded.
    pub fn finish(mut self) -> io::Result<bool> {
        let warning = self.settings.dialect.closing_warning(&self.total);
        if let Some(audit) = self.audit.take() {
            self.failed |= !audit.finish(self.settings, &self.total, &mut self.printer)?;
        }
        self.remark(warning);
        // With nothing verified there is always a failure above; this is in case one was missed.
        Ok(!self.failed && self.total.verified > 0)
    }

    fn list_name(&self) -> String {
        self.settings.dialect.quote_list(&self.list.path)
    }

    /// Prints what `--status` leaves out.
    fn remark(&mut self, lines: impl IntoIterator<Item = String>) {
        for line in lines.into_iter().filter(|_| self.settings.verbosity > Verbosity::Status) {
            self.printer.console.warn(line);
        }
    }

    fn json(&mut self, path: &Path, line: Option<u64>, status: &str, error: &str) -> io::Result<()> {
        let path = sys::path_to_bytes(path);
        let record =
            Record { path: &path, line, status: Some(status), error: Some(error), ..Record::default() };
        if self.settings.verbosity > Verbosity::Status { self.printer.json(&record) } else { Ok(()) }
    }

    fn fail_list(&mut self, line: Option<u64>, status: &str, why: impl Display) -> io::Result<()> {
        let place = line.map(|line| format!(":{line}")).unwrap_or_default();
        (self.failed, self.list.cut_short) = (true, true);
        self.printer.console.warn(format_args!("{}{place}: {why}", self.list_name()));
        self.json(&self.list.path.clone(), line, status, &why.to_string())
    }

    fn malformed(&mut self, line: u64, why: &Malformed) -> io::Result<()> {
        self.list.tally.malformed += 1;
        self.list.hints.saw_malformed(why);
        let (gnu, warn, list) = (self.settings.dialect.is_gnu(), self.options.warn, self.list_name());
        if !gnu {
            self.list.first_problem.get_or_insert_with(|| format!(" (line {line}: {why})"));
        }
        let message = match why {
            _ if gnu => warn.then(|| {
                format!("{list}: {line}: improperly formatted {} checksum line", self.settings.algorithm())
            }),
            _ if !warn && self.list.tally.malformed > MOST_MESSAGES => None,
            _ if warn || list != "-" => Some(format!("{list}:{line}: {why}")),
            // Scripts know these three, word for word, from the BLAKE3 team's tool.
            Malformed::Unparsed(Problem::Nul | Problem::Escape) | Malformed::ReplacementCharacter => {
                Some(why.to_string())
            }
            _ => Some(format!("{why} (line {line} of standard input)")),
        };
        self.remark(message);
        self.json(&self.list.path.clone(), Some(line), "malformed", &why.to_string())
    }

    /// Fails the foreign lines that nothing has made up for, and that nothing after `line` can.
    fn expire_foreign(&mut self, line: u64) -> io::Result<()> {
        while let Some(Foreign { line, algorithm, name }) = self.list.foreign.expired(line) {
            let name = self.settings.dialect.quote_bytes(&name);
            self.malformed(
                line,
                &Malformed::Other(format!(
                    "{name}: {algorithm} is not an algorithm of ours, and no other line verifies this file"
                )),
            )?;
        }
        Ok(())
    }

    fn end_list(&mut self) -> io::Result<()> {
        self.expire_foreign(u64::MAX)?;
        let (tally, dialect, name) = (self.list.tally, self.settings.dialect, self.list_name());
        let is_searched = self.list.is_searched;
        let quietly_malformed = dialect.is_gnu() || self.settings.verbosity == Verbosity::Status;
        if !dialect.is_gnu() && !self.options.warn && tally.malformed > MOST_MESSAGES {
            self.remark([format!(
                "{name}: {} more lines are malformed; -w shows them all",
                tally.malformed - MOST_MESSAGES
            )]);
        }
        if tally.entries == 0 && (tally.malformed == 0 || quietly_malformed) {
            if !self.list.cut_short {
                let first = self.list.first_problem.take().unwrap_or_default();
                self.fail_list(
                    None,
                    "malformed",
                    format_args!("no properly formatted checksum lines found{first}"),
                )?;
            }
        } else {
            self.remark(dialect.warnings_after_list(&tally));
            if self.options.ignore_missing && tally.verified == 0 && !is_searched {
                self.remark([format!("{name}: no file was verified")]);
            }
        }
        if !dialect.is_gnu() {
            self.remark(self.list.hints.advice(&self.list.path, &tally));
        }

        self.failed |= tally.verified == 0 && !is_searched && self.audit.is_none();
        self.failed |= tally.mismatched + tally.unreadable != 0
            || tally.malformed != 0 && (self.options.strict || !dialect.is_gnu());
        self.total.verified += tally.verified;
        self.total.mismatched += tally.mismatched;
        self.total.unreadable += tally.unreadable;
        self.total.malformed += tally.malformed;
        Ok(())
    }
}

impl Sink<Listed, Note> for Report<'_> {
    fn hashed(&mut self, mut listed: Listed, Outcome { input, sum, .. }: Outcome) -> io::Result<()> {
        self.printer.console.progress.count_file();
        self.expire_foreign(listed.line)?;
        if input.found_at().as_os_str() != input.name().as_os_str() {
            listed.entry.name = sys::path_to_bytes(input.found_at()).into();
        }
        let Listed { line, entry, function } = &listed;
        let verdict = Verdict {
            escaped: entry.escaped,
            ..Verdict::new(&entry.name, function.algorithm(), &entry.digest, &sum)
        };
        // A tool that could not write the real name has put this in its place.
        if verdict.status == Status::Missing
            && !self.settings.dialect.is_gnu()
            && memchr::memmem::find(&entry.name, "\u{fffd}".as_bytes()).is_some()
        {
            return self.malformed(*line, &Malformed::ReplacementCharacter);
        }
        self.list.tally.entries += 1;
        if let Some(audit) = &mut self.audit
            && audit.takes_over(&listed, &input, &sum)
        {
            return Ok(());
        }
        match verdict.status {
            Status::Missing if self.options.ignore_missing => {
                self.list.hints.saw_missing(input.name());
                // A foreign line for the same file is passed over with it.
                self.list.foreign.verified(listed.line, listed.entry.name);
                return Ok(());
            }
            Status::Ok => self.list.tally.verified += 1,
            Status::Failed => self.list.tally.mismatched += 1,
            _ => self.list.tally.unreadable += 1,
        }
        verdict.print(self.settings, &mut self.printer)?;
        match verdict.status {
            Status::Ok => self.list.foreign.verified(listed.line, listed.entry.name),
            Status::Failed => self.list.hints.saw_mismatch(&listed),
            Status::Missing => self.list.hints.saw_missing(input.name()),
            _ => {}
        }
        Ok(())
    }

    fn note(&mut self, note: Note) -> io::Result<()> {
        let dialect = self.settings.dialect;
        match note {
            Note::Start(path) => {
                self.list = List { path, is_searched: !self.options.only.is_empty(), ..List::default() }
            }
            Note::Searched => self.list.tally.entries += 1,
            Note::Selected => {
                self.list = List { path: std::mem::take(&mut self.list.path), ..List::default() }
            }
            Note::Unlisted(name, why) => {
                (self.failed, self.list.cut_short) = (true, true);
                self.printer.console.warn(format_args!("{}: {why}", dialect.quote(&name)));
                self.json(&name, None, "failed", &why)?;
            }
            Note::Unreadable(_) if dialect.is_gnu() => self.fail_list(None, "unreadable", "read error")?,
            Note::Unopened(error) | Note::Unreadable(error) => {
                self.fail_list(None, "unreadable", dialect.describe(&error))?
            }
            Note::Broken(line, problem) => {
                self.list.hints.saw_malformed(&problem.into());
                self.fail_list(Some(line), "malformed", problem)?;
            }
            Note::Malformed(line, why) => self.malformed(line, &why)?,
            Note::Foreign { line, algorithm, name } => {
                self.expire_foreign(line)?;
                self.list.foreign.add(Foreign { line, algorithm, name });
            }
            Note::Signed => self.remark([format!(
                "note: {}: the signature was not checked; only the signed part is read",
                self.list_name()
            )]),
            Note::End => self.end_list()?,
            Note::Failed(message) => {
                self.failed = true;
                self.printer.console.warn(message);
            }
        }
        Ok(())
    }

    fn waiting(&mut self, bytes: u64) {
        self.printer.console.waiting(bytes);
    }
}
