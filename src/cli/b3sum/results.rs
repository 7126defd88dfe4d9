//! The verdict on a file, as a line or as JSON.

use std::borrow::Cow;
use std::fmt::Display;
use std::io;

use clap::builder::styling::AnsiColor;

use super::dialect::Dialect;
use super::json::{EvidenceRecord, Record, SignerRecord};
use super::printer::{Printer, Style, text_of};
use super::settings::Settings;
use crate::catalog::{Claim, Flaw, Malformed, Unfit};
use crate::check::download::Evidence;
use crate::check::{Restoration, Uncheckable, Verdict};
use crate::cli::console::Console;
use crate::cli::flags::Verbosity;
use crate::function::Algorithm;
use crate::signature::Signer;
use crate::sumlist::needs_escape;
use crate::sys;

const LONGEST_SHOWN_NAME: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Ok,
    Restored,
    Failed,
    Missing,
    Unreadable,
    New,
    Moved,
    Changed,
    Removed,
}

/// All that is shown of one file.
pub struct Finding<'a> {
    pub name: Cow<'a, [u8]>,
    pub is_escaped: bool,
    pub status: Status,
    /// Whether it fails the run. In JSON it then has an `error`.
    pub is_failure: bool,
    pub algorithm: Option<Algorithm>,
    pub digest: Option<Cow<'a, [u8]>>,
    pub expected: Option<&'a [u8]>,
    pub moved_from: Option<&'a [u8]>,
    pub restoration: Option<&'a Restoration>,
    pub error: Option<&'a dyn Display>,
    /// For a download.
    pub evidence: Option<&'a [(Evidence, bool)]>,
}

impl<'a> Finding<'a> {
    pub fn new(name: impl Into<Cow<'a, [u8]>>, status: Status) -> Self {
        let (name, is_failure) = (name.into(), !matches!(status, Status::Ok | Status::Restored));
        let (algorithm, digest, expected, moved_from, restoration, error, evidence) = Default::default();
        Self {
            is_escaped: needs_escape(&name),
            name,
            status,
            is_failure,
            algorithm,
            digest,
            expected,
            moved_from,
            restoration,
            error,
            evidence,
        }
    }

    /// `None` for a verdict that has no line among the results.
    pub fn of(verdict: &'a Verdict) -> Option<Self> {
        let about = |claim: &'a Claim, finding: Self| Self {
            algorithm: Some(claim.algorithm()),
            expected: finding.is_failure.then_some(claim.digest()),
            ..finding
        };
        // A name is shown escaped if its entry was.
        let listed = |claim: &'a Claim, status| Self {
            is_escaped: claim.is_escaped(),
            ..about(claim, Self::new(claim.name(), status))
        };
        let walked = |path, status| Self::new(sys::path_to_bytes(path), status);
        Some(match verdict {
            Verdict::Ok(claim, _) => {
                Self { digest: Some((claim.digest()).into()), ..listed(claim, Status::Ok) }
            }
            Verdict::Restored(claim, restoration) => Self {
                digest: Some(claim.digest().into()),
                restoration: Some(restoration),
                ..listed(claim, Status::Restored)
            },
            Verdict::Differs(claim, hashed) => {
                Self { digest: Some(hashed.sums[0].to_vec().into()), ..listed(claim, Status::Failed) }
            }
            Verdict::Edited(claim, hashed) => {
                Self { digest: Some(hashed.sums[0].to_vec().into()), ..listed(claim, Status::Changed) }
            }
            Verdict::Missing(claim, error) => Self { error: Some(error), ..listed(claim, Status::Missing) },
            Verdict::Unreadable(claim, error) => {
                Self { error: Some(error), ..listed(claim, Status::Unreadable) }
            }
            Verdict::Gone(claim) => about(claim, Self::new(claim.name(), Status::Missing)),
            Verdict::Moved(claim, path) => {
                Self { moved_from: Some(claim.name()), ..about(claim, walked(path, Status::Moved)) }
            }
            Verdict::New(path) => walked(path, Status::New),
            Verdict::Unwalked(path, error) => Self { error: Some(error), ..walked(path, Status::Unreadable) },
            Verdict::Ignored(_) | Verdict::Omitted(_) => return None,
            Verdict::Malformed(..) | Verdict::Uncheckable(..) | Verdict::Fault(_) => return None,
        })
    }
}

