//! `--verify`: saying what the lists beside each download make of it.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::dialect::for_shell;
use super::notes;
use super::printer::Record;
use super::results::{Results, explain_flaw, explain_refusal, note_on_signature};
use super::settings::Settings;
use super::signers::Signers;
use crate::catalog::Rules;
use crate::catalog::sidecar::is_list;
use crate::check::{Download, Downloads, Obstacle, Verdict, Witness, signature_paths};
use crate::cli::console::Console;
use crate::cli::flags::Verbosity;
use crate::cli::progress::{Progress, Totals};
use crate::sys;

const MOST_LISTS_NAMED: usize = 5;

#[inline(never)]
pub fn run(settings: &Settings, files: &[PathBuf], rules: &Rules, console: &mut Console) -> Result<bool> {
    let (opener, cache) = settings.start(settings.chosen_algorithm, console)?;
    let signers = Signers::read(settings, &opener)?;
    settings.enter_directory()?;
    let trust = signers.as_ref().map(Signers::trust);
    let downloads = Downloads { rules, trust, hasher: &settings.hasher, opener, recipe: cache.recipe() };
    let given = settings.operands.given.clone();
    console.progress = Progress::start(settings.progress, move || Totals::of(&given));
    let (mut report, mut bytes, mut has_passed) =
        (Report { settings, results: Results::new(settings, console) }, 0, true);
    for Download { file, witnesses, obstacles, .. } in downloads.look_up(files) {
        let on_bytes = &mut |len| {
            bytes += len;
            report.console().waiting(bytes);
        };
        has_passed &= match file.metadata() {
            Err(error) => report.refuse(&file, [settings.dialect.describe(&error)])?,
            Ok(_) if witnesses.is_empty() && is_list(&file) => {
                let list = for_shell(&sys::path_to_bytes(&file));
                report.refuse(
                    &file,
                    [format!(
                        "it is a list; name the download in its place, or use -c {list} --ignore-missing"
                    )],
                )?
            }
            Ok(_) if !obstacles.is_empty() => {
                report.refuse(&file, obstacles.iter().map(|(place, why)| explain(settings, place, why)))?
            }
            Ok(_) => match downloads.judge(&file, &witnesses, on_bytes) {
                Ok(verdicts) => report.verdicts(&file, &witnesses, &verdicts)?,
                Err(error) => report
                    .results
                    .print(&Verdict::of(witnesses[0].claim.clone(), Err(error), None))
                    .map(|()| false)?,
            },
        };
        report.console().progress.count_file();
    }
    console.progress.finish();
    Ok(has_passed)
}

struct Report<'a> {
    settings: &'a Settings,
    results: Results<'a>,
}

/// Each method that is about a file returns whether it has passed.
impl Report<'_> {
    fn console(&mut self) -> &mut Console {
        self.results.printer.console
    }

    fn refuse(&mut self, file: &Path, reasons: impl IntoIterator<Item = String>) -> io::Result<bool> {
        let (shown, reasons) = (self.settings.dialect.quote(file), Vec::from_iter(reasons));
        reasons.iter().for_each(|why| self.console().error(format_args!("{shown}: not verified: {why}")));
        if self.settings.verbosity > Verbosity::Status {
            let record = Record::about(&sys::path_to_bytes(file));
            self.results
                .printer
                .json(Record { status: Some("failed"), error: Some(reasons.join("; ")), ..record }, None)?;
        }
        Ok(false)
    }

    fn verdicts(&mut self, file: &Path, witnesses: &[Witness], verdicts: &[Verdict]) -> io::Result<bool> {
        // A failure if there is one, and else the strongest algorithm.
        let rank = |verdict: &&Verdict| match verdict {
            Verdict::Ok(claim, _) => (false, Some(claim.algorithm().strength())),
            _ => (true, None),
        };
        let Some(decisive) = verdicts.iter().max_by_key(rank) else { return Ok(false) };
        self.results.print(decisive)?;
        let is_own_name = |name: &Path| {
            name == file || name.parent().is_some_and(|folder| Path::new(".").join(folder) == Path::new("."))
        };
        let file = self.settings.dialect.quote(file);
        for (witness, verdict) in witnesses.iter().zip(verdicts) {
            let list = self.settings.dialect.quote(&witness.list);
            let other_name =
                (!is_own_name(&witness.listed_as)).then(|| self.settings.dialect.quote(&witness.listed_as));
            let entry = other_name.map(|name| format!(" of {name}")).unwrap_or_default();
            let signed =
                witness.signer.as_ref().map(|signer| format!(", signed by {signer}")).unwrap_or_default();
            match verdict {
                Verdict::Ok(claim, _) => self.console().note(format_args!(
                    "{file}: matches the {} digest{entry} in {list}{signed}",
                    claim.algorithm()
                )),
                _ => self
                    .console()
                    .warn(format_args!("{file}: does not match the digest{entry} in {list}{signed}")),
            }
            if witness.has_unchecked_signature {
                self.console().warn(note_on_signature(&list));
            } else if witness.signer.is_none()
                && signature_paths(&witness.list).iter().any(|path| path.is_file())
            {
                self.console().note(format_args!(
                    "note: {list} has a signature; to check that too, add --signed-by KEYS"
                ));
            }
        }
        let Verdict::Ok(claim, _) = decisive else { return Ok(false) };
        if claim.algorithm().is_weak() {
            self.console().note(notes::on_weak(claim.algorithm()));
        }
        Ok(true)
    }
}

fn explain(settings: &Settings, place: &Path, why: &Obstacle) -> String {
    let shown = settings.dialect.quote(if place.as_os_str().is_empty() { Path::new(".") } else { place });
    match why {
        Obstacle::Unlisted(error) => {
            format!("cannot look for lists in {shown}: {}", settings.dialect.describe(error))
        }
        Obstacle::Flawed(flaw) => format!("{shown}{}", explain_flaw(flaw, settings)),
        Obstacle::Distrusted(why) => format!("{shown}: {why}"),
        Obstacle::Refused(why) => format!("{shown}: {}", explain_refusal(why)),
        Obstacle::SignatureOfFile(kind) => format!("{shown} {}", notes::on_detached_signature(*kind)),
        Obstacle::NoEntry(lists) if lists.is_empty() => format!(
            "the folder {shown} has no list, by a name such as SHA256SUMS or FILE.sha256; download that too, or give the digest to --expect"
        ),
        Obstacle::NoEntry(lists) => {
            let names: Vec<_> =
                lists.iter().take(MOST_LISTS_NAMED).map(|list| settings.dialect.quote(list)).collect();
            let more = if lists.len() > names.len() {
                format!(" and {} more", lists.len() - names.len())
            } else {
                String::new()
            };
            format!("no list beside it has an entry of its name; looked in {}{more}", names.join(", "))
        }
    }
}
