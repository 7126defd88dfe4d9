//! `--verify`: saying what the evidence beside each download makes of it.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::args::Args;
use super::dialect::for_shell;
use super::json::{EvidenceRecord, Record};
use super::notes;
use super::results::{Finding, Results, Status, explain_flaw, explain_uncheckable, note_on_signature};
use super::settings::Settings;
use super::signers::Signers;
use crate::catalog::signature_files::{detached_signature, has_ending};
use crate::catalog::{Flaw, Malformed, Rules};
use crate::check::download::{Download, DownloadObserver, Evidence, Obstacle, VerifyJob};
use crate::check::{Class, Tally, Uncheckable, unless_changed};
use crate::cli::console::Console;
use crate::cli::flags::Verbosity;
use crate::cli::progress::{Progress, Totals};
use crate::sumlist::{Syntax, pasted};
use crate::sys::{self, Folder};

const MOST_LISTS_NAMED: usize = 5;

#[inline(never)]
pub fn run(settings: &Settings, files: &[PathBuf], args: &Args, console: &mut Console) -> Result<Tally> {
    let (opener, cache) = settings.start(settings.chosen_algorithm, console)?;
    let signers = Signers::read(settings, &opener)?;
    settings.enter_directory()?;
    let given = settings.operands.given.clone();
    console.progress = Progress::start(settings.progress, move || Totals::of(&given));
    let keys = signers.as_ref().map(Signers::trusted);
    let job = VerifyJob {
        rules: &Rules { syntax: Syntax::Lines, ..settings.rules(args) },
        keys: keys.as_ref(),
        published_as: args.published_as.as_deref(),
        recipe: cache.recipe(),
        hasher: &settings.hasher,
        opener: &opener,
    };
    Ok(job.run(files, &mut Report { settings, results: Results::new(settings, console), bytes: 0 })?)
}

struct Report<'a> {
    settings: &'a Settings,
    results: Results<'a>,
    bytes: u64,
}

impl DownloadObserver for Report<'_> {
    fn download(&mut self, download: Download) -> io::Result<()> {
        self.console().progress.count_file();
        let name = sys::path_to_bytes(&download.file);
        let finding = |status| {
            let of_entry =
                download.decisive.as_ref().and_then(Finding::of).filter(|finding| finding.status == status);
            Finding {
                evidence: Some(&download.evidence),
                ..of_entry.unwrap_or_else(|| Finding::new(&*name, status))
            }
        };
        match (download.class(), &download.unread) {
            (Class::Ok, _) => self.results.print_finding(&finding(Status::Ok))?,
            (Class::Differs, _) => self.results.print_finding(&finding(Status::Failed))?,
            (Class::Unreadable, Some(error)) => {
                self.results.print_finding(&Finding { error: Some(error), ..finding(Status::Unreadable) })?;
            }
            _ => return self.refuse(&download),
        }
        download.evidence.iter().for_each(|(piece, agrees)| self.tell(&download.file, piece, *agrees));
        self.tell_of_unchecked(&download);
        if download
            .evidence
            .iter()
            .all(|(piece, agrees)| *agrees && piece.signer.is_some() && piece.entry.is_none())
            && download.unread.is_none()
        {
            self.console().note(notes::ON_NAMELESS_SIGNATURE);
        }
        let algorithms = download.evidence.iter().map(|(piece, _)| piece.algorithm);
        if let Some(Some(strongest)) = algorithms.max_by_key(|own| own.is_none_or(|own| !own.is_weak()))
            && strongest.is_weak()
        {
            self.console().note(notes::on_weak(strongest));
        }
        Ok(())
    }

    fn hashed(&mut self, len: u64) {
        self.bytes += len;
        self.results.printer.console.waiting(self.bytes);
    }
}