pub struct Results<'a> {
    pub printer: Printer<'a>,
    dialect: Dialect,
    /// Who signed the list that the results come from.
    pub signer: Option<Signer>,
    /// Reused for each line.
    buffer: Vec<u8>,
}

impl<'a> Results<'a> {
    pub fn new(settings: &Settings, console: &'a mut Console) -> Self {
        Self {
            printer: settings.printer(console),
            dialect: settings.dialect,
            signer: None,
            buffer: Vec::new(),
        }
    }

    pub fn print(&mut self, verdict: &Verdict) -> io::Result<()> {
        Finding::of(verdict).map_or(Ok(()), |finding| self.print_finding(&finding))
    }

    pub fn print_finding(&mut self, finding: &Finding<'_>) -> io::Result<()> {
        let (dialect, verbosity) = (self.dialect, self.printer.console.verbosity);
        let error = finding.error.map(|error| dialect.describe(error));
        if let Some(error) = &error
            && (verbosity == Verbosity::Status || !dialect.has_errors_in_results())
        {
            self.printer.console.error(format_args!("{}: {error}", dialect.quote_bytes(&finding.name)));
        }
        match (verbosity, finding.status, self.printer.style) {
            (Verbosity::Status, ..) | (Verbosity::Quiet, Status::Ok, _) => Ok(()),
            (.., Style::Lines(format)) => self.line(finding, error, format.zero),
            _ => self.json(finding, error),
        }
    }

    fn line(&mut self, finding: &Finding<'_>, error: Option<String>, zero: bool) -> io::Result<()> {
        let (word, color) = match finding.status {
            Status::Ok => ("OK", AnsiColor::Green),
            Status::Restored => ("RESTORED", AnsiColor::Yellow),
            Status::New => ("NEW", AnsiColor::Yellow),
            Status::Moved => ("MOVED", AnsiColor::Yellow),
            Status::Changed => ("CHANGED", AnsiColor::Yellow),
            Status::Removed => ("REMOVED", AnsiColor::Yellow),
            Status::Missing if error.is_none() => ("MISSING", AnsiColor::Red),
            Status::Missing | Status::Unreadable | Status::Failed => ("FAILED", AnsiColor::Red),
        };
        let line = &mut self.buffer;
        line.clear();
        self.dialect.write_checked_name(&finding.name, finding.is_escaped && !zero, line);
        line.extend_from_slice(b": ");
        let word_at = line.len();
        if let Some(old) = finding.moved_from {
            line.extend_from_slice(b" from ");
            self.dialect.write_checked_name(old, needs_escape(old) && !zero, line);
        }
        if let Some(Restoration { from, is_combined, .. }) = finding.restoration {
            for (index, folder) in from.iter().map(|folder| sys::path_to_bytes(folder)).enumerate() {
                line.extend_from_slice(if index == 0 { b" from " } else { b", " });
                self.dialect.write_checked_name(&folder, needs_escape(&folder) && !zero, line);
            }
            line.extend_from_slice(if *is_combined { b" by combining damaged copies" } else { b"" });
        }
        match error {
            Some(error) if self.dialect.has_errors_in_results() => line.extend(format!(" ({error})").bytes()),
            Some(_) => line.extend_from_slice(b" open or read"),
            None => {}
        }
        line.push(if zero { 0 } else { b'\n' });
        self.printer.console.line_with_word(&line[..word_at], word, color.on_default(), &line[word_at..])
    }

