//! The words for all that a check finds.

use std::io::{self, IsTerminal};

use super::hints::Hints;
use super::summary::{self, FailedNames};
use crate::catalog::Malformed;
use crate::check::{Fault, List, Observer, Omission, Remark, Tally, Uncheckable, Verdict};
use crate::cli::b3sum::json::Record;
use crate::cli::b3sum::notes;
use crate::cli::b3sum::results::{
    Finding, Results, explain_malformed, explain_uncheckable, note_on_signature,
};
use crate::cli::b3sum::settings::Settings;
use crate::cli::console::Console;
use crate::cli::flags::Verbosity;
use crate::signature::Signer;
use crate::storage::Input;
use crate::sumlist::Problem;
use crate::sys;

/// More malformed lines in one list are only counted.
const MOST_MESSAGES: u64 = 20;
/// A file of which more lines than this cannot be parsed, and none can, is no list, and gets one message.
const FEW_LINES: u64 = 2;

pub struct Report<'a> {
    settings: &'a Settings,
    results: Results<'a>,
    hints: Hints<'a>,
    failed_names: FailedNames,
    has_noted_weak: bool,
    /// Each different one so far.
    signers: Vec<Signer>,
    /// The files that a search has found in no list.
    unlisted: u64,
    /// Whether every malformed line gets a message, with its place.
    warns_of_all: bool,
    list: Input,
    malformed_lines: u64,
    first_problem: Option<String>,
    /// The messages about its lines, while it has had none that can be parsed.
    held: Option<Vec<String>>,
    /// Whether a message has been given that scripts know, and expect the closing warning after.
    has_upstreams_message: bool,
}

impl<'a> Report<'a> {
    pub fn new(
        settings: &'a Settings,
        hints: Hints<'a>,
        warns_of_all: bool,
        console: &'a mut Console,
    ) -> Self {
        Self {
            settings,
            results: Results::new(settings, console),
            hints,
            has_noted_weak: false,
            signers: Vec::new(),
            unlisted: 0,
            failed_names: FailedNames::default(),
            warns_of_all,
            list: Input::Stdin,
            malformed_lines: 0,
            first_problem: None,
            held: None,
            has_upstreams_message: false,
        }
    }

    pub fn sum_up(self, tally: &Tally, is_audit: bool) {
        let (console, dialect) = (self.results.printer.console, self.settings.dialect);
        console.progress.finish();
        if tally.passes() && console.verbosity == Verbosity::Quiet {
            return;
        }
        if let excluded @ 1.. = tally.omitted(Omission::Excluded) {
            console.warn(format_args!("note: --exclude left {excluded} of the entries unchecked"));
        }
        if let covered @ 1.. = tally.omitted(Omission::StrongerLine) {
            console.note(format_args!(
                "note: passed over {covered} of the lines, as their files have stronger ones"
            ));
        }
        if self.unlisted != 0 {
            console.note(format_args!("note: no list covers {} of the files", self.unlisted));
        }
        if dialect.gives_hints() && sys::stderr().is_terminal() {
            return summary::for_a_person(tally, &self.failed_names, console);
        }
        if is_audit {
            console.warn(summary::of_audit(tally));
        }
        // It calls every failure a mismatch, which would mislead where no file has failed.
        let is_apt = self.has_upstreams_message || tally.differ + tally.missing + tally.unreadable != 0;
        if let Some(warning) = dialect.closing_warning(tally).filter(|_| is_apt) {
            console.warn(warning);
        }
    }

    fn console(&mut self) -> &mut Console {
        self.results.printer.console
    }

    fn list_name(&self) -> String {
        self.settings.dialect.quote_list(&self.list)
    }

    fn json(&mut self, record: Record, status: &'static str, error: String) -> io::Result<()> {
        if self.settings.verbosity == Verbosity::Status {
            return Ok(());
        }
        self.results.printer.json(Record { status: Some(status), error: Some(error), ..record }, None)
    }

    fn list_record(&self, line: Option<u64>) -> Record {
        Record { line, ..Record::about(&sys::path_to_bytes(self.list.name())) }
    }

