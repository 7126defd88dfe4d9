//! The lines and the counts of an update.

use std::io;

use super::files::Files;
use crate::cli::b3sum::results::{Finding, Results, Status};
use crate::cli::b3sum::settings::Settings;
use crate::cli::console::Console;
use crate::cli::flags::Verbosity;
use crate::function::Algorithm;
use crate::upkeep::index::Item;
use crate::upkeep::{Change, Witness};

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
    pub files: Files,
    results: Results<'a>,
    algorithm: Algorithm,
    verified: u64,
    counts: [u64; COUNTED.len()],
    has_failed: bool,
}

impl<'a> Report<'a> {
    pub fn new(settings: &Settings, algorithm: Algorithm, files: Files, console: &'a mut Console) -> Self {
        Self {
            files,
            results: Results::new(settings, console),
            algorithm,
            verified: 0,
            counts: Default::default(),
            has_failed: false,
        }
    }

    pub fn console(&mut self) -> &mut Console {
        self.results.printer.console
    }

    /// Returns whether all was well.
    pub fn sum_up(mut self, unread: u64) -> bool {
        let mut counts = format!("{unread} unchanged, {} verified", self.verified);
        for ((_, what), count) in COUNTED.iter().zip(self.counts).filter(|&(_, count)| count != 0) {
            counts += &format!(", {count} {what}");
        }
        self.console().progress.finish();
        self.console().note(counts);
        !self.has_failed
    }
}

impl Witness for Report<'_> {
    fn change(&mut self, name: &[u8], digest: Option<&[u8]>, change: Change<'_>) -> io::Result<()> {
        self.files.expect_work_saved()?;
        self.console().progress.count_file();
        let plain = |status| Finding {
            algorithm: Some(self.algorithm),
            digest: digest.map(Into::into),
            ..Finding::new(name, status)
        };
        let finding = match change {
            Change::Same => {
                self.verified += 1;
                return Ok(());
            }
            Change::New => plain(Status::New),
            Change::Changed => plain(Status::Changed),
            Change::MovedFrom(old) => Finding { moved_from: Some(old), ..plain(Status::Moved) },
            Change::Failed(expected) => Finding { expected: Some(expected), ..plain(Status::Failed) },
            Change::Unreadable(error) => Finding { error: Some(error), ..plain(Status::Unreadable) },
            Change::Missing => plain(Status::Missing),
            Change::Removed => plain(Status::Removed),
        };
        for ((status, _), count) in COUNTED.iter().zip(&mut self.counts) {
            *count += u64::from(*status == finding.status);
        }
        let is_failure = matches!(finding.status, Status::Failed | Status::Unreadable | Status::Missing);
        self.has_failed |= is_failure;
        if !is_failure && self.console().verbosity < Verbosity::Normal {
            return Ok(());
        }
        self.results.print_finding(&Finding { is_failure, ..finding })
    }

    fn save(&mut self, reading: Item<'_>) {
        self.files.save(reading);
    }

    fn waiting(&mut self, bytes: u64) {
        self.files.save_if_due();
        self.console().waiting(bytes);
    }
}