    fn json(&mut self, finding: &Finding<'_>, error: Option<String>) -> io::Result<()> {
        let (status, plain_error) = match finding.status {
            Status::Ok => ("ok", None),
            Status::Restored => ("restored", None),
            Status::Failed => ("failed", Some("the digest does not match")),
            Status::Missing => ("missing", Some("the file is in the list, and not on disk")),
            Status::Unreadable => ("unreadable", None),
            Status::Changed => ("changed", Some("the digest has changed")),
            Status::Removed => ("removed", None),
            Status::New => ("new", Some("the file is not in the list")),
            Status::Moved => ("moved", Some("the file is in the list under another name")),
        };
        let text = |digest: &[u8]| text_of(digest, self.printer.style.encoding());
        let record = Record {
            algorithm: finding.algorithm.map(Algorithm::name),
            status: Some(status),
            error: error.or(plain_error.filter(|_| finding.is_failure).map(String::from)),
            expected: finding.expected.map(text),
            digest: finding.digest.as_deref().map(text),
            copies: finding
                .restoration
                .map(|how| how.from.iter().map(|folder| folder.to_string_lossy().into()).collect()),
            combined: finding.restoration.map(|how| how.is_combined),
            kept: finding.restoration.and_then(|how| Some(how.kept.as_ref()?.to_string_lossy().into())),
            signer: self.signer.as_ref().map(SignerRecord::of),
            evidence: finding.evidence.map(|all| all.iter().map(EvidenceRecord::of).collect()),
            ..Record::about(&finding.name).moved_from(finding.moved_from)
        };
        self.printer.json(record, None)
    }
}

pub fn explain_malformed(why: &Malformed) -> String {
    match why {
        Malformed::Unparsed(problem, _) => problem.to_string(),
        Malformed::Unfit { name, why, .. } if why.is_of_other_algorithm() => {
            format!(
                "{}: {}",
                Dialect::B3sum.quote_bytes(&name[..name.len().min(LONGEST_SHOWN_NAME)]),
                explain_unfit(why)
            )
        }
        Malformed::Unfit { why, .. } => explain_unfit(why),
        Malformed::OnlyBlanks => "Invalid check line format: only blanks follow the digest".into(),
        Malformed::Nameless => {
            "Invalid check line format: a digest with no file name; use --expect, or name the list FILE.b3"
                .into()
        }
        Malformed::OtherMode => "shasum's U and ^ modes give no digest of the file's bytes".into(),
        Malformed::SignedFor(file) => {
            format!("its signature says that it is the digest of {}", Dialect::B3sum.quote(file))
        }
        Malformed::AmbiguousEscape => {
            "by BagIt's escapes an earlier line has this name; if the list is no bag's, rename it".into()
        }
        Malformed::NotUtf8 => "the name is not UTF-8".into(),
        Malformed::ReplacementCharacter => "Unicode replacement character in path".into(),
    }
}

pub fn explain_uncheckable(why: &Uncheckable) -> String {
    match why {
        Uncheckable::LacksPrefix => "the name is not in the folder given to --strip-prefix".into(),
        Uncheckable::Outside => "the name leads outside the folder being checked".into(),
        Uncheckable::NoEntry => "no entry has this name".into(),
        Uncheckable::EntriesDiffer(names) => {
            let names = Vec::from_iter(names.iter().map(|name| Dialect::B3sum.quote_bytes(name)));
            format!("several entries could be this file's, and they differ: {}", names.join(", "))
        }
        Uncheckable::Unfit(why) => explain_unfit(why),
    }
}

pub fn explain_unfit(why: &Unfit) -> String {
    match why {
        Unfit::Short { len } => {
            format!(
                "Invalid hash length: the digest has only {len} bytes; if that is meant, say so with -l {len}"
            )
        }
        Unfit::OtherLength { len, chosen } => {
            format!("Invalid hash length: the digest has {len} bytes, and {chosen} were asked for")
        }
        Unfit::Impossible(error) => error.to_string(),
        Unfit::Foreign(algorithm) => {
            format!("{algorithm} is not an algorithm of ours, and no stronger line has this file")
        }
        Unfit::NotAskedFor(algorithm) => {
            format!(
                "the digest looks like {algorithm}, which does not detect tampering, so it must be asked for: use -a {}",
                algorithm.name()
            )
        }
    }
}

/// What follows the list's name.
pub fn explain_flaw(flaw: &Flaw, settings: &Settings) -> String {
    match flaw {
        Flaw::Unreadable(error) => format!(": {}", settings.dialect.describe(error)),
        Flaw::Broken(line, problem) => format!(":{line}: {problem}"),
        Flaw::Malformed(line, why) => format!(":{line}: {}", explain_malformed(why)),
    }
}

/// It is given as a warning, which `--quiet` does not hide: a forged list would pass.
pub fn note_on_signature(list: &str) -> String {
    format!(
        "note: {list}: the signature was not checked, as no key was given to --signed-by; only the signed part is read"
    )
}