    fn malformed(&mut self, line: u64, why: &Malformed) -> io::Result<()> {
        let (list, text) = (self.list_name(), explain_malformed(why));
        self.malformed_lines += 1;
        let message = match why {
            _ if !self.settings.dialect.explains_malformed() => self.warns_of_all.then(|| {
                format!(
                    "{list}: {line}: improperly formatted {} checksum line",
                    self.settings.algorithm().tag()
                )
            }),
            _ if self.malformed_lines > MOST_MESSAGES && !self.warns_of_all => None,
            _ if self.warns_of_all || self.list != Input::Stdin => Some(format!("{list}:{line}: {text}")),
            // Scripts know these three, word for word, from the BLAKE3 team's tool.
            Malformed::Unparsed(Problem::Nul | Problem::Escape, _) | Malformed::ReplacementCharacter => {
                self.has_upstreams_message = true;
                Some(text.clone())
            }
            _ => Some(format!("{text} (line {line} of standard input)")),
        };
        match (message, &mut self.held) {
            (Some(message), Some(held)) => held.push(message),
            (Some(message), None) => self.console().warn(message),
            (None, _) => {}
        }
        if self.settings.dialect.explains_malformed() {
            self.first_problem.get_or_insert_with(|| format!(" (line {line}: {text})"));
        }
        self.json(self.list_record(Some(line)), "malformed", text)
    }

    fn release_held(&mut self) {
        for message in self.held.take().into_iter().flatten() {
            self.console().warn(message);
        }
    }

    fn uncheckable(&mut self, name: &[u8], why: &Uncheckable) -> io::Result<()> {
        let why = explain_uncheckable(why);
        let shown = self.settings.dialect.quote_bytes(name);
        self.console().error(format_args!("{shown}: {why}"));
        self.failed_names.add(name);
        self.json(Record::about(name), "failed", why)
    }

    fn fault(&mut self, fault: &Fault) -> io::Result<()> {
        let (dialect, list) = (self.settings.dialect, self.list_name());
        let (line, status, why) = match fault {
            Fault::Unopened(error) => (None, "unreadable", dialect.describe(error)),
            Fault::Unreadable(error) => (None, "unreadable", dialect.describe_unreadable_list(error)),
            Fault::Broken(line, problem) => (Some(*line), "malformed", problem.to_string()),
            Fault::NotSigned(why) => (None, "failed", why.to_string()),
            // Each line has had its message.
            Fault::NoEntries
                if self.first_problem.is_some() && self.settings.verbosity > Verbosity::Status =>
            {
                return Ok(());
            }
            Fault::NoEntries => {
                let first = self.first_problem.take().unwrap_or_default();
                (None, "malformed", format!("no properly formatted checksum lines found{first}"))
            }
            Fault::NothingVerified => {
                self.console().warn(format_args!("{list}: no file was verified"));
                return Ok(());
            }
            Fault::ListLacking(message) => return self.lacks_list(message.clone()),
            Fault::ListIsLink(link) => {
                let why = "the list is a symbolic link; use -L to follow it";
                return self.lacks_list(format!("{}: {why}", dialect.quote(link)));
            }
            Fault::ListIsGone(path) => {
                return self.lacks_list(format!(
                    "{}: the list that this signature is of is missing",
                    dialect.quote(path)
                ));
            }
            Fault::ListIsSpecial(path) => {
                return self.lacks_list(format!("{}: the list is no regular file", dialect.quote(path)));
            }
            Fault::UnusedSignature(path) => {
                return self.lacks_list(format!(
                    "{}: it is no good signature of any of the lists",
                    dialect.quote(path)
                ));
            }
            Fault::Unsearched(path, error) => {
                return self.lacks_list(format!("{}: {}", dialect.quote(path), dialect.describe(error)));
            }
            Fault::NoListFound(top) => {
                let why = "no list was found, by a name such as SHA256SUMS or FILE.b3";
                return self.lacks_list(format!("{}: {why}", dialect.quote(top)));
            }
        };
        let place = line.map(|line| format!(":{line}")).unwrap_or_default();
        self.console().error(format_args!("{list}{place}: {why}"));
        self.json(self.list_record(line), status, why)
    }

    fn lacks_list(&mut self, message: String) -> io::Result<()> {
        self.console().error(message);
        Ok(())
    }

    fn hint(&mut self, hint: Option<String>) {
        if let Some(hint) = hint.filter(|_| self.settings.dialect.gives_hints()) {
            self.console().warn(format_args!("hint: {hint}"));
        }
    }
}

