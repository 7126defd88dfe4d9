//! The lines and the counts of an update, and what is left to decide.

use std::io;
use std::path::Path;
use std::time::Duration;

use crate::check::Omission;
use crate::cli::b3sum::dialect::{Dialect, for_shell};
use crate::cli::b3sum::results::{Finding, Results, Status};
use crate::cli::b3sum::settings::Settings;
use crate::cli::console::Console;
use crate::cli::flags::Verbosity;
use crate::function::Algorithm;
use crate::sys;
use crate::upkeep::{Change, Summary, UpdateObserver};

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

    /// `base` is where the names start, unless that is where the user is.
    pub fn sum_up(self, summary: &Summary, list: &Path, base: Option<&Path>, is_scrub: bool) {
        let Summary { tally, new_scope, idle_names, held_back, longest_wait, is_falling_behind } = summary;
        let (console, waited) = (self.results.printer.console, roughly(*longest_wait));
        console.progress.finish();
        for name in idle_names.iter().map(|name| Dialect::B3sum.quote(name)) {
            console.error(format_args!(
                "--accept {name}: the folders being updated have no entry of that name, or under it"
            ));
        }
        let mut counts = format!("{} unchanged, {} verified", tally.omitted(Omission::Unchanged), tally.ok);
        let postponed = (tally.omitted(Omission::Postponed), "left for the next run");
        for (count, what) in self
            .counts
            .into_iter()
            .zip(COUNTED.map(|(_, what)| what))
            .chain([postponed])
            .filter(|&(count, _)| count != 0)
        {
            counts += &format!(", {count} {what}");
        }
        if is_scrub && !longest_wait.is_zero() {
            counts += &format!("; the longest unread file has waited {waited}");
        }
        console.note(counts);
        if let Some(scope) = new_scope {
            let here = std::env::current_dir().unwrap_or_default();
            let tops =
                Vec::from_iter(scope.tops.iter().map(|top| Dialect::B3sum.quote(&here.join(&top.path))));
            console.warn(format_args!(
                "warning: the folders that the index remembers have changed; a run without folders now goes through {}",
                tops.join(", ")
            ));
        }
        if *is_falling_behind && !is_scrub {
            console.warn("warning: the time was up before any file was read; allow more");
        } else if *is_falling_behind {
            console.warn(format_args!(
                "warning: the scrub is not keeping up, and a file has gone unread for {waited}; allow more time, or a greater age"
            ));
        }
        if let Some(count) = held_back {
            console.warn(format_args!(
                "--accept-edits and --prune took nothing, as {count} entries at once look like a disaster; \
                 if you meant it, add --accept-edits='FOLDER/**', as --accept=FOLDER would take FAILED files too"
            ));
        }
        let mut list = for_shell(&sys::path_to_bytes(list));
        list.extend(base.map(|base| format!(" -C {}", for_shell(&sys::path_to_bytes(base)))));
        for advice in self
            .failures
            .iter()
            .filter_map(|(status, name)| advice(*status, name, &list, held_back.is_some()))
        {
            console.warn(format_args!("hint: {advice}"));
        }
    }
}

/// In its largest unit.
fn roughly(time: Duration) -> String {
    let units = [(24 * 3600, "d"), (3600, "h"), (60, "m")];
    let (seconds, unit) =
        units.into_iter().find(|&(seconds, _)| time.as_secs() >= seconds).unwrap_or((1, "s"));
    format!("{}{unit}", time.as_secs() / seconds)
}

fn advice(status: Status, first: &[u8], list: &str, is_disaster: bool) -> Option<String> {
    let get_back = |what| format!("get the {what} files back with -c {list} --restore-from BACKUP");
    Some(match status {
        Status::Changed if !is_disaster => {
            "if the CHANGED files were edited on purpose, add --accept-edits, or for one kind of file --accept-edits='*.EXT'".into()
        }
        Status::Missing if is_disaster => get_back("MISSING"),
        Status::Missing => format!("{} or, if they are gone for good, add --prune", get_back("MISSING")),
        Status::Failed => format!("{} or, if one is right as it is, name it: --accept={}", get_back("FAILED"), for_shell(first)),
        _ => return None,
    })
}

impl UpdateObserver for Report<'_> {
    fn change(&mut self, name: &[u8], digest: Option<&[u8]>, change: Change<'_>) -> io::Result<()> {
        self.console().progress.count_file();
        let failure = |status| Finding {
            algorithm: Some(self.algorithm),
            digest: digest.map(Into::into),
            ..Finding::new(name, status)
        };
        let news = |status| Finding { is_failure: false, ..failure(status) };
        let finding = match change {
            Change::Same | Change::Postponed => return Ok(()),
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
        self.results.print_finding(&finding)?;
        // A signal may end the run at any moment.
        if finding.is_failure { self.console().flush() } else { Ok(()) }
    }

    fn overdue(&mut self, name: &[u8], waited: Duration) {
        let (name, waited) = (Dialect::B3sum.quote_bytes(name), roughly(waited));
        self.console().warn(format_args!(
            "warning: {name} has gone unread for {waited}, as runs are ended while they read it; use --time-limit, which lets it finish"
        ));
    }

    fn waiting(&mut self, bytes: u64) {
        self.console().waiting(bytes);
    }
}