impl Report<'_> {
    fn console(&mut self) -> &mut Console {
        self.results.printer.console
    }

    fn quote(&self, path: &Path) -> String {
        self.settings.dialect.quote(if path.as_os_str().is_empty() { Path::new(".") } else { path })
    }

    fn tell(&mut self, file: &Path, Evidence { source, entry, algorithm, signer }: &Evidence, agrees: bool) {
        let is_own_name = |name: &&PathBuf| {
            *name == file || Some(name.strip_prefix(".").unwrap_or(name).as_os_str()) == file.file_name()
        };
        let entry =
            entry.as_ref().filter(|name| !is_own_name(name)).map(|name| format!(" of {}", self.quote(name)));
        let signed = signer.as_ref().map(|signer| format!(", signed by {signer}"));
        let (file, source) = (self.quote(file), self.quote(source));
        let (entry, signed) = (entry.unwrap_or_default(), signed.unwrap_or_default());
        match (algorithm, agrees) {
            (Some(algorithm), true) => self
                .console()
                .note(format_args!("{file}: matches the {algorithm} digest{entry} in {source}{signed}")),
            (Some(_), false) => self
                .console()
                .warn(format_args!("{file}: does not match the digest{entry} in {source}{signed}")),
            (None, true) => {
                self.console().note(format_args!("{file}: matches the signature {source}{signed}"))
            }
            (None, false) => {
                self.console().warn(format_args!("{file}: does not match the signature {source}"))
            }
        }
    }

    fn tell_of_unchecked(&mut self, download: &Download) {
        for signature in &download.unchecked_signatures {
            if download.evidence.iter().any(|(piece, _)| piece.source == *signature) {
                let note = note_on_signature(&self.quote(signature));
                self.console().warn(note);
            } else {
                let note = notes::on_unchecked_signature(self.settings, signature);
                self.console().note(note);
            }
        }
    }

    fn refuse(&mut self, download: &Download) -> io::Result<()> {
        let Download { file, obstacles, unread, .. } = download;
        let reasons = match unread {
            Some(error) => vec![self.settings.dialect.describe(error)],
            None => obstacles.iter().map(|(place, why)| self.explain(place, why)).collect(),
        };
        let shown = self.quote(file);
        reasons.iter().for_each(|why| self.console().error(format_args!("{shown}: not verified: {why}")));
        for signature in &download.unchecked_signatures {
            let note = notes::on_unchecked_signature(self.settings, signature);
            self.console().warn(note);
        }
        for hint in self.hints(download) {
            self.console().warn(format_args!("hint: {hint}"));
        }
        if self.settings.verbosity == Verbosity::Status {
            return Ok(());
        }
        let evidence = Some(download.evidence.iter().map(EvidenceRecord::of).collect());
        let record = Record { evidence, ..Record::about(&sys::path_to_bytes(file)) };
        self.results
            .printer
            .json(Record { status: Some("failed"), error: Some(reasons.join("; ")), ..record }, None)
    }

    fn explain(&self, place: &Path, why: &Obstacle) -> String {
        let shown = self.quote(place);
        match why {
            Obstacle::IsList => format!(
                "it is a list; name the download in its place, or use -c {} --ignore-missing",
                for_shell(&sys::path_to_bytes(place))
            ),
            Obstacle::Unsearched(error) => {
                format!("cannot look for lists in {shown}: {}", self.settings.dialect.describe(error))
            }
            Obstacle::Flawed(flaw) => format!("{shown}{}", explain_flaw(flaw, self.settings)),
            Obstacle::NotSigned(why) => format!("{shown}: {why}"),
            Obstacle::Uncheckable(why) => format!("{shown}: {}", explain_uncheckable(why)),
            Obstacle::Signature(why) => format!("{shown}: {why}"),
            Obstacle::UnfittingSignature(why) => {
                format!("{shown} fits neither it nor a list that has it: {}", unless_changed(why))
            }
            Obstacle::PublishedAs(name) => format!("{shown} has its content as {}", self.quote(name)),
            Obstacle::NoEvidence(lists) if lists.is_empty() => format!(
                "the folder {shown} has no list, such as SHA256SUMS, and no other text there has its digest; \
                 download the list too, check a signature with --signed-by, or give the digest to --expect"
            ),
            Obstacle::NoEvidence(lists) => {
                let names = Vec::from_iter(lists.iter().take(MOST_LISTS_NAMED).map(|list| self.quote(list)));
                let more =
                    (lists.len() > names.len()).then(|| format!(" and {} more", lists.len() - names.len()));
                format!(
                    "no list beside it has an entry of its name; looked in {}{}",
                    names.join(", "),
                    more.unwrap_or_default()
                )
            }
        }
    }

    fn hints(&self, Download { file, obstacles, unread, .. }: &Download) -> Vec<String> {
        if unread.is_some() {
            let digest = file.to_str().and_then(|text| pasted::decode(pasted::split_algorithm(text).1));
            let hint = "that looks like a digest; to hold a file against it, use --expect DIGEST FILE";
            return Vec::from_iter(digest.filter(|digest| digest.len() >= 16).map(|_| hint.into()));
        }
        let without_entry = obstacles.iter().flat_map(|(place, why)| match why {
            Obstacle::NoEvidence(lists) => &lists[..lists.len().min(MOST_LISTS_NAMED)],
            Obstacle::Uncheckable(Uncheckable::NoEntry) | Obstacle::NotSigned(_) => {
                std::slice::from_ref(place)
            }
            _ => &[],
        });
        let mut hints = Vec::from_iter(
            without_entry.filter_map(|list| notes::on_web_page(self.settings, &Folder::default(), list)),
        );
        hints.extend(obstacles.iter().find_map(|(_, why)| published_name(why)).map(|name| {
            format!(
                "if that is the file that you want, say so with --as={}",
                for_shell(&sys::path_to_bytes(name))
            )
        }));
        if !obstacles.is_empty() && has_ending(file) && detached_signature(&Folder::default(), file).is_some()
        {
            let signed = for_shell(&sys::path_to_bytes(&file.with_extension("")));
            hints.push(format!(
                "that is a signature; name the download in its place, which is likely {signed}"
            ));
        }
        let release = ["InRelease", "Release"]
            .map(|name| file.with_file_name(name))
            .into_iter()
            .find(|path| path.is_file());
        hints.extend(release.map(|release| {
            format!(
                "b3sum does not read Debian's {}; check it with gpgv, and give the digest in it to --expect",
                self.quote(&release)
            )
        }));
        hints
    }
}

fn published_name(obstacle: &Obstacle) -> Option<&Path> {
    match obstacle {
        Obstacle::PublishedAs(name) => Some(name),
        Obstacle::Flawed(flaw) if let Flaw::Malformed(_, Malformed::SignedFor(name)) = &**flaw => Some(name),
        _ => None,
    }
}