impl Observer for Report<'_> {
    fn list_starts(&mut self, list: &List) {
        self.list = list.input.clone();
        self.malformed_lines = 0;
        self.first_problem = None;
        self.held = (!self.warns_of_all).then(Vec::new);
        // The files of `--only` come last, and their entries may be from any of the lists.
        self.results.signer = self.signers.first().filter(|_| self.signers.len() == 1).cloned();
        self.hints.start(list);
    }

    fn verdict(&mut self, verdict: &Verdict) -> io::Result<()> {
        self.hints.observe(verdict);
        if !matches!(
            verdict,
            Verdict::Malformed(_, Malformed::Unparsed(..)) | Verdict::Fault(Fault::Broken(..))
        ) {
            self.release_held();
        }
        match verdict {
            Verdict::Malformed(line, why) => return self.malformed(*line, why),
            Verdict::Uncheckable(name, why) => return self.uncheckable(name, why),
            Verdict::Fault(fault) => return self.fault(fault),
            _ => {}
        }
        let Some(finding) = Finding::of(verdict) else { return Ok(()) };
        self.console().progress.count_file();
        if finding.is_failure {
            self.failed_names.add(&finding.name);
        }
        if let Verdict::Ok(claim, _) | Verdict::Restored(claim, _) = verdict
            && claim.algorithm().is_weak()
            && self.settings.dialect.gives_hints()
            && !std::mem::replace(&mut self.has_noted_weak, true)
        {
            self.console().note(notes::on_weak(claim.algorithm()));
        }
        self.results.print_finding(&finding)?;
        if let Some(kept) = finding.restoration.and_then(|how| how.kept.as_ref()) {
            let kept = self.settings.dialect.quote(kept);
            self.console().warn(format_args!(
                "note: the file that was replaced is kept as {kept}; remove it unless it was an edit"
            ));
        }
        Ok(())
    }

    fn lines_end(&mut self, list: &List) {
        let (dialect, name) = (self.settings.dialect, self.list_name());
        if dialect.explains_malformed() && self.malformed_lines > FEW_LINES && self.held.take().is_some() {
            let lines = self.malformed_lines;
            return self
                .console()
                .warn(format_args!("{name}: none of its {lines} lines is a checksum line; -w says why"));
        }
        self.release_held();
        if dialect.explains_malformed() && !self.warns_of_all && self.malformed_lines > MOST_MESSAGES {
            let more = self.malformed_lines - MOST_MESSAGES;
            self.console().warn(format_args!("{name}: {more} more lines are malformed; -w shows them all"));
        }
        if list.entries != 0 {
            for warning in dialect.warnings_after_list(&list.tally) {
                self.console().warn(warning);
            }
        }
    }

    fn list_ends(&mut self, list: &List) {
        self.results.signer = None;
        // Proving a hint may read a file again.
        if self.settings.dialect.gives_hints() && self.console().shows_warnings() {
            for note in self.hints.on_unchecked_signatures(list) {
                self.console().note(note);
            }
            for hint in self.hints.advice(list) {
                self.hint(Some(hint));
            }
        }
    }

    fn remark(&mut self, remark: &Remark) {
        let (settings, list) = (self.settings, self.list_name());
        match remark {
            Remark::SignatureNotChecked => self.console().warn(note_on_signature(&list)),
            Remark::SignedBy(signer, _) => {
                self.console().note(format_args!("{list}: signed by {signer}"));
                self.results.signer = Some(signer.clone());
                if self.signers.len() < 2 && !self.signers.contains(signer) {
                    self.signers.push(signer.clone());
                }
            }
            Remark::SignedWithoutName => self.console().note(notes::ON_NAMELESS_SIGNATURE),
            Remark::NamesakeMatches(file) => {
                let file = settings.dialect.quote(file);
                self.console().note(format_args!("note: {file}, beside the list, matches"));
            }
            Remark::NotRestored(name, why) => {
                self.console()
                    .warn(format_args!("{}: not restored: {why}", settings.dialect.quote_bytes(name)));
            }
            Remark::ReadsStdin => {
                let hint = self.hints.on_reading_stdin();
                self.hint(hint);
            }
            Remark::IsLink(name) => {
                // In a copy, it may lead back to the original.
                let say = if settings.directory.is_some() { Console::warn } else { Console::note };
                let name = settings.dialect.quote(name);
                say(
                    self.console(),
                    format!("warning: {name} is now a symbolic link; what it leads to was checked"),
                );
            }
            Remark::Unlisted(count) => self.unlisted += count,
            Remark::ListedElsewhere(file, entry) => {
                let (file, entry) = (settings.dialect.quote(file), settings.dialect.quote(entry));
                self.console().note(format_args!("note: {file} is held against the entry of {entry}"));
            }
            Remark::NotWalked(skipped) => notes::after_walking(settings, skipped, self.console()),
        }
    }

    fn waiting(&mut self, bytes: u64) {
        self.console().waiting(bytes);
    }
}
