//! The lines and the counts of an update, and what is left to decide.

use std::io;

use crate::check::{Omission, Tally};
use crate::cli::b3sum::dialect::for_shell;
use crate::cli::b3sum::results::{Finding, Results, Status};
use crate::cli::b3sum::settings::Settings;
use crate::cli::console::Console;
use crate::cli::flags::Verbosity;
use crate::function::Algorithm;
use crate::upkeep::{Change, Sink};

const COUNTED: [(Status, &str); 7] = [
    (Status::New, "new"),
    (Status::Changed, "changed"),
    (Status::Moved, "moved"),
    (Status::Removed, "removed"),
    (Status::Missing, "missing"),
    (Status::Failed, "failed"),
    (Status::Unreadable, "unreadable"),
];

pub struct Report<'a> {
    results: Results<'a>,
    algorithm: Algorithm,
    counts: [u64; COUNTED.len()],
    /// Each way in which the run has failed, with the first file that did.
    failures: Vec<(Status, Vec<u8>)>,
}

impl<'a> Report<'a> {
    pub fn new(settings: &Settings, algorithm: Algorithm, console: &'a mut Console) -> Self {
        let results = Results::new(settings, console);
        Self { results, algorithm, counts: Default::default(), failures: Vec::new() }
    }

    pub fn console(&mut self) -> &mut Console {
        self.results.printer.console
    }

    pub fn sum_up(self, tally: &Tally) {
        let mut counts = format!("{} unchanged, {} verified", tally.omitted(Omission::Unchanged), tally.ok);
        for ((_, what), count) in COUNTED.iter().zip(self.counts).filter(|&(_, count)| count != 0) {
            counts += &format!(", {count} {what}");
        }
        let console = self.results.printer.console;
        console.progress.finish();
        console.note(counts);
        for advice in self.failures.iter().filter_map(|(status, name)| advice(*status, name)) {
            console.warn(format_args!("hint: {advice}"));
        }
    }
}

fn advice(status: Status, first: &[u8]) -> Option<String> {
    Some(match status {
        Status::Changed => "if the CHANGED files were edited on purpose, add --accept-edits".into(),
        Status::Missing => "get the MISSING files back with -c LIST --restore-from BACKUP \
                            or, if they are gone for good, add --prune"
            .into(),
        Status::Failed => {
            let name = for_shell(first);
            format!(
                "get the FAILED files back with -c LIST --restore-from BACKUP \
                 or, if one is right as it is, name it: --accept={name}"
            )
        }
        _ => return None,
    })
}

impl Sink for Report<'_> {
    fn change(&mut self, name: &[u8], digest: Option<&[u8]>, change: Change<'_>) -> io::Result<()> {
        self.console().progress.count_file();
        let failure = |status| Finding {
            algorithm: Some(self.algorithm),
            digest: digest.map(Into::into),
            ..Finding::new(name, status)
        };
        let news = |status| Finding { is_failure: false, ..failure(status) };
        let finding = match change {
            Change::Same => return Ok(()),
            Change::New => news(Status::New),
            Change::Accepted => news(Status::Changed),
            Change::MovedFrom(old) => Finding { moved_from: Some(old), ..news(Status::Moved) },
            Change::Removed => news(Status::Removed),
            Change::Edited(expected) => Finding { expected: Some(expected), ..failure(Status::Changed) },
            Change::Failed(expected) => Finding { expected: Some(expected), ..failure(Status::Failed) },
            Change::Unreadable(error) => Finding { error: Some(error), ..failure(Status::Unreadable) },
            Change::Missing => failure(Status::Missing),
        };
        for ((status, _), count) in COUNTED.iter().zip(&mut self.counts) {
            *count += u64::from(*status == finding.status);
        }
        if finding.is_failure && self.failures.iter().all(|(status, _)| *status != finding.status) {
            self.failures.push((finding.status, name.into()));
        }
        if !finding.is_failure && self.console().verbosity < Verbosity::Normal {
            return Ok(());
        }
        self.results.print_finding(&finding)
    }

    fn waiting(&mut self, bytes: u64) {
        self.console().waiting(bytes);
    }
}
